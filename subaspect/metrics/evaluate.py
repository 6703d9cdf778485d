"""Scoring any systems' outputs against references."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from typing import Any

from tqdm import tqdm

from subaspect.corpus.files import Source
from subaspect.corpus.settings import CorpusSettings
from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError
from subaspect.labels.codes import ASPECTS
from subaspect.metrics import bertscore as bert
from subaspect.metrics import inputs
from subaspect.metrics.export import render
from subaspect.metrics.inputs import Texts
from subaspect.metrics.join import Join
from subaspect.metrics.measures import TENTHS
from subaspect.metrics.scorer import LEAD, Options, Scorer
from subaspect.metrics.table import Tally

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
    workers: int | None = None,
    seed: int = 0,
) -> Scores:
    """Score one system's summaries, or several systems' as `{name: summaries}`.

    Summaries and references are each a path, a dict by id, or a list in the same order as the others. The `baseline`
    is a system's name or "lead-3"; of several systems it is the first by default. `bertscore` and `aspects` each
    take True or a model's name. Lead-3, position and aspects need references read from a corpus with its documents.
    A large set runs on Ray; `workers` sets the most to use, whatever the size, and 0 keeps to this process.
    """
    settings = CorpusSettings()
    several = isinstance(outputs, Mapping) and (
        isinstance(references, list | tuple)
        or any(isinstance(each, Mapping | os.PathLike) for each in outputs.values())
    )
    named: Any = outputs if several else {"system": outputs}
    systems = {
        str(name): inputs.outputs_in(each, "summary", settings) if inputs.is_path(each) else inputs.outputs_of(each)
        for name, each in named.items()
    }
    corpus = (
        inputs.references_in(references, settings) if inputs.is_path(references) else inputs.references_of(references)
    )
    with closing(Join(corpus, systems)) as join:
        return score(join, baseline, bertscore, aspects, device, workers, seed)


def score(
    join: Join,
    baseline: str | None,
    bertscore: bool | str,
    aspects: bool | str,
    device: str,
    workers: int | None,
    seed: int,
) -> Scores:
    """The table for joined rows."""
    if not len(join):
        raise SubaspectError("There are no documents to score.")
    if workers is not None and workers < 0:
        raise SubaspectError(f"The number of workers must be 0 or more, not {workers}.")
    if baseline is None and len(join.systems) > 1:
        baseline = join.systems[0]
    if baseline not in (None, LEAD, *join.systems):
        raise SubaspectError(f"The baseline must be {LEAD} or one of {', '.join(join.systems)}, not {baseline!r}.")
    options = Options(
        lead=baseline == LEAD and LEAD not in join.systems,
        bertscore=bert.DEFAULT if bertscore is True else bertscore or None,
        aspects=EncoderSettings().model if aspects is True else aspects or None,
        device=device,
        seed=seed,
    )
    if (options.lead or aspects) and not join.has_documents():
        needs = "Lead-3 needs" if options.lead else "Aspects need"
        raise SubaspectError(f"{needs} the documents: give references from a corpus that holds their text too.")
    notes = options.signature()
    tally = Tally(seed)
    with tqdm(desc="Scoring", total=len(join), unit=" documents", delay=3, leave=False, disable=None) as progress:
        for part in _tallies(join, options, workers):
            tally.merge(part)
            progress.update(part.documents)
    table = tally.table(baseline, notes)
    _drop_stray_positions(table["systems"].values(), tally.documents)
    return Scores(table)


def _tallies(join: Join, options: Options, workers: int | None) -> Iterator[Tally]:
    items = iter(join)
    batches = iter(lambda: list(islice(items, _BATCH)), [])
    large = len(join) * len(join.systems) >= _SUMMARIES_FOR_RAY[options.neural]
    if workers == 0 or (workers is None and not large):
        return map(Scorer(options), batches)
    from subaspect.pipeline.evaluate import tallies

    return tallies(batches, options, workers)


def _drop_stray_positions(systems: Iterable[dict[str, Any]], documents: int) -> None:
    """An abstractive system copies a whole summary now and then. Where those stand says nothing of the system."""
    for cells in systems:
        if cells.get("mean_position", {}).get("count", 0) < _EXTRACTIVE * documents:
            for key in ("mean_position", *TENTHS, *ASPECTS):
                cells.pop(key, None)
