"""From a corpus's files to shards of documents."""

import posixpath
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa

from subaspect.corpus import files, formats, reader
from subaspect.corpus.columns import References
from subaspect.corpus.document import Document, Rejected
from subaspect.corpus.script import warn_if_not_latin
from subaspect.corpus.settings import CorpusSettings
from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.pipeline import kept
from subaspect.pipeline.job import Job
from subaspect.pipeline.shards import SPANS, TEXT, Part, Row, Shard, read_table, to_table, write_table
from subaspect.pipeline.store import Mark, Store
from subaspect.pipeline.work import Attempts, Item, Work
from subaspect.storage import Location, stamps

SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "sentences": TEXT,
        "offsets": SPANS,
        "reference": TEXT,
        "file": pa.string(),
        "place": pa.string(),
    }
)
WHOLE = "all"
_SHARD_CHARACTERS = 8_000_000
_UNGROUPED_TEXT_FILES = 64


@dataclass(frozen=True)
class _Source:
    files: Sequence[Location]
    root: Location
    split: str | None
    """None where each document's id decides."""
    limits: Mapping[str, int | None]


class Read(Work):
    name = "read"
    version = 3

    def __init__(self, settings: CorpusSettings, references: References, shard_rows: int) -> None:
        self.settings, self.references, self.shard_rows = settings, references, shard_rows

    def identity(self) -> object:
        return self.settings.model_dump(exclude={"max_rejected"}), self.references, self.shard_rows

    def do(self, item: _Source, key: str, store: Store, attempts: Attempts) -> None:
        start = time.monotonic()
        rejected: list[Rejected] = []
        shards: list[Row] = []
        sizes, cautions = {}, set[str]()
        paths_in_ids = False

        def documents() -> Iterator[tuple[Location, Document]]:
            nonlocal paths_in_ids
            for file in item.files:
                path = formats.stem(posixpath.relpath(file.path, item.root.path))
                for row in self._read(file, item.root):
                    if isinstance(row, Rejected):
                        rejected.append(row)
                    else:
                        paths_in_ids |= row.id.startswith(path)
                        yield file, row

        for number, (split, rows) in enumerate(self._shards(item, documents())):
            file = store.file(self.name, f"{key}-{number}.parquet")
            sizes[file.name] = write_table(file, to_table(*document_rows(rows)))
            with warnings.catch_warnings(record=True, action="always") as caught:  # No user would see them here.
                for _, document in rows:
                    warn_if_not_latin(document.sentences)
            cautions.update(str(warning.message) for warning in caught or ())
            # Later stages are keyed by content, so a file that is touched, moved or added to keeps its work.
            content = digest([(document.id, document.sentences, document.reference) for _, document in rows])
            shards.append({"split": split, "file": file.name, "key": content, "rows": len(rows)})
        total = sum(shard["rows"] for shard in shards)
        facts = {"rows": total, "shards": shards, "warnings": sorted(cautions), "seconds": time.monotonic() - start}
        store.commit(self.name, key, sizes, rejected, root=item.root.uri if paths_in_ids else None, **facts)

    def _shards(
        self, source: _Source, documents: Iterator[tuple[Location, Document]]
    ) -> Iterator[tuple[str, list[tuple[str, Document]]]]:
        pending: dict[str, list[tuple[str, Document]]] = {split: [] for split in source.limits}
        taken: Counter[str] = Counter()
        characters: Counter[str] = Counter()
        for file, row in documents:
            split = source.split or files.split_of(row.id)
            if taken[split] == source.limits[split]:
                continue
            pending[split].append((file.uri, row))
            taken[split] += 1
            characters[split] += sum(map(len, row.sentences))
            if len(pending[split]) == self.shard_rows or characters[split] > _SHARD_CHARACTERS:
                yield split, pending[split]
                pending[split], characters[split] = [], 0
            if all(taken[split] == limit for split, limit in source.limits.items()):
                break
        yield from ((split, rest) for split, rest in pending.items() if rest)

    def _read(self, file: Location, root: Location) -> Iterator[Document | Rejected]:
        if not file.exists():
            raise SubaspectError(f"A worker cannot see {file}. Put the corpus on a shared mount, or on S3.")
        return reader.read(file, self.settings, self.references, root)


def document_rows(documents: Sequence[tuple[str, Document]]) -> tuple[list[Row], pa.Schema]:
    """A shard's rows and schema, from documents that each come with their file's name."""
    own = kept.columns([document.extra for _, document in documents])
    rows = [
        {"file": file, **vars(document)} | {name: column[number].as_py() for name, column in own.items()}
        for number, (file, document) in enumerate(documents)
    ]
    return rows, pa.schema([*SCHEMA, *((name, column.type) for name, column in own.items())])


