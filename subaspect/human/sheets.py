"""Reading the tables that people fill in."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence

from subaspect.corpus import formats
from subaspect.corpus.rows import Broken, Row
from subaspect.errors import SubaspectError
from subaspect.storage import Location

_SUFFIXES = (".csv", ".tsv", ".xlsx")
_SPREADSHEETS = (*_SUFFIXES, ".xls", ".ods", ".numbers")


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
    if formats.suffix(file.name) not in _SUFFIXES:
        raise SubaspectError(f"{file} cannot be read as a sheet. Save it as {', '.join(_SUFFIXES)}.")
    workbook = formats.suffix(file.name) == ".xlsx"
    for row in _workbook_rows(file, needed) if workbook else formats.rows(file, encoding, needed):
        place = f"{file}, {row.place}"
        if isinstance(row, Broken):
            raise SubaspectError(f"{place}: {row.reason}")
        cells = {_text(name).casefold(): _text(value) for name, value in row.values.items()}
        if missing := [name for name in needed if name not in cells]:
            present = ", ".join(repr(name[:60]) for name in cells)
            raise SubaspectError(f"{file} has no column {missing[0]!r}. The columns are: {present}.")
        if len(cells) < len(row.values):
            raise SubaspectError(f"{file} names a column twice. Rename one.")
        yield place, cells


def _text(value: object) -> str:
    return "" if value is None else str(value).strip()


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
        for number, cells in enumerate(worksheet.values, 1):
            texts = list(map(_text, cells))
            if needed[0] in map(str.casefold, texts) and not header:
                header, found = texts, True
            elif header and any(texts):
                texts += [""] * (len(header) - len(texts))
                yield Row(f"row {number}", {name: text for name, text in zip(header, texts, strict=False) if name})
    if not found:
        raise SubaspectError(f"{file} has no column {needed[0]!r}.")
