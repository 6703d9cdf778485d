"""One model to train: from which shards, and where it goes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from subaspect.pipeline.models import Recipe
from subaspect.pipeline.shards import Shard
from subaspect.pipeline.store import Store
from subaspect.storage import Location

if TYPE_CHECKING:
    from subaspect.training.loop import Training, Worker


@dataclass(frozen=True)
class Order:
    recipe: Recipe
    train: Sequence[Shard]
    validation: Sequence[Shard]
    store: Store
    key: str

    @property
    def scratch(self) -> Location:
        """Holds checkpoints, and the note by which the first worker tells the driver how it is going."""
        return self.store.file(self.recipe.name, f"{self.key}.training")

    @property
    def note(self) -> Location:
        return self.scratch / "note.json"

    def training(self, worker: "Worker") -> "Training":
        from subaspect.training.loop import Training
        from subaspect.training.task import Split

        train, validation = (
            Split([partial(self.recipe.rows, shard) for shard in part]) for part in (self.train, self.validation)
        )
        began, task = time.monotonic(), self.recipe.task()
        task.prepare(train)
        training = Training(task, train, validation, self.recipe.seed, worker)
        training.began = began
        return training

    def commit(self, training: "Training") -> None:
        self.store.commit_model(
            self.recipe.name,
            self.key,
            training.export(),
            rows=sum(shard.rows for shard in self.train),
            workers=training.worker.world,
            history=training.history,
            resumed_after=training.resumed_after,
            seconds=training.seconds,
        )
