"""Reading the tables that people fill in."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from subaspect.corpus import formats
from subaspect.corpus.columns import listed
from subaspect.corpus.rows import Broken, Row
from subaspect.errors import SubaspectError
from subaspect.storage import Location

_SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")


def find_sheets(sources: Iterable[Location]) -> Iterator[Location]:
    """The files named, and the spreadsheets in the folders named, without the lock files that editors leave."""
    for source in sources:
        if not source.exists():
            raise SubaspectError(f"{source} does not exist.")
        if not source.is_dir():
            yield source
            continue
        for file in source.files(recursive=True):
            if formats.suffix(file.name) in _SPREADSHEETS and not file.name.startswith((".", "~$")):
                yield file


def read_table(file: Location, encoding: str, needed: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, and its cells as text under lower-case names."""
    workbook = formats.suffix(file.name) == ".xlsx"
    if not workbook and (formats.suffix(file.name) not in formats.SUFFIXES or formats.holds_one_text(file)):
        raise SubaspectError(f"{file} cannot be read as a sheet. Save it as .xlsx, .csv or .tsv.")
    for row in _workbook_rows(file, needed) if workbook else formats.rows(file, encoding, needed):
        place = f"{file}, {row.place}"
        if isinstance(row, Broken):
            raise SubaspectError(f"{place}: {row.reason}")
        cells = {_text(name).casefold(): _text(value) for name, value in row.values.items()}
        if missing := [name for name in needed if name not in cells]:
            hint = "" if encoding == "utf-8" else f" Is it {encoding}? Save sheets whose encodings differ as .xlsx."
            raise SubaspectError(f"{file} has no column {missing[0]!r}. {listed(cells)}{hint}")
        if len(cells) < len(row.values):
            raise SubaspectError(f"{file} names a column twice. Rename one.")
        yield place, cells


def _text(value: object) -> str:
    if isinstance(value, list):  # Accepted answers, in JSON or Parquet.
        return "|".join(map(_text, value))
    return "" if value is None else str(value).strip()


def _typed(cell: Any) -> str:
    """What was typed into a workbook's cell, which stores 50% as 0.5."""
    if isinstance(cell.value, int | float) and "%" in cell.number_format:
        return f"{100 * cell.value:.10g}%"
    return _text(cell.value)


def _workbook_rows(file: Location, needed: Sequence[str]) -> Iterator[Row]:
    """The rows under the header, on every worksheet that has one."""
    import openpyxl

    with formats.reading(str(file), "utf-8"):
        try:
            workbook = openpyxl.load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError) as error:
            raise SubaspectError("It is not an Excel workbook.") from error
    found = False
    for worksheet in workbook:
        header: list[str] = []
        worksheet.reset_dimensions()  # Some programs state a wrong size, which would hide rows.
        for number, cells in enumerate(worksheet.rows, 1):
            texts = list(map(_typed, cells))
            if needed[0] in map(str.casefold, texts) and not header:
                header, found = texts, True
                if twice := [name for name in header if name.casefold() in needed and header.count(name) > 1]:
                    raise SubaspectError(f"{file} names the column {twice[0]!r} twice. Rename one.")
            elif header and any(texts):
                texts += [""] * (len(header) - len(texts))
                yield Row(
                    f"{worksheet.title}, row {number}",
                    {name: text for name, text in zip(header, texts, strict=False) if name},
                )
    if not found:
        raise SubaspectError(f"{file} has no column {needed[0]!r}.")
