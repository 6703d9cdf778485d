"""Raw rows from a file of any format, as a stream."""

import gzip
import io
import posixpath
import re
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

import pyarrow as pa

from subaspect.corpus.delimited import delimited_rows
from subaspect.corpus.jsonrows import array_rows, is_json_lines, line_rows
from subaspect.corpus.rows import BOM, Broken, Row
from subaspect.corpus.settings import MAX_DOCUMENT
from subaspect.errors import SubaspectError
from subaspect.storage import Location

TEXT_SUFFIXES = (".txt", ".md", ".story")
"""Formats that hold one document a file."""
SUFFIXES = (".parquet", ".jsonl", ".ndjson", ".json", ".csv", ".tsv", *TEXT_SUFFIXES)

_HIGHLIGHT = re.compile(r"^[ \t]*@highlight[ \t]*$", re.MULTILINE)


def suffix(name: str) -> str:
    """The format's suffix: ".csv" for "News.CSV.gz"."""
    return posixpath.splitext(name.lower().removesuffix(".gz"))[1]


def stem(name: str) -> str:
    """The name or path without its suffixes."""
    return posixpath.splitext(name[:-3] if name.lower().endswith(".gz") else name)[0]


def holds_one_text(file: Location) -> bool:
    return suffix(file.name) in (*TEXT_SUFFIXES, "")


def rows(file: Location, encoding: str = "utf-8", expected: Collection[str] = ()) -> Iterator[Row | Broken]:
    """The file's rows, without blank ones. A text file is one row, with `text` and, for a story, `highlights`.

    A title above a CSV header is skipped if the header names one of the `expected` columns.
    """
    kind = suffix(file.name)
    with reading(str(file), encoding):
        if kind == ".parquet":
            yield from _parquet_rows(file)
            return
        if kind and kind not in SUFFIXES:
            raise SubaspectError(f"{kind} files are not supported. These are, gzipped or not: {', '.join(SUFFIXES)}.")
        with _open_text(file, encoding) as stream:
            if holds_one_text(file):
                yield text_row(stream, story=kind == ".story")
            elif kind in (".csv", ".tsv"):
                yield from delimited_rows(stream, "," if kind == ".csv" else "\t", expected)
            else:
                with _open_text(file, encoding) as opening:
                    parse = line_rows if is_json_lines(opening.read(1024)) else array_rows
                yield from parse(stream)


def text_row(stream: TextIO, story: bool = False) -> Row | Broken:
    text = stream.read(MAX_DOCUMENT + 2).removeprefix(BOM)
    if len(text) > MAX_DOCUMENT:
        reason = f"The text is longer than the limit of {MAX_DOCUMENT:,} characters. Divide it into parts."
        return Broken("line 1", reason, text)
    if not story:
        return Row("line 1", {"text": text})
    text, *highlights = _HIGHLIGHT.split(text)
    return Row("line 1", {"text": text, "highlights": [" ".join(highlight.split()) for highlight in highlights]})


@contextmanager
def reading(name: str, encoding: str) -> Iterator[None]:
    """Turn whatever goes wrong with a file into a message that names it."""
    try:
        yield
    except UnicodeError as error:
        raise SubaspectError(
            f"{name} is not {encoding.upper()} text. Name its encoding with --encoding, such as cp1252 or utf-16."
        ) from error
    except (SubaspectError, OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise SubaspectError(f"Cannot read {name}: {error}") from error


@contextmanager
def _open_bytes(file: Location) -> Iterator[Any]:
    with file.filesystem.open_input_stream(file.path, compression=None, buffer_size=1 << 20) as stream:
        yield gzip.GzipFile(fileobj=stream, mode="rb") if _gzipped(file) else stream


@contextmanager
def _open_text(file: Location, encoding: str) -> Iterator[TextIO]:
    with _open_bytes(file) as stream, io.TextIOWrapper(stream, encoding) as text:
        yield text


def _gzipped(file: Location) -> bool:
    return file.name.lower().endswith(".gz")


def _parquet_rows(file: Location) -> Iterator[Row]:
    from pyarrow import parquet

    with ExitStack() as stack:
        if _gzipped(file):  # Parquet is read from its end, which a gzip stream cannot seek.
            source = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stack.enter_context(_open_bytes(file)), source)
        else:
            source = stack.enter_context(file.filesystem.open_input_file(file.path))
        table = parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
        records = (record for batch in table.iter_batches(128, use_threads=False) for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield Row(f"row {number}", record)
