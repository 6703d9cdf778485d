"""Refining summaries, whichever system wrote them."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from subaspect.corpus.script import warn_if_not_latin
from subaspect.corpus.sentences import segment
from subaspect.denoiser.editor import Editor
from subaspect.denoiser.edits import Edit, Refined
from subaspect.denoiser.overlap import drop_overlapping
from subaspect.errors import SubaspectError
from subaspect.modelfile import ModelFile, locate

Text = str | Sequence[str]
_Denoise = Callable[[list[list[str]], list[list[str] | None]], Iterable[list[Edit]]]
"""From a batch of summaries, as sentences, and their articles to each summary's edits."""

MAX_SENTENCES = 2000
"""In a summary. The overlap baseline compares every pair."""
_BATCH = 256


class Refiner:
    """Removes repetition and padding from a summary.

    >>> Refiner.load()("The dam broke on Friday. The dam broke on Friday. Nobody was hurt.").sentences
    ['The dam broke on Friday.', 'Nobody was hurt.']
    """

    def __init__(self, denoise: _Denoise) -> None:
        """Use `Refiner.load`."""
        self._denoise = denoise

    @classmethod
    def load(cls, denoiser: str | Path = "editor", device: str = "auto") -> "Refiner":
        """Load "editor", "overlap", or the denoiser in a run's folder. Only an encoder-decoder uses `device`."""
        if denoiser == "overlap":
            return cls(lambda summaries, articles: map(drop_overlapping, summaries))
        try:
            folder = locate(denoiser, "denoiser")
        except SubaspectError as error:
            raise SubaspectError(f"{error} The baseline is called overlap.") from None
        model = ModelFile.load(folder)
        if model.kind == "editor":
            editor = Editor(model)
            return cls(lambda summaries, articles: map(editor.edit, summaries, articles))
        if model.kind == "seq2seq":
            return cls(_rewriter(model, device))
        raise SubaspectError(f"The model in {folder} is of kind '{model.kind}', which is not a denoiser.")

    def __call__(self, summary: Text, article: Text | None = None) -> Refined:
        """Refine a summary, given as a string or as a list of sentences. The editor chooses better with the article."""
        [edits] = self._denoise([_summary(summary)], [_article(article)])
        return Refined(tuple(edits))

    def pipe(self, summaries: Iterable[Text], articles: Iterable[Text | None] | None = None) -> Iterator[Refined]:
        """Refine a stream of summaries, in order. A bad one gives a warning and an empty result with `error` set."""
        if isinstance(summaries, str) or isinstance(articles, str):
            raise SubaspectError("pipe takes many summaries and articles. For one, call refiner(summary, article).")
        pairs = ((summary, None) for summary in summaries) if articles is None else _paired(summaries, articles)
        numbered = enumerate(pairs)
        while batch := list(islice(numbered, _BATCH)):
            good, errors = [], {}
            for number, (summary, article) in batch:
                try:
                    good.append((_summary(summary), _article(article)))
                except SubaspectError as error:
                    warnings.warn(f"Summary {number} was not refined. {error}", stacklevel=2)
                    errors[number] = str(error)
            edits = iter(self._denoise([summary for summary, _ in good], [article for _, article in good]))
            for number, _ in batch:
                yield Refined((), errors[number]) if number in errors else Refined(tuple(next(edits)))


def _paired(summaries: Iterable[Text], articles: Iterable[Text | None]) -> Iterator[tuple[Text, Text | None]]:
    remaining = iter(articles)
    for summary in summaries:
        try:
            yield summary, next(remaining)
        except StopIteration:
            raise SubaspectError("There are more summaries than articles. Give None for a missing article.") from None
    for _ in remaining:
        raise SubaspectError("There are more articles than summaries.")


def _summary(text: Text) -> list[str]:
    sentences, _ = segment(text)
    if len(sentences) > MAX_SENTENCES:
        raise SubaspectError(f"The summary has {len(sentences):,} sentences; the limit is {MAX_SENTENCES:,}.")
    warn_if_not_latin(sentences)
    return sentences


def _article(text: Text | None) -> list[str] | None:
    """A blank article counts as none, and so does the NaN that pandas has for an empty cell."""
    if text is None or isinstance(text, float) and math.isnan(text):
        return None
    return None if isinstance(text, Iterable) and not "".join(map(str, text)).strip() else segment(text)[0]


def _rewriter(model: ModelFile, device: str) -> _Denoise:
    # Imported here, as the other denoisers need neither torch nor SciPy.
    from subaspect.denoiser.alignment import align
    from subaspect.denoiser.seq2seq.model import Seq2Seq
    from subaspect.devices import resolve

    network = Seq2Seq(model, resolve(device))
    return lambda summaries, articles: map(align, summaries, network.rewrite(summaries))
