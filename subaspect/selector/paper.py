"""The code-conditioned sentence selector of Liu et al., section V."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from subaspect import devices
from subaspect.encoder.settings import EncoderSettings
from subaspect.labels import subsets
from subaspect.modelfile import ModelFile
from subaspect.selector.paper_settings import PaperSettings
from subaspect.training.task import Row, Split, Task, arrays, restore

_HEADS = 4
_SUMMARY_LENGTH = 3
_PRIOR_LOGIT = -2.3  # About one sentence in eleven is in the oracle.
_STATISTICS_ROWS = 2000


class PaperNetwork(nn.Module):
    def __init__(self, settings: PaperSettings, dimension: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(dimension))
        self.scale = nn.Buffer(torch.ones(()))
        hidden, layers, dropout = settings.hidden, settings.layers, settings.dropout
        self.context = (_BiLSTM if settings.architecture == "bilstm" else _Transformer)(
            dimension + (9 if settings.subset_inputs else 3), hidden, layers, dropout
        )
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden, 1)
        nn.init.constant_(self.output.bias, _PRIOR_LOGIT)
        self.subset_inputs = settings.subset_inputs

    def logits(
        self, vectors: torch.Tensor, member: torch.Tensor, code: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        """Equations 9 to 12, before the sigmoid."""
        # Vectors are brought to unit length and the code to ±1, or three inputs among hundreds would go unheard.
        signs = (2 * code - 1)[:, None].expand(-1, vectors.shape[1], -1)
        steering = [signs, member, member * signs] if self.subset_inputs else [signs]
        inputs = torch.cat([self.dropout((vectors - self.mean) * self.scale), *steering], dim=2)
        return self.output(self.dropout(self.context(inputs, mask))).squeeze(2)

    def forward(
        self, vectors: torch.Tensor, member: torch.Tensor, code: torch.Tensor, mask: torch.Tensor, oracle: torch.Tensor
    ) -> torch.Tensor:
        """Equation 13, per document."""
        logits = self.logits(vectors, member, code, mask)
        return nn.functional.binary_cross_entropy_with_logits(logits[mask], oracle[mask], reduction="sum") / len(mask)


class _BiLSTM(nn.Module):
    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        between = dropout if layers > 1 else 0
        self.lstm = nn.LSTM(inputs, hidden // 2, layers, batch_first=True, dropout=between, bidirectional=True)

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        packed = pack_padded_sequence(inputs, mask.sum(dim=1).cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]


class _Transformer(nn.Module):
    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Linear(inputs, hidden)
        layer = nn.TransformerEncoderLayer(hidden, _HEADS, 2 * hidden, dropout, batch_first=True, norm_first=True)
        self.layers = nn.TransformerEncoder(layer, layers, nn.LayerNorm(hidden), enable_nested_tensor=False)

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = self.project(inputs)
        _, length, hidden = states.shape
        angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, hidden, 2) / hidden)
        positions = torch.cat([angles.sin(), angles.cos()], dim=1).to(states.device)
        return self.layers(states * hidden**0.5 + positions, src_key_padding_mask=~mask)


def _bits(code: str) -> list[float]:
    return [float(bit) for bit in code]


def _membership(vectors: np.ndarray) -> torch.Tensor:
    """Whether each sentence is in each subset. It comes from the document alone, never from its reference."""
    member = torch.zeros(len(vectors), 3)
    member[subsets.importance(vectors, _SUMMARY_LENGTH), 0] = 1
    member[subsets.diversity(vectors), 1] = 1
    member[subsets.position(len(vectors)), 2] = 1
    return member


class PaperTask(Task[Row]):
    def __init__(self, settings: PaperSettings, encoder: EncoderSettings) -> None:
        self.settings, self.encoder, self.training = settings, encoder, settings.training

    def prepare(self, train: Split) -> None:
        vectors = np.concatenate([row["vectors"] for row in islice(train, _STATISTICS_ROWS)])
        self.mean = vectors.mean(axis=0)
        self.scale = float(1 / np.sqrt(vectors.var(axis=0).sum() + 1e-12))

    def examples(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row["oracle"]]

    def length(self, example: Row) -> int:
        return len(example["vectors"])

    def collate(self, examples: list[Row]) -> dict[str, torch.Tensor]:
        vectors = pad_sequence([torch.tensor(row["vectors"]) for row in examples], batch_first=True)
        mask = torch.arange(vectors.shape[1]) < torch.tensor([[self.length(row)] for row in examples])
        oracle = torch.zeros(mask.shape)
        for labels, row in zip(oracle, examples, strict=True):
            labels[row["oracle"]] = 1
        code = torch.tensor([_bits(row["relabelled_code"]) for row in examples])
        member = pad_sequence([_membership(row["vectors"]) for row in examples], batch_first=True)
        return {"vectors": vectors, "member": member, "code": code, "mask": mask, "oracle": oracle}

    def network(self) -> PaperNetwork:
        network = PaperNetwork(self.settings, len(self.mean))
        network.mean.copy_(torch.tensor(self.mean))
        network.scale.fill_(self.scale)
        return network

    def export(self, network: nn.Module, train: Split, validation: Split) -> ModelFile:
        config = {"settings": self.settings.model_dump(), "encoder": self.encoder.model_dump()}
        return ModelFile("paper", config, arrays(network))


class PaperSelector:
    """A trained `PaperNetwork`."""

    def __init__(self, model: ModelFile, device: str = "cpu") -> None:
        self.encoder = EncoderSettings(**model.config["encoder"])
        self.device = devices.resolve(device)
        self.network = PaperNetwork(PaperSettings(**model.config["settings"]), len(model.weights["mean"]))
        restore(self.network, model)
        self.network.to(self.device)

    def scores(self, vectors: np.ndarray, code: str) -> np.ndarray:
        """Each sentence's probability of being in the summary."""
        return self.scores_by_code(vectors, [code])[0]

    @torch.no_grad()
    def scores_by_code(self, vectors: np.ndarray, codes: Iterable[str]) -> np.ndarray:
        """`scores` with a row for each code."""
        bits = torch.tensor([_bits(code) for code in codes], device=self.device)
        batch = torch.tensor(vectors, device=self.device).expand(len(bits), -1, -1)
        mask = torch.ones(batch.shape[:2], dtype=torch.bool, device=self.device)
        member = _membership(vectors).to(self.device).expand(len(bits), -1, -1)
        return self.network.logits(batch, member, bits, mask).sigmoid().cpu().numpy()
