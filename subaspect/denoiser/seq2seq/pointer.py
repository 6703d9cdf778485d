"""What the copy mechanism knows besides the pieces themselves.

A plain pointer (See et al. 2017) needs hours to learn to keep its place and to notice repetition. Both can be
computed, so they are given to it, and it only has to learn what to do about them. Nothing here has weights.

Shapes: B inputs, S places in an input, and Q queries of each: steps in training, hypotheses in the search.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from subaspect.denoiser.seq2seq.pieces import BREAK, PAD

LONGEST_NGRAM = 4
ECHO_FEATURES = 2 * LONGEST_NGRAM
JUMP_FEATURES = 8


class Layout(NamedTuple):
    """For each place in the input, [B, S]:"""

    before: Tensor
    """The piece before it."""
    sentence: Tensor
    """The index of its sentence."""
    news: Tensor
    """How many of the pieces before it end a bigram that is new to the input."""
    echoes: Tensor
    """Whether the 1- to 4-gram ending here came earlier, and the means of that over the sentence. [B, S, 8]"""


class Trail(NamedTuple):
    """Where the output so far stands in the input."""

    matched: Tensor
    """How many pieces before each place equal the end of the output. [B, Q, S]"""
    cursor: Tensor
    """The place where copying would go on. [B, Q]"""


def survey(source: Tensor, dropout: float = 0.0) -> Layout:
    """Each input hides a random share of its repeated pieces, `dropout` on average.

    Repeat noise makes exact copies, and a network that has seen nothing else lets every near copy through.
    """
    padded = pad(source, (1, 0), value=BREAK)
    same = (padded[:, :, None] == padded[:, None, :]).tril(-1)
    if dropout:
        share = 2 * dropout * torch.rand(len(source), 1, device=source.device)
        same &= (torch.rand(padded.shape, device=source.device) >= share)[..., None]
    ngrams, seen = same, []
    for _ in range(LONGEST_NGRAM):
        seen.append(ngrams.any(2)[:, 1:])
        ngrams = same & pad(ngrams, (1, -1, 1, -1))
    real = (source != PAD).float()
    echoes = torch.stack(seen, 2) * real[..., None]

    before = padded[:, :-1]
    sentence = (before == BREAK).cumsum(1) - 1
    groups = sentence[..., None].expand_as(echoes)
    totals = torch.zeros_like(echoes).scatter_add(1, groups, echoes).gather(1, groups)
    sizes = torch.zeros_like(real).scatter_add(1, sentence, real).gather(1, sentence)

    new = 1 - echoes[..., 1]
    return Layout(before, sentence, new.cumsum(1) - new, torch.cat([echoes, totals / sizes[..., None]], 2))


def start(source: Tensor) -> Trail:
    return Trail(torch.zeros_like(source[:, None], dtype=torch.float), torch.zeros_like(source[:, :1]))


def follow(trail: Trail, layout: Layout, pieces: Tensor) -> Trail:
    """The trail after one more piece for each query. Of the longest matches, the cursor takes the next one ahead."""
    matched = (pad(trail.matched, (1, -1)) + 1) * (layout.before[:, None] == pieces[..., None])
    ahead = torch.arange(matched.shape[2], device=matched.device) >= trail.cursor[..., None]
    return Trail(matched, (2 * matched + ahead).argmax(2))


def jumps(trail: Trail, layout: Layout) -> Tensor:
    """What it would mean to copy from each place. [B, Q, JUMP_FEATURES, S]"""

    def from_cursor(counts: Tensor) -> Tensor:
        return counts[:, None] - counts.gather(1, trail.cursor)[..., None]

    matched = trail.matched
    distance = torch.arange(matched.shape[2], device=matched.device) - trail.cursor[..., None]
    features = [
        matched.clamp(max=1),
        matched.clamp(max=2) - 1,
        matched.clamp(max=6) / 3,
        (matched - matched.gather(2, trail.cursor[..., None])).clamp(min=-1),
        distance == 0,
        distance < 0,
        # Passing over a repetition leaves out nothing new, wherever in the summary it stands.
        from_cursor(layout.news).clamp(min=0).log1p() / 2,
        from_cursor(layout.sentence).clamp(0, 2),
    ]
    return torch.stack([feature.float() for feature in features], 2)
