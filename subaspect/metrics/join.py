"""Outputs joined to their references by id."""

import json
import sqlite3
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from subaspect.errors import SubaspectError
from subaspect.metrics.inputs import Entry

_SCHEMA = """
CREATE TABLE corpus (id TEXT UNIQUE, place TEXT, content TEXT);
CREATE INDEX places ON corpus (place);
CREATE TABLE outputs (id TEXT, system TEXT, place TEXT, content TEXT, PRIMARY KEY (id, system));
"""

Item = dict[str, Any]
"""`id`, `reference`, the document's `sentences` or None, and `outputs`: each system's `summary`, `indices`, `edits`."""


class Join:
    """Every id is checked before anything is scored. The rows wait in a temporary database, not in memory."""

    def __init__(self, references: Iterable[Entry], systems: Mapping[str, Iterable[Entry]]) -> None:
        self.systems = list(systems)
        self._db = sqlite3.connect("")
        try:
            self._db.executescript(_SCHEMA)
            self._add_references(references)
            self._count: int = self._db.execute("SELECT count(content) FROM corpus").fetchone()[0]
            for system, outputs in systems.items():
                self._add_outputs(system, outputs)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def __len__(self) -> int:
        return self._count

    def has_documents(self) -> bool:
        """Whether every reference came with its document."""
        query = "SELECT 1 FROM corpus WHERE json_type(content, '$.sentences') = 'null'"
        return self._db.execute(query).fetchone() is None

    def __iter__(self) -> Iterator[Item]:
        for id, content in self._db.execute("SELECT id, content FROM corpus WHERE content NOT NULL"):
            outputs = dict(self._db.execute("SELECT system, content FROM outputs WHERE id = ?", (id,)))
            yield {"id": id, **json.loads(content), "outputs": {s: json.loads(outputs[s]) for s in self.systems}}

    def _add_references(self, references: Iterable[Entry]) -> None:
        for id, place, content in references:
            try:
                self._db.execute("INSERT INTO corpus VALUES (?, ?, ?)", (id, place, content and json.dumps(content)))
            except sqlite3.IntegrityError:
                (first,) = self._db.execute("SELECT place FROM corpus WHERE id = ?", (id,)).fetchone()
                raise SubaspectError(f"Two references have the id {id!r}: {first} and {place}.") from None

    def _add_outputs(self, system: str, outputs: Iterable[Entry]) -> None:
        empty = []
        for id, place, content in outputs:
            # An output needs no id if it stands in the same row as its reference.
            column, key = ("place", place) if id is None else ("id", id)
            match = self._db.execute(f"SELECT id, content NOT NULL FROM corpus WHERE {column} = ?", (key,)).fetchone()
            if match is None and id is None:
                raise SubaspectError(f"{place} has no id to find its reference by. Name the column with --id-column.")
            if match is None:
                raise SubaspectError(f"{system} has an output for the id {id!r} ({place}), but no reference has it.")
            id, usable = match
            if not usable:
                continue
            try:
                self._db.execute("INSERT INTO outputs VALUES (?, ?, ?, ?)", (id, system, place, json.dumps(content)))
            except sqlite3.IntegrityError:
                query = "SELECT place FROM outputs WHERE id = ? AND system = ?"
                (first,) = self._db.execute(query, (id, system)).fetchone()
                raise SubaspectError(f"{system} has two outputs for the id {id!r}: {first} and {place}.") from None
            if content and not "".join(content["summary"]).strip():
                empty.append(id)
        count, first = self._db.execute(
            "SELECT count(*), min(id) FROM corpus WHERE content NOT NULL "
            "AND NOT EXISTS (SELECT 1 FROM outputs WHERE outputs.id = corpus.id AND system = ?)",
            (system,),
        ).fetchone()
        if count:
            raise SubaspectError(
                f"{system} has no output for {count:,} of {len(self):,} references, such as {first!r}."
            )
        if empty:
            warnings.warn(f"{system} has {len(empty):,} empty output(s), such as {empty[0]!r}.", stacklevel=1)
