"""JSON Lines and JSON arrays, a row at a time."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any, TextIO

from subaspect.corpus.rows import BOM, TOO_LONG, Broken, Row, numbered_lines
from subaspect.corpus.settings import MAX_NESTING, MAX_ROW
from subaspect.errors import SubaspectError

_CHUNK = 1 << 18
_TOO_DEEP = f"The row is nested deeper than the limit of {MAX_NESTING} levels."
_BETWEEN_ITEMS = re.compile(rf"[\s,{BOM}]*")
_SPANS_LINES = re.compile(rf"{BOM}?\s*(\[\s*(\{{|null\s*,|\]\s*$)|\[[ \t]*\n|\{{[ \t]*\n\s*\")")
_DECODER = json.JSONDecoder(strict=False)  # Allows a tab or a line break typed into a string.


def is_json_lines(opening: str) -> bool:
    """Whether a file that opens so has a row a line. Its name does not tell: both kinds are saved as .json."""
    return not _SPANS_LINES.match(opening)


def line_rows(stream: TextIO) -> Iterator[Row | Broken]:
    for number, line in numbered_lines(stream):
        place = f"line {number}"
        if len(line) > MAX_ROW:
            yield Broken(place, TOO_LONG, line)
        elif line.strip():
            try:
                yield _row(place, _DECODER.decode(line.rstrip().removesuffix(",")), line)
            except RecursionError:
                yield Broken(place, _TOO_DEEP, line)
            except ValueError as error:
                yield Broken(place, f"The row is not valid JSON: {str(error).replace('line 1 ', '')}.", line)


def array_rows(stream: TextIO) -> Iterator[Row | Broken]:
    """The items of an array, or indented objects one after another. Nothing can be read past a syntax error."""
    buffer, position, inside = "", 0, False
    places = (f"item {number}" for number in count(1))
    place = next(places)
    while True:
        if gap := _BETWEEN_ITEMS.match(buffer, position):
            position = gap.end()
        if buffer.startswith("]" if inside else "[", position):
            position, inside = position + 1, not inside
            continue
        try:
            value, end = _DECODER.raw_decode(buffer, position)
        except RecursionError:
            raise SubaspectError(f"{place}: {_TOO_DEEP}") from None
        except ValueError as error:
            buffer, position = buffer[position:], 0
            if len(buffer) > MAX_ROW:
                raise SubaspectError(f"{place} is broken, or over the limit of {MAX_ROW:,} characters.") from None
            if more := stream.read(max(_CHUNK, len(buffer))):
                buffer += more
                continue
            if buffer or inside:
                raise SubaspectError(f"{place} is broken or cut short: {getattr(error, 'msg', error)}.") from None
            return
        yield _row(place, value, buffer[position:end])
        position, place = end, next(places)


def _row(place: str, value: Any, content: str) -> Row | Broken:
    if not isinstance(value, dict):
        return Broken(place, "The row is null." if value is None else "The row is not a JSON object.", content)
    level: list[Any] = [value]
    for _ in range(MAX_NESTING):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return Row(place, value)
    return Broken(place, _TOO_DEEP, content)
