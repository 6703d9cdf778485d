"""A run's test: several systems' summaries of each document, refined and scored."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from subaspect.hashing import seeded
from subaspect.labels import subsets
from subaspect.labels.codes import ASPECTS, CODES
from subaspect.metrics.measures import KEYS, measure
from subaspect.metrics.table import Tally
from subaspect.modelfile import ModelFile
from subaspect.pipeline.shards import INDICES, TEXT, Row, Shard
from subaspect.pipeline.stages.stored import Stored
from subaspect.pipeline.store import Store
from subaspect.pipeline.work import Attempts, Stage, Work
from subaspect.refiner import Refiner
from subaspect.selector.selector import Selector
from subaspect.storage import Location

Systems = Mapping[str, tuple[str, int | None]]
"""By name: a code, "lead", "lexrank" or an oracle's column, and the number of sentences."""

_Choose = Callable[[str, int | None], list[int]]
_Subsets = Callable[[int], Sequence[list[int]]]
_PAPER_LENGTH = 3


class SummarizeSystems(Stage):
    name = "summarize"
    inputs = ("encode", "label", "rouge-oracle")
    columns = {
        "summaries": pa.list_(
            pa.struct({"system": pa.string(), "sentences": TEXT, "indices": INDICES, **dict.fromkeys(ASPECTS, INDICES)})
        )
    }

    def __init__(self, model: Location | None, systems: Systems, shuffle_seed: int | None = None) -> None:
        """Without a model, no system may be a code, and the summaries have no subsets."""
        self.model, self.systems, self.shuffle_seed = model, systems, shuffle_seed
        stored = Stored.find(model, "selector") if model else None
        self.stamp, self.neural = stored and stored.stamp, bool(stored and stored.neural)

    def identity(self) -> object:
        return self.stamp, list(self.systems.items()), self.shuffle_seed

    def setup(self) -> None:
        self.paper = None
        if self.model is None:
            return
        model = ModelFile.load(self.model)
        if model.kind == "paper":
            from subaspect.selector.paper import PaperSelector

            self.paper = PaperSelector(model, self.device)
        else:
            self.selector = Selector(model, self.device)

    def process(self, rows: list[Row]) -> list[Row]:
        return [{"summaries": self._summaries(row)} for row in rows]

    def _summaries(self, row: Row) -> list[Row]:
        order = list(range(len(row["sentences"])))
        if self.shuffle_seed is not None:
            seeded("shuffle", self.shuffle_seed, row["id"]).shuffle(order)
        sentences = [row["sentences"][index] for index in order]
        if self.model:
            choose, subsets_for = self._read(sentences, row["vectors"][order] if "vectors" in row else None)

        @cache
        def lexrank() -> list[int]:
            from subaspect.selector.lexrank import lexrank_order

            return lexrank_order(sentences)

        summaries = []
        for system, (source, count) in self.systems.items():
            if source in ("lead", "lexrank"):
                indices = sorted((range(len(order)) if source == "lead" else lexrank())[:count])
            else:
                indices = sorted(map(order.index, row[source])) if source in row else choose(source, count)
            aspects = dict(zip(ASPECTS, subsets_for(len(indices)), strict=True)) if self.model else {}
            summaries.append(
                {"system": system, "sentences": [sentences[i] for i in indices], "indices": indices, **aspects}
            )
        return summaries

    def _read(self, sentences: list[str], vectors: np.ndarray | None) -> tuple[_Choose, _Subsets]:
        if self.paper is None or vectors is None:
            candidates = self.selector.read(sentences, vectors)
            return lambda code, count: candidates.choose(code, count).indices, candidates.subsets
        # As in the paper, the code only conditions the scores. Nothing forces the summary to map to it.
        ranked = dict(zip(CODES, np.argsort(-self.paper.scores_by_code(vectors, CODES), kind="stable"), strict=True))
        ranking, hull = subsets.importance_ranking(vectors).tolist(), subsets.diversity(vectors)
        return (
            lambda code, count: sorted(ranked[code][: count or _PAPER_LENGTH].tolist()),
            lambda length: (sorted(ranking[:length]), hull, subsets.position(len(sentences))),
        )


class RefineSystems(Stage):
    name = "refine"
    version = 2
    inputs = ("summarize",)
    columns = {"refined": pa.list_(pa.struct({"system": pa.string(), "sentences": TEXT, "actions": TEXT}))}

    def __init__(self, denoisers: Mapping[str, str], systems: Sequence[str]) -> None:
        """Each of the systems gains a variant "system+name" for each denoiser's name."""
        self.denoisers = {name: Stored.find(denoiser, "denoiser") for name, denoiser in denoisers.items()}
        self.systems, self.neural = systems, any(stored.neural for stored in self.denoisers.values())

    def identity(self) -> object:
        return {name: stored.stamp for name, stored in self.denoisers.items()}, self.systems

    def setup(self) -> None:
        self.refiners = {name: Refiner.load(stored.name, self.device) for name, stored in self.denoisers.items()}

    def process(self, rows: list[Row]) -> list[Row]:
        given = [(row, summary) for row in rows for summary in row["summaries"] if summary["system"] in self.systems]
        refined: dict[str, list[Row]] = {row["id"]: [] for row in rows}
        for name, refiner in self.refiners.items():
            results = refiner.pipe(
                [summary["sentences"] for _, summary in given], [row["sentences"] for row, _ in given]
            )
            for (row, summary), result in zip(given, results, strict=True):
                system, actions = f"{summary['system']}+{name}", [edit.action for edit in result.edits]
                refined[row["id"]].append({"system": system, "sentences": result.sentences, "actions": actions})
        return [{"refined": variants} for variants in refined.values()]


class Score(Stage):
    name = "score"
    inputs = ("summarize", "refine")
    columns = {"statistics": pa.list_(pa.struct({"system": pa.string(), **dict.fromkeys(KEYS, pa.float64())}))}

    def process(self, rows: list[Row]) -> list[Row]:
        return [{"statistics": [{"system": name, **found} for name, found in _measured(row).items()]} for row in rows]


def _measured(row: Row) -> dict[str, dict[str, float]]:
    reference, found = row["reference"], {}
    for summary in row["summaries"]:
        found[summary["system"]] = measure(
            summary["sentences"],
            reference,
            indices=summary["indices"],
            document_length=len(row["sentences"]),
            subsets=None if summary["position"] is None else [summary[aspect] for aspect in ASPECTS],
        )
    for summary in row.get("refined", ()):
        found[summary["system"]] = measure(summary["sentences"], reference, edits=summary["actions"])
    return found | {"reference": measure(reference, None)}


class Tabulate(Work):
    name = "table"
    inputs = ("score",)

    def __init__(self, baseline: str, seed: int) -> None:
        self.baseline, self.seed = baseline, seed

    def identity(self) -> object:
        return self.baseline, self.seed

    def do(self, item: Sequence[Shard], key: str, store: Store, attempts: Attempts) -> None:
        start, tally = time.monotonic(), Tally(self.seed)
        rows = (row for shard in item for row in shard.load())
        tally.add((row["id"], {found["system"]: found for found in row["statistics"]}) for row in rows)
        table = tally.table(self.baseline)
        store.commit(self.name, key, {}, rows=tally.documents, table=table, seconds=time.monotonic() - start)
