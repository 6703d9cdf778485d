"""Batches of like length under a token budget."""

from collections.abc import Iterator, Sequence


def batches(lengths: Sequence[int], budget: int, mixed: bool) -> Iterator[list[int]]:
    """Group indices, longest first, so that no padded batch of several sentences exceeds `budget` tokens.

    Unless `mixed`, a batch holds one length only. Padding would make int8 results depend on a sentence's neighbours.
    """
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        width = lengths[batch[0] if batch else index]
        if batch and (width * (len(batch) + 1) > budget or (not mixed and lengths[index] != width)):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
