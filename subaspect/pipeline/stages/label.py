"""Oracles, subsets, codes and relabelling, on CPUs."""

import time
from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from subaspect.config import Settings
from subaspect.hashing import seeded
from subaspect.labels.codes import ASPECTS, CODES
from subaspect.labels.document import DROPPED, label
from subaspect.labels.oracle import rouge_oracle
from subaspect.labels.relabel import Relabeler, fit_relabeler
from subaspect.modelfile import ModelFile, fingerprint
from subaspect.pipeline.shards import INDICES, Row, Shard
from subaspect.pipeline.store import Store
from subaspect.pipeline.work import Attempts, Stage, Work
from subaspect.storage import Location


class Label(Stage):
    name = "label"
    inputs = ("encode",)
    columns = {"matches": INDICES, "oracle": INDICES, **dict.fromkeys(ASPECTS, INDICES), "code": pa.string()}

    def __init__(self, settings: Settings) -> None:
        self.threshold, self.length = settings.encoder.threshold, settings.labels.summary_length

    def identity(self) -> object:
        return self.threshold, self.length

    def process(self, rows: list[Row]) -> list[Row]:
        return [label(r["vectors"], r["best_source"], r["best_recall"], self.threshold, self.length) for r in rows]


class RougeOracle(Stage):
    name = "rouge-oracle"
    columns = {"rouge_oracle": INDICES}

    def __init__(self, settings: Settings) -> None:
        self.limits = settings.labels.oracle_candidates, settings.labels.oracle_length

    def identity(self) -> object:
        return self.limits

    def process(self, rows: list[Row]) -> list[Row]:
        return [
            {"rouge_oracle": row["reference"] and rouge_oracle(row["sentences"], row["reference"], *self.limits)}
            for row in rows
        ]


class FitRelabeler(Work):
    name = "relabeler"
    neural = True
    inputs = ("encode", "label")

    def __init__(self, settings: Settings) -> None:
        self.settings, self.encoder, self.seed = settings.relabel, settings.encoder, settings.seed

    def identity(self) -> object:
        return self.settings.model_dump(), self.encoder.model_dump(), self.seed

    def do(self, item: Sequence[Shard], key: str, store: Store, attempts: Attempts) -> None:
        start = time.monotonic()
        documents = (row for shard in seeded(self.seed).sample(item, len(item)) for row in shard.load())
        model = fit_relabeler(documents, self.settings, self.encoder, self.seed, self.device)
        clusters = model.config["clusters"]
        rows = sum(cluster["sentences"] for cluster in clusters)
        store.commit_model(self.name, key, model, rows=rows, clusters=clusters, seconds=time.monotonic() - start)


class Relabel(Stage):
    name = "relabel"
    inputs = ("encode", "label")
    columns = {"relabelled_code": pa.string()}

    def __init__(self, model: Location) -> None:
        self.relabeler, self.model = Relabeler(ModelFile.load(model)), fingerprint(model)

    def identity(self) -> object:
        return self.model

    def process(self, rows: list[Row]) -> list[Row]:
        return [{"relabelled_code": row["code"] and self.relabeler.code(row)} for row in rows]


class CountLabels(Work):
    name = "label-counts"
    inputs = ("label", "relabel")

    def do(self, item: Sequence[Shard], key: str, store: Store, attempts: Attempts) -> None:
        start = time.monotonic()
        codes, relabelled = dict.fromkeys(CODES, 0), dict.fromkeys(CODES, 0)
        totals: Counter[str] = Counter()
        for row in (row for shard in item for row in shard.load()):
            totals.update(
                documents=1,
                empty_oracles=int(not row["oracle"]),
                reference_sentences=len(row["matches"]),
                dropped_sentences=row["matches"].count(DROPPED),
            )
            if row["oracle"]:
                codes[row["code"]] += 1
                relabelled[row["relabelled_code"]] += 1
        counts = {"codes": codes, "relabelled_codes": relabelled, **totals}
        store.commit(self.name, key, {}, rows=totals["documents"], counts=counts, seconds=time.monotonic() - start)
