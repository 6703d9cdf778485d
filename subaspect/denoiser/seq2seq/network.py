"""A BiLSTM encoder and an LSTM decoder with attention (Luong et al. 2015), and an optional copy mechanism.

Shapes: B inputs, S places in an input, and Q queries of each: steps in training, hypotheses in the search.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, pad

from subaspect.denoiser.seq2seq import pointer
from subaspect.denoiser.seq2seq.pieces import BREAK, PAD
from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings

# Adam moves a weight by about the learning rate in a step. Unscaled, the few weights that must outvote a hundred
# other places would take most of a short run to get there.
JUMP_SCALE = 4.0


class Memory(NamedTuple):
    """The encoded input."""

    source: Tensor
    states: Tensor
    layout: pointer.Layout | None


class State(NamedTuple):
    """The decoder between two steps. Each tensor is [B, Q, …]."""

    hidden: Tensor
    cell: Tensor
    output: Tensor
    trail: pointer.Trail | None


class Network(nn.Module):
    def __init__(self, settings: Seq2SeqSettings, pieces: int) -> None:
        super().__init__()
        self.settings = settings
        size, hidden = settings.embedding, settings.hidden
        self.embedding = nn.Embedding(pieces, size)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.dropout = nn.Dropout(settings.dropout)
        # Two LSTMs, since one bidirectional LSTM needs packed sequences, which miss the fused CPU kernel.
        self.rightward = nn.LSTM(size, hidden, batch_first=True)
        self.leftward = nn.LSTM(size, hidden, batch_first=True)
        self.merge = nn.Linear(2 * hidden, hidden)
        self.decoder = nn.LSTM(2 * size if settings.input_feeding else size, hidden, batch_first=True)
        self.query = nn.Linear(hidden, hidden)
        self.combine = nn.Linear(2 * hidden, size)
        self.bias = nn.Parameter(torch.zeros(pieces))
        if settings.copying:
            self.echo = nn.Linear(pointer.ECHO_FEATURES, size, bias=False)
            self.jump = nn.Linear(hidden, pointer.JUMP_FEATURES)
            self.gate = nn.Linear(size, 1)

    def encode(self, source: Tensor) -> tuple[Memory, State]:
        hidden_share = self.settings.echo_dropout if self.training else 0.0
        layout = pointer.survey(source, hidden_share) if self.settings.copying else None
        vectors = self._embed(source)
        if layout:
            vectors = vectors + self.echo(layout.echoes)
        lengths = (source != PAD).sum(1, keepdim=True)
        # Reverses each row and leaves its padding at the end, so that no state depends on the rest of the batch.
        flip = ((lengths - 1 - torch.arange(source.shape[1], device=source.device)) % source.shape[1])[..., None]
        leftward = self.leftward(vectors.take_along_dim(flip, 1))[0].take_along_dim(flip, 1)
        states = self.merge(torch.cat([self.rightward(vectors)[0], leftward], 2))
        first = states[:, :1]
        trail = pointer.start(source) if layout else None
        return Memory(source, states, layout), State(first.tanh(), first, torch.zeros_like(vectors[:, :1]), trail)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """The mean negative log-likelihood of a target piece."""
        memory, state = self.encode(source)
        output, attention = self._teach(memory, state, pad(target, (1, -1), value=BREAK))
        real = target != PAD
        output = output[real]
        surprise = cross_entropy(self._logits(output), target[real], reduction="none")
        if not self.settings.copying:
            return surprise.mean()
        copied = (attention * (source[:, None] == target[..., None])).sum(2)[real]
        gate = self.gate(output)[:, 0].sigmoid()
        return -(gate * (-surprise).exp() + (1 - gate) * copied + 1e-12).log().mean()

    def predict(self, memory: Memory, state: State, pieces: Tensor) -> tuple[Tensor, State]:
        """Feed each hypothesis a piece, and give the probabilities of its next one. [B, Q, vocabulary]"""
        state, attention = self._step(memory, state, pieces)
        generated = self._logits(state.output).softmax(2)
        if not self.settings.copying:
            return generated, state
        gate = self.gate(state.output).sigmoid()
        places = memory.source[:, None].expand_as(attention)
        return (gate * generated).scatter_add_(2, places, (1 - gate) * attention), state

    def _teach(self, memory: Memory, state: State, given: Tensor) -> tuple[Tensor, Tensor]:
        """The output and attention of every step, with the true pieces fed in."""
        steps = given.split(1, 1)
        if self.settings.input_feeding:
            outputs, attentions = [], []
            for pieces in steps:
                state, attention = self._step(memory, state, pieces)
                outputs.append(state.output)
                attentions.append(attention)
            return torch.cat(outputs, 1), torch.cat(attentions, 1)
        trail = state.trail
        if trail and memory.layout:
            trails = [trail := pointer.follow(trail, memory.layout, pieces) for pieces in steps]
            trail = pointer.Trail(*(torch.cat(parts, 1) for parts in zip(*trails, strict=True)))
        hidden, _ = self.decoder(self._embed(given), _recurrent(state))
        return self._attend(memory, hidden, trail)

    def _step(self, memory: Memory, state: State, pieces: Tensor) -> tuple[State, Tensor]:
        vectors = self._embed(pieces)
        if self.settings.input_feeding:
            vectors = torch.cat([vectors, state.output], 2)
        _, recurrent = self.decoder(vectors.flatten(0, 1)[:, None], _recurrent(state))
        hidden, cell = (part.view(*pieces.shape, -1) for part in recurrent)
        trail = pointer.follow(state.trail, memory.layout, pieces) if state.trail and memory.layout else None
        output, attention = self._attend(memory, hidden, trail)
        return State(hidden, cell, output, trail), attention

    def _attend(self, memory: Memory, hidden: Tensor, trail: pointer.Trail | None) -> tuple[Tensor, Tensor]:
        scores = self.query(hidden) @ memory.states.mT
        if trail and memory.layout:
            weights = JUMP_SCALE * self.jump(hidden)
            scores = scores + (weights[:, :, None] @ pointer.jumps(trail, memory.layout))[:, :, 0]
        attention = scores.masked_fill(memory.source[:, None] == PAD, -torch.inf).softmax(2)
        output = self.combine(torch.cat([hidden, attention @ memory.states], 2)).tanh()
        return self.dropout(output), attention

    def _embed(self, pieces: Tensor) -> Tensor:
        return self.dropout(self.embedding(pieces))

    def _logits(self, output: Tensor) -> Tensor:
        return linear(output, self.embedding.weight, self.bias)


def _recurrent(state: State) -> tuple[Tensor, Tensor]:
    """The state as `nn.LSTM` takes it."""
    return state.hidden.flatten(0, 1)[None].contiguous(), state.cell.flatten(0, 1)[None].contiguous()
