"""Training the set selector: each word and bigram of a document is labelled by its count in the reference."""

import math
from itertools import islice

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError
from subaspect.modelfile import ModelFile
from subaspect.selector.features import MARKS, TABLES, Features
from subaspect.selector.lexicon import UNKNOWN, Lexicon
from subaspect.selector.network import USES, Layers, join_documents, predict
from subaspect.selector.settings import SetSettings
from subaspect.selector.tokens import Tokens
from subaspect.training.task import Row, Split, Task, arrays

Example = dict[str, np.ndarray]
_MARK_WIDTH = 8


class SetTask(Task[Example]):
    cache_examples = True

    def __init__(self, settings: SetSettings, encoder: EncoderSettings | None) -> None:
        if encoder is None and (settings.use_encoder or settings.pretrained_words):
            raise SubaspectError("selector.set.use_encoder and selector.set.pretrained_words need an encoder.")
        self.settings = settings
        self.encoder = encoder
        self.training = settings.training

    def prepare(self, train: Split) -> None:
        self.lexicon = Lexicon.learn((row["sentences"] for row in train), self.settings.vocabulary)
        rows = list(islice(train, 2000))
        self.usual_length = float(np.mean([_length(Tokens(row["reference"])) for row in rows]))
        self.sample = self.examples(rows[:1])
        self.words = self._word_vectors()

    def _word_vectors(self) -> np.ndarray:
        words, width = self.lexicon.words, self.settings.word_width
        table = np.random.default_rng(0).normal(0, 0.1, (1 + len(words), width)).astype(np.float32)
        if self.encoder and self.settings.pretrained_words and len(words) > width:
            from subaspect.encoder.encoder import Encoder

            vectors = Encoder(self.encoder).vectors([words])[0]
            components = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0][:, :width]
            table[1:, : components.shape[1]] = 0.5 * components / components.std()
        return table

    def examples(self, rows: list[Row]) -> list[Example]:
        return [self._example(row) for row in rows]

    def _example(self, row: Row) -> Example:
        features, reference = Features(row["sentences"], self.lexicon), Tokens(row["reference"])
        length = _length(reference) / self.usual_length
        # F1 divides by the reference's length, so a match with a short reference is worth more.
        weight = 2 / (1 + length)
        # Half precision, since the examples of the whole corpus are kept in memory.
        example = features.arrays | {name: features.arrays[name].astype(np.float16, order="C") for name in TABLES}
        example["length"] = np.array([[math.log(length), weight]], np.float32)
        for size, (name, grams) in enumerate([("unigram", features.unigrams), ("bigram", features.bigrams)], 1):
            columns = [grams.counts_in(reference.grams(size)), grams.counts, weight * (grams.hashes != 0)]
            example[f"{name}_labels"] = np.stack(columns, axis=1).clip(max=USES).astype(np.float16)
        if self.settings.use_encoder:
            example["vectors"] = np.asarray(row["vectors"], np.float16)
        return example

    def length(self, example: Example) -> int:
        return 1  # Nothing is padded, and a batch of mixed lengths gives a steadier gradient.

    def collate(self, examples: list[Example]) -> dict[str, torch.Tensor]:
        blind = (torch.rand(len(examples)) < self.settings.blind_share).tolist()
        return {name: torch.from_numpy(array) for name, array in join_documents(examples, blind).items()}

    def network(self) -> nn.Module:
        network = _Network(self.settings, self.words)
        network(**self.collate(self.sample))  # Each layer takes its size from the first input that it sees.
        return network

    def export(self, network: nn.Module, train: Split, validation: Split) -> ModelFile:
        weights = {name.removeprefix("weights."): array.astype(np.float16) for name, array in arrays(network).items()}
        config = {
            "settings": self.settings.model_dump(mode="json"),
            "encoder": self.encoder.model_dump(mode="json") if self.encoder and self.settings.use_encoder else None,
            "usual_length": self.usual_length,
            "words": self.lexicon.words,
        }
        return ModelFile("set", config, weights | {"rarities": self.lexicon.rarities})


def _length(reference: Tokens) -> int:
    return max(1, int(reference.lengths.sum()))


class TorchLayers(Layers):
    """The operations in PyTorch, over a `ParameterDict` that gains each layer's weights on its first use."""

    def linear(self, name: str, x: torch.Tensor, width: int) -> torch.Tensor:
        if f"{name}_weight" not in self.weights:
            self.weights[f"{name}_weight"] = torch.randn(x.shape[1], width) * 0.5 / math.sqrt(x.shape[1])
            self.weights[f"{name}_bias"] = torch.zeros(width)
        return torch.addmm(self.weights[f"{name}_bias"], x, self.weights[f"{name}_weight"])

    def take(self, x: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return x.index_select(0, rows)

    def total(self, x: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
        return x.new_zeros(int(groups.max()) + 1, x.shape[1]).index_add_(0, groups, x)

    def join(self, *parts: torch.Tensor) -> torch.Tensor:
        return torch.cat(parts, dim=1)

    def relu(self, x: torch.Tensor) -> torch.Tensor:
        return x.relu_()

    def exp(self, x: torch.Tensor) -> torch.Tensor:
        return x.clamp(-20, 20).exp()


class _Network(nn.Module):
    def __init__(self, settings: SetSettings, words: np.ndarray) -> None:
        super().__init__()
        self.settings = settings
        self.weights = nn.ParameterDict({"words": torch.tensor(words), "marks": torch.zeros(MARKS, _MARK_WIDTH)})

    def forward(self, **batch: torch.Tensor) -> torch.Tensor:
        if self.training:
            dropped = torch.rand(len(batch["word"]), device=batch["word"].device) < self.settings.word_dropout
            batch["word"] = batch["word"].masked_fill(dropped, UNKNOWN)
        prediction = predict(TorchLayers(self.weights), self.settings, batch)
        log_length, weight = batch["length"].T
        loss = (
            _cross_entropy(prediction.unigrams, batch["unigram_labels"])
            + _cross_entropy(prediction.bigrams, batch["bigram_labels"])
            + 10 * (weight * functional.smooth_l1_loss(prediction.log_length, log_length, reduction="none")).sum()
        )
        return loss / (100 * len(weight))


def _cross_entropy(odds: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Binary cross-entropy of "used more than n times", for each n that the document's sentences could supply."""
    used, available, weight = labels.split(1, dim=1)
    uses = torch.arange(odds.shape[1], device=odds.device)
    return ((odds.log1p() - (used > uses) * odds.log()) * (available > uses) * weight).sum()
