"""Files to documents. A row that cannot be used is rejected with its reason, and the rest go on."""

import io
import json
import posixpath
import sys
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from subaspect.corpus import formats
from subaspect.corpus.columns import USUAL, References, check_kept, choose
from subaspect.corpus.document import Document, Rejected
from subaspect.corpus.files import common_folder
from subaspect.corpus.rows import Broken, Row
from subaspect.corpus.sentences import segment
from subaspect.corpus.settings import CorpusSettings
from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.storage import Location

_PREVIEW_ROWS = 100
_EXCERPT = 2000
_TEXT_FILE = CorpusSettings()


def read(
    file: Location, settings: CorpusSettings, references: References, root: Location | None = None
) -> Iterator[Document | Rejected]:
    """Stream one file's documents.

    Made ids hold the file's path from `root`: for a corpus of several files, pass their `common_folder`.
    """
    name = posixpath.relpath(file.path, (root or file.parent).path)
    rows = formats.rows(file, settings.encoding, [settings.text_column] if settings.text_column else USUAL)
    if formats.holds_one_text(file):
        story = formats.suffix(name) == ".story"
        if references == "required" and not story:
            raise SubaspectError(f"{file} is plain text, with no reference summary. Use a table or .story files.")
        # A story's name is its id in CNN/Daily Mail.
        yield _text_document(next(rows), str(file), formats.stem(name) if story else name, references)
        return
    preview = list(islice(rows, _PREVIEW_ROWS))
    _check_columns(preview, file, settings, references)
    for number, row in enumerate(chain(preview, rows), 1):
        yield _document(row, str(file), f"{name}:{number}", settings, references)


def read_stdin(settings: CorpusSettings) -> Iterator[Document | Rejected]:
    """The text on standard input, as one document."""
    with formats.reading("standard input", settings.encoding):
        stream = io.TextIOWrapper(sys.stdin.buffer, settings.encoding)
        try:
            row = formats.text_row(stream)
        finally:
            stream.detach()
    yield _text_document(row, "standard input", "stdin", "ignored")


def read_named(
    files: Sequence[Location], settings: CorpusSettings, references: References
) -> Iterator[tuple[str, Document | Rejected]]:
    """Stream a corpus in this process, each row with its file's name. Fails at a repeated id."""
    root = common_folder(files)
    seen: dict[str, tuple[Location, str]] = {}
    for file in files:
        for row in read(file, settings, references, root):
            if isinstance(row, Document):
                if row.id in seen:
                    raise id_clash(row.id, seen[row.id], (file, row.place))
                seen[row.id] = (file, row.place)
            yield file.uri, row


def read_all(
    files: Sequence[Location], settings: CorpusSettings, references: References
) -> Iterator[Document | Rejected]:
    """The rows of `read_named`. Fails at the end if too many were rejected."""
    documents, rejected, first = 0, 0, None
    for _, row in read_named(files, settings, references):
        if isinstance(row, Rejected):
            rejected, first = rejected + 1, first or row
        else:
            documents += 1
        yield row
    check_rejected(documents, rejected, first, settings)


def id_clash(id: str, first: tuple[Location | str, str], second: tuple[Location | str, str]) -> SubaspectError:
    """The error for two rows with one id. Each is given as (file, place)."""
    return SubaspectError(
        f"Two rows have the id {id!r}: {first[0]}, {first[1]} and {second[0]}, {second[1]}. "
        "Make the ids distinct, or name another column with --id-column."
    )


def check_rejected(documents: int, rejected: int, first: Rejected | None, settings: CorpusSettings) -> None:
    """Fail if a corpus gave no document, or too large a share of its rows was rejected."""
    total = documents + rejected
    if total == 0:
        raise SubaspectError("The input has no rows.")
    example = f"{first.file}, {first.place}: {first.reason}" if first else ""
    if total == rejected == 1:
        raise SubaspectError(example)
    if documents == 0:
        raise SubaspectError(f"All {total:,} rows were rejected. The first is {example}")
    # One bad row is a large share of a small file, and no sign that the file is misread.
    if rejected / total > settings.max_rejected and (rejected > 1 or settings.max_rejected == 0):
        raise SubaspectError(
            f"{rejected:,} of {total:,} rows were rejected, over the limit of {settings.max_rejected * 100:g}% "
            f"(corpus.max_rejected). The first is {example}"
        )


def _check_columns(
    preview: list[Row | Broken], file: Location, settings: CorpusSettings, references: References
) -> None:
    """Stop at once if none of the first rows has the columns. One JSON row that lacks them is only rejected."""
    layouts = dict.fromkeys(tuple(row.values) for row in preview if isinstance(row, Row))
    present = tuple(dict.fromkeys(chain.from_iterable(layouts)))
    errors = []
    for layout in layouts:
        try:
            choose(layout, settings, references)
            check_kept(present, settings)
            return
        except SubaspectError as error:
            errors.append(error)
    if errors:
        raise SubaspectError(f"{file}: {errors[0]}")


def _text_document(row: Row | Broken, file: str, id: str, references: References) -> Document | Rejected:
    """A text file has no columns for the settings to name, and its name is its id."""
    if isinstance(row, Row):
        row = Row(row.place, {"id": id, **row.values})
    return _document(row, file, id, _TEXT_FILE, references)


def _document(
    row: Row | Broken, file: str, position: str, settings: CorpusSettings, references: References
) -> Document | Rejected:
    if isinstance(row, Broken):
        return Rejected(file, row.place, row.reason, content=row.content[:_EXCERPT])
    id = None
    try:
        columns = choose(tuple(row.values), settings, references)
        id = id_of(row.values[columns.id]) if columns.id else None
        text = row.values[columns.text]
        if text is None:
            raise SubaspectError("The text is null.")
        sentences, offsets = segment(text)
        reference = _reference(row.values[columns.reference]) if columns.reference else None
        if reference is None and references == "required":
            raise SubaspectError("The reference is empty.")
    except SubaspectError as error:
        content = json.dumps(row.values, ensure_ascii=False, default=str)[:_EXCERPT]
        return Rejected(file, row.place, str(error), id, content.encode(errors="backslashreplace").decode())
    extra = {name: row.values[name] for name in columns.keep}
    return Document(id or f"{position}:{digest(sentences)[:8]}", sentences, offsets, reference, row.place, extra)


def id_of(value: Any) -> str | None:
    """The id that a cell gives, if it is not blank."""
    if isinstance(value, dict | list):
        raise SubaspectError(f"The id must be a string or a number, not {type(value).__name__}.")
    id = value.hex() if isinstance(value, bytes) else str(value).encode(errors="backslashreplace").decode()
    return None if value is None or value != value or not id.strip() else id  # NaN is how pandas writes a gap.


def _reference(value: Any) -> list[str] | None:
    if isinstance(value, list):
        value = [item for item in value if not isinstance(item, str) or item.strip()]
    if value is None or value != value or value == [] or (isinstance(value, str) and not value.strip()):
        return None
    try:
        return segment(value)[0]
    except SubaspectError as error:
        raise SubaspectError(f"In the reference: {error}") from None
