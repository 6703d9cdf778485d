"""What a model provides in order to be trained."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import torch

from subaspect.modelfile import ModelFile
from subaspect.training.settings import TrainingSettings

Row = dict[str, Any]
Example = TypeVar("Example")


@dataclass(frozen=True)
class Split:
    """Rows that are loaded a shard at a time, as often as needed."""

    shards: Sequence[Callable[[], list[Row]]]

    def __iter__(self) -> Iterator[Row]:
        for load in self.shards:
            yield from load()


class Task(ABC, Generic[Example]):
    """One kind of model. The task is sent to every worker after `prepare`."""

    training: TrainingSettings
    cache_examples = False
    """Whether `examples` is slow enough that a worker should keep its results between epochs."""

    def prepare(self, train: Split) -> None:  # noqa: B027
        """Learn what must precede the network, such as a vocabulary. The same rows must give the same result."""

    @abstractmethod
    def examples(self, rows: list[Row]) -> list[Example]:
        """Turn a shard's rows into any number of examples."""

    @abstractmethod
    def length(self, example: Example) -> int:
        """Examples of like length are batched together."""

    @abstractmethod
    def collate(self, examples: list[Example]) -> dict[str, torch.Tensor]:
        """The network's keyword arguments."""

    @abstractmethod
    def network(self) -> torch.nn.Module:
        """A new network whose `forward(**batch)` returns the loss."""

    def validate(self, network: torch.nn.Module, batches: Iterable[list[Example]]) -> dict[str, float]:
        """Figures for one epoch. The epoch with the highest `score` is kept."""
        device = next(network.parameters()).device
        total, count = 0.0, 0
        for examples in batches:
            batch = {name: tensor.to(device) for name, tensor in self.collate(examples).items()}
            total += float(network(**batch)) * len(examples)
            count += len(examples)
        return {"validation_loss": total / count, "score": -total / count}

    @abstractmethod
    def export(self, network: torch.nn.Module, train: Split, validation: Split) -> ModelFile:
        """Make the model from the best epoch's network, fitting whatever comes after it."""


def arrays(network: torch.nn.Module) -> dict[str, np.ndarray]:
    """A network's weights, as a `ModelFile` holds them."""
    return {name: tensor.detach().cpu().numpy() for name, tensor in network.state_dict().items()}


def restore(network: torch.nn.Module, model: ModelFile) -> None:
    """Give a network a stored model's weights, and make it ready for inference."""
    network.load_state_dict({name: torch.tensor(array) for name, array in model.weights.items()})
    network.eval()
