"""A summary as the editor's network sees it. Nothing here tells the order of its sentences."""

import zlib
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from subaspect.denoiser.lexicon import PRIORS, Lexicon
from subaspect.denoiser.tokens import stem, stems, tokenize

Arrays = dict[str, np.ndarray]
Bigram = tuple[str, str]

_MARKS = {",": 1, '"': 2, "'": 2, "(": 3, ")": 4, "--": 5, ":": 6, ";": 6, "-": 7, "?": 8, "!": 8}
_BREAKS = frozenset((1, 3, 4, 5, 6))
_START, _END, _MARK_KINDS = 9, 10, 11
_SHAPES = 512
SYMBOLS = _SHAPES + 2 * _MARK_KINDS
"""Embeddings that precede the words': word endings, then the marks before and after a word."""
_FROM_ARTICLE = 8
NUMBERS = PRIORS + 10 + _FROM_ARTICLE
GROUPS = ("clause", "sentence", "summary", "unigram", "bigram")
"""For each word, the number of the group of each kind that it belongs to."""


class Article:
    """Where, and how often, an article has each word and bigram."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self.stems = [stems(tokenize(sentence)) for sentence in sentences]
        grams: list[list[Hashable]] = [[*words, *pairwise(words)] for words in self.stems]
        self.counts = Counter(chain.from_iterable(grams))
        self.lead = Counter(chain.from_iterable(self.stems[:4]))
        self.first: dict[Hashable, int] = {}
        for index in reversed(range(len(grams))):
            self.first.update(dict.fromkeys(grams[index], index + 1))


class Words:
    """The words of a summary's sentences, in one run. Each sentence has at least one."""

    def __init__(self, sentences: list[list[str]]) -> None:
        self.forms: list[str] = []
        self.stems: list[str] = []
        self.before: list[int] = []
        """The kind of punctuation mark before each word."""
        self.lengths = []
        for tokens in sentences:
            mark, start = _START, len(self.forms)
            for token in tokens:
                if root := stem(token):
                    self.forms.append(token)
                    self.stems.append(root)
                    self.before.append(mark)
                    mark = 0
                elif mark != _START and mark != _MARKS['"']:  # Tokenizers swap a quotation mark with its comma.
                    mark = _MARKS.get(token, mark)
            self.lengths.append(len(self.forms) - start)
        following = [
            after if mark != _START else "" for after, mark in zip(self.stems[1:], self.before[1:], strict=True)
        ]
        self.bigrams: list[Bigram] = list(zip(self.stems, [*following, ""], strict=True))
        """Each word with the next, or with "" at the end of a sentence."""


def describe(words: Words, lexicon: Lexicon, article: Article | None) -> Arrays:
    """The network's input, with a row for each word."""
    count = len(words.forms)
    lengths = np.array(words.lengths)
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    place = np.arange(count) - np.repeat(lengths.cumsum() - lengths, lengths)
    before = np.array(words.before)
    after = np.where(place == lengths[sentence] - 1, _END, np.append(before[1:], _END))
    previous, following = np.arange(count) - (place > 0), np.arange(count) + (after != _END)
    clause = np.cumsum([mark == _START or mark in _BREAKS for mark in words.before]) - 1
    unigram, bigram = _number(words.stems), _number(words.bigrams)
    known = np.array([lexicon.numbers.get(form, 0) for form in words.forms])
    holders = np.bincount(np.unique(unigram * len(lengths) + sentence) // len(lengths))
    bigrams = np.bincount(bigram)[bigram]
    counts = [
        np.bincount(unigram)[unigram],
        holders[unigram],
        bigrams,
        bigrams[previous],
        (place + 1) / 8,
        clause - clause[np.arange(count) - place] + 1,
        np.bincount(clause)[clause] / 8,
        lengths[sentence] / 20,
        np.full(count, min(len(lengths), 8) / 4),
        (lengths[sentence] - place) / 8,
    ]
    numbers = np.zeros((count, NUMBERS), np.float16)
    numbers[:, :PRIORS] = lexicon.priors[known]
    numbers[:, PRIORS:-_FROM_ARTICLE] = np.log(counts).T
    if article:
        numbers[:, -_FROM_ARTICLE:] = _from_article(words, article, previous).T
    symbols = [list(map(_shape, words.forms)), _SHAPES + before, _SHAPES + _MARK_KINDS + after, SYMBOLS + known]
    links = {"previous": previous, "next": following, "clause": clause, "sentence": sentence, "summary": 0 * sentence}
    links |= {"unigram": unigram, "bigram": bigram, "symbols": np.array(symbols).T}
    return {"numbers": numbers} | {name: array.astype(np.int32) for name, array in links.items()}


def _from_article(words: Words, article: Article, previous: np.ndarray) -> np.ndarray:
    counts, lead, first = article.counts, article.lead, article.first
    bigrams = np.array([counts.get(bigram, 0) for bigram in words.bigrams])
    return np.log1p(
        [
            [counts.get(word, 0) for word in words.stems],
            [lead.get(word, 0) for word in words.stems],
            bigrams,
            bigrams[previous],
            bigrams == 0,
            [first.get(word, 0) for word in words.stems],
            [first.get(bigram, 0) for bigram in words.bigrams],
            np.full(len(bigrams), min(len(article.stems), 80) / 20),
        ]
    )


def _number(items: Iterable[Hashable]) -> np.ndarray:
    """Number the distinct items from 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])


@lru_cache(maxsize=1 << 17)
def _shape(word: str) -> int:
    """A word's ending, which is all that is known of a rare word."""
    ending = "0" * min(len(word), 5) if word[0].isdigit() else word[-3:]
    return zlib.crc32(ending.encode(errors="replace")) % _SHAPES
