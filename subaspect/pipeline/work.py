"""What an actor does with one item of a stage, and how it gets past a row that kills it."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import pyarrow as pa

from subaspect.corpus.document import Rejected
from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.pipeline.shards import Row, Shard, to_table, write_table
from subaspect.pipeline.store import Store
from subaspect.storage import Location

_DEATHS_OF_A_ROW = 2
_DEATHS_UNEXPLAINED = 6
_EXCERPT = 2000


class Attempts:
    """Counts the workers of this job that died on one item, by a note that each leaves before it starts."""

    def __init__(self, file: Location, job: str) -> None:
        self.file, self.job = file, job
        note = file.read_json() if file.exists() else {}
        self.deaths: Counter[str] = Counter(note["deaths"] if note.get("job") == job else {})
        if self.deaths[""] >= _DEATHS_UNEXPLAINED:
            raise SubaspectError(f"{self.deaths['']} workers died on {file}. They may be short of memory.")

    def begin(self, id: str = "") -> None:
        """Count a death on this row, or on no row in particular, until the next call takes it back."""
        self.file.write_json({"job": self.job, "deaths": self.deaths + Counter([id])})

    @contextmanager
    def watching(self, id: str) -> Iterator[None]:
        if self.deaths[id] >= _DEATHS_OF_A_ROW:
            raise SubaspectError(f"It killed its worker {_DEATHS_OF_A_ROW} times.")
        self.begin(id)
        yield
        self.begin()


class Keyed:
    """Anything whose result is cached."""

    name: str
    version: ClassVar[int] = 1
    """Raised whenever the same inputs and settings would give another result."""
    inputs: tuple[str, ...] = ()
    """The stages, besides "read", whose columns it reads."""

    def identity(self) -> object:
        """The settings that affect the result."""
        return None

    def key(self, *inputs: object) -> str:
        return digest(self.name, self.version, self.identity(), *inputs)


class Work(Keyed, ABC):
    """It is built on the driver, then sent to each actor, which sets `device` and calls `setup` once."""

    device = "cpu"
    neural = False
    """Whether it runs a network on `device`. Otherwise a GPU would be reserved for nothing."""

    def setup(self) -> None:
        """Load any model."""

    @abstractmethod
    def do(self, item: Any, key: str, store: Store, attempts: Attempts) -> None:
        """Write the item's files and commit them."""


class Stage(Work):
    """Work that adds columns to each document of a shard."""

    columns: dict[str, pa.DataType]

    @abstractmethod
    def process(self, rows: list[Row]) -> list[Row]:
        """The new columns of each row. A `SubaspectError` rejects the row that causes it."""

    def do(self, item: Shard, key: str, store: Store, attempts: Attempts) -> None:
        start = time.monotonic()
        rows, rejected = self.apply(item.load(), attempts)
        file = store.file(self.name, f"{key}.parquet")
        size = write_table(file, to_table(rows, pa.schema({"id": pa.string(), **self.columns})))
        store.commit(self.name, key, {file.name: size}, rejected, rows=len(rows), seconds=time.monotonic() - start)

    def apply(self, rows: list[Row], attempts: Attempts | None = None) -> tuple[list[Row], list[Rejected]]:
        """The new columns, with ids, of the rows that can have them, and the rows that cannot."""
        suspicious = attempts if attempts and attempts.deaths else None
        if rows and not suspicious:
            with suppress(SubaspectError):  # Going through the rows one at a time finds the culprit.
                return self._with_ids(rows), []
        done, rejected = [], []
        for row in rows:
            try:
                with suspicious.watching(row["id"]) if suspicious else nullcontext():
                    done += self._with_ids([row])
            except SubaspectError as error:
                content = " ".join(row["sentences"])[:_EXCERPT]
                rejected.append(Rejected(row["file"], row["place"], str(error), row["id"], content))
        return done, rejected

    def _with_ids(self, rows: list[Row]) -> list[Row]:
        return [{"id": row["id"], **added} for row, added in zip(rows, self.process(rows), strict=True)]


@dataclass(frozen=True, slots=True)
class Item:
    key: str
    content: Any
    weight: int
    """Its share of the stage's progress, such as its rows."""
