"""What the training corpus says about each common word."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from subaspect.denoiser.tokens import is_word, tokenize

PRIORS = 4
COMMON = 100
"""So many of the commonest words say nothing of a topic."""
LEAD = 12
"""Sentences of each article that are counted. Summaries are seldom drawn from further down."""


@dataclass(frozen=True)
class Lexicon:
    words: list[str]
    """The commonest first."""
    priors: np.ndarray
    """A row for unknown words, then one for each word: how common it is, how often it goes from an article into the
    reference, how much more references use it than articles, and how long the references of its articles are."""

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, start=1)}

    def rows(self, words: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self._numbers.get, words, repeat(0)), np.int32)

    @classmethod
    def count(cls, documents: Iterable[tuple[list[str], list[str]]], size: int) -> "Lexicon":
        """Count the words of (article, reference) pairs."""
        in_article, in_reference, in_both = Counter[str](), Counter[str](), Counter[str]()
        log_lengths: dict[str, float] = defaultdict(float)
        total = 0
        for sentences, reference in documents:
            article, summary = set(tokenize(" ".join(sentences[:LEAD]))), tokenize(" ".join(reference))
            in_article.update(article)
            in_reference.update(set(summary))
            in_both.update(article.intersection(summary))
            log_length = math.log1p(len(summary))
            for word in article:
                log_lengths[word] += log_length
            total += 1
        seen = in_article + in_reference
        words = sorted(filter(is_word, seen), key=lambda word: (-seen[word], word))[:size]
        articles, references, both, lengths = (
            np.array([0, *(counts[word] for word in words)])
            for counts in (in_article, in_reference, in_both, log_lengths)
        )
        # The constants smooth each figure towards that of an ordinary word, and bring it near unit scale.
        priors = [
            np.log1p(articles) / math.log(total + 2),
            np.log(5 * (both + 2) / (articles - both + 10)),
            np.log(5 * (references + 2) / (articles + 10)),
            10 * (lengths - articles * lengths.sum() / max(articles.sum(), 1)) / (articles + 50),
        ]
        return cls(words, np.stack(priors, axis=1).astype(np.float16))
