"""Scoring any systems' outputs against references."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import islice
from typing import Any

from subaspect.config import Settings
from subaspect.corpus.files import Source
from subaspect.corpus.formats import SUFFIXES
from subaspect.errors import SubaspectError
from subaspect.labels.codes import ASPECTS
from subaspect.metrics import bertscore as bert
from subaspect.metrics.export import render
from subaspect.metrics.inputs import Texts, is_path, outputs_in, outputs_of, references_in, references_of
from subaspect.metrics.join import Join
from subaspect.metrics.measures import TENTHS
from subaspect.metrics.scorer import LEAD, Options, Scorer
from subaspect.metrics.table import Table, Tally
from subaspect.pipeline.progress import progress
from subaspect.pipeline.settings import ResourceSettings
from subaspect.storage import S3

_BATCH = 256
_SUMMARIES_FOR_RAY = {False: 100_000, True: 2_000}
"""Without a neural model and with one: about where a single core takes longer than a minute or two."""
_EXTRACTIVE = 0.9
"""A system gets figures for position and aspects if this share of its summaries is found in the documents."""


class Scores(dict[str, Any]):
    """A table of scores: plain data, such as `scores["systems"]["mine"]["rouge1"]["mean"]`, that prints as a table."""

    def export(self, format: str) -> str:
        """The table as "text", "json", "csv", "md" or "tex"."""
        return render(self, format)

    def __str__(self) -> str:
        return render(self)


def evaluate(
    outputs: Source | Texts,
    references: Source | Texts,
    *,
    baseline: str | None = None,
    bertscore: bool | str = False,
    aspects: bool | str = False,
    device: str = "auto",
    ray: bool | None = None,
    seed: int = 0,
) -> Scores:
    """Score one system's summaries, or several systems' as `{name: summaries}`.

    Summaries and references are each a path, a dict by id, or a list in the same order as the others. The `baseline`
    is a system's name or "lead-3"; of several systems it is the first by default. `bertscore` and `aspects` each
    take True or a model's name. Lead-3, position and aspects need references read from a corpus with its documents.
    A large set runs on Ray, unless `ray` says otherwise.
    """
    settings = Settings().updated({"seed": seed, "resources.encode.device": device})
    systems = {
        str(name): outputs_in(each, "summary", settings.corpus) if is_path(each) else outputs_of(each)
        for name, each in _by_name(outputs, references).items()
    }
    corpus = references_in(references, settings.corpus) if is_path(references) else references_of(references)
    with closing(Join(corpus, systems)) as join:
        return score(join, settings, baseline, bertscore, aspects, ray)


def score(
    join: Join, settings: Settings, baseline: str | None, bertscore: bool | str, aspects: bool | str, ray: bool | None
) -> Scores:
    """The table for joined rows."""
    if not len(join):
        raise SubaspectError("There are no documents to score.")
    if baseline is None and len(join.systems) > 1:
        baseline = join.systems[0]
    if baseline not in (None, LEAD, *join.systems):
        raise SubaspectError(f"The baseline must be {LEAD} or one of {', '.join(join.systems)}, not {baseline!r}.")
    options = Options(
        lead=baseline == LEAD and LEAD not in join.systems,
        bertscore=bert.DEFAULT if bertscore is True else bertscore or None,
        aspects=settings.encoder.model if aspects is True else aspects or None,
        seed=settings.seed,
    )
    if (options.lead or aspects) and not join.has_documents():
        needs = "Lead-3 needs" if options.lead else "Aspects need"
        raise SubaspectError(f"{needs} the documents: give references from a corpus that holds their text too.")
    notes = options.signature()
    tally = Tally(settings.seed)
    with progress("score") as show:
        for part in _tallies(join, options, settings.resources, ray):
            tally.merge(part)
            show(tally.documents / len(join))
    table = tally.table(baseline, notes)
    _drop_stray_positions(table)
    return Scores(table)


def _by_name(outputs: object, references: object) -> Mapping[Any, object]:
    """Tell a dict of systems from one system's dict of summaries."""

    def is_system(value: object) -> bool:
        if isinstance(value, str):
            return value.startswith(S3) or value.endswith(SUFFIXES) or os.path.exists(value)
        return hasattr(value, "items") or is_path(value)  # A pandas Series has items, but is no Mapping.

    if isinstance(outputs, Mapping) and (isinstance(references, list | tuple) or all(map(is_system, outputs.values()))):
        return outputs or {"system": outputs}
    return {"system": outputs}


def _tallies(join: Join, options: Options, resources: ResourceSettings, ray: bool | None) -> Iterator[Tally]:
    items = iter(join)
    batches = iter(lambda: list(islice(items, _BATCH)), [])
    workers = resources.encode if options.neural else resources.score
    if ray is None:
        ray = len(join) * len(join.systems) >= _SUMMARIES_FOR_RAY[options.neural]
    if not ray:
        return map(Scorer(options, workers.device), batches)
    from subaspect.pipeline.evaluate import tallies

    return tallies(batches, options, workers, resources)


def _drop_stray_positions(table: Table) -> None:
    """An abstractive system copies a whole summary now and then. Where those stand says nothing of the system."""
    for name, cells in table["systems"].items():
        if cells.get("mean_position", {}).get("count", 0) < _EXTRACTIVE * table["documents"]:
            for key in ("mean_position", *TENTHS, *ASPECTS):
                cells.pop(key, None)
                if name == table["baseline"]:
                    for others in (others for others in table["systems"].values() if key in others):
                        others[key] = {field: others[key][field] for field in ("mean", "low", "high", "count")}
