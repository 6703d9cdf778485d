"""One forward pass for both the sentence vectors and the BERTScore recall matrix."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate, groupby, islice

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from subaspect import devices
from subaspect.encoder import packed, pretrained
from subaspect.encoder.batching import batches
from subaspect.encoder.recall import References
from subaspect.encoder.settings import EncoderSettings

MAX_TOKENS = 512
_DOCUMENTS_AT_ONCE = {"cpu": 128, "cuda": 64}
_TOKEN_BUDGET = {"cpu": 512, "cuda": 32768}

Sentences = Sequence[str]
_Pass = tuple[list[int], torch.Tensor, list[torch.Tensor]]
"""A batch's indices, its mask, and the layers that were asked for."""


@dataclass(frozen=True)
class Encoded:
    vectors: np.ndarray
    """A row for each sentence."""
    recall: np.ndarray
    """A row for each reference sentence, a column for each source sentence."""


@dataclass(frozen=True)
class _Tokenized:
    """The sentences of several documents, end to end."""

    ids: list[list[int]]
    special: list[list[int]]
    counts: list[int]


class Encoder:
    """A frozen BERT-like model that sees each sentence alone."""

    def __init__(self, settings: EncoderSettings, device: str = "cpu", threads: int | None = None) -> None:
        self.settings = settings
        self.device = devices.resolve(device)
        self.precision = {"cpu": "int8", "cuda": "fp16"}[self.device] if settings.precision == "auto" else "fp32"
        self.budget, self.pad = _TOKEN_BUDGET[self.device], self.device == "cuda"
        self.tokenizer, model = pretrained.load(settings, torch.float16 if self.precision == "fp16" else torch.float32)
        self.model = model.to(self.device)
        self.max_tokens = min(MAX_TOKENS, self.tokenizer.model_max_length, model.config.max_position_embeddings)
        self.threads, self.pack = 1, False
        if self.precision == "int8":
            from subaspect.encoder import int8

            with _one_torch_thread():
                int8.quantize(self.model, lambda: self.vectors([int8.CALIBRATION]))
        if self.device == "cpu":
            self.threads = threads or torch.get_num_threads()
            self.pack = model.config.model_type in packed.MODEL_TYPES

    def vectors(self, documents: Sequence[Sentences]) -> list[np.ndarray]:
        """Each document's sentence vectors: the mean of the last layer's tokens, special ones included."""
        return [encoded.vectors for encoded in self.encode(documents, [()] * len(documents))]

    def encode(self, documents: Sequence[Sentences], references: Sequence[Sentences]) -> list[Encoded]:
        """Vectors and recall for each document. A reference may be empty."""
        step = _DOCUMENTS_AT_ONCE[self.device]

        def tokenize(start: int) -> tuple[_Tokenized, _Tokenized]:
            return self._tokenize(documents[start : start + step]), self._tokenize(references[start : start + step])

        encoded: list[Encoded] = []
        with _one_torch_thread(), ThreadPoolExecutor(1) as ahead:  # Later documents are tokenized meanwhile.
            for tokenized in ahead.map(tokenize, range(0, len(documents), step)):
                encoded += self._encode_within_memory(*tokenized)
        return encoded

    def _tokenize(self, documents: Sequence[Sentences]) -> _Tokenized:
        sentences = [sentence.strip() for document in documents for sentence in document]
        counts = [len(document) for document in documents]
        if not sentences:
            return _Tokenized([], [], counts)
        tokens = self.tokenizer(
            sentences,
            truncation=True,
            max_length=self.max_tokens,
            split_special_tokens=True,  # "[SEP]" in a text is text.
            return_special_tokens_mask=True,
            return_attention_mask=False,
            return_token_type_ids=False,
        )
        return _Tokenized(tokens["input_ids"], tokens["special_tokens_mask"], counts)

    def _encode_within_memory(self, source: _Tokenized, reference: _Tokenized) -> list[Encoded]:
        while True:
            try:
                return self._encode(source, reference)
            except torch.OutOfMemoryError:
                if self.budget <= MAX_TOKENS:
                    raise
                self.budget //= 2
            torch.cuda.empty_cache()

    @torch.no_grad()
    def _encode(self, source: _Tokenized, reference: _Tokenized) -> list[Encoded]:
        references = self._references(reference) if reference.ids else None
        owners = torch.repeat_interleave(torch.tensor(source.counts)).to(self.device)
        vectors = torch.empty(len(owners), self.model.config.hidden_size, device=self.device)
        recall = torch.empty(len(owners), max(reference.counts), device=self.device)
        layers = self.settings.layer, self.model.config.num_hidden_layers
        for batch, mask, (scored, last) in self._forward(source.ids, layers):
            rows = self._to_device(torch.tensor(batch))
            vectors[rows] = (last.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
            if references:
                recall[rows] = references.recall(scored, mask, owners[rows])
        bounds = list(accumulate(source.counts))[:-1]
        parts = np.split(vectors.cpu().numpy(), bounds), np.split(recall.cpu().numpy(), bounds), reference.counts
        return [Encoded(rows, matrix.T[:count]) for rows, matrix, count in zip(*parts, strict=True)]

    def _references(self, reference: _Tokenized) -> References:
        tokens = {}
        for batch, _, [scored] in self._forward(reference.ids, [self.settings.layer]):
            for index, vectors in zip(batch, scored, strict=True):
                special = reference.special[index]
                first = special.index(0) if 0 in special else 0
                tokens[index] = vectors[first : first + special.count(0)]
        in_order = (tokens[index] for index in range(len(tokens)))
        return References([list(islice(in_order, count)) for count in reference.counts])

    def _forward(self, ids: list[list[int]], layers: Sequence[int]) -> Iterator[_Pass]:
        def padded(batch: list[int]) -> list[_Pass]:
            rows = [torch.tensor(ids[index]) for index in batch]
            tokens = pad_sequence(rows, batch_first=True, padding_value=self.tokenizer.pad_token_id)
            mask = self._to_device(torch.arange(tokens.shape[1]) < torch.tensor([[len(row)] for row in rows]))
            output = self.model(
                input_ids=self._to_device(tokens), attention_mask=mask if self.pad else None, output_hidden_states=True
            )
            states = [*output.hidden_states[:-1], output.last_hidden_state]
            return [(batch, mask, [states[layer] for layer in layers])]

        def end_to_end(batch: list[int]) -> list[_Pass]:
            groups = [list(group) for _, group in groupby(batch, lambda index: len(ids[index]))]
            tokens = [torch.tensor([ids[index] for index in group]) for group in groups]
            masks = [torch.ones(group.shape, dtype=torch.bool) for group in tokens]
            return list(zip(groups, masks, packed.hidden_states(self.model, tokens, layers), strict=True))

        forward = end_to_end if self.pack else padded
        ordered = batches([len(sentence) for sentence in ids], self.budget, mixed=self.pad or self.pack)
        # A batch for each core scales better than all cores on one batch, and gives the same result on any number.
        with ThreadPoolExecutor(self.threads) as cores:
            for passes in map(forward, ordered) if self.threads == 1 else cores.map(forward, ordered):
                yield from passes

    def _to_device(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.to(self.device, non_blocking=True)


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
