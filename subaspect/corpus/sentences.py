"""Text to sentences, with exact offsets."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from subaspect.corpus.layout import Span, blocks, has_stop
from subaspect.corpus.settings import MAX_DOCUMENT, MAX_SENTENCE, MAX_SENTENCES
from subaspect.corpus.stops import sentence_ends
from subaspect.errors import SubaspectError

_WORD = re.compile(r"\S+")
_PIECE_WORDS = 20
_OPENERS = dict.fromkeys(["so", "okay", "but", "now", "well", "anyway", "yeah", "alright", "however"], 8)
_OPENERS |= dict.fromkeys(["and", "because", "then", "um", "uh", "if", "when"], 6)
_OPENERS |= dict.fromkeys(["i", "we", "they", "he", "she", "there", "it's", "that's", "i'm", "we're", "let's"], 5)


def split(text: str) -> list[Span]:
    """Each sentence's start and end. Only white space lies between them."""
    spans = []
    for offset, block_end in blocks(text):
        block = text[offset:block_end]
        for start, end in pairwise([0, *sentence_ends(block), len(block)]):
            sentence = block[start:end].lstrip()
            at = offset + end - len(sentence)
            spans += [(at + first, at + last) for first, last in _pieces(sentence)]
    return spans


def segment(text: str | Sequence[str]) -> tuple[list[str], list[Span]]:
    """A document's sentences and their offsets, within the limits.

    A list is taken as it is, blank items included, so that indices stay the caller's. It counts as joined by newlines.
    """
    if isinstance(text, str):
        _check_text(text)
        _check_size("The text", sum(1 for line in text.splitlines() if line.strip()), MAX_SENTENCES, "lines")
        offsets = split(text)
        sentences = [text[start:end] for start, end in offsets]
    else:
        sentences = _strings(text)
        _check_text("\n".join(sentences))
        starts = accumulate((len(sentence) + 1 for sentence in sentences), initial=0)
        offsets = [(start, start + len(sentence)) for start, sentence in zip(starts, sentences, strict=False)]
    _check_size("The text", len(sentences), MAX_SENTENCES, "sentences")
    _check_size("A sentence", max(map(len, sentences)), MAX_SENTENCE, "characters")
    return sentences, offsets


def _strings(items: Sequence[str]) -> list[str]:
    # An array, as pandas and Ray hand over a list column, is not a Sequence.
    listed = items.tolist() if hasattr(items, "tolist") else items
    if not isinstance(listed, Sequence) or isinstance(listed, bytes):
        raise SubaspectError(f"The text must be a string or a list of sentences, not {type(listed).__name__}.")
    for index, item in enumerate(listed):
        if not isinstance(item, str):
            raise SubaspectError(f"Sentence {index} must be a string, not {type(item).__name__}.")
    return list(listed)


def _check_text(text: str) -> None:
    _check_size("The text", len(text), MAX_DOCUMENT, "characters")
    if not text.strip():
        raise SubaspectError("The text is empty.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise SubaspectError(f"The text has half of a Unicode surrogate pair at character {error.start}.") from None


def _check_size(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise SubaspectError(f"{what} has {size:,} {unit}; the limit is {limit:,}. Divide it into parts.")


def _pieces(sentence: str) -> Iterator[Span]:
    """Cut speech without punctuation into pieces, before words that tend to open a clause. A sentence stays whole."""
    whole = has_stop(sentence) and len(sentence) <= MAX_SENTENCE
    words = [] if whole else list(_WORD.finditer(sentence))
    start = first = 0
    if len(words) > (4 if "," in sentence else 1.5) * _PIECE_WORDS:
        strength = [0] + [_break_strength(before[0], after[0]) for before, after in pairwise(words)]
        while len(words) - first > 1.5 * _PIECE_WORDS:
            ideal = first + _PIECE_WORDS
            nearby = range(ideal - _PIECE_WORDS // 2, min(ideal + _PIECE_WORDS // 2, len(words) - _PIECE_WORDS // 2))
            _, first = max((strength[index] - abs(index - ideal) / 2, index) for index in nearby)
            yield start, words[first - 1].end()
            start = words[first].start()
    yield start, len(sentence)


def _break_strength(before: str, after: str) -> int:
    if before.lower() in _OPENERS:
        return -5
    return _OPENERS.get(after.lower(), 0) + 6 * before.endswith((",", ";", ":"))
