"""Training any `Task`, in one process or as one of several workers."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

import safetensors.torch
import torch

from subaspect.errors import SubaspectError
from subaspect.hashing import seeded
from subaspect.modelfile import ModelFile
from subaspect.storage import Location
from subaspect.training.stream import Stream
from subaspect.training.task import Split, Task

Figures = dict[str, float]
_WARM_UP = 0.03


@dataclass(frozen=True)
class Worker:
    """One worker's place among the others."""

    rank: int = 0
    world: int = 1
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))


class Training:
    """A network, its optimizer, and the best weights so far."""

    def __init__(self, task: Task[Any], train: Split, validation: Split, seed: int, worker: Worker) -> None:
        self.task, self.train, self.validation, self.seed, self.worker = task, train, validation, seed, worker
        torch.manual_seed(seed)
        self.network = task.network().to(worker.device)
        self.optimizer = torch.optim.AdamW(self.network.parameters(), weight_decay=task.training.weight_decay)
        self.best = copy.deepcopy(self.network.state_dict())
        self.history: list[Figures] = []
        self.resumed_after = 0
        self.began = time.monotonic()

    @property
    def seconds(self) -> float:
        """The time spent so far, with that before a resumption."""
        return time.monotonic() - self.began

    @property
    def finished(self) -> bool:
        scores = [figures["score"] for figures in self.history]
        stale = len(scores) - 1 - scores.index(max(scores)) if scores else 0
        return len(scores) >= self.task.training.epochs or stale >= self.task.training.patience

    def epochs(self, on_step: Callable[[float], None] = lambda done: None) -> Iterator[Figures]:
        """Train to the end, yielding after each epoch. `on_step` is told the share of all epochs that is done."""
        settings, worker = self.task.training, self.worker
        size = math.ceil(settings.batch_size / worker.world)
        train = Stream(self.task, self.train, size, worker.rank, worker.world)
        validation = Stream(self.task, self.validation, size)
        examples = train.count()
        if min(self._gather(examples)) == 0:
            raise SubaspectError("There are too few usable training rows. Add rows, or use fewer workers.")
        if not any(validation.batches()):
            raise SubaspectError("There are no usable validation rows, such as documents with an oracle. Add rows.")
        # Workers must take equally many steps, so one with fewer examples goes round them again.
        steps = math.ceil(sum(self._gather(examples)) / (size * worker.world))
        model: torch.nn.Module = self.network
        if worker.world > 1:
            model = torch.nn.parallel.DistributedDataParallel(self.network, find_unused_parameters=True)

        while not self.finished:
            epoch = len(self.history)
            random = seeded(self.seed, epoch, worker.rank)
            torch.manual_seed(random.getrandbits(32))
            model.train()
            total = 0.0
            for step, batch in enumerate(islice((b for _ in count() for b in train.batches(random)), steps), 1):
                done = (epoch * steps + step) / (settings.epochs * steps)
                total += self._step(model, batch, done - 0.5 / (settings.epochs * steps))
                on_step(done)
            figures = self._gather(self._validate(validation) if worker.rank == 0 else {})[0]
            if not math.isfinite(figures["score"]):
                raise SubaspectError(f"Training diverged in epoch {epoch + 1}. Lower the learning rate.")
            if all(figures["score"] > earlier["score"] for earlier in self.history):
                self.best = copy.deepcopy(self.network.state_dict())
            self.history.append({"epoch": epoch + 1, "loss": total / steps, **figures})
            yield self.history[-1]

    def export(self) -> ModelFile:
        self.network.load_state_dict(self.best)
        return self.task.export(self.network.cpu().eval(), self.train, self.validation)

    def save(self, folder: Location) -> None:
        """Store all that `resume` needs, as data only."""
        tensors = {f"last/{name}": tensor for name, tensor in self.network.state_dict().items()}
        tensors |= {f"best/{name}": tensor for name, tensor in self.best.items()}
        for index, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
        unshared = {name: tensor.cpu().clone(memory_format=torch.contiguous_format) for name, tensor in tensors.items()}
        (folder / "training.safetensors").write_bytes(safetensors.torch.save(unshared))
        (folder / "seconds.json").write_json(self.seconds)
        (folder / "history.json").write_json(self.history)

    def resume(self, folder: Location) -> None:
        groups: dict[str, dict[str, torch.Tensor]] = {}
        for key, tensor in safetensors.torch.load((folder / "training.safetensors").read_bytes()).items():
            group, name = key.split("/", 1)
            groups.setdefault(group, {})[name] = tensor
        self.network.load_state_dict(groups.pop("last"))
        self.best = groups.pop("best")
        state = {int(index): values for index, values in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        self.history = (folder / "history.json").read_json()
        self.resumed_after = len(self.history)
        if (spent := folder / "seconds.json").exists():  # Older checkpoints lack it.
            self.began -= spent.read_json()

    def _step(self, model: torch.nn.Module, examples: list[Any], done: float) -> float:
        settings = self.task.training
        factor = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)) if settings.decay else 1
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * factor
        loss = model(**{name: tensor.to(self.worker.device) for name, tensor in self.task.collate(examples).items()})
        self.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), settings.clip)
        self.optimizer.step()
        return float(loss.detach())

    @torch.no_grad()
    def _validate(self, validation: Stream) -> Figures:
        return self.task.validate(self.network.eval(), validation.batches())

    def _gather(self, value: Any) -> list[Any]:
        """Every worker's `value`."""
        values = [value] * self.worker.world
        if self.worker.world > 1:
            torch.distributed.all_gather_object(values, value)
        return values


def fit(
    task: Task[Any], train: Split, validation: Split, seed: int = 0, on_epoch: Callable[[Figures], None] = print
) -> ModelFile:
    """Train in this process, without Ray."""
    task.prepare(train)
    training = Training(task, train, validation, seed, Worker())
    for figures in training.epochs():
        on_epoch(figures)
    return training.export()
