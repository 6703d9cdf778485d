"""A document as the network reads it. Every step is linear in the document's length, but for sorting."""

from collections.abc import Sequence

import numpy as np

from subaspect.selector.lexicon import Lexicon
from subaspect.selector.tokens import Grams, Tokens, checksum

MARKS = 1024
"""Runs of punctuation are hashed to this many vectors."""
TABLES = ("token_features", "token_order", "sentence_features", "sentence_order")
_LONG = 1500
"""Counts in a document of more tokens are scaled to this length, so that a book's resemble an article's."""
_FAR = 80
"""Sentences beyond this one all count as equally late."""


class Features:
    """`arrays` are the network's input. Those named `…_order` are all that depends on the order of the sentences."""

    def __init__(self, sentences: Sequence[str], lexicon: Lexicon) -> None:
        self.tokens = tokens = Tokens(sentences)
        self.unigrams, self.bigrams = tokens.grams(1), tokens.grams(2)
        self.rarity = lexicon.rarity(self.unigrams, 1)[self.unigrams.type]
        self._scale = min(1.0, _LONG / len(tokens.word))
        token_columns, token_order_columns = self._token_columns(lexicon)
        sentence_columns, sentence_order_columns = self._sentence_columns()
        self.arrays = {
            "word": lexicon.ids(tokens),
            "mark": np.array([checksum(mark) % MARKS for mark in tokens.marks], np.int16)[tokens.mark],
            "sentence": tokens.sentence.astype(np.int32),
            "unigram": self.unigrams.type.astype(np.int32),
            "bigram": self.bigrams.type.astype(np.int32),
            "token_features": _table(token_columns),
            "token_order": _table(token_order_columns),
            "sentence_features": _table(sentence_columns),
            "sentence_order": _table(sentence_order_columns),
            "scale": np.full((len(sentences), 1), self._scale, np.float32),
        }

    def _token_columns(self, lexicon: Lexicon) -> tuple[list[np.ndarray], list[np.ndarray]]:
        tokens, sentence = self.tokens, self.tokens.sentence
        place = np.arange(len(sentence)) - tokens.starts[sentence]
        marks = np.array([(mark.count('"'), mark.count("(") - mark.count(")")) for mark in tokens.marks])[tokens.mark]
        opened = marks.cumsum(axis=0)
        opened -= (opened - marks)[tokens.starts][sentence]
        frequency = self.unigrams.counts[self.unigrams.type] / (len(sentence) + 100)
        columns = [
            3 * self.rarity - 1,
            3 * lexicon.rarity(self.bigrams, 2)[self.bigrams.type] - 1,
            np.log1p(300 * frequency * self.rarity),
            np.log1p(np.minimum(place, 60)) - 2,
            np.minimum(tokens.lengths[sentence] - place, 30) / 15 - 1,
            self.unigrams.repeat > 0,
            (np.minimum(np.fromiter(map(len, tokens.words), np.intp), 12) / 6 - 1)[tokens.word],
            np.strings.isdigit(np.array(tokens.words, "U1"))[tokens.word],
            opened[:, 0] % 2,
            opened[:, 1] > 0,
        ]
        order_columns = []
        for grams in (self.unigrams, self.bigrams, tokens.grams(3)):
            others = ((grams.counts - 1) * (grams.hashes != 0) * self._scale)[grams.type]
            columns += [np.log1p(others), np.minimum(others, 1)]
            first = sentence[grams.order[grams.counts.cumsum() - grams.counts]][grams.type]
            order_columns += [first < sentence, 2 / (1 + first)]
        in_lead = np.bincount(self.unigrams.type, sentence < 4)[self.unigrams.type]
        return columns, [*order_columns, np.log1p(np.minimum(in_lead, 10)), *_nearness(self.unigrams, sentence)]

    def _sentence_columns(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        tokens, words, sentence = self.tokens, self.unigrams, self.tokens.sentence
        count = len(tokens.lengths)
        # Each token's part of its sentence's unit tf-idf vector. A word's nth use adds 2n - 1 to its squared count.
        norms = np.sqrt(np.bincount(sentence, self.rarity**2 * (2 * words.repeat + 1))) + 1e-6
        unit = self.rarity / norms[sentence]

        def similarity(weights: np.ndarray) -> np.ndarray:
            """Each sentence's cosine to the sum of the other sentences, weighted."""
            target = np.bincount(words.type, unit * weights[sentence])
            dots = np.bincount(sentence, unit * target[words.type]) - weights
            return np.maximum(dots, 0) / (np.linalg.norm(target) + 1e-6)

        place = np.arange(count)
        centrality = similarity(np.ones(count))
        columns = [
            2 * np.log1p(np.minimum(tokens.lengths, 100)) - 6,
            np.minimum(tokens.lengths, 100) / 20 - 1,
            8 * centrality - 1,
            2 * centrality / (centrality.max() + 1e-6) - 1,
            8 * similarity(centrality**2) - 1,
            np.full(count, np.log(min(count, _FAR)) - 3),
            np.full(count, np.log(min(len(sentence), _LONG)) - 6),
        ]
        order_columns = [
            *(place == early for early in range(4)),
            np.log1p(np.minimum(place, _FAR)) - 2,
            2 * place / count - 1,
            np.log1p(np.minimum(tokens.starts, _LONG) / 25) - 2,
            1 / (count - place),
            6 * similarity(1.0 * (place == 0)),
            6 * similarity(1.0 * (place < 4)),
        ]
        return columns, order_columns


def _nearness(grams: Grams, sentence: np.ndarray) -> np.ndarray:
    """For each token, 1 / (1 + the sentences back to its previous use), and the same for its next use."""
    same = np.diff(grams.type[grams.order]) == 0
    near = same / (1 + np.abs(np.diff(sentence[grams.order])))
    rows = np.zeros((2, len(sentence)))
    rows[0, grams.order[1:]] = rows[1, grams.order[:-1]] = 2 * near
    return rows


def _table(columns: list[np.ndarray]) -> np.ndarray:
    return np.array(columns, dtype=np.float32).T
