"""The training loop on Ray Train. Workers stream their shards straight from Parquet."""

import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import ray.train
import ray.train.torch
import torch

from subaspect.errors import SubaspectError
from subaspect.pipeline.cluster import Placement
from subaspect.pipeline.order import Order
from subaspect.pipeline.watchdog import while_there_is_room
from subaspect.storage import Location
from subaspect.training.loop import Worker

_RESTARTS = 5
_SECONDS_BETWEEN_NOTES = 3


def train(order: Order, placement: Placement, wait: float, show: Callable[[float], None]) -> None:
    """Train, from the last checkpoint if there is one, and commit the model."""
    if 0 < placement.gpus < 1 < placement.now:
        raise SubaspectError(f"{order.recipe.name}: training workers cannot share a GPU. Set its `gpus` to 1.")
    order.note.write_json({"done": 0})
    starts = _RESTARTS + int(wait / 60)  # Ray Train gives workers a minute to start, and then counts a failure.
    trainer = ray.train.torch.TorchTrainer(
        partial(_work, order, placement),
        torch_config=ray.train.torch.TorchConfig(backend="nccl" if placement.device == "cuda" else "gloo"),
        scaling_config=ray.train.ScalingConfig(
            num_workers=placement.now,
            use_gpu=bool(placement.gpus),
            resources_per_worker={"CPU": placement.cpus, "GPU": placement.gpus},
            label_selector=placement.nodes,
        ),
        # Ray Train resumes a run of the same name, so the name holds the key.
        run_config=ray.train.RunConfig(
            name=order.scratch.name,
            storage_path=order.scratch.parent.path,
            storage_filesystem=order.scratch.filesystem,
            checkpoint_config=ray.train.CheckpointConfig(num_to_keep=1),
            failure_config=ray.train.FailureConfig(max_failures=_RESTARTS, controller_failure_limit=starts),
        ),
    )
    failures: list[Exception] = []

    def fit() -> None:
        try:
            trainer.fit()
        except Exception as error:
            failures.append(error)

    # In the main thread Ray Train would take over Ctrl-C for good, and answer it by exiting without a word.
    fitting = threading.Thread(target=fit, daemon=True)
    fitting.start()
    with while_there_is_room(order.recipe.name, placement, wait):
        while fitting.is_alive():
            fitting.join(1)
            with suppress(OSError):
                show(order.note.read_json()["done"])
    if failures:
        raise SubaspectError(f"{order.recipe.name} failed: {failures[0]}".strip())
    note = order.note.read_json()
    if "failure" in note:
        raise SubaspectError(f"{order.recipe.name} failed: {note['failure']}")
    order.scratch.delete()


def _work(order: Order, placement: Placement) -> None:
    order.store.check_visible()
    try:
        _train(order, placement)
    except SubaspectError as error:  # A restart would not help.
        order.note.write_json({"done": 0, "failure": str(error)})


def _train(order: Order, placement: Placement) -> None:
    noted = time.monotonic()
    torch.set_num_threads(placement.threads)
    context = ray.train.get_context()
    device = ray.train.torch.get_device() if placement.device == "cuda" else torch.device("cpu")
    worker = Worker(context.get_world_rank(), context.get_world_size(), device)
    training = order.training(worker)
    if checkpoint := ray.train.get_checkpoint():
        with checkpoint.as_directory() as folder:
            training.resume(Location.of(folder))

    def note(done: float) -> None:
        nonlocal noted
        if worker.rank == 0 and time.monotonic() - noted > _SECONDS_BETWEEN_NOTES:
            noted = time.monotonic()
            with suppress(OSError):
                order.note.write_json({"done": done})

    for figures in training.epochs(note):
        with tempfile.TemporaryDirectory() as folder:
            if worker.rank == 0:
                training.save(Location.of(folder))
            ray.train.report(figures, ray.train.Checkpoint.from_directory(folder) if worker.rank == 0 else None)
    if worker.rank == 0:
        order.commit(training)
