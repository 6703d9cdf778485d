"""A shard: the same few hundred documents in one Parquet file for each stage, joined by id."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from subaspect.storage import Location

Row = dict[str, Any]
TEXT = pa.list_(pa.string())
INDICES = pa.list_(pa.int32())
SPANS = pa.list_(INDICES)
VECTORS = pa.list_(pa.list_(pa.float32()))


@dataclass(frozen=True, slots=True)
class Part:
    file: Location
    key: str
    """A hash of all that decides the file's content."""
    rows: int


@dataclass(frozen=True, slots=True)
class Shard:
    parts: Mapping[str, Part]
    """By stage, starting with "read"."""

    @property
    def rows(self) -> int:
        return min(part.rows for part in self.parts.values())

    def only(self, stages: Collection[str]) -> "Shard":
        """The text, and what these stages added to it."""
        return Shard({name: part for name, part in self.parts.items() if name == "read" or name in stages})

    def plus(self, stage: str, part: Part) -> "Shard":
        return replace(self, parts={**self.parts, stage: part})

    @property
    def key(self) -> list[str]:
        return sorted(part.key for part in self.parts.values())

    def load(self) -> list[Row]:
        """The documents that no stage rejected, in their order. A later stage's column hides an earlier one's."""
        return reduce(join, (to_rows(read_table(part.file)[: part.rows]) for part in self.parts.values()))


def join(rows: list[Row], added: list[Row]) -> list[Row]:
    by_id = {row["id"]: row for row in added}
    return [row | by_id[row["id"]] for row in rows if row["id"] in by_id]


def read_table(file: Location, columns: Sequence[str] | None = None) -> pa.Table:
    with pq.ParquetFile(file.path, filesystem=file.filesystem) as parquet:
        return parquet.read(columns, use_threads=False)


def to_rows(table: pa.Table) -> list[Row]:
    columns = [_matrices(table[name]) if name == "vectors" else table[name].to_pylist() for name in table.column_names]
    return [dict(zip(table.column_names, values, strict=True)) for values in zip(*columns, strict=True)]


def to_table(rows: Sequence[Row], schema: pa.Schema) -> pa.Table:
    columns = []
    for field in schema:
        values = [row.get(field.name) for row in rows]
        columns.append(
            _vectors(values)
            if field.name == "vectors" and field.type == VECTORS and values
            else pa.array(values, field.type)
        )
    return pa.table(columns, schema=schema)


def write_table(file: Location, table: pa.Table) -> int:
    """Store a table, and return the file's size."""
    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer, compression="zstd", use_dictionary=False)
    data = buffer.getvalue().to_pybytes()
    file.write_bytes(data)
    return len(data)


def json_lines(rows: Iterable[Row]) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False, default=_plain) + "\n" for row in rows).encode(
        errors="backslashreplace"
    )


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray) else str(value)


def _vectors(matrices: list[Any]) -> pa.Array:
    stacked = np.concatenate(matrices, dtype=np.float32)
    sentences = pa.ListArray.from_arrays(np.arange(len(stacked) + 1) * stacked.shape[1], stacked.ravel())
    return pa.ListArray.from_arrays(np.cumsum([0, *map(len, matrices)]), sentences)


def _matrices(column: pa.ChunkedArray) -> list[np.ndarray]:
    if not len(column):
        return []
    documents = column.combine_chunks()
    sentences = documents.flatten()
    stacked = sentences.flatten().to_numpy().reshape(len(sentences), -1)
    return np.split(stacked, np.cumsum(documents.value_lengths().to_numpy())[:-1])
