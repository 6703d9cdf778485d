"""Either kind of selector behind one interface: read a document once, then choose under any code and length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.labels import subsets
from subaspect.labels.codes import summary_code
from subaspect.modelfile import ModelFile
from subaspect.selector.search import Objective, search
from subaspect.selector.set_model import SetModel
from subaspect.selector.tokens import first_copies, identities, normalize

if TYPE_CHECKING:
    from subaspect.encoder.encoder import Encoder


class Subsets(NamedTuple):
    """The indices of the sentences that each bit of a code refers to."""

    importance: list[int]
    diversity: list[int]
    position: list[int]


@dataclass(frozen=True)
class Choice:
    indices: list[int]
    scores: list[float]
    code: str
    subsets: Subsets


class Reading(Protocol):
    """What a model makes of one document."""

    vectors: np.ndarray

    @property
    def default_count(self) -> int | None: ...

    def objective(self, code: str, count: int | None, budget: int | None) -> Objective: ...


class Model(Protocol):
    @property
    def encoder(self) -> EncoderSettings | None: ...

    def read(self, sentences: Sequence[str], vectors: np.ndarray | None, blind: bool) -> Reading: ...


class Selector:
    def __init__(self, model: ModelFile, device: str = "cpu") -> None:
        self._device = device
        self._loaded: Encoder | None = None
        self._last: tuple[list[str], np.ndarray] | None = None
        self._model: Model
        if model.kind == "set":
            self._model = SetModel(model)
        elif model.kind == "paper":
            from subaspect.selector.paper_model import PaperModel

            self._model = PaperModel(model, device)
        else:
            raise SubaspectError(f"A model of kind '{model.kind}' is not a selector.")
        self.encoder = self._model.encoder
        """The encoder whose vectors the model reads, if any."""

    def read(
        self, sentences: Sequence[str], vectors: np.ndarray | None = None, position_blind: bool = False
    ) -> "Candidates":
        """Score a document. `vectors` are the encoder's, where the caller has them; a lexical model ignores them."""
        keys = identities(normalize(sentences))
        order = [index for index, sentence in enumerate(sentences) if sentence.strip()]
        if position_blind:  # All that follows sees this order alone, so even ties and rounding survive a shuffle.
            order.sort(key=lambda index: digest(keys[index]))
        ordered = [sentences[index] for index in order]
        if self.encoder and vectors is not None:
            vectors = vectors[order]
        else:
            encoder = self.load_encoder()
            vectors = self._encode(encoder, ordered) if encoder else None

        usable = first_copies([keys[index] for index in order])
        words = np.where(usable, [len(sentence.split()) for sentence in ordered], np.inf)
        return Candidates(self._model.read(ordered, vectors, position_blind), np.array(order), words)

    def load_encoder(self) -> "Encoder | None":
        """Loaded on first use, which never comes where the caller brings vectors."""
        if self.encoder and not self._loaded:
            from subaspect.encoder.encoder import Encoder

            self._loaded = Encoder(self.encoder, self._device)
        return self._loaded

    def _encode(self, encoder: "Encoder", sentences: list[str]) -> np.ndarray:
        """The last document's vectors are kept, since one text is often tried under several codes."""
        last = self._last
        if last is None or last[0] != sentences:
            last = self._last = sentences, encoder.vectors([sentences])[0]
        return last[1]


class Candidates:
    """A scored document. Inside, sentences are numbered as the model read them; `order` gives their real indices."""

    def __init__(self, reading: Reading, order: np.ndarray, words: np.ndarray) -> None:
        self._reading, self._order, self._words = reading, order, words
        self._ranking = subsets.importance_ranking(reading.vectors).tolist()
        self._hull = subsets.diversity(reading.vectors)
        self._lead = np.argsort(order)[subsets.position(len(order))].tolist()

    def choose(self, code: str = "xxx", sentences: int | None = None, words: int | None = None) -> Choice:
        count = sentences or (None if words else self._reading.default_count)
        objective = self._reading.objective(code, count, words)
        places = search(objective, code, self._subsets, self._words, count, words)
        places.sort(key=self._order.__getitem__)
        alone = objective(np.zeros((1, len(self._order)), bool))[0]
        indices, sets = self._order[places].tolist(), self.subsets(len(places))
        return Choice(indices, alone[places].tolist(), summary_code(indices, sets), sets)

    def subsets(self, length: int) -> Subsets:
        """The subsets by which a summary of `length` sentences is judged."""
        return Subsets(*(sorted(self._order[subset].tolist()) for subset in self._subsets(length)))

    def _subsets(self, length: int) -> Subsets:
        return Subsets(self._ranking[:length], self._hull, self._lead)
