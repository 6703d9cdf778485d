"""A summary as the editor's network sees it."""

import zlib
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from subaspect.denoiser.grammar import quoted
from subaspect.denoiser.lexicon import COMMON, LEAD, PRIORS, Lexicon
from subaspect.denoiser.tokens import stem, stems, tokenize

Arrays = dict[str, np.ndarray]

_MARKS = {",": 1, '"': 2, "'": 2, "(": 3, ")": 4, "--": 5, ":": 6, ";": 6, "-": 7, "?": 8, "!": 8}
_BREAKS = frozenset(_MARKS[mark] for mark in (",", "(", ")", "--", ":"))
_START, _END, _MARK_KINDS = 9, 10, 11
_SHAPES = 512
SYMBOLS = _SHAPES + 2 * _MARK_KINDS
"""Embeddings that precede the words': word endings, then the marks before and after a word."""
_FROM_SUMMARY, _FROM_ARTICLE = 12, 19
NUMBERS = PRIORS + _FROM_SUMMARY + _FROM_ARTICLE
GROUPS = ("clause", "sentence", "summary", "unigram", "bigram")
"""The inputs that say which group of each kind a word belongs to."""


class Article:
    def __init__(self, sentences: list[str], lexicon: Lexicon) -> None:
        tokens = list(map(tokenize, sentences))
        self.stems = list(map(stems, tokens))
        rows = lexicon.rows(set(chain.from_iterable(tokens[:LEAD])))
        self.style = float(lexicon.priors[rows, -1].sum(dtype=np.float64)) / (len(rows) + 1)
        """Above 0 if articles with such words have long references."""

    def uses(self, numbers: dict[Hashable, int]) -> tuple[np.ndarray, np.ndarray]:
        """Each use of these words and bigrams: its number, which is above 0, and the index of its sentence."""
        found = [list(filter(None, map(numbers.get, chain(words, pairwise(words))))) for words in self.stems]
        return np.fromiter(chain.from_iterable(found), int), np.repeat(np.arange(len(found)), list(map(len, found)))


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
        self.sentences: set[tuple[str, ...]] = set()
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
            self.sentences.add(tuple(self.stems[start:]))


def describe(words: Words, lexicon: Lexicon, article: Article | None) -> Arrays:
    """The network's input, with a row for each word. Nothing in it depends on the order of the sentences."""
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
    from_article = _from_article(words, known, article, previous) if article else np.zeros((_FROM_ARTICLE, len(each)))
    numbers = np.vstack([lexicon.priors[known].T, np.log(counts), quotes, from_article]).T
    symbols = [list(map(_shape, words.forms)), _SHAPES + before, _SHAPES + _MARK_KINDS + after, SYMBOLS + known]
    indices = {"symbols": np.array(symbols).T, "previous": previous, "next": following}
    indices |= zip(GROUPS, (clause, sentence, np.zeros_like(each), unigram, bigram), strict=True)
    return {"numbers": numbers.astype(np.float16)} | {name: array.astype(np.int32) for name, array in indices.items()}


def order(sentence: np.ndarray) -> np.ndarray:
    """A further input, which only older models take: where each word's sentence stands in the summary."""
    columns = [sentence >= 0, sentence == 0, np.log1p(sentence.clip(max=8)), sentence / (sentence[-1] + 1)]
    return np.array(columns, np.float16).T


def _from_article(words: Words, known: np.ndarray, article: Article, previous: np.ndarray) -> np.ndarray:
    """Where, and how often, the article has each word and bigram. New rows go last, as older models lack them."""
    grams: list[Hashable] = [*words.stems, *words.bigrams]
    numbers = {gram: number for number, gram in enumerate(dict.fromkeys(grams), start=1)}
    unigram, bigram = np.array([numbers[gram] for gram in grams]).reshape(2, -1)
    used, sentence = article.uses(numbers)
    lengths = np.array(list(map(len, article.stems)))

    def total(weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(used, weights, len(numbers) + 1)

    def most(values: np.ndarray) -> np.ndarray:
        found = np.zeros(len(numbers) + 1)
        np.maximum.at(found, used, values.astype(float))
        return found

    counts, last = total(), most(sentence + 1)
    first = (len(lengths) + 1 - most(len(lengths) - sentence)) * (counts > 0)
    # A word matters more if the article has it in other sentences on the summary's topic.
    topical = np.bincount(unigram, (known == 0) | (known > COMMON), len(numbers) + 1)[used] > 0
    own = [tuple(part) in words.sentences for part in article.stems]
    likeness = (np.bincount(sentence, topical, len(lengths)) / (lengths + 10) * np.logical_not(own))[sentence]
    echoes, earliness = total(3 * likeness), total(3 / (3 + sentence))
    bigrams = counts[bigram]
    sizes: list[Any] = [
        counts[unigram],
        total(sentence < 4)[unigram],
        bigrams,
        bigrams[previous],
        np.minimum(bigrams, bigrams[previous]),
        first[unigram],
        first[bigram],
        (last - first)[unigram],
        np.full(len(bigram), min(lengths.sum(), 2000) / 500),
    ]
    shares: list[Any] = [
        bigrams == 0,
        counts[unigram] > 1,
        last[unigram] / len(lengths),
        np.full(len(bigram), 4 * article.style),
    ]
    weighted = [echoes[unigram], echoes[bigram], echoes[bigram[previous]], earliness[unigram], earliness[bigram]]
    return np.vstack([np.log1p(sizes), shares, np.log1p(weighted), 3 * most(likeness)[unigram]])


def _number(items: Iterable[Hashable]) -> np.ndarray:
    """Number the distinct items from 0, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])


@lru_cache(maxsize=1 << 17)
def _shape(word: str) -> int:
    """A word's ending, which is all that is known of a rare word."""
    ending = "0" * min(len(word), 5) if word[0].isdigit() else word[-3:]
    return zlib.crc32(ending.encode()) % _SHAPES
