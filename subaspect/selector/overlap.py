"""The ROUGE that a set of sentences can be expected to score against a reference that nobody has written."""

import numpy as np

from subaspect.selector.features import Features
from subaspect.selector.network import USES, Prediction


class ExpectedOverlap:
    """An objective: expected ROUGE-1 F1 plus `bigram_weight` times ROUGE-2's, less the sentences' penalties.

    A word's second use is worth only the chance that the reference has it twice, so redundancy needs no rule of its
    own; every word lengthens F1's denominator, so length needs none either.
    """

    def __init__(
        self,
        features: Features,
        prediction: Prediction,
        reference_length: float,
        stretch: float,
        bigram_weight: float,
        penalties: np.ndarray,
    ) -> None:
        """`stretch` aims at a reference that many times as long, in which each n-gram has that many chances."""
        unigrams, bigrams = features.unigrams, features.bigrams
        split = len(unigrams.hashes)
        # Row: n-gram. Column: how often the summary has used it already. The zeros beyond USES spare a bounds check.
        worth = np.zeros((split + len(bigrams.hashes), 2 * USES + 1), np.float32)
        worth[:split, :USES] = np.minimum.accumulate(1 - (1 + prediction.unigrams) ** -stretch, axis=1)
        worth[split:, :1] = bigram_weight * (1 - (1 + prediction.bigrams) ** -stretch)
        worth[np.append(unigrams.hashes, bigrams.hashes) == 0] = 0
        self._worth = worth.ravel()
        self._worth_so_far = (worth @ np.tri(2 * USES + 1, k=-1, dtype=np.float32).T).ravel()
        self._offsets = np.arange(0, worth.size, 2 * USES + 1)
        self._row = np.stack([unigrams.type, split + bigrams.type], axis=1).ravel()
        self._repeat = np.minimum(np.stack([unigrams.repeat, bigrams.repeat], axis=1).ravel(), USES)
        self._sentence = features.tokens.sentence.repeat(2)
        self._starts = 2 * features.tokens.starts
        self._lengths = features.tokens.lengths
        self._reference_length = reference_length * stretch
        self._penalties = penalties

    def __call__(self, chosen: np.ndarray) -> np.ndarray:
        sets, types = len(chosen), len(self._offsets)
        owners, entries = np.divmod(np.flatnonzero(chosen.take(self._sentence, axis=1)), len(self._sentence))
        uses = np.bincount(owners * types + self._row[entries], minlength=sets * types).reshape(sets, types)
        cells = self._offsets + np.minimum(uses, USES)
        matches = self._worth_so_far.take(cells).sum(axis=1)
        gains = np.add.reduceat(self._worth.take(cells.take(self._row, axis=1) + self._repeat), self._starts, axis=1)
        lengths = (chosen @ self._lengths)[:, None] + self._lengths
        penalties = (chosen @ self._penalties)[:, None] + self._penalties
        return 2 * (matches[:, None] + gains) / (lengths + self._reference_length) - penalties
