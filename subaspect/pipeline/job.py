"""One job's way through its stages: what is cached is skipped, the rest goes to Ray, and both are recorded."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from subaspect.config import Settings
from subaspect.corpus.document import Rejected
from subaspect.corpus.reader import check_rejected
from subaspect.errors import SubaspectError
from subaspect.pipeline import cluster
from subaspect.pipeline.lease import lease
from subaspect.pipeline.models import Recipe
from subaspect.pipeline.progress import progress
from subaspect.pipeline.settings import Workers
from subaspect.pipeline.shards import Part, Shard
from subaspect.pipeline.store import Mark, Store
from subaspect.pipeline.work import Item, Stage, Work
from subaspect.storage import Location

log = logging.getLogger("subaspect")
FORMAT = 1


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

        def do(_: list[Item]) -> None:
            # Jobs that share a store, as a sweep's trials do, must not write to one checkpoint.
            with lease(self.store.file(recipe.name, f"{key}.lease"), wait=True), progress(recipe.name) as show:
                if self.store.marks(recipe.name, [key]) == [None]:
                    placement = self.place(recipe.name, workers, sum(shard.rows for shard in train))
                    from subaspect.pipeline import trainer

                    order = trainer.Order(recipe, train, validation, self.store, key)
                    trainer.train(order, placement, lambda note: show(note["done"]))

        [mark] = self.cached(recipe.name, [Item(key, None, 1)], do)
        return self.store.file(recipe.name, key), mark

    def complete(self, work: Work, items: Sequence[Item], workers: Workers) -> list[Mark]:
        def do(missing: list[Item]) -> None:
            placement = self.place(work.name, workers, len(missing))
            from subaspect.pipeline.pool import run_pool

            total, done = sum(item.rows for item in missing) or 1, 0
            with progress(work.name) as show:
                for rows in run_pool(work, missing, self.store, placement, self.settings.resources.wait):
                    done += rows
                    show(done / total)

        return self.cached(work.name, items, do)

    def cached(self, stage: str, items: Sequence[Item], do: Callable[[list[Item]], None]) -> list[Mark]:
        """Every item's mark, after calling `do` on those that have none."""
        keys = [item.key for item in items]
        found = self.store.marks(stage, keys)
        missing = list({item.key: item for item, mark in zip(items, found, strict=True) if mark is None}.values())
        with self._recording(stage) as entry:
            start = time.monotonic()
            if missing:
                log.info("%s: %d of %d part(s) to do", stage, len(missing), len(items))
                do(missing)
                found = self.store.marks(stage, keys)
            marks = [mark for mark in found if mark]
            if len(marks) < len(items):
                raise SubaspectError(f"Files of the stage {stage} vanished from {self.store.folder}. Run again.")
            totals = {name: sum(mark.get(name, 0) for mark in marks) for name in ("rows", "rejected", "seconds")}
            for name, amount in (totals | {"parts": len(items), "parts_redone": len(missing)}).items():
                entry[name] = round(entry.get(name, 0) + amount, 2)
            outcome = f"done in {time.monotonic() - start:.0f} s" if missing else "cached"
            rejected = f", {totals['rejected']:,} rejected" if totals["rejected"] else ""
            log.info("%s: %s (%s rows%s)", stage, outcome, f"{totals['rows']:,}", rejected)
        for key, mark in zip(keys, marks, strict=True):
            if mark["rejected"]:
                self.rejected[self.store.rejected_file(stage, key)] = mark["rejected"]
        return marks

    def place(self, stage: str, workers: Workers, items: int) -> cluster.Placement:
        cluster.connect(self.settings.resources)
        return cluster.place(stage, workers, items, self.settings.resources.wait)

    def check_rejected(self, marks: Sequence[Mark]) -> None:
        first = next((mark["first_rejected"] for mark in marks if mark["rejected"]), None)
        rows, rejected = (sum(mark[name] for mark in marks) for name in ("rows", "rejected"))
        example = Rejected(**first) if first else None
        check_rejected(rows, rejected, example, self.settings.corpus)

    def write_rejected(self, file: Location) -> None:
        """Gather the rejected rows of all stages so far, and remove the file if there are none."""
        if not self.rejected:
            file.delete()
            return
        with file.writing() as stream:
            for part in self.rejected:
                stream.write(part.read_bytes())
        log.warning("%s rejected row(s) are in %s", f"{sum(self.rejected.values()):,}", file)

    def save(self) -> None:
        (self.folder / "run.json").write_json(self.record)

    @contextmanager
    def _recording(self, stage: str) -> Iterator[dict[str, Any]]:
        entry = self.stages.setdefault(stage, {})
        entry["state"] = "running"
        self.save()
        try:
            yield entry
            entry["state"] = "done"
        except BaseException as error:
            entry["state"] = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
            raise
        finally:
            self.save()
