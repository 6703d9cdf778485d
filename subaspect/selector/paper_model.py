"""The paper's selector under the same codes and lengths as the set selector."""

from collections.abc import Sequence

import numpy as np

from subaspect.modelfile import ModelFile
from subaspect.selector.constraints import ANY
from subaspect.selector.paper import PaperSelector
from subaspect.selector.search import Objective


class PaperModel:
    def __init__(self, model: ModelFile, device: str) -> None:
        self._selector = PaperSelector(model, device)
        self.encoder = self._selector.encoder

    def read(self, sentences: Sequence[str], vectors: np.ndarray | None, blind: bool) -> "PaperReading":
        assert vectors is not None
        return PaperReading(self._selector, vectors, blind)


class PaperReading:
    default_count = 3

    def __init__(self, selector: PaperSelector, vectors: np.ndarray, blind: bool) -> None:
        self._selector = selector
        self.vectors = vectors
        # The network needs every bit. Position helps most on news, and diversity most on the paper's shuffled text.
        self._best = "010" if blind else "001"

    def objective(self, code: str, count: int | None, budget: int | None) -> Objective:
        """A set is worth the sum of its sentences' scores."""
        bits = "".join(best if bit == ANY else bit for bit, best in zip(code, self._best, strict=True))
        scores = self._selector.scores(self.vectors, bits).astype(np.float64)
        return lambda chosen: (chosen @ scores)[:, None] + scores
