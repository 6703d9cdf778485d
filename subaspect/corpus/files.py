"""From what the user names (a file, a folder, a glob, a URI, a data set) to files, and to splits."""

import glob
import os
import posixpath
import re
import warnings
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from subaspect.corpus.formats import SUFFIXES, TEXT_SUFFIXES, stem, suffix
from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.storage import Location

SAMPLE = Location.of(Path(__file__).parent / "sample")
SPLITS = ("train", "validation", "test")
CNN_DAILYMAIL = "cnn_dailymail"

_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(["valid", "val", "dev"], "validation")
_SPLIT_PART = re.compile(rf"(?:.*[-_.=])?({'|'.join(_SPLIT_NAMES)})(?:[-_.]?\d.*)?")
_NOT_DATA = re.compile(r"[._]|(readme|licen[cs]e|dataset_infos?|dataset_dict)(\.\w+)?$", re.IGNORECASE)
_WILDCARD = re.compile(r"[*?\[]")

Source = str | os.PathLike[str] | Location


def find(source: Source) -> list[Location]:
    """The data files that a source names, in order of name."""
    return _search(source)[1]


def find_splits(source: Source) -> dict[str, list[Location]] | None:
    """The files of the train, validation and test parts, or None if the source is one set."""
    folder, files = _search(source)
    names = {file: _split_name(posixpath.relpath(file.path, folder.path)) for file in files}
    if len(set(names.values()) - {None}) < 2:
        return None
    if stray := [file for file, name in names.items() if name is None]:
        raise SubaspectError(
            f"{stray[0]} is in none of the train, validation and test parts. Move it into one, or out."
        )
    splits = {split: [file for file, name in names.items() if name == split] for split in SPLITS}
    if missing := [split for split, found in splits.items() if not found]:
        raise SubaspectError(
            f"{source} has no {missing[0]} part. Add one, or name a single part to have it split by id."
        )
    return splits


def split_of(id: str) -> str:
    """The split of a document in a corpus that is one set: 90% train, 5% validation and 5% test."""
    bucket = int(digest("split", id), 16) % 100
    return "train" if bucket < 90 else "validation" if bucket < 95 else "test"


def common_folder(files: Sequence[Location]) -> Location:
    """The deepest folder that holds all the files. Made ids name a file by its path from there."""
    shared = os.path.commonprefix([file.uri for file in files])
    return Location(shared.rpartition("/")[0] or "/")


def _search(source: Source) -> tuple[Location, list[Location]]:
    """The folder that was searched, and the data files in it."""
    where = Location.of(source)
    if str(source) == CNN_DAILYMAIL and not where.exists():
        where = _download_cnn_dailymail()
    try:
        if where.is_dir():
            folder, found = where, list(where.files(recursive=True))
        elif where.exists():
            return where.parent, [where]
        elif wildcard := _WILDCARD.search(where.uri):
            folder = Location(where.uri[: wildcard.start()].rpartition("/")[0] or "/")
            found = _glob(folder, where)
        else:
            raise SubaspectError(f"{source} does not exist.")
    except OSError as error:
        raise SubaspectError(f"Cannot list {source}: {error}") from error

    visible = [file for file in found if not any(map(_NOT_DATA.match, _parts(file, folder)))]
    files = [file for file in visible if suffix(file.name) in SUFFIXES]
    if not files:
        raise SubaspectError(f"{source} has no data files. These are read, gzipped or not: {', '.join(SUFFIXES)}.")
    if skipped := sorted(set(visible) - set(files)):
        warnings.warn(f"Skipped {len(skipped)} file(s) of unknown format, such as {skipped[0]}.", stacklevel=1)
    return folder, files


def _parts(file: Location, folder: Location) -> list[str]:
    return file.uri.removeprefix(folder.uri).strip("/").split("/")


def _glob(folder: Location, pattern: Location) -> list[Location]:
    """The files that match, and those in folders that match."""
    if folder.remote:
        return [
            file for file in folder.files(recursive=True) if _matches(_parts(file, folder), _parts(pattern, folder))
        ]
    matches = map(Location, glob.glob(pattern.path, recursive=True))
    return sorted({file for match in matches for file in (match.files(recursive=True) if match.is_dir() else [match])})


def _matches(parts: list[str], pattern: list[str]) -> bool:
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _split_name(path: str) -> str | None:
    *parts, name = path.lower().split("/")
    if suffix(name) not in TEXT_SUFFIXES:  # night-train.txt is an article.
        parts.append(stem(name))
    return next((_SPLIT_NAMES[match[1]] for part in parts if (match := _SPLIT_PART.fullmatch(part))), None)


def _download_cnn_dailymail() -> Location:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download("abisee/cnn_dailymail", repo_type="dataset", allow_patterns="3.0.0/*.parquet")
    except OSError as error:
        raise SubaspectError(
            f"Cannot fetch abisee/cnn_dailymail from the Hugging Face hub: {error}\n"
            "Download its 3.0.0 folder some other way, and give that folder as the corpus."
        ) from error
    return Location.of(folder) / "3.0.0"
