"""Beam search over a batch of inputs."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from subaspect.denoiser.seq2seq.network import Network
from subaspect.denoiser.seq2seq.pieces import BREAK, END, PAD

SLACK = 20
"""An output may have this many pieces more than its input."""


@torch.inference_mode()
def beam_search(network: Network, source: Tensor, beam: int) -> list[list[int]]:
    """For each padded input, the ended hypothesis with the best log-probability a piece; empty if none ended.

    An input leaves the batch when its leading hypothesis ends.
    """
    memory, state = network.encode(source)
    best: list[tuple[float, list[int]]] = [(-torch.inf, [])] * len(source)
    inputs = torch.arange(len(source), device=source.device)
    limits = (source != PAD).sum(1) + SLACK
    written = torch.full_like(source[:, :1, None], BREAK)
    scores = torch.zeros(len(source), 1, device=source.device)
    while len(inputs):
        probabilities, state = network.predict(memory, state, written[:, :, -1])
        likeliest, pieces = probabilities.topk(min(beam, probabilities.shape[2]))
        scores, picks = (scores[..., None] + likeliest.log()).flatten(1).topk(likeliest.shape[2])
        pieces = pieces.flatten(1).gather(1, picks)
        parents = torch.arange(len(inputs), device=source.device)[:, None], picks // likeliest.shape[2]
        state, written = _select((state, written), parents)
        length = written.shape[2]
        written = torch.cat([written, pieces[..., None]], 2)

        ended = pieces == END
        for row, place in ended.nonzero().tolist():
            index, score = int(inputs[row]), float(scores[row, place]) / length
            if score > best[index][0]:
                best[index] = score, written[row, place, 1:].tolist()
        scores = scores.masked_fill(ended, -torch.inf)

        going = ~ended[:, 0] & (length < limits)
        if not going.all():
            memory, state, inputs, limits, written, scores = _select(
                (memory, state, inputs, limits, written, scores), going
            )
    return [pieces for _, pieces in best]


def _select(value: Any, index: Tensor | tuple[Tensor, Tensor]) -> Any:
    """Index every tensor in nested tuples."""
    if isinstance(value, tuple):
        rebuild: Callable = getattr(value, "_make", tuple)
        return rebuild(_select(part, index) for part in value)
    return None if value is None else value[index]
