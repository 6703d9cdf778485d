"""What a denoiser did to each sentence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from subaspect.denoiser.tokens import offsets


@dataclass(frozen=True)
class Edit:
    action: Literal["unchanged", "modified", "deleted"]
    text: str
    """What the sentence became; empty if it was deleted."""
    cuts: tuple[tuple[int, int], ...] = ()
    """The start and end of each run of characters removed from the sentence. A rewritten sentence has none."""

    @classmethod
    def keep(cls, sentence: str) -> "Edit":
        return cls("unchanged", sentence)

    @classmethod
    def delete(cls, sentence: str) -> "Edit":
        return cls("deleted", "", ((0, len(sentence)),))

    @classmethod
    def cut(cls, sentence: str, removed: Collection[int]) -> "Edit":
        """Remove the tokens at these indices, each run with the space before it or, at the start, after it."""
        if not removed:
            return cls.keep(sentence)
        places = offsets(sentence)
        if len(removed) == len(places):
            return cls.delete(sentence)
        cuts = []
        for gone, group in groupby(range(len(places)), removed.__contains__):
            run = list(group)
            if gone and run[0] == 0:
                cuts.append((places[0][0], places[run[-1] + 1][0]))
            elif gone:
                cuts.append((places[run[0] - 1][1], places[run[-1]][1]))
        kept = zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(sentence)], strict=True)
        text = ""
        for start, end in kept:
            # Dashes with no spaces round them were all that kept two words apart.
            joins = text.strip() and sentence[start : start + 1].isalnum()
            text += " " * bool(joins) + sentence[start:end]
        return cls("modified", _capitalize(text, like=sentence) if 0 in removed else text, tuple(cuts))


@dataclass(frozen=True)
class Refined:
    """A refined summary."""

    edits: Sequence[Edit]
    """One for each sentence of the input."""
    error: str | None = None
    """Why `Refiner.pipe` could not take the summary, which then has no edits."""

    @property
    def sentences(self) -> list[str]:
        return [edit.text for edit in self.edits if edit.action != "deleted"]

    def __str__(self) -> str:
        return "\n".join(self.sentences)


def _capitalize(text: str, like: str) -> str:
    """Give a sentence that lost its opening a capital, if it had one. A word such as "iPhone" stays as it is."""
    start, end = offsets(text)[0]
    if next(filter(str.isalpha, like), "").isupper() and text[start:end].islower():
        return text[:start] + text[start:end].capitalize() + text[end:]
    return text
