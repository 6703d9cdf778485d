"""ROUGE, equal to `rouge-score`'s with stemming, and fast enough to search for oracles with."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from subaspect.corpus.script import warn_if_not_latin

_WORD = re.compile(r"[a-z0-9]+")

Tokens = tuple[str, ...]


class Score(NamedTuple):
    """Each from 0 to 100."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, hits: int, summary_length: int, reference_length: int) -> "Score":
        if not hits:
            return cls(0.0, 0.0, 0.0)
        return cls(
            100 * hits / summary_length, 100 * hits / reference_length, 200 * hits / (summary_length + reference_length)
        )


def tokens(text: str) -> list[str]:
    """The stemmed words that ROUGE compares."""
    return list(_line_tokens(text))


def rouge(summary: Sequence[str], reference: Sequence[str]) -> tuple[float, float, float]:
    """The F1 of ROUGE-1, ROUGE-2 and ROUGE-Lsum, given two lists of sentences."""
    one, two, longest = rouge_scores(summary, reference)
    return one.f1, two.f1, longest.f1


def rouge_scores(summary: Sequence[str], reference: Sequence[str]) -> tuple[Score, Score, Score]:
    """ROUGE-1, ROUGE-2 and ROUGE-Lsum with their precision and recall."""
    lines, words, bigrams = _counts("\n".join(summary))
    reference_lines, reference_words, reference_bigrams = _counts("\n".join(reference))
    length, reference_length = words.total(), reference_words.total()
    return (
        Score.of(_overlap(words, reference_words), length, reference_length),
        Score.of(_overlap(bigrams, reference_bigrams), length - 1, reference_length - 1),
        Score.of(_overlap(_union_lcs(reference_lines, lines), words), length, reference_length),
    )


def lcs_length(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of the longest common subsequence of two lists of tokens."""
    return len(first) - _lcs_columns(_places(tuple(first)), len(first), second)[-1].bit_count()


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer  # Importing nltk takes seconds.

    return PorterStemmer().stem


@lru_cache(maxsize=1 << 18)
def _stem(word: str) -> str:
    return _stemmer()(word) if len(word) > 3 else word


@lru_cache(maxsize=2048)
def _line_tokens(line: str) -> Tokens:
    if not line.isascii():
        warn_if_not_latin(line)
    return tuple(map(_stem, _WORD.findall(line.lower())))


@lru_cache(maxsize=32)
def _counts(text: str) -> tuple[list[Tokens], Counter[str], Counter[tuple[str, str]]]:
    lines = [_line_tokens(line) for line in text.split("\n")]
    words = list(chain.from_iterable(lines))
    return lines, Counter(words), Counter(pairwise(words))


def _overlap(first: Counter, second: Counter) -> int:
    return sum(min(first[key], second[key]) for key in first.keys() & second.keys())


@lru_cache(maxsize=256)
def _places(line: Tokens) -> dict[str, int]:
    """For each token, a mask with a bit set wherever it stands."""
    places: dict[str, int] = {}
    for index, token in enumerate(line):
        places[token] = places.get(token, 0) | 1 << index
    return places


def _lcs_columns(places: dict[str, int], length: int, other: Sequence[str]) -> list[int]:
    """The LCS table, one integer for each prefix of `other` (Hyyrö 2004). A 0 bit is a row where the length grows."""
    full = column = (1 << length) - 1
    columns = [column]
    for token in other:
        if token in places:
            matched = column & places[token]
            column = (column + matched | column - matched) & full
        columns.append(column)
    return columns


@lru_cache(maxsize=4096)
def _lcs_mask(reference: Tokens, line: Tokens) -> int:
    """The reference's places in one LCS: of several, the one that `rouge-score` reads out of its table."""
    places = _places(reference)
    columns = _lcs_columns(places, len(reference), line)
    found, rows = 0, (1 << len(reference)) - 1
    for token, column in zip(reversed(line), reversed(columns), strict=False):
        # The walk climbs each column to the first match, or to the first row where the length grows.
        matches = places.get(token, 0)
        stops = (matches | ~column) & rows
        if not stops:
            break
        row = 1 << stops.bit_length() - 1
        if matches & row:
            found |= row
            rows = row - 1
        else:
            rows = 2 * row - 1
    return found


def _union_lcs(reference_lines: list[Tokens], lines: list[Tokens]) -> Counter[str]:
    """The reference's tokens that are in an LCS with any of the summary's sentences (Lin 2004, section 3.2)."""
    hits: list[str] = []
    for reference in reference_lines:
        union = 0
        for line in lines:
            union |= _lcs_mask(reference, line)
        hits += [token for index, token in enumerate(reference) if union >> index & 1]
    return Counter(hits)
