"""A trained set selector, in NumPy alone."""

from collections.abc import Sequence

import numpy as np

from subaspect.encoder.settings import EncoderSettings
from subaspect.modelfile import ModelFile
from subaspect.selector.features import Features
from subaspect.selector.furniture import furniture
from subaspect.selector.lexicon import Lexicon
from subaspect.selector.network import Layers, join_documents, predict
from subaspect.selector.overlap import ExpectedOverlap
from subaspect.selector.search import Objective
from subaspect.selector.settings import SetSettings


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
        self._length = model.usual_length * float(np.exp(self._prediction.log_length[0]))
        self._furniture = furniture(sentences, features.tokens.lengths)
        self._bigram_weight = model.settings.bigram_weight
        self.vectors = _lexical_vectors(features, model.layers.weights["words"]) if vectors is None else vectors

    def objective(self, code: str, count: int | None, budget: int | None) -> Objective:
        """The code only narrows the sets that are searched. The length asked for sets the reference's."""
        stretch = count / 3 if count else budget / self._length if budget else 1
        return ExpectedOverlap(
            self._features, self._prediction, self._length, stretch, self._bigram_weight, 1.0 * self._furniture
        )


def _lexical_vectors(features: Features, words: np.ndarray) -> np.ndarray:
    tokens = features.tokens
    return np.add.reduceat(words[features.arrays["word"]], tokens.starts) / (tokens.lengths[:, None] + 1)
