"""The user's own columns, on their way through a shard without a change to any value."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

_TYPED = "kept:"
_JSON = "kept-json:"


def columns(extras: Sequence[Mapping[str, Any]]) -> dict[str, pa.Array]:
    """A shard's columns for these rows' values: in their own type, or as JSON where no one type holds them exactly."""
    found = {}
    for name in dict.fromkeys(name for extra in extras for name in extra):
        given = [extra.get(name) for extra in extras]
        if (typed := _exactly(given)) is not None:
            found[_TYPED + name] = typed
        else:
            found[_JSON + name] = pa.array([json.dumps(value, default=str) for value in given])
    return found


def values(row: Mapping[str, Any], as_json: bool) -> Iterator[tuple[str, Any]]:
    """A row's kept values by their own names. For Parquet, those of no one type stay JSON text."""
    for name, value in row.items():
        if name.startswith((_TYPED, _JSON)):
            yield name.partition(":")[2], json.loads(value) if as_json and name.startswith(_JSON) else value


def schema(shard: pa.Schema) -> pa.Schema:
    return pa.schema(values(dict(zip(shard.names, shard.types, strict=True)), as_json=False))


def _exactly(given: list[Any]) -> pa.Array | None:
    try:
        column = pa.array(given)
    except (pa.ArrowException, OverflowError, UnicodeError):
        return None
    # Arrow turns 1 into 1.0 beside a float, and gives every object every key. Parquet has no empty struct.
    same = json.dumps(column.to_pylist(), default=str) == json.dumps(given, default=str)
    return column if same and "struct<>" not in str(column.type) else None
