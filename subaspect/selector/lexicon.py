"""What the training corpus says about words: which have a vector, and how common each word and bigram is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

from subaspect.selector.tokens import Grams, Tokens

UNKNOWN = 0
_BUCKETS = 2**19
_LEAST_DOCUMENTS = 3
# Added to every document frequency, so that a training document's own words look as rare as a new document's.
_SMOOTHING = 5


class Lexicon:
    def __init__(self, words: list[str], rarities: np.ndarray) -> None:
        """`rarities` holds the inverse document frequencies of hashed words (row 0) and bigrams, from 0 to 255."""
        self.words = words
        self.rarities = rarities
        self._ids = {word: place for place, word in enumerate(words, UNKNOWN + 1)}

    @classmethod
    def learn(cls, documents: Iterable[Sequence[str]], size: int) -> "Lexicon":
        words: Counter[str] = Counter()
        frequencies = np.full((2, _BUCKETS), _SMOOTHING)
        total = _SMOOTHING
        for sentences in documents:
            tokens = Tokens(sentences)
            words.update(tokens.words)
            for row in (0, 1):
                frequencies[row, tokens.grams(row + 1).hashes % _BUCKETS] += 1
            total += 1
        common = sorted((-count, word) for word, count in words.items() if count >= _LEAST_DOCUMENTS)
        rarities = 255 * np.log(total / frequencies) / np.log(total / _SMOOTHING)
        return cls([word for _, word in common[:size]], rarities.round().astype(np.uint8))

    def ids(self, tokens: Tokens) -> np.ndarray:
        """Each token's row in the table of word vectors."""
        return np.fromiter(map(self._ids.get, tokens.words, repeat(UNKNOWN)), np.int32)[tokens.word]

    def rarity(self, grams: Grams, size: int) -> np.ndarray:
        """For each distinct word or bigram: 0 if every document has it, up to 1 if none does."""
        return self.rarities[size - 1, grams.hashes % _BUCKETS] / 255
