"""Summaries from Python: of one text, of a stream, or of the batches of a Ray dataset."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import pyarrow as pa

from subaspect.corpus import columns
from subaspect.corpus.script import warn_if_not_latin
from subaspect.corpus.sentences import segment
from subaspect.corpus.settings import CorpusSettings
from subaspect.devices import Device
from subaspect.errors import SubaspectError
from subaspect.modelfile import ModelFile, locate
from subaspect.selector.constraints import check_code
from subaspect.selector.selector import Selector, Subsets

if TYPE_CHECKING:
    from subaspect.refiner import Refined, Refiner

Text = str | Sequence[str]


@dataclass(frozen=True)
class Summary:
    """Sentences of a document, exactly as given and in its order."""

    sentences: list[str] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)
    offsets: list[tuple[int, int]] = field(default_factory=list)
    """Each sentence's start and end in the text. A list of sentences counts as joined by newlines."""
    scores: list[float] = field(default_factory=list)
    """What the model thinks each sentence is worth alone."""
    code: str = ""
    """The code reached."""
    subsets: Subsets = field(default_factory=lambda: Subsets([], [], []))
    refined: "Refined | None" = None
    """The sentences after the denoiser, if `refine` was asked for."""
    error: str | None = None
    """From `pipe` alone: why this text has no summary."""

    @property
    def text(self) -> str:
        """The summary, refined if that was asked for, with a line for each sentence."""
        return "\n".join(self.refined.sentences if self.refined else self.sentences)

    def __str__(self) -> str:
        return self.text


class Summarizer:
    """Chooses a text's sentences under a code and a length. Make one with `Summarizer.load`."""

    def __init__(self, selector: Selector, device: str, denoiser: str | Path) -> None:
        self._selector, self._device, self._denoiser = selector, device, denoiser

    @classmethod
    def load(cls, model: str | Path = "news", device: str = "auto", denoiser: str | Path = "editor") -> "Summarizer":
        """`model` and `denoiser` are each a shipped model's name or a run folder. The latter serves `refine`."""
        if device not in get_args(Device):
            raise SubaspectError(f"The device must be one of {', '.join(get_args(Device))}, not {device!r}.")
        return cls(Selector(ModelFile.load(locate(model, "selector")), device), device, denoiser)

    def __call__(
        self,
        text: Text,
        code: str = "xxx",
        sentences: int | None = None,
        words: int | None = None,
        position_blind: bool = False,
        refine: bool = False,
    ) -> Summary:
        """Summarize a text, or a list of sentences, which is not split again.

        `code` is 1, 0 or x (either) for each of importance, diversity and position. `sentences` is the number to
        return and `words` a budget; with neither, the model chooses the length. `position_blind` makes the choice
        independent of the sentences' order.
        """
        code = check_request(code, sentences, words)
        document, offsets = segment(text)
        warn_if_not_latin(document)
        choice = self._selector.read(document, position_blind=position_blind).choose(code, sentences, words)
        chosen = [document[index] for index in choice.indices]
        return Summary(
            sentences=chosen,
            indices=choice.indices,
            offsets=[offsets[index] for index in choice.indices],
            scores=choice.scores,
            code=choice.code,
            subsets=choice.subsets,
            refined=self._refiner(chosen, document) if refine else None,
        )

    def pipe(
        self,
        texts: Iterable[Text],
        code: str = "xxx",
        sentences: int | None = None,
        words: int | None = None,
        position_blind: bool = False,
        refine: bool = False,
    ) -> Iterator[Summary]:
        """A summary for each text, lazily. A text that can have none gives a warning and a result with `error` set."""
        if isinstance(texts, str):
            raise SubaspectError("pipe takes many texts. For one text, call the summarizer itself.")
        # Faults of the call or of the models are raised here, so that they are not taken for faults of the texts.
        check_request(code, sentences, words)
        self._selector.load_encoder()
        if refine:
            _ = self._refiner

        def summarize(number: int, text: Text) -> Summary:
            try:
                return self(text, code, sentences, words, position_blind, refine)
            except SubaspectError as error:
                warnings.warn(f"Text {number} has no summary. {error}", stacklevel=2)
                return Summary(error=str(error))

        return (summarize(number, text) for number, text in enumerate(texts))

    @cached_property
    def _refiner(self) -> "Refiner":
        from subaspect.refiner import Refiner

        return Refiner.load(self._denoiser, self._device)


class SummarizeBatch:
    """For Ray Data: `dataset.map_batches(SummarizeBatch, fn_constructor_kwargs={"model": "news", "words": 80})`.

    Each batch keeps its columns, and gains those of `COLUMNS`. `options` are those of a `Summarizer`'s call.
    """

    COLUMNS = pa.schema(
        {
            "summary_text": pa.string(),
            "summary_indices": pa.list_(pa.int32()),
            "summary_code": pa.string(),
            "summary_error": pa.string(),
        }
    )

    def __init__(
        self,
        model: str | Path = "news",
        text_column: str | None = None,
        device: str = "auto",
        denoiser: str | Path = "editor",
        **options: Any,
    ) -> None:
        self._summarizer = Summarizer.load(model, device, denoiser)
        self._settings = CorpusSettings(text_column=text_column)
        self._options = options

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, Any]:
        if taken := [name for name in self.COLUMNS.names if name in batch]:
            raise SubaspectError(f"The batch already has a column '{taken[0]}'. Rename or drop it first.")
        texts = batch[columns.choose(tuple(batch), self._settings, "ignored").text]
        rows = [(s.text, s.indices, s.code, s.error) for s in self._summarizer.pipe(texts, **self._options)]
        # Typed arrays, or a batch without errors and a batch with one would differ in schema.
        added = {new.name: pa.array([row[at] for row in rows], new.type) for at, new in enumerate(self.COLUMNS)}
        return {**batch, **added}


def check_request(code: str, sentences: int | None, words: int | None) -> str:
    """Refuse a bad code or length. Returns the code in lower case."""
    for name, value in (("sentences", sentences), ("words", words)):
        if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or value < 1):
            raise SubaspectError(f"`{name}` must be a whole number of 1 or more. Got {value!r}.")
    return check_code(code)
