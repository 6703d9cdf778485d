"""What the training corpus says about each common word."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subaspect.denoiser.tokens import is_word, tokenize

PRIORS = 3
_LEAD = 12
"""Sentences of each article that are counted. Summaries are seldom drawn from further down."""


@dataclass(frozen=True)
class Lexicon:
    words: list[str]
    priors: np.ndarray
    """For each word, after a first row for unknown ones: how common it is, how often it goes from an article into
    the reference, and how much more the references use it than the articles."""

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, start=1)}

    @classmethod
    def count(cls, documents: Iterable[tuple[list[str], list[str]]], size: int) -> "Lexicon":
        """Count the words of (article, reference) pairs."""
        in_article, in_reference, in_both = Counter[str](), Counter[str](), Counter[str]()
        total = 0
        for sentences, reference in documents:
            article, summary = set(tokenize(" ".join(sentences[:_LEAD]))), set(tokenize(" ".join(reference)))
            in_article.update(article)
            in_reference.update(summary)
            in_both.update(article & summary)
            total += 1
        seen = in_article + in_reference
        words = sorted(filter(is_word, seen), key=lambda word: (-seen[word], word))[:size]
        articles, references, both = (
            np.array([0, *(counts[word] for word in words)]) for counts in (in_article, in_reference, in_both)
        )
        # Each ratio is smoothed towards that of an ordinary word.
        common = np.log1p(articles) / np.log1p(total)
        priors = [
            common,
            np.log((both + 2) / (articles - both + 10) * 5),
            np.log((references + 2) / (articles + 10) * 5),
        ]
        return cls(words, np.stack(priors, axis=1).astype(np.float16))
