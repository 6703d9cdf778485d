"""Which line breaks end a sentence, and which only wrap it."""

import re
from itertools import pairwise
from statistics import median_high

Span = tuple[int, int]

CLOSERS = "\"'”’»)]"
MARKER = re.compile(r"(?:[-*+–—>]|#{1,6}|\(?(?P<number>\d{1,3})(?:\.\d{1,2}){0,3}[.)]|\(?[a-z]\))\s+|[•◦▪‣●■·]\s*")
"""What opens a bullet, a numbered item or a Markdown heading."""

_LINE = re.compile(r"\S[^\n\r\v\f\x85\u2028\u2029]*")
_ONE_BREAK = re.compile(r"[^\S\r\n]*(?:\r\n|\n|\r)[^\S\r\n]*")
_SPEAKER = re.compile(r"\[?\d\d?:\d\d(?::\d\d)?\]|[A-Z][\w'-]{0,20}\.?(?: [A-Z\d][\w'-]{0,20}){0,2}:\s")
_RULE = re.compile(r"[-=_*~]{3,}$")
_LINKING_WORDS = frozenset(["a", "an", "the", "of", "to", "and", "or", "in", "by", "with", "from", "at", "for", "said"])
_WIDTHS = range(24, 141)


def has_stop(text: str) -> bool:
    """Whether the text ends as a sentence does."""
    return text.rstrip(CLOSERS + " ").endswith((".", "!", "?", "…", "。", "！", "？"))


def blocks(text: str) -> list[Span]:
    """The stretches that no sentence crosses: lines, or runs of lines where the text is wrapped."""
    spans = [(line.start(), line.start() + len(line[0].rstrip())) for line in _LINE.finditer(text)]
    lines = [text[start:end] for start, end in spans]
    adjacent = [bool(_ONE_BREAK.fullmatch(text, above[1], below[0])) for above, below in pairwise(spans)]
    capitals = text.isupper()
    runs_on = [near and _runs_on(*pair, capitals) for near, pair in zip(adjacent, pairwise(lines), strict=True)]
    width = _wrap_width(lines, runs_on)
    if width is None:
        return spans

    joined = spans[:1]
    opening = lines[0]
    for (above, below), span, near, unfinished in zip(pairwise(lines), spans[1:], adjacent, runs_on, strict=True):
        # A line is wrapped if the next word would not have fitted. An unfinished one may be more ragged.
        full = _reach(above, below) >= (0.6 * width if unfinished else width)
        if near and full and not _is_heading(above, below) and not _opens_item(opening, above, below):
            joined[-1] = (joined[-1][0], span[1])
        else:
            joined.append(span)
            opening = below
    return joined


def _runs_on(above: str, below: str, capitals: bool) -> bool:
    """Whether a sentence seems to go on from one line to the next."""
    if has_stop(above) or MARKER.match(below) or _SPEAKER.match(below) or _is_heading(above, below):
        return False
    return capitals or below[0].islower() or above[-1] == "," or above.rsplit(None, 1)[-1] in _LINKING_WORDS


def _is_heading(above: str, below: str) -> bool:
    return bool(above.startswith(("# ", "##")) or _RULE.match(above) or _RULE.match(below))


def _opens_item(opening: str, above: str, below: str) -> bool:
    """Whether the line below opens a list's item or a speaker's turn, in a block whose first line is `opening`.

    Wrapping alone can put a dash, the 5 of "Jan. 5." or the name in "told Radio Four:" first on a line.
    """
    if _SPEAKER.match(below):
        return bool(_SPEAKER.match(opening)) or has_stop(above)
    marker = MARKER.match(below)
    if not marker or MARKER.match(opening):
        return bool(marker)
    if marker["number"]:
        return marker["number"] == "1"
    return below[0] not in "-–—" or has_stop(above) or above[-1] == ":"


def _reach(above: str, below: str) -> int:
    """How long a line would be with the next word on it."""
    return len(above) + 1 + len(below.split(None, 1)[0])


def _wrap_width(lines: list[str], runs_on: list[bool]) -> int | None:
    """The column near which the text is wrapped, if it is.

    Speakers' turns and highlights also end without a stop, but at any length, whereas wrapped lines end together.
    """
    broken = [pair for pair, unfinished in zip(pairwise(lines), runs_on, strict=True) if unfinished]
    # A few lines with no stop at all are a list, even if their lengths happen to agree.
    if len(broken) < (1 if any(map(has_stop, lines)) else 8):
        return None
    width = median_high(len(above) for above, _ in broken)
    aligned = sum(_reach(above, below) >= 0.85 * width and len(above) <= 1.2 * width for above, below in broken)
    overlong = sum(len(line) for line in lines if len(line) > 1.4 * width)
    wrapped = width in _WIDTHS and aligned >= 2 / 3 * len(broken) and overlong < sum(map(len, lines)) / 2
    return width if wrapped else None
