"""One job's way through its stages: what is cached is skipped, the rest goes to Ray, and both are recorded."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from subaspect.config import Settings
from subaspect.corpus.document import Rejected
from subaspect.corpus.reader import check_rejected
from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.pipeline import cluster
from subaspect.pipeline.lease import lease
from subaspect.pipeline.models import Recipe
from subaspect.pipeline.order import Order
from subaspect.pipeline.progress import progress
from subaspect.pipeline.settings import Workers
from subaspect.pipeline.shards import Part, Shard
from subaspect.pipeline.store import Mark, Store
from subaspect.pipeline.work import Item, Stage, Work
from subaspect.storage import Location

log = logging.getLogger("subaspect")
FORMAT = 1
_SUMMED = ("rows", "rejected", "seconds")
_SECONDS_BETWEEN_SAVES = 5
_WAVE = 64
"""Items for each worker in one dataset: enough that starting its actors, and waiting for its last, cost little."""


class Job:
    """Ray starts only when there is work to do. The record of the job is `run.json` in `folder`."""

    def __init__(self, folder: Location, settings: Settings, store: Store | None = None, **facts: Any) -> None:
        self.folder, self.settings = folder, settings
        self.store = store or Store.open(folder / "stages")
        self.stages: dict[str, dict[str, Any]] = {}
        self.record = {"format": FORMAT, **facts, "stages": self.stages, "settings": settings.model_dump(mode="json")}
        self.rejected: dict[Location, int] = {}
        """The files of rejected rows, with the number in each."""

    def map(self, stage: Stage, shards: Sequence[Shard], workers: Workers) -> list[Shard]:
        """The shards with the stage's columns added."""
        inputs = [shard.only(stage.inputs) for shard in shards]
        items = [Item(stage.key(shard.key), shard, shard.rows) for shard in inputs]
        marks = self.complete(stage, items, workers)
        self.check_rejected(marks)
        return [
            shard.plus(stage.name, Part(self.store.file(stage.name, f"{item.key}.parquet"), item.key, mark["rows"]))
            for shard, item, mark in zip(shards, items, marks, strict=True)
        ]

    def once(self, work: Work, shards: Sequence[Shard], workers: Workers) -> tuple[Location, Mark]:
        """Give all the shards to one worker. Returns the folder for its files, and its mark."""
        shards = [shard.only(work.inputs) for shard in shards]
        key = work.key([shard.key for shard in shards])
        [mark] = self.complete(work, [Item(key, shards, 1)], workers)
        return self.store.file(work.name, key), mark

    def train(self, recipe: Recipe, splits: Mapping[str, Sequence[Shard]], workers: Workers) -> tuple[Location, Mark]:
        """Returns the model's folder, and its mark, which holds the `history` of its epochs."""
        train, validation = ([shard.only(recipe.inputs) for shard in splits[name]] for name in ("train", "validation"))
        key = recipe.key(recipe.seed, [shard.key for shard in train], [shard.key for shard in validation])

        def do(_: list[Item]) -> Iterator[str]:
            self._train(Order(recipe, train, validation, self.store, key), workers)
            yield key

        [mark] = self._cached(recipe.name, [Item(key, None, 1)], do)
        return self.store.file(recipe.name, key), mark

    def complete(self, work: Work, items: Sequence[Item], workers: Workers) -> list[Mark]:
        """Every item's mark, after a pool of actors has done those that had none."""
        return self._cached(work.name, items, lambda missing: self._do(work, missing, workers))

    def check_rejected(self, marks: Sequence[Mark]) -> None:
        first = next((Rejected(**mark["first_rejected"]) for mark in marks if mark["rejected"]), None)
        rows, rejected = (sum(mark[name] for mark in marks) for name in ("rows", "rejected"))
        check_rejected(rows, rejected, first, self.settings.corpus)

    def write_rejected(self, file: Location) -> None:
        """Gather the rejected rows of all stages so far, and remove the file if there are none."""
        if not self.rejected:
            file.delete()
            return
        with file.writing() as stream:
            for part in self.rejected:
                stream.write(part.read_bytes())
        log.warning("%s rejected row(s) are in %s", f"{sum(self.rejected.values()):,}", file)

    def _cached(self, stage: str, items: Sequence[Item], do: Callable[[list[Item]], Iterator[str]]) -> list[Mark]:
        """`do` yields the key of each item as it is committed."""
        start, keys = time.monotonic(), [item.key for item in items]
        marks = self.store.marks(stage, keys)
        missing: list[Item] = []
        with self._recording(stage, keys, marks) as update:
            if any(key not in marks for key in keys):
                # Where jobs share a store, as a sweep's trials do, one does the work and the others find it done.
                with lease(self.store.file(stage, f"{digest(keys)}.lease"), wait=True):
                    marks |= self.store.marks(stage, keys)
                    if missing := list({item.key: item for item in items if item.key not in marks}.values()):
                        log.info("%s: %d of %d part(s) to do", stage, len(missing), len(items))
                        for key in do(missing):
                            marks[key] = self.store.mark(stage, key)
                            update()
            if any(key not in marks for key in keys):
                raise SubaspectError(f"The stage {stage} stopped before its end. Run the command again.")
            self.stages[stage]["parts_redone"] += len(missing)
        rows = sum(marks[key]["rows"] for key in keys)
        log.info("%s: %s (%s rows)", stage, f"{time.monotonic() - start:.0f} s" if missing else "cached", f"{rows:,}")
        self.rejected |= {
            self.store.rejected_file(stage, key): marks[key]["rejected"] for key in keys if marks[key]["rejected"]
        }
        return [marks[key] for key in keys]

    def _do(self, work: Work, items: list[Item], workers: Workers) -> Iterator[str]:
        idle_gpu = workers.device == "auto" and not work.neural
        asked = workers.model_copy(update={"device": "cpu"}) if idle_gpu else workers
        weights = {item.key: max(1, item.weight) for item in items}
        done, total, start = 0, sum(weights.values()), 0
        placement, resources = self._place(work.name, asked, len(items)), self.settings.resources
        from subaspect.pipeline.pool import run_pool

        with progress(work.name) as show:
            # Ray Data remembers every task of a dataset on the driver, so a long stage is a run of datasets.
            while start < len(items):
                if start:
                    placement = cluster.fit(work.name, placement, len(items) - start, resources)
                wave = items[start : start + _WAVE * max(8, placement.now)]
                start += len(wave)
                for key in run_pool(work, wave, self.store, placement, resources.wait):
                    done += weights.pop(key, 0)
                    show(done / total)
                    yield key

    def _train(self, order: Order, workers: Workers) -> None:
        placement = self._place(order.recipe.name, workers, sum(shard.rows for shard in order.train))
        from subaspect.pipeline import trainer

        with progress(order.recipe.name) as show:
            trainer.train(order, placement, self.settings.resources.wait, show)

    def _place(self, stage: str, workers: Workers, items: int) -> cluster.Placement:
        cluster.connect(self.settings.resources)
        return cluster.place(stage, workers, items, self.settings.resources)

    @contextmanager
    def _recording(self, stage: str, keys: Sequence[str], marks: Mapping[str, Mark]) -> Iterator[Callable[[], None]]:
        """Keep the stage's entry in `run.json` up to date with `marks`. A stage that runs twice is summed."""
        entry = self.stages.setdefault(stage, dict.fromkeys((*_SUMMED, "parts", "parts_done", "parts_redone"), 0))
        before, saved = Counter({name: entry[name] for name in (*_SUMMED, "parts_done")}), 0.0
        entry["parts"] += len(keys)

        def save(state: str) -> None:
            nonlocal saved
            done = [marks[key] for key in keys if key in marks]
            entry.update({name: round(before[name] + sum(mark.get(name, 0) for mark in done), 2) for name in _SUMMED})
            entry.update(state=state, parts_done=before["parts_done"] + len(done))
            saved = time.monotonic()
            (self.folder / "run.json").write_json(self.record)

        def update() -> None:
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                with suppress(OSError):
                    save("running")

        save("running")
        try:
            yield update
        except BaseException as error:
            with suppress(OSError):
                save("interrupted" if isinstance(error, KeyboardInterrupt) else "failed")
            raise
        save("done")
