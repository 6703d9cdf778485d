"""Running a stage's items on a Ray Data actor pool. Only descriptions of shards pass through the driver."""

import os
import pickle
import traceback
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import ray.data
from threadpoolctl import threadpool_limits

from subaspect.errors import SubaspectError
from subaspect.pipeline.bucket import outlast_outage
from subaspect.pipeline.cluster import Placement
from subaspect.pipeline.store import Store
from subaspect.pipeline.watchdog import while_there_is_room
from subaspect.pipeline.work import Attempts, Item, Work

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


class Actor:
    def __init__(self, work: Work, store: Store, placement: Placement, job: str, wait: float) -> None:
        self.work, self.store, self.placement, self.job, self.wait = work, store, placement, job, wait
        self.ready = False

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[Any]]:
        """Errors go back as data, since Ray would retry some for ever and bury the others in its own traceback."""
        items: list[Item] = [pickle.loads(item) for item in batch["item"]]
        failure = ""
        try:
            for item in items:
                self.outlast_storage(item)
        except (SubaspectError, OSError) as error:
            failure = str(error)
        except Exception:
            failure = traceback.format_exc().strip()
        return {"key": [item.key for item in items], "failure": [failure] * len(items)}

    def outlast_storage(self, item: Item) -> None:
        outlast_outage(lambda: self.do(item), self.store.folder, self.wait)

    def do(self, item: Item) -> None:
        work, store = self.work, self.store
        if not self.ready:
            store.check_visible()
        attempts = Attempts(store.file(work.name, f"{item.key}.attempt"), self.job)
        try:
            attempts.begin()  # Before the model loads, since that may kill the worker too.
            if not self.ready:
                _limit_threads(self.placement.threads)
                work.device = self.placement.device
                work.setup()
                self.ready = True
            work.do(item.content, item.key, store, attempts)
        finally:
            with suppress(OSError):
                attempts.file.delete()


def _limit_threads(threads: int) -> None:
    """The variables reach the libraries that are loaded later, and `threadpool_limits` those that already are."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    threadpool_limits(threads)


def run_pool(work: Work, items: Sequence[Item], store: Store, placement: Placement, wait: float) -> Iterator[str]:
    """Do every item, yielding each one's key as it is committed."""
    dataset = ray.data.from_items([{"item": pickle.dumps(item)} for item in items], override_num_blocks=len(items))
    in_flight = 1 if len(items) < 16 * placement.now else 2
    done = placement.map_blocks(dataset, Actor, (work, store, placement, uuid.uuid4().hex, wait), in_flight)
    with while_there_is_room(work.name, placement, wait):
        for batch in done.iter_batches(batch_size=None, prefetch_batches=0):
            for key, failure in zip(batch["key"], batch["failure"], strict=True):
                if failure:
                    raise SubaspectError(f"{work.name} failed: {failure}")
                yield str(key)
