"""A summary as the editor's network sees it."""

import zlib
from bisect import bisect
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from subaspect.denoiser.grammar import quoted
from subaspect.denoiser.lexicon import LEAD, PRIORS, Lexicon
from subaspect.denoiser.tokens import stem, stems, tokenize

Arrays = dict[str, np.ndarray]

_MARKS = {",": 1, '"': 2, "'": 2, "(": 3, ")": 4, "--": 5, ":": 6, ";": 6, "-": 7, "?": 8, "!": 8}
_BREAKS = frozenset(_MARKS[mark] for mark in (",", "(", ")", "--", ":"))
_START, _END, _MARK_KINDS = 9, 10, 11
_SHAPES = 512
SYMBOLS = _SHAPES + 2 * _MARK_KINDS
"""Embeddings that precede the words': word endings, then the marks before and after a word."""
_FROM_SUMMARY, _FROM_ARTICLE = 12, 13
NUMBERS = PRIORS + _FROM_SUMMARY + _FROM_ARTICLE
ORDER = 4
GROUPS = ("clause", "sentence", "summary", "unigram", "bigram")
"""The inputs that say which group of each kind a word belongs to."""


class Article:
    def __init__(self, sentences: Iterable[str], lexicon: Lexicon) -> None:
        tokens = list(map(tokenize, sentences))
        self.stems = list(map(stems, tokens))
        rows = lexicon.rows(set(chain.from_iterable(tokens[:LEAD])))
        self.style = float(lexicon.priors[rows, -1].sum(dtype=np.float64)) / (len(rows) + 1)
        """Above 0 if articles with such words have long references."""

    def places(self, grams: Iterable[Hashable]) -> dict[Hashable, list[int]]:
        """For each of these words and bigrams, the sentence of each occurrence, counted from 1."""
        found: dict[Hashable, list[int]] = {gram: [] for gram in grams}
        for number, words in enumerate(self.stems, start=1):
            for gram in filter(found.__contains__, chain(words, pairwise(words))):
                found[gram].append(number)
        return found


class Words:
    """The words of a summary's sentences, in one run. Each sentence has at least one."""

    def __init__(self, sentences: list[list[str]]) -> None:
        self.forms: list[str] = []
        self.stems: list[str] = []
        self.bigrams: list[tuple[str, str]] = []
        """Each word with the next, or with "" at the end of a sentence."""
        self.before: list[int] = []
        """The kind of punctuation mark before each word."""
        self.quoted: list[bool | None] = []
        self.lengths: list[int] = []
        for tokens in sentences:
            mark, start, inside = _START, len(self.forms), quoted(tokens)
            for i, token in enumerate(tokens):
                if root := stem(token):
                    self.forms.append(token)
                    self.stems.append(root)
                    self.before.append(mark)
                    self.quoted.append(inside[i] if inside else None)
                    mark = 0
                elif mark != _START and mark != _MARKS['"']:  # Tokenizers swap a quotation mark with its comma.
                    mark = _MARKS.get(token, mark)
            self.bigrams += pairwise([*self.stems[start:], ""])
            self.lengths.append(len(self.forms) - start)


def describe(words: Words, lexicon: Lexicon, article: Article | None) -> Arrays:
    """The network's input, with a row for each word. Only `order` depends on the order of the sentences."""
    each = np.arange(len(words.forms))
    lengths = np.array(words.lengths)
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    place = each - np.repeat(lengths.cumsum() - lengths, lengths)
    before = np.array(words.before)
    after = np.where(place == lengths[sentence] - 1, _END, np.append(before[1:], _END))
    previous, following = each - (place > 0), each + (after != _END)
    clause = np.cumsum([mark == _START or mark in _BREAKS for mark in words.before]) - 1
    unigram, bigram = _number(words.stems), _number(words.bigrams)
    holders = np.bincount(np.unique(unigram * len(lengths) + sentence) // len(lengths))
    bigrams = np.bincount(bigram)[bigram]
    counts = [
        np.bincount(unigram)[unigram],
        holders[unigram],
        bigrams,
        bigrams[previous],
        (place + 1) / 8,
        (lengths[sentence] - place) / 8,
        clause - clause[each - place] + 1,
        np.bincount(clause)[clause] / 8,
        lengths[sentence] / 20,
        np.full(len(each), min(len(lengths), 8) / 4),
    ]
    quotes = [[state is True for state in words.quoted], [state is None for state in words.quoted]]
    known = lexicon.rows(words.forms)
    from_article = _from_article(words, article, previous) if article else np.zeros((_FROM_ARTICLE, len(each)))
    numbers = np.vstack([lexicon.priors[known].T, np.log(counts), quotes, from_article]).T
    # An extract's order hints at where its sentences stood in the article, which is of no use given the article.
    order = np.array([sentence >= 0, sentence == 0, np.log1p(sentence.clip(max=8)), sentence / len(lengths)]).T
    symbols = [list(map(_shape, words.forms)), _SHAPES + before, _SHAPES + _MARK_KINDS + after, SYMBOLS + known]
    indices = {"symbols": np.array(symbols).T, "previous": previous, "next": following}
    indices |= zip(GROUPS, (clause, sentence, np.zeros_like(each), unigram, bigram), strict=True)
    inputs = {"numbers": numbers.astype(np.float16), "order": (order * (article is None)).astype(np.float16)}
    return inputs | {name: array.astype(np.int32) for name, array in indices.items()}


def _from_article(words: Words, article: Article, previous: np.ndarray) -> np.ndarray:
    uses = {
        gram: (len(found), bisect(found, 4), found[0], found[-1]) if found else (0, 0, 0, 0)
        for gram, found in article.places([*words.stems, *words.bigrams]).items()
    }
    unigrams, in_lead, firsts, lasts = np.array([uses[word] for word in words.stems]).T
    bigrams, _, bigram_firsts, _ = np.array([uses[bigram] for bigram in words.bigrams]).T
    sizes: list[Any] = [
        unigrams,
        in_lead,
        bigrams,
        bigrams[previous],
        np.minimum(bigrams, bigrams[previous]),
        firsts,
        bigram_firsts,
        lasts - firsts,
        np.full(len(bigrams), min(sum(map(len, article.stems)), 2000) / 500),
    ]
    shares: list[Any] = [
        bigrams == 0,
        unigrams > 1,
        lasts / len(article.stems),
        np.full(len(bigrams), 4 * article.style),
    ]
    return np.vstack([np.log1p(sizes), shares])


def _number(items: Iterable[Hashable]) -> np.ndarray:
    """Number the distinct items from 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])


@lru_cache(maxsize=1 << 17)
def _shape(word: str) -> int:
    """A word's ending, which is all that is known of a rare word."""
    ending = "0" * min(len(word), 5) if word[0].isdigit() else word[-3:]
    return zlib.crc32(ending.encode()) % _SHAPES
