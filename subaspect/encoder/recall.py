"""BERTScore recall of reference sentences by source sentences (Zhang et al. 2020), without idf or rescaling."""

from collections.abc import Sequence

import torch
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

_GATHERED_TOKENS = 1 << 16
"""Bounds the copies of reference tokens that are made for one batch."""


class References:
    """Several documents' reference tokens, against which source sentences are scored as they are encoded."""

    def __init__(self, documents: Sequence[Sequence[torch.Tensor]]) -> None:
        """`documents` holds the token vectors of each reference sentence, special tokens left out."""
        self.tokens = normalize(torch.cat([tokens for document in documents for tokens in document]), dim=-1)
        self.width = max(map(len, documents))
        sizes = [torch.tensor([len(tokens) for tokens in document], dtype=torch.long) for document in documents]
        rows = torch.arange(len(self.tokens)).split([int(size.sum()) for size in sizes])
        sentences = [torch.repeat_interleave(size) for size in sizes]
        shares = [1 / size[sentence] for size, sentence in zip(sizes, sentences, strict=True)]
        self.rows, self.sentences, self.shares = (
            pad_sequence(list(part), batch_first=True).to(self.tokens.device) for part in (rows, sentences, shares)
        )

    def recall(self, source: torch.Tensor, mask: torch.Tensor, documents: torch.Tensor) -> torch.Tensor:
        """For a padded batch of source sentences, a row each: its recall of its own document's reference sentences."""
        step = max(1, _GATHERED_TOKENS // max(1, self.rows.shape[1]))
        best = []
        for tokens, real, owners in zip(source.split(step), mask.split(step), documents.split(step), strict=True):
            cosines = self.tokens[self.rows[owners]] @ normalize(tokens, dim=-1).mT
            best.append(cosines.masked_fill_(~real[:, None], -1).amax(dim=2).float())
        recall = torch.zeros(len(source), self.width, device=source.device)
        return recall.scatter_add_(1, self.sentences[documents], torch.cat(best) * self.shares[documents])
