"""The ROUGE that a summary can expect, kept up to date as words are removed."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from subaspect.denoiser.features import Arrays

_BIGRAM_WEIGHT = 0.5
"""At 1, cuts gain less ROUGE-1 and no more ROUGE-2."""
_FADING = 0.6
"""Past the counts that the network predicts, each further occurrence is this much less likely to match."""


class ExpectedRouge:
    """ROUGE-1 plus half of ROUGE-2, each as 200 × expected matches ÷ (length + the reference's expected length).

    ROUGE clips counts, so a word's n-th occurrence matches only if the reference has it n times. That is why
    repetition needs no term of its own.
    """

    def __init__(self, inputs: Arrays, unigrams: np.ndarray, bigrams: np.ndarray, reference_length: float) -> None:
        last = inputs["next"] == np.arange(len(inputs["next"]))
        pairs = np.where(last, -1, inputs["bigram"] + len(unigrams))
        self._unigram: list[int] = inputs["unigram"].tolist()
        self._bigram: list[int] = pairs.tolist()
        """The bigram that starts at each word; -1 where there is none, or it has been broken."""
        counts: list[int] = np.bincount(np.append(inputs["unigram"], pairs[~last])).tolist()
        chances = [*unigrams.tolist(), *([chance, chance / 8] for chance in (_BIGRAM_WEIGHT * bigrams).tolist())]
        self._chances = list(map(_extended, chances, counts))
        """For each n-gram, the chance that its first, second, … occurrence matches."""
        self._matches = sum(map(sum, self._chances))
        self._costs: dict[tuple[int, ...], float] = {}
        self.length, self.reference_length = len(self._unigram), reference_length

    def cost(self, words: Collection[int]) -> float:
        """The expected matches lost with these words."""
        key = tuple(words)
        if key not in self._costs:
            chances, grams = self._chances, self._grams(words)
            self._costs[key] = sum([sum(chances[gram][-count:]) for gram, count in grams.items()])
        return self._costs[key]

    def gain(self, words: Collection[int]) -> float:
        """Half of what removing these words adds to the expected score."""
        both = self.length + self.reference_length
        return 100 * ((self._matches - self.cost(words)) / (both - len(words)) - self._matches / both)

    def remove(self, words: Collection[int]) -> None:
        if not words:
            return
        self._matches -= self.cost(words)
        self.length -= len(words)
        for gram, count in self._grams(words).items():
            del self._chances[gram][-count:]
        for word in words:
            self._bigram[word] = self._bigram[word - 1] = -1
        self._costs.clear()

    def _grams(self, words: Collection[int]) -> Counter[int]:
        starts = {*words, *[word - 1 for word in words]}
        counts = Counter([*map(self._unigram.__getitem__, words), *map(self._bigram.__getitem__, starts)])
        counts.pop(-1, None)
        return counts


def _extended(chances: list[float], count: int) -> list[float]:
    if count <= len(chances):
        return chances[:count]
    return chances + [chances[-1] * _FADING**beyond for beyond in range(1, count - len(chances) + 1)]
