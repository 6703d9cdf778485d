"""A trained encoder-decoder, ready to rewrite summaries."""

import warnings
from collections.abc import Iterator, Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

from subaspect.denoiser.seq2seq.network import Network
from subaspect.denoiser.seq2seq.pieces import PAD, Pieces
from subaspect.denoiser.seq2seq.search import beam_search
from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings
from subaspect.denoiser.seq2seq.spelling import respell
from subaspect.modelfile import ModelFile
from subaspect.training.task import restore

KIND = "seq2seq"
BATCH_INPUTS = 64
BATCH_PIECES = 16_000


def padded(rows: Sequence[Sequence[int]]) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD)


class Seq2Seq:
    def __init__(self, model: ModelFile, device: str = "cpu") -> None:
        self.settings = Seq2SeqSettings.model_validate(model.config["settings"])
        self._pieces = Pieces.from_json(model.config["pieces"])
        self._network = Network(self.settings, len(self._pieces))
        restore(self._network, model)
        self._network.to(device)
        self._device = device

    def rewrite(self, summaries: list[list[str]]) -> list[list[str]]:
        """Rewrite each list of sentences. Where the network writes nothing, or does not stop, the input stands."""
        parts = [(owner, part) for owner, summary in enumerate(summaries) for part in self._parts(summary)]
        sources = [self._pieces.encode(part) for _, part in parts]
        outputs: dict[int, list[int]] = {}
        for batch in self._batches(sources):
            source = padded([sources[i] for i in batch]).to(self._device)
            outputs.update(zip(batch, beam_search(self._network, source, self.settings.beam), strict=True))
        rewritten: list[list[str]] = [[] for _ in summaries]
        for i, (owner, part) in enumerate(parts):
            rewritten[owner] += respell(self._pieces.decode(outputs.get(i, [])), part) or part
        return rewritten

    def _parts(self, summary: list[str]) -> list[list[str]]:
        """Runs of whole sentences that fit the network. A sentence that does not fit is a part of its own."""
        limit = self.settings.max_pieces
        parts: list[list[str]] = []
        room = 0
        for sentence in summary:
            size = len(self._pieces.encode([sentence])) - 1  # A part has one END.
            if size > room:
                parts.append([])
                room = limit - 1
            parts[-1].append(sentence)
            room -= size
        if len(parts) > 1 or room < 0:
            warnings.warn(
                f"A text has more than the {limit} pieces that this model reads at once. It is rewritten in parts, "
                "so repetition between the parts stays, and a single sentence of that length is left as it is.",
                stacklevel=1,
            )
        return parts

    def _batches(self, sources: list[list[int]]) -> Iterator[list[int]]:
        """Indices of the sources that fit the network, in batches of like length."""
        waiting = [i for i, source in enumerate(sources) if len(source) <= self.settings.max_pieces]
        waiting.sort(key=lambda i: -len(sources[i]))
        done = 0
        while done < len(waiting):
            size = max(1, min(BATCH_INPUTS, BATCH_PIECES // len(sources[waiting[done]])))
            yield waiting[done : done + size]
            done += size
