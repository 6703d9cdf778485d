"""The `subaspect` command, with places where a test can hold a worker still while it causes a fault.

The folder in DRILL_FOLDER is the channel. While it has a file `hold-STAGE`, the worker that reaches the part that the
file names ("first" or "last"), or the end of its second epoch, says so in `held-STAGE` and waits. Every worker notes
its node in `nodes/`. A row whose id is in `poison-STAGE` kills its worker.
"""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from subaspect.cli import main
from subaspect.pipeline import batch
from subaspect.pipeline.job import Job

FOLDER = Path(os.environ["DRILL_FOLDER"])


def is_held(stage, places):
    with suppress(FileNotFoundError):
        return (FOLDER / f"hold-{stage}").read_text() in places


def arrive(stage, places):
    node = os.environ["DRILL_NODE"]
    (FOLDER / "nodes" / f"{stage} {node}").touch()
    if is_held(stage, places):
        (FOLDER / "arriving").write_text(json.dumps({"pid": os.getpid(), "node": node}))
        (FOLDER / "arriving").rename(FOLDER / f"held-{stage}")
        while is_held(stage, places):
            time.sleep(0.1)


class WatchedWork:
    def do(self, item, key, store, attempts):
        arrive(self.name, [place for place, its_key in self.places.items() if key == its_key])
        super().do(item, key, store, attempts)

    def process(self, rows):
        poison = FOLDER / f"poison-{self.name}"
        if poison.exists() and any(row["id"] == poison.read_text() for row in rows):
            os._exit(1)
        return super().process(rows)


class WatchedRecipe:
    def task(self):
        task, epochs = super().task(), []
        validate = task.validate

        def watched(*arguments):
            epochs.append(None)
            arrive(self.name, ["last"] if len(epochs) == 2 else [])
            return validate(*arguments)

        task.validate = watched
        return task


def mix(thing, watcher):
    if not isinstance(thing, watcher):
        thing.__class__ = type(type(thing).__name__, (watcher, type(thing)), {})


def do(job, work, items, workers, unwatched=Job._do):
    mix(work, WatchedWork)
    work.places = {"first": items[0].key, "last": items[-1].key}
    return unwatched(job, work, items, workers)


def train(job, order, workers, unwatched=Job._train):
    mix(order.recipe, WatchedRecipe)
    return unwatched(job, order, workers)


if __name__ == "__main__":
    Job._do, Job._train = do, train
    batch._FEW_SHARDS = 0  # Workers write the folder, as they do a large one.
    sys.exit(main())
