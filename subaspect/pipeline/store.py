"""The cache of finished work. What has no commit mark is not there."""

import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Any

from subaspect.corpus.document import Rejected
from subaspect.errors import SubaspectError
from subaspect.modelfile import ModelFile
from subaspect.pipeline.shards import json_lines
from subaspect.storage import Location

FORMAT = 1

Mark = dict[str, Any]
"""`files` (names and sizes), `rows`, `rejected`, `first_rejected`, `seconds`, and whatever its stage adds."""


@dataclass(frozen=True)
class Store:
    folder: Location
    token: str
    """Tells this folder from one with the same path on another machine."""

    @classmethod
    def open(cls, folder: Location) -> "Store":
        header = folder / "store.json"
        try:
            if not header.exists():
                header.write_json({"format": FORMAT, "token": uuid.uuid4().hex})
            found = header.read_json()
        except OSError as error:
            raise SubaspectError(f"Cannot write to {folder}: {error}") from error
        if found["format"] > FORMAT:
            raise SubaspectError(f"{folder} has format {found['format']}. Upgrade subaspect to use it.")
        return cls(folder, found["token"])

    def check_visible(self) -> None:
        """Called by a worker before it writes."""
        header = self.folder / "store.json"
        if not header.exists() or header.read_json()["token"] != self.token:
            raise SubaspectError(f"A worker cannot see {self.folder}. Give a path on a shared mount, or an s3:// URI.")

    def file(self, stage: str, name: str) -> Location:
        return self.folder / stage / name

    def rejected_file(self, stage: str, key: str) -> Location:
        return self.file(stage, f"{key}.rejected.jsonl")

    def commit_model(self, stage: str, key: str, model: ModelFile, **facts: Any) -> None:
        """Store a model in the folder named `key`."""
        folder = self.file(stage, key)
        model.save(folder)
        self.commit(stage, key, {f"{key}/{file.name}": info.size for file, info in folder.files().items()}, **facts)

    def commit(
        self, stage: str, key: str, files: Mapping[str, int], rejected: Sequence[Rejected] = (), **facts: Any
    ) -> None:
        """Mark work as done, given the names and sizes of the files that it wrote."""
        if rejected:
            lines = json_lines({"stage": stage, **asdict(row)} for row in rejected)
            file = self.rejected_file(stage, key)
            file.write_bytes(lines)
            files = {**files, file.name: len(lines)}
        first = asdict(rejected[0]) if rejected else None
        mark = {"files": dict(files), "rejected": len(rejected), "first_rejected": first, **facts}
        self.file(stage, f"{key}.json").write_json(mark)

    def mark(self, stage: str, key: str) -> Mark:
        mark: Mark = self.file(stage, f"{key}.json").read_json()
        return mark

    def marks(self, stage: str, keys: Sequence[str]) -> dict[str, Mark]:
        """The marks of those keys whose work was committed and whose files are still whole."""
        folder = self.folder / stage
        sizes = {file.uri.removeprefix(f"{folder}/"): info.size for file, info in folder.files(recursive=True).items()}

        def whole(key: str) -> Mark | None:
            try:
                mark = self.mark(stage, key)
            except ValueError:
                return None
            return mark if all(sizes.get(name) == size for name, size in mark["files"].items()) else None

        committed = [key for key in keys if f"{key}.json" in sizes]
        with ThreadPoolExecutor(16) as threads:
            return {key: mark for key, mark in zip(committed, threads.map(whole, committed), strict=True) if mark}
