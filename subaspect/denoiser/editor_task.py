"""Training the editor."""

import math

import numpy as np
import torch
from torch.nn import functional

from subaspect.denoiser.editor_examples import UNKNOWN, examples
from subaspect.denoiser.features import GROUPS, SYMBOLS, Arrays
from subaspect.denoiser.lexicon import Lexicon
from subaspect.denoiser.network import Operations, forward, shapes
from subaspect.denoiser.settings import EditorSettings
from subaspect.modelfile import ModelFile
from subaspect.training.task import Row, Split, Task, arrays

_WEIGHTS = {"unigrams": 4.0, "bigrams": 1.0, "noise": 0.2, "extract": 0.3}
"""Of each cross-entropy in the loss. A unigram's is a mean over its four counts."""
_WORD_DROPOUT = 0.15
"""So many words are shown as unknown, or the network learns the training references by heart."""


def _mean(rows: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
    sizes = torch.bincount(groups)
    return rows.new_zeros(len(sizes), rows.shape[1]).index_add_(0, groups, rows) / sizes[:, None]


TORCH = Operations(take=lambda rows, indices: rows.index_select(0, indices), mean=_mean, relu=torch.relu)


class _Network(torch.nn.Module):
    def __init__(self, sizes: dict[str, tuple[int, ...]]) -> None:
        super().__init__()
        for name, size in sizes.items():
            scale = 0.05 if name == "embedding" else 0.0 if len(size) == 1 else 0.5 / math.sqrt(size[0])
            self.register_parameter(name, torch.nn.Parameter(torch.randn(size) * scale))

    def forward(self, **batch: torch.Tensor) -> torch.Tensor:
        if self.training:
            words = batch["symbols"][:, -1]
            words[torch.rand(len(words), device=words.device) < _WORD_DROPOUT] = SYMBOLS
        outputs = forward(dict(self.named_parameters()), batch, TORCH)
        loss = 0.3 * functional.mse_loss(outputs.length, batch["length"])
        for name, weight in _WEIGHTS.items():
            known = batch["weight"] if name == "extract" else (batch[name] != UNKNOWN).float()
            total = functional.binary_cross_entropy_with_logits(
                getattr(outputs, name), batch[name], known, reduction="sum"
            )
            loss = loss + weight * total / known.sum().clamp(min=1)
        return loss


class EditorTask(Task[Arrays]):
    """Learns from noise rows, each joined with its document's `sentences` and `reference`."""

    cache_examples = True
    lexicon: Lexicon

    def __init__(self, settings: EditorSettings) -> None:
        self.settings = settings
        self.training = settings.training

    def prepare(self, train: Split) -> None:
        documents = ((row["sentences"], row["reference"]) for row in train if row["copy"] == 0)
        self.lexicon = Lexicon.count(documents, self.settings.vocabulary)

    def examples(self, rows: list[Row]) -> list[Arrays]:
        return [example for row in rows for example in examples(row, self.lexicon, self.settings.lexrank_share)]

    def length(self, example: Arrays) -> int:
        return 1  # Nothing is padded, and batching by length would part the references from the extracts.

    def collate(self, examples: list[Arrays]) -> dict[str, torch.Tensor]:
        """Join the examples end to end, renumbering their words and groups."""
        batch = {name: np.concatenate([example[name] for example in examples]) for name in examples[0]}
        lengths = np.array([len(example["numbers"]) for example in examples])
        starts = lengths.cumsum() - lengths
        for name in (*GROUPS, "previous", "next"):
            sizes = np.maximum.reduceat(batch[name], starts) + 1 if name in GROUPS else lengths
            batch[name] += np.repeat(sizes.cumsum() - sizes, lengths)
        tensors = {name: torch.from_numpy(array) for name, array in batch.items()}
        return {
            name: tensor.float() if tensor.is_floating_point() else tensor.long() for name, tensor in tensors.items()
        }

    def network(self) -> torch.nn.Module:
        return _Network(shapes(len(self.lexicon.words), self.settings.width))

    def export(self, network: torch.nn.Module, train: Split, validation: Split) -> ModelFile:
        weights = {name: array.astype(np.float16) for name, array in arrays(network).items()}
        config = {"thresholds": self.settings.thresholds.model_dump(), "words": " ".join(self.lexicon.words)}
        return ModelFile("editor", config, weights | {"priors": self.lexicon.priors})
