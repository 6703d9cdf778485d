"""Which stops end a sentence: the sentencex library's answer, with its misses on news text corrected."""

import re
from collections.abc import Iterator

import sentencex

from subaspect.corpus.layout import MARKER

# The library's time grows faster than the length of a paragraph, so it gets overlapping windows.
_WINDOW = 8000
_OVERLAP = 200

# It never breaks between quotation marks or brackets, so one left open would swallow the sentences after it.
_QUOTING = re.compile(r"""[^\S ]|["“”„«»`‘()\[\]]|['’](?:(?!\w)|(?<!\w.))""")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# It takes these words for abbreviations.
_PLAIN_WORD = re.compile(r" (?:me|may|no|art|ill|ok|OK|fed|mph)(?= ?\.(?! *\d))")
# It takes a ? or ! before a small letter to be inside a sentence, which is wrong in tokenized or lower-case text.
_SPACED_MARK = re.compile(r"(?<= )[?!](?= )")
_BARE_MARK = re.compile(r"[?!](?= )")

_CLOSING = re.compile(r"""[.!?…"'”’»)\]]*(?:\s+(?:''|[”’»)\]]|-rrb-)(?!\S))*""")
_NEXT = re.compile(r"""\s*["“‘'(\[]*(.{0,10})""", re.DOTALL)
_LETTER = re.compile(r"[^\W_]")
_TITLE = re.compile(r"\b(?:mrs?|(?<!\d )ms|mx|dr|prof|spc|atty|amb|approx|e\.g|i\.e|cf|vs)\.$", re.IGNORECASE)
_BEFORE_NUMBER = re.compile(r"\b(?:figs|eqs?|vols?|est|ch|matt)\.$", re.IGNORECASE)
_HOUR = re.compile(r"\b[ap]\.m\.$", re.IGNORECASE)
_AFTER_HOUR = re.compile(r"\d|(?:[ECMP][SD]?T|GMT|BST|UTC|CET|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b")
_GLUED = re.compile(r"[a-z\d]{2}[.!?]")


def sentence_ends(block: str) -> Iterator[int]:
    """The offset past each sentence of a block but the last, closing quotation marks included."""
    lower = block.islower()
    plain = _plain(block, lower)
    first_letter = _LETTER.search(plain)  # A sentence needs one: stray marks stay with their neighbours.
    for stop in _library_stops(plain):
        if first_letter and first_letter.end() <= stop:
            closing = _CLOSING.match(block, stop)
            end = closing.end() if closing else stop
            if not _goes_on(block, stop, end, lower):
                first_letter = _LETTER.search(plain, end)
                if first_letter:
                    yield end


def _plain(block: str, lower: bool) -> str:
    """A copy for the library, of the same length, so that its offsets hold for the original."""
    plain = _COLOUR.sub(lambda code: " " * len(code[0]), block)
    plain = _QUOTING.sub(" ", (_BARE_MARK if lower else _SPACED_MARK).sub(".", plain))
    plain = _PLAIN_WORD.sub(lambda word: " " + "z" * (len(word[0]) - 1), plain)
    marker = MARKER.match(block)
    return " " * marker.end() + plain[marker.end() :] if marker else plain


def _library_stops(plain: str) -> Iterator[int]:
    for start in range(0, len(plain), _WINDOW):
        first = max(0, start - _OVERLAP)
        for found in sentencex.get_sentence_boundaries("en", plain[first : start + _WINDOW + _OVERLAP]):
            stop = first + found["start_index"] + len(found["text"].rstrip())
            if start < stop <= start + _WINDOW:
                yield stop


def _goes_on(block: str, stop: int, end: int, lower: bool) -> bool:
    """Whether the sentence continues past a stop at which the library broke it."""
    before = block[max(0, stop - 10) : stop]
    following = _NEXT.match(block, end)
    after = following[1] if following else ""
    if after.startswith((",", ";", ":")) or _TITLE.search(before):
        return True
    if (after[:1].isdigit() and _BEFORE_NUMBER.search(before)) or (_HOUR.search(before) and _AFTER_HOUR.match(after)):
        return True
    if block[end : end + 1].isalnum() and before[-1].isascii():  # "E.On" goes on, but "it ended.Then" does not.
        return not (_GLUED.search(before[-3:]) and after[:2].istitle())
    if not after[:1].islower() or before[-2:-1] == " ":
        return False
    # "Why?" she asked. In lower-case text, only the closing mark tells.
    exclaims, closed = before[-1] in "?!…", end > stop
    return (exclaims and closed) if lower else (exclaims or closed)
