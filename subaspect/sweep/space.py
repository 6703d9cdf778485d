"""A sweep's YAML file: which settings vary, how they are searched, and what counts as better."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, NonNegativeInt, PositiveInt, Tag, field_validator, model_validator

from subaspect.config import Settings, flattened, read_yaml, validated
from subaspect.errors import SubaspectError
from subaspect.section import Section
from subaspect.storage import Location
from subaspect.sweep.objectives import Objective

SPACES = {file.stem: file for file in sorted((Path(__file__).parent / "spaces").glob("*.yaml"))}
REDUCTION = 3
"""Each rung has this many times the training data of the one below, and ASHA lets one trial in so many climb to it."""

Search = Literal["grid", "random", "optuna"]
Changes = dict[str, Any]
Point = dict[str, float]
"""Changes as a search algorithm sees them: a listed value, which may itself be a list, goes by its index."""


class Range(Section):
    low: float
    high: float
    log: bool = False

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("low must be below high, and above 0 on a log scale")
        return self


Values = Annotated[
    Annotated[Range, Tag("range")] | Annotated[list[Any], Field(min_length=1), Tag("list")],
    Discriminator(lambda given: "range" if isinstance(given, dict | Range) else "list"),
]


class Space(Section):
    space: dict[str, Values] = Field(min_length=1)
    settings: Changes = {}
    objective: Objective = "rouge"
    system: str | None = None
    search: Search = "grid"
    trials: PositiveInt = 20
    rungs: int = Field(2, ge=1, le=6)
    repeats: NonNegativeInt = 2

    @classmethod
    def load(cls, given: str, **overrides: object) -> "Space":
        """A ready-made space by its name, or a file."""
        if given not in SPACES and not Location.of(given).exists():
            raise SubaspectError(f"{given} is neither a file nor a ready-made space ({', '.join(SPACES)}).")
        content = read_yaml(SPACES.get(given, given)) | {name: value for name, value in overrides.items() if value}
        return validated(cls, content, f"Bad search space in {given}.")

    @field_validator("space", mode="before")
    @classmethod
    def _dotted(cls, given: object) -> object:
        return dict(_dotted(given)) if isinstance(given, dict) else given

    @field_validator("system", mode="before")
    @classmethod
    def _is_a_system(cls, given: object) -> object:
        if isinstance(given, int):
            raise ValueError("put the code in quotes, or YAML reads it as a number")
        if given is not None and not re.fullmatch(r"([01x]{3}|lexrank|lead)(\+refined)?", str(given)):
            raise ValueError("must be a code, lexrank or lead, with or without +refined")
        return given

    @model_validator(mode="after")
    def _has_a_grid(self) -> Self:
        if self.search == "grid" and (ranges := [key for key, v in self.space.items() if isinstance(v, Range)]):
            raise ValueError(f"a grid needs a list of values for {ranges[0]}. A range needs random or optuna search")
        return self

    @property
    def size(self) -> int:
        """The number of trials, the repeats aside."""
        return math.prod(map(len, self.lists.values())) if self.search == "grid" else self.trials

    @property
    def lists(self) -> dict[str, list[Any]]:
        return {key: values for key, values in self.space.items() if isinstance(values, list)}

    def check(self, settings: Settings) -> None:
        """Refuse, before any work, a key that does not exist or a value that it cannot take."""
        ends = {key: [v.low, v.high] if isinstance(v, Range) else v for key, v in self.space.items()}
        first = {key: values[0] for key, values in ends.items()}
        for key, values in ends.items():
            for value in values:
                settings.updated(first | {key: value})

    def is_whole(self, key: str, settings: Settings) -> bool:
        """Whether a range is of integers. That depends on the setting, not on how its ends were typed."""
        values = self.space[key]
        assert isinstance(values, Range)
        return isinstance(dict(flattened(settings.updated({key: values.low}))).get(key), int)

    def combinations(self, prefixes: tuple[str, ...]) -> Iterator[Changes]:
        """Every combination of the listed values of the keys that start so."""
        lists = {key: values for key, values in self.lists.items() if key.startswith(prefixes)}
        return (dict(zip(lists, values, strict=True)) for values in product(*lists.values()))

    def changes(self, point: Mapping[str, Any]) -> Changes:
        lists = self.lists
        return {key: lists[key][value] if key in lists else value for key, value in point.items()}

    def point(self, changes: Changes) -> Point:
        lists = self.lists
        return {key: lists[key].index(value) if key in lists else value for key, value in changes.items()}


def _dotted(given: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, values in given.items():
        if isinstance(values, dict) and values and not values.keys() & Range.model_fields.keys():
            yield from _dotted(values, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", values
