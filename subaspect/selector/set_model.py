"""A trained set selector, in NumPy alone."""

import math
from collections.abc import Sequence

import numpy as np

from subaspect.encoder.settings import EncoderSettings
from subaspect.modelfile import ModelFile
from subaspect.selector.features import Features
from subaspect.selector.furniture import penalties
from subaspect.selector.lexicon import Lexicon
from subaspect.selector.network import Layers, join_documents, predict
from subaspect.selector.overlap import ExpectedOverlap
from subaspect.selector.search import Objective
from subaspect.selector.settings import SetSettings

_TERMS = 128
_WORDS_IN_A_SENTENCE = 16
"""So many words of reference go with each sentence that is asked for."""


class SetModel:
    def __init__(self, model: ModelFile) -> None:
        config, weights = model.config, dict(model.weights)
        self.settings = SetSettings(**config["settings"])
        self.encoder = EncoderSettings(**config["encoder"]) if config["encoder"] else None
        self.lexicon = Lexicon(config["words"], weights.pop("rarities"))
        self.layers = Layers({name: array.astype(np.float32) for name, array in weights.items()})
        self.usual_length: float = config["usual_length"]

    def read(self, sentences: Sequence[str], vectors: np.ndarray | None, blind: bool) -> "SetReading":
        return SetReading(self, sentences, vectors, blind)


class SetReading:
    """What the network makes of one document."""

    default_count = None

    def __init__(self, model: SetModel, sentences: Sequence[str], vectors: np.ndarray | None, blind: bool) -> None:
        self._features = features = Features(sentences, model.lexicon)
        inputs = features.arrays if vectors is None else features.arrays | {"vectors": vectors}
        self._prediction = predict(model.layers, model.settings, join_documents([inputs], [blind]))
        self._length = model.settings.length_scale * model.usual_length * math.exp(self._prediction.log_length[0])
        self._penalties = penalties(features.tokens, features.bigrams)
        self._model = model
        self.vectors = _lexical_vectors(features, model.layers.weights["words"]) if vectors is None else vectors

    def objective(self, code: str, count: int | None, budget: int | None) -> Objective:
        """The code only narrows the sets that are searched. The length asked for sets the reference's."""
        tokens = len(self._features.rarity)
        if budget:
            stretch = min(budget, 2 * tokens) / self._length
        elif count:
            stretch = min(count, tokens) * _WORDS_IN_A_SENTENCE / self._model.usual_length
        else:
            stretch = 1
        weight = self._model.settings.bigram_weight
        return ExpectedOverlap(self._features, self._prediction, self._length, stretch, weight, self._penalties)


def _lexical_vectors(features: Features, words: np.ndarray) -> np.ndarray:
    """Each sentence's distinct words, hashed and weighted by rarity, beside the mean of their vectors for meaning."""
    tokens, unigrams, rarity = features.tokens, features.unigrams, features.rarity.astype(np.float32)
    meaning = np.add.reduceat(words[features.arrays["word"]] * (rarity[:, None] + 0.1), tokens.starts)
    hashes = unigrams.hashes.astype(np.int64)[unigrams.type]
    signed = rarity * (unigrams.repeat == 0) * (1 - 2 * (hashes >> 16 & 1))
    terms = np.bincount(tokens.sentence * _TERMS + hashes % _TERMS, signed, len(meaning) * _TERMS)
    vectors = np.hstack([0.3 * _unit(meaning), _unit(terms.reshape(-1, _TERMS))])
    vectors[~tokens.is_first_copy] = 0  # Copies would vouch for each other, and fill importance with one sentence.
    # As with an encoder's mean of tokens, a short sentence lies further out, and so more often on the hull.
    return vectors / (tokens.lengths[:, None] + 1) ** 0.25


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
