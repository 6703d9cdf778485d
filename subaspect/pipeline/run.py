"""The whole job: from a corpus with references to models, summaries, scores and a report."""

import json
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

from subaspect.config import Settings
from subaspect.corpus import files
from subaspect.metrics.table import Table
from subaspect.pipeline.bucket import find_input
from subaspect.pipeline.experiments import experiments
from subaspect.pipeline.folder import check_folder
from subaspect.pipeline.graph import Graph, Trained, codes
from subaspect.pipeline.job import Job
from subaspect.pipeline.lease import lease
from subaspect.pipeline.shards import Shard, json_lines
from subaspect.pipeline.stages.examples import Examples
from subaspect.pipeline.stages.label import CountLabels
from subaspect.pipeline.stages.noise import paraphraser_source
from subaspect.pipeline.stages.read import read_corpus
from subaspect.storage import Location

SAMPLE_NOTE = (
    "This run used the bundled sample, a few dozen model-written articles. Its scores mean nothing. "
    "Give --corpus to train on real data."
)
_ROLES = ("selector", "denoiser", "relabeler", "paraphraser")
_REJECTED_SHOWN = 100


def run(corpus: str | None, folder: Location, settings: Settings) -> Table:
    """Do what is not yet done in `folder`, and return the test split's scores. Without a corpus, use the sample."""
    from subaspect.report.page import write_report

    source = corpus or files.SAMPLE.uri
    check_folder(folder, source)
    if settings.experiments.corpus:
        find_input(settings.experiments.corpus)  # A mistyped path is refused before anything is written.
    job = Job(folder, settings, corpus=corpus or "the bundled sample", note=None if corpus else SAMPLE_NOTE)
    with lease(folder / "lease.json"):
        try:
            scores = _run(job, source)
        finally:
            job.write_rejected(folder / "rejected.jsonl")
        _write(folder / "rejected.json", _rejected(job))
        write_report(folder)
    return scores


def _run(job: Job, corpus: str) -> Table:
    folder, settings = job.folder, job.settings
    graph = Graph(job, read_corpus(job, corpus))
    job.record["documents"] = {split: sum(shard.rows for shard in shards) for split, shards in graph.documents.items()}

    models: dict[str, Trained] = {}
    labels = None
    if graph.encodes:
        models["relabeler"] = graph.relabeler
        _, mark = job.once(CountLabels(), graph.relabelled["train"], settings.resources.label)
        labels = mark["counts"] | {"clusters": graph.relabeler[1]["clusters"]}
    models["selector"] = graph.selector
    if paraphraser_source(settings.noise) == "trained":
        models["paraphraser"] = graph.paraphraser
    models["denoiser"] = graph.denoiser

    test = graph.with_oracles("test")
    systems = {**graph.baselines, **codes(settings.selector.kind, settings.sentences)}
    summarized = graph.summarize(test, systems, {"refined": graph.denoiser[0].uri})
    scores = graph.score(summarized)
    examples = Examples(graph.selector[0], graph.denoiser[0], settings.sentences)
    shown = job.once(examples, test[:1], settings.resources.summarize)[1]["examples"]

    for role in _ROLES:
        if role in models:
            models[role][0].copy_to(folder / "model" / role)
        else:
            (folder / "model" / role).delete()
    _write_summaries(folder / "summaries.jsonl", summarized)
    _write(folder / "scores.json", scores)
    _write(folder / "labels.json", labels)
    _write(folder / "training.json", {role: mark["history"] for role, (_, mark) in models.items() if "history" in mark})
    _write(folder / "examples.json", shown)
    _write(folder / "experiments.json", experiments(graph, test))
    return scores


def _write(file: Location, content: object) -> None:
    """Store a result, or remove an earlier run's if this run has none."""
    if content:
        file.write_json(content)
    else:
        file.delete()


def _write_summaries(file: Location, shards: Sequence[Shard]) -> None:
    with file.writing(alone=True) as stream:
        for shard in shards:
            rows = shard.only(("summarize", "refine")).load()
            stream.write(
                json_lines(
                    {"id": row["id"], "reference": row["reference"]}
                    | {summary["system"]: summary["sentences"] for summary in row["summaries"] + row["refined"]}
                    for row in rows
                )
            )


def _rejected(job: Job) -> dict[str, Any]:
    lines = chain.from_iterable(file.read_bytes().splitlines() for file in job.rejected)
    rows = [json.loads(line) for line in islice(lines, _REJECTED_SHOWN)]
    return {"count": sum(job.rejected.values()), "rows": rows} if rows else {}
