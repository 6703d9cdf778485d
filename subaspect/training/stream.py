"""Shuffled batches from shards, in bounded memory."""

from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any

from subaspect.training.task import Split, Task

_WINDOW_BATCHES = 64
"""So many batches' worth of examples are sorted by length together."""
_CACHED_EXAMPLES = 250_000


class Stream:
    """One worker's share of a split."""

    def __init__(self, task: Task[Any], split: Split, batch_size: int, rank: int = 0, world: int = 1) -> None:
        self.task, self.batch_size = task, batch_size
        # Workers divide the shards where there are enough to do so evenly, and otherwise each shard's rows.
        enough = len(split.shards) >= 4 * world
        self.shards = split.shards[rank::world] if enough else split.shards
        self.rows = slice(None) if enough else slice(rank, None, world)
        self.cache: dict[int, list[Any]] = {}
        self.room = _CACHED_EXAMPLES if task.cache_examples else 0

    def count(self) -> int:
        return sum(len(self._examples(index)) for index in range(len(self.shards)))

    def batches(self, random: Random | None = None) -> Iterator[list[Any]]:
        """Every example once. Without `random` the order is fixed."""

        def mixed(items: Any) -> list[Any]:
            return random.sample(items, len(items)) if random else list(items)

        examples = (example for index in mixed(range(len(self.shards))) for example in mixed(self._examples(index)))
        while window := sorted(islice(examples, _WINDOW_BATCHES * self.batch_size), key=self.task.length):
            for start in mixed(range(0, len(window), self.batch_size)):
                yield window[start : start + self.batch_size]

    def _examples(self, index: int) -> list[Any]:
        if index in self.cache:
            return self.cache[index]
        examples = self.task.examples(self.shards[index]()[self.rows])
        if self.room > 0:
            self.cache[index] = examples
            self.room -= len(examples)
        return examples