class CheckIds(Work):
    """Finds a repeated id from eight bytes a document."""

    name = "ids"

    def do(self, item: Sequence[Shard], key: str, store: Store, attempts: Attempts) -> None:
        start, parts = time.monotonic(), [shard.parts["read"] for shard in item]

        def column(part: Part, name: str) -> list[str]:
            return list(read_table(part.file, [name])[name].to_pylist()[: part.rows])

        hashes = np.sort(np.fromiter((hash(id) for part in parts for id in column(part, "id")), np.int64))
        suspects = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
        seen: dict[str, tuple[str, str]] = {}
        for part in parts if suspects else ():
            for id, file, place in zip(*(column(part, name) for name in ("id", "file", "place")), strict=True):
                if id in seen:
                    raise reader.id_clash(id, seen[id], (file, place))
                if hash(id) in suspects:
                    seen[id] = (file, place)
        store.commit(self.name, key, {}, rows=len(hashes), seconds=time.monotonic() - start)


def read_corpus(job: Job, corpus: str) -> dict[str, list[Shard]]:
    """The train, validation and test shards of a corpus with references."""
    limits: dict[str, int | None] = job.settings.limit.model_dump()
    parts = files.find_splits(corpus)
    sources = list(parts.items()) if parts else [(None, files.find(corpus))]
    splits = _read(job, sources, limits, "required")
    if empty := [split for split, shards in splits.items() if not shards]:
        hint = "" if parts else " One set is split 90/5/5 by id: add rows, or give train, validation and test parts."
        raise SubaspectError(f"{corpus} has no {empty[0]} documents.{hint}")
    return splits


def read_input(job: Job, found: Sequence[Location], references: References, limit: int | None = None) -> list[Shard]:
    """The shards of files that are taken as one set."""
    return _read(job, [(WHOLE, found)], {WHOLE: limit}, references)[WHOLE]


def _read(
    job: Job,
    sources: Sequence[tuple[str | None, Sequence[Location]]],
    limits: Mapping[str, int | None],
    references: References,
) -> dict[str, list[Shard]]:
    settings = job.settings
    work = Read(settings.corpus, references, settings.shard_rows)
    root = files.common_folder([file for _, found in sources for file in found])
    queue = [
        _Source(group, root, split, {split: limits[split]} if split else limits)
        for split, found in sources
        for group in _groups(found, settings.shard_rows)
    ]
    splits: dict[str, list[Shard]] = {split: [] for split in limits}
    room = dict(limits)
    marks: list[Mark] = []
    wave = 4
    # Under a limit, files are read a few at a time until it is met.
    while queue := [source for source in queue if any(room[split] != 0 for split in source.limits)]:
        ahead: Counter[str | None] = Counter()
        now: list[_Source] = []
        later: list[_Source] = []
        for source in queue:
            ahead[source.split] += 1
            (now if None in source.limits.values() or ahead[source.split] <= wave else later).append(source)
        queue, wave = later, wave * 4
        new = job.complete(work, _items(work, now, job.store), settings.resources.read)
        marks += new
        for found in chain.from_iterable(mark["shards"] for mark in new):
            split, left = found["split"], room[found["split"]]
            part = Part(job.store.file(work.name, found["file"]), found["key"], found["rows"])
            if left is not None:
                room[split] = max(0, left - part.rows)
                part = replace(part, key=digest(part.key, left), rows=left) if left < part.rows else part
            if part.rows:
                splits[split].append(Shard({work.name: part}))
    job.check_rejected(marks)
    for message in {message for mark in marks for message in mark["warnings"]}:
        warnings.warn(message, stacklevel=1)
    job.once(CheckIds(), list(chain.from_iterable(splits.values())), settings.resources.read)
    return splits


def _items(work: Read, sources: Sequence[_Source], store: Store) -> list[Item]:
    """A file in a new folder may move the root. So a key holds the root only where ids were made under another."""
    root, found = sources[0].root.uri, stamps([file for source in sources for file in source.files])
    keys = []
    for source in sources:
        stamped = [(file.uri, *found[file]) for file in source.files]
        keys.append([work.key(stamped, *part, source.split, source.limits) for part in ([], [root])])
    marks = store.marks(work.name, list(chain.from_iterable(keys)))
    items = []
    for source, (plain, rooted) in zip(sources, keys, strict=True):
        moved = plain in marks and marks[plain]["root"] not in (None, root)
        size = sum(found[file][0] for file in source.files)
        items.append(Item(rooted if moved or rooted in marks else plain, source, size))
    return items


def _groups(found: Sequence[Location], size: int) -> Iterator[list[Location]]:
    """Each table alone, and many one-text files in groups whose ends depend on names, so a new file changes one."""
    grouping = sum(map(formats.holds_one_text, found)) > _UNGROUPED_TEXT_FILES
    group: list[Location] = []
    for file in found:
        group.append(file)
        if not (grouping and formats.holds_one_text(file)) or int(digest(file.name), 16) % size == 0:
            yield group
            group = []
    if group:
        yield group
