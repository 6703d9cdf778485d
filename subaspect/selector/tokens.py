"""Sentences to words and n-grams, alike whatever their letter case and however they were tokenized."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from Stemmer import Stemmer

END = "\n"
"""The token that closes each sentence and carries its last punctuation."""

_WORD = re.compile(r"(\w+|\n)")
_SPELLINGS = {
    "''": '"', "``": '"', "“": '"', "”": '"', "‘": "'", "’": "'", "`": "'", "—": "--", "–": "-", "_": " ",
    "-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "n't": " n't", "cannot": "can not", "gonna": "gon na",
}  # fmt: skip
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Grams:
    """The n-gram that ends at each token. Where there is none, at a sentence's edge, the hash is 0."""

    hashes: np.ndarray
    """One for each distinct n-gram, ascending."""
    counts: np.ndarray
    type: np.ndarray
    """For each token, its place in `hashes`."""
    order: np.ndarray
    """The tokens sorted by type, then by position."""
    repeat: np.ndarray
    """For each token, how often its n-gram came earlier in the same sentence."""

    @classmethod
    def of(cls, hashes: np.ndarray, sentence: np.ndarray) -> "Grams":
        order = np.argsort(hashes, kind="stable")
        hashes, sentence, places = hashes[order], sentence[order], np.arange(len(order))
        new = np.ones((2, len(order)), bool)  # Where an n-gram begins, and where its sentence changes.
        new[:, 1:] = hashes[1:] != hashes[:-1], sentence[1:] != sentence[:-1]
        types, repeat = np.empty_like(order), np.empty_like(order)
        types[order] = new[0].cumsum() - 1
        repeat[order] = places - np.maximum.accumulate(places * (new[0] | new[1]))
        return cls(hashes[new[0]], np.bincount(types), types, order, repeat)

    def counts_in(self, other: "Grams") -> np.ndarray:
        """How often each of these n-grams occurs in another text."""
        at = np.searchsorted(other.hashes, self.hashes).clip(max=len(other.hashes) - 1)
        return other.counts[at] * (other.hashes[at] == self.hashes)


class Tokens:
    """A text's words, each with the punctuation before it."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self.text = normalize(sentences)
        parts = _WORD.split(self.text)
        self.words, self.word = _index(parts[1::2])
        marks, self.mark = _index(parts[:-1:2])
        self.marks = ["".join(mark.split()) for mark in marks]
        self.is_word = self.word != self.words.index(END)
        self.ends = np.flatnonzero(~self.is_word)
        self.lengths = np.diff(self.ends, prepend=-1) - 1
        self.starts = self.ends - self.lengths
        self.sentence = np.repeat(np.arange(len(sentences)), self.lengths + 1)
        self._stems = np.fromiter(map(_stem_checksum, self.words), np.uint64)[self.word] * self.is_word

    @cached_property
    def is_first_copy(self) -> np.ndarray:
        return first_copies(identities(self.text))

    def grams(self, size: int) -> Grams:
        """The n-grams of stems that lie inside a sentence."""
        keys = self._stems
        for _ in range(size - 1):
            before = np.concatenate([np.zeros(1, np.uint64), keys[:-1]])
            keys = (before * _MIX + self._stems) * (self.is_word & (before != 0))
        return Grams.of(keys, self.sentence)


def normalize(sentences: Sequence[str]) -> str:
    """One sentence a line, in lower case, with one spelling of each quotation mark, dash and contraction."""
    text = "".join(sentence.replace(END, " ") + END for sentence in sentences)
    text = unicodedata.normalize("NFKC", text).casefold()
    for spelling, plain in _SPELLINGS.items():
        text = text.replace(spelling, plain)
    return text


def identities(normalized: str) -> list[str]:
    """A key for each sentence that is equal where sentences differ in case, spacing or typography alone."""
    return ["".join(line.split()) for line in normalized.split(END)[:-1]]


def first_copies(keys: Sequence[str]) -> np.ndarray:
    """For each sentence, whether none before it has the same key."""
    first: dict[str, int] = {}
    return np.array([first.setdefault(key, index) == index for index, key in enumerate(keys)])


def checksum(text: str) -> int:
    """A hash that is the same in every process."""
    return zlib.crc32(text.encode())


@lru_cache(maxsize=2**16)
def _stem_checksum(word: str) -> int:
    """ROUGE stems only the words of over three letters. A stemmer is cheap to make, and threads may not share one."""
    return checksum(Stemmer("porter", 0).stemWord(word) if len(word) > 3 else word)


def _index(items: list[str]) -> tuple[list[str], np.ndarray]:
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return list(places), np.fromiter(map(places.__getitem__, items), np.intp, len(items))
