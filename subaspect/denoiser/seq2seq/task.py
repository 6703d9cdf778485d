"""Trains the encoder-decoder to turn noisy summaries back into clean ones."""

import warnings
from collections.abc import Iterator
from itertools import islice

import torch

from subaspect.denoiser.seq2seq.model import KIND, padded
from subaspect.denoiser.seq2seq.network import Network
from subaspect.denoiser.seq2seq.pieces import Pieces
from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings
from subaspect.modelfile import ModelFile
from subaspect.training.task import Row, Split, Task, arrays

Pair = tuple[list[int], list[int]]

VOCABULARY_PAIRS = 1_000_000
"""BPE is learned from at most this many pairs, which is more than the whole of CNN/Daily Mail gives."""


class Seq2SeqTask(Task[Pair]):
    pieces: Pieces

    def __init__(self, settings: Seq2SeqSettings) -> None:
        self.settings = settings
        self.training = settings.training

    def pairs(self, row: Row) -> Iterator[tuple[list[str], list[str]]]:
        """What the network reads and what it should write, as sentences."""
        yield row["noisy"], row["clean"]

    def prepare(self, train: Split) -> None:
        pairs = islice((pair for row in train for pair in self.pairs(row)), VOCABULARY_PAIRS)
        sentences = (sentence for source, target in pairs for sentence in {*source, *target})
        self.pieces = Pieces.learn(sentences, self.settings.vocabulary)

    def examples(self, rows: list[Row]) -> list[Pair]:
        encode = self.pieces.encode
        pairs = [(encode(source), encode(target)) for row in rows for source, target in self.pairs(row)]
        fitting = [pair for pair in pairs if self.length(pair) <= self.settings.max_pieces]
        if len(fitting) < len(pairs):
            warnings.warn(
                f"{len(pairs) - len(fitting)} of {len(pairs)} examples are left out: they are longer than "
                f"max_pieces, which is {self.settings.max_pieces}.",
                stacklevel=1,
            )
        return self._join(fitting)

    def _join(self, pairs: list[Pair]) -> list[Pair]:
        """Repeat noise always lands last. Without joining, the network learns to stop at the first repetition."""
        count = int(self.settings.joined * len(pairs) / 2)
        examples = pairs[count : len(pairs) - count]
        # Taken from opposite ends, as neighbours are copies of one summary.
        for first, second in zip(pairs[:count], reversed(pairs), strict=False):
            both = (first[0][:-1] + second[0], first[1][:-1] + second[1])
            examples += [both] if self.length(both) <= self.settings.max_pieces else [first, second]
        return examples

    def length(self, example: Pair) -> int:
        return max(map(len, example))

    def collate(self, examples: list[Pair]) -> dict[str, torch.Tensor]:
        sources, targets = zip(*examples, strict=True)
        return {"source": padded(sources), "target": padded(targets)}

    def network(self) -> Network:
        return Network(self.settings, len(self.pieces))

    def export(self, network: torch.nn.Module, train: Split, validation: Split) -> ModelFile:
        config = {"settings": self.settings.model_dump(mode="json"), "pieces": self.pieces.to_json()}
        return ModelFile(KIND, config, arrays(network))
