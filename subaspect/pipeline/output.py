"""Where `label`, `noise`, `summarize` and `refine` put their rows: a JSON Lines file, or a folder of Parquet."""

import itertools
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import pyarrow as pa
from pyarrow import fs

from subaspect.corpus.formats import SUFFIXES, suffix
from subaspect.errors import SubaspectError
from subaspect.pipeline import kept
from subaspect.pipeline.bucket import check_bucket
from subaspect.pipeline.cluster import check_lasting
from subaspect.pipeline.shards import Row, Shard, json_lines, to_table, write_table
from subaspect.pipeline.store import Store
from subaspect.pipeline.work import Attempts, Item, Work
from subaspect.storage import Location

_PART = re.compile(r"part-(\d{6,})\.parquet")


@dataclass(frozen=True)
class Layout:
    """The columns of a command's rows after `id`, and how a document becomes such rows."""

    columns: Mapping[str, pa.DataType]
    expand: Callable[[Row], list[Row]] = field(default=lambda row: [row])

    def rows(self, documents: list[Row], as_json: bool = False) -> list[Row]:
        return [
            {name: row[name] for name in ("id", *self.columns)}
            | {self._own_name(name): value for name, value in kept.values(row, as_json)}
            for document in documents
            for row in self.expand(document)
        ]

    def schema(self, documents: Iterable[pa.Schema]) -> pa.Schema:
        """One schema for all parts, given the schemas of the documents' shards."""
        found = set(map(kept.schema, documents))
        try:
            common = pa.unify_schemas(sorted(found, key=str), promote_options="permissive") if found else ()
        except pa.ArrowException as error:
            raise SubaspectError(f"A kept column changes type, which only a .jsonl file can hold. {error}") from None
        own = {self._own_name(column.name): column.type for column in common}
        return pa.schema({"id": pa.string(), **self.columns, **own})

    def _own_name(self, name: str) -> str:
        return f"input_{name}" if name in ("id", *self.columns) else name


class Output:
    def __init__(self, where: str, inputs: Sequence[Location]) -> None:
        """Refuses a place where writing would lose something."""
        self.target = target = Location.of(where)
        check_lasting(target)
        self.is_file = target.name.lower().endswith(".jsonl")
        if target.remote:
            check_bucket(target.parent if self.is_file else target)
        if target in inputs or any(file.parent == target and _PART.fullmatch(file.name) for file in inputs):
            raise SubaspectError(f"{where} is part of the input. Write somewhere else.")
        if self.is_file:
            if target.is_dir():
                raise SubaspectError(f"{where} is a folder, but its name is a JSON Lines file's.")
            self.work = target.parent / f"_{target.name}.work"
            self.rejected = target.parent / f"_{target.name[: -len('.jsonl')]}.rejected.jsonl"
            return
        if not target.is_dir() and (target.exists() or suffix(target.name) in SUFFIXES):
            raise SubaspectError(f"--out takes FILE.jsonl, or a folder for Parquet files, not {target.name}.")
        self.work, self.rejected = target / "_work", target / "_rejected.jsonl"
        if any(not _PART.fullmatch(file.name) and file.name[0] not in "._" for file in target.files()):
            raise SubaspectError(f"{where} already holds other files. Give a new or empty folder.")

    def write(
        self, batches: Iterable[list[Row]], layout: Layout, schemas: Iterable[pa.Schema], alone: bool = False
    ) -> int:
        """Write the documents a batch at a time, in place of any earlier output. Returns the number of rows."""
        count = 0
        if self.is_file:
            with self.target.writing(alone) as stream:
                for rows in (layout.rows(batch, as_json=True) for batch in batches):
                    stream.write(json_lines(rows))
                    count += len(rows)
            return count
        schema = layout.schema(schemas)
        with self.parts() as names:
            for rows, file in zip(map(layout.rows, batches), names, strict=False):
                write_table(file, to_table(rows, schema))
                count += len(rows)
        return count

    @contextmanager
    def parts(self) -> Iterator[Iterator[Location]]:
        """The names of a folder's files. At the end, an earlier output's parts that were not taken are removed."""
        numbers = itertools.count()
        (self.target / "_SUCCESS").delete()
        yield (self.target / f"part-{number:06}.parquet" for number in numbers)
        taken = next(numbers)
        for file in self.target.files():
            if (part := _PART.fullmatch(file.name)) and int(part[1]) >= taken:
                file.delete()
        (self.target / "_SUCCESS").write_bytes(b"")


class WriteParts(Work):
    """Lets the workers write a folder's files, so that no row passes through the driver."""

    name = "write"

    def __init__(self, layout: Layout, schema: pa.Schema) -> None:
        self.layout, self.schema = layout, schema

    def item(self, shard: Shard, file: Location) -> Item:
        # By the shard's files, since its key leaves out the kept columns.
        sources = [part.file.name for part in shard.parts.values()]
        return Item(self.key(sources, shard.rows, str(self.schema), file.name), (shard, file), shard.rows)

    def forget_changed(self, items: Sequence[Item], store: Store, folder: Location) -> None:
        """Remove the marks of the parts that have been changed or removed since. The output is the user's."""
        found, marks = folder.files(), store.marks(self.name, [item.key for item in items])
        for item in (item for item in items if item.key in marks):
            if (file := item.content[1]) not in found or _stamp(found[file]) != marks[item.key]["stamp"]:
                store.file(self.name, f"{item.key}.json").delete()

    def do(self, item: tuple[Shard, Location], key: str, store: Store, attempts: Attempts) -> None:
        start, (shard, file) = time.monotonic(), item
        rows = self.layout.rows(shard.load())
        write_table(file, to_table(rows, self.schema))
        store.commit(self.name, key, {}, rows=len(rows), stamp=_stamp(file.info()), seconds=time.monotonic() - start)


def _stamp(info: fs.FileInfo) -> list[int]:
    return [info.size, info.mtime_ns // 10**9]  # S3 gives whole seconds for one file, and may give more in a listing.
