"""The ROUGE that a summary can expect, kept up to date as words are removed."""

from collections.abc import Collection

import numpy as np

from subaspect.denoiser.features import Arrays

_FADING = 0.6
"""Past the counts that the network predicts, each further occurrence is this much less likely to match."""


class ExpectedRouge:
    """The sum of ROUGE-1 and ROUGE-2, each as 200 × expected matches ÷ (length + the reference's expected length).

    ROUGE clips counts, so a word's n-th occurrence matches only if the reference has it n times. That is why
    repetition needs no term of its own.
    """

    def __init__(self, inputs: Arrays, unigrams: np.ndarray, bigrams: np.ndarray, reference_length: float) -> None:
        last = inputs["next"] == np.arange(len(inputs["next"]))
        pairs = np.where(last, -1, inputs["bigram"] + len(unigrams))
        self._unigram: list[int] = inputs["unigram"].tolist()
        self._bigram: list[int] = pairs.tolist()
        """The bigram that starts at each word; -1 where there is none, or it has been broken."""
        self._chances: list[list[float]] = [*unigrams.tolist(), *([chance, chance / 8] for chance in bigrams.tolist())]
        self._counts: list[int] = np.bincount(np.append(inputs["unigram"], pairs[~last])).tolist()
        self._matches = sum(self._chance(gram, n + 1) for gram, count in enumerate(self._counts) for n in range(count))
        self.length, self.reference_length = len(self._unigram), reference_length

    def cost(self, words: Collection[int]) -> float:
        """The expected matches lost with these words."""
        return sum(
            self._chance(gram, self._counts[gram] - n)
            for gram, count in self._grams(words).items()
            for n in range(count)
        )

    def gain(self, words: Collection[int]) -> float:
        """The points gained by removing these words: the mean of ROUGE-1's and ROUGE-2's."""
        both = self.length + self.reference_length
        return 100 * ((self._matches - self.cost(words)) / (both - len(words)) - self._matches / both)

    def remove(self, words: Collection[int]) -> None:
        self._matches -= self.cost(words)
        self.length -= len(words)
        for gram, count in self._grams(words).items():
            self._counts[gram] -= count
        for word in words:
            self._bigram[word] = self._bigram[word - 1] = -1

    def _grams(self, words: Collection[int]) -> dict[int, int]:
        starts = {*words, *(word - 1 for word in words)}
        counts: dict[int, int] = {}
        for gram in [self._unigram[word] for word in words] + [self._bigram[start] for start in starts]:
            counts[gram] = counts.get(gram, 0) + 1
        counts.pop(-1, None)
        return counts

    def _chance(self, gram: int, occurrence: int) -> float:
        chances = self._chances[gram]
        beyond = occurrence - len(chances)
        return chances[occurrence - 1] if beyond <= 0 else chances[-1] * _FADING**beyond
