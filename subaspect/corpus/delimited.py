"""CSV and TSV, as spreadsheets and scripts write them."""

import csv
import warnings
from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import TextIO

from subaspect.corpus.rows import TOO_LONG, Broken, Row, numbered_lines
from subaspect.corpus.settings import MAX_ROW
from subaspect.errors import SubaspectError

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20
_PRINTED_LIST = (
    "A cell looks like a list of sentences, but CSV has no lists: it is read as one string, with its brackets and "
    "quotes. Save lists as JSON Lines or Parquet."
)


def delimited_rows(stream: TextIO, delimiter: str, expected: Collection[str]) -> Iterator[Row | Broken]:
    """The rows under the header. `delimiter` holds unless the header has another."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    lines = numbered_lines(stream)
    head = list(islice(lines, _TITLE_LINES))
    index, delimiter, header = _find_header([line for _, line in head], delimiter, expected)
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise SubaspectError(f"Line {index + 1}, the header, names the column {twice[0]!r} twice. Rename one.")

    wanted = {name.casefold() for name in expected}
    texts = [at for at, name in enumerate(header) if name.casefold() in wanted]
    for record in _records(chain(head[index + 1 :], lines), delimiter):
        if isinstance(record, Broken):
            yield record
            continue
        place, cells = record
        trimmed = _trim(cells)
        if not trimmed or trimmed == header:
            continue
        if len(cells) < len(header) or len(trimmed) > len(header):
            reason = f"The row has {len(cells)} cell(s) where the header has {len(header)}."
            advice = f" Put quotes around a cell that holds {delimiter!r} or a line break."
            yield Broken(place, reason + advice, delimiter.join(cells))
        else:
            if any(cells[at].startswith(("['", '["')) and cells[at].endswith(("']", '"]')) for at in texts):
                warnings.warn(_PRINTED_LIST, stacklevel=1)
            yield Row(place, {name: cell for name, cell in zip(header, cells, strict=False) if name})


def _trim(cells: list[str]) -> list[str]:
    """Without white space around the cells, or the empty ones that a spreadsheet adds at the end."""
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _find_header(lines: list[str], usual: str, expected: Collection[str]) -> tuple[int, str, list[str]]:
    """The header's index, delimiter and names.

    It is the first line that is not blank, unless a wider one below names an expected column: then that was a title.
    """
    wanted = {name.casefold() for name in expected}
    above: list[tuple[int, str, list[str]]] = []
    for index, line in enumerate(lines):
        readings = {mark: _cells(line, mark) for mark in usual + _DELIMITERS}
        delimiter = max(readings, key=lambda mark: len(readings[mark]))
        names = _trim(readings[delimiter])
        # "Articles, March" is as wide as a header of two columns, but the space after its comma gives it away.
        spaced = delimiter + " "
        under_titles = all(
            len(cells) < max(2, len(names)) or mark != delimiter or (spaced in lines[at] and spaced not in line)
            for at, mark, cells in above
        )
        if under_titles and wanted & {name.casefold() for name in names}:
            return index, delimiter, names
        if names:
            above.append((index, delimiter, names))
    return above[0] if above else (0, usual, [])


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:MAX_ROW]], delimiter=delimiter, skipinitialspace=True), [])


def _records(lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[tuple[str, list[str]] | Broken]:
    """Parse records. A stray quote costs one line: those that it swallowed are read again."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while numbered := (again.popleft() if again else next(lines, None)):
            taken.append(numbered)
            if len(numbered[1]) > MAX_ROW:
                raise csv.Error("field limit")
            yield numbered[1]

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"))
        except StopIteration:
            return
        except csv.Error as error:
            number, line = taken[0]
            again.extendleft(reversed(taken[1:]))
            if "field limit" in str(error):
                yield Broken(f"line {number}", TOO_LONG, line)
            elif delimiter == "\t":  # Many TSV writers quote nothing, so a text may open with a quotation.
                yield f"line {number}", line.removesuffix("\n").split("\t")
            else:
                yield Broken(f"line {number}", "A quote is not closed, or one inside a cell is not doubled.", line)
        else:
            yield f"line {taken[0][0]}", cells
