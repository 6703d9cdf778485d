"""A row as its file holds it, and the bounded lines that rows are parsed from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TextIO

from subaspect.corpus.settings import MAX_ROW

BOM = "\ufeff"
TOO_LONG = f"The row is longer than the limit of {MAX_ROW:,} characters."


@dataclass(frozen=True)
class Row:
    """Values by column, with no type guessed."""

    place: str
    values: dict[str, Any]


@dataclass(frozen=True)
class Broken:
    """A row that could not be parsed."""

    place: str
    reason: str
    content: str


def numbered_lines(stream: TextIO) -> Iterator[tuple[int, str]]:
    """Lines from 1. One that is too long comes cut just past MAX_ROW, so that it never fills the memory."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_ROW + 1), ""), 1):
        rest = line
        while len(rest) > MAX_ROW and not rest.endswith("\n"):
            rest = stream.readline(MAX_ROW + 1)
        # Files joined with `cat` have a byte-order mark where each began.
        yield number, line if len(line) > MAX_ROW else line.removeprefix(BOM)
