"""Tokens that are the same for a text as typed and for its lower-cased, tokenized form."""

import re
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

_CLITIC = r"['’](?:s|re|ll|ve|d|m)\b"
_TOKEN = re.compile(
    rf"""
    \d+(?:[.,:–]\d+)+
    | [^\W_]+?(?=n['’]t\b) | n['’]t\b | can(?=not\b)
    | [^\W_]+(?:(?!{_CLITIC})['’][^\W_]+)?
    | {_CLITIC} | -l[rs]b- | -r[rs]b- | --+ | `` | '' | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MARKS = {
    **dict.fromkeys(["``", "''", "“", "”"], '"'),
    **dict.fromkeys("`‘", "'"),
    **dict.fromkeys(["—", "–", "---"], "--"),
    **dict(zip(["-lrb-", "-rrb-", "-lsb-", "-rsb-"], "()[]", strict=True)),
}


def tokenize(text: str) -> list[str]:
    """Lower-cased words and marks, with one spelling for each kind of quotation mark, bracket and dash."""
    return list(chain.from_iterable(map(_tokens, text.split())))


def offsets(text: str) -> list[tuple[int, int]]:
    """Where each token starts and ends."""
    return [match.span() for match in _TOKEN.finditer(text)]


def is_word(token: str) -> bool:
    return token[-1].isalnum() or token[0].isalnum()


@lru_cache(maxsize=1 << 17)
def stem(token: str) -> str:
    """The stem that ROUGE would give a word. A mark has the empty stem."""
    if not is_word(token):
        return ""
    return Stemmer("porter", 0).stemWord(token) if len(token) > 3 else token


def stems(tokens: list[str]) -> list[str]:
    """The stems of the words, without the marks."""
    return list(filter(None, map(stem, tokens)))


@lru_cache(maxsize=1 << 17)
def _tokens(unspaced: str) -> tuple[str, ...]:
    spelled = [token.lower().replace("’", "'") for token in _TOKEN.findall(unspaced)]
    return tuple(_MARKS.get(token, token) for token in spelled)
