"""LexRank (Erkan and Radev, 2004) from sumy: an unsupervised baseline."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words


class _Tokenizer:
    """sumy's own tokenizer needs a download of NLTK's data."""

    to_words = staticmethod(re.compile(r"[^\W\d_]+").findall)


@cache
def _summarizer() -> LexRankSummarizer:
    summarizer = LexRankSummarizer(lru_cache(maxsize=100_000)(Stemmer("english")))
    summarizer.stop_words = get_stop_words("english")
    return summarizer


def lexrank_order(sentences: Sequence[str]) -> list[int]:
    """Every sentence's index, the most central first."""
    document = ObjectDocumentModel([Paragraph([Sentence(sentence, _Tokenizer) for sentence in sentences])])
    order: list[int] = []

    def record(ranked: list) -> list:  # sumy shows its ranking only to the function that picks from it.
        order.extend(sentence.order for sentence in ranked)
        return []

    with np.errstate(invalid="ignore"):  # Sentences of stop words alone have no similarity to divide by.
        _summarizer()(document, record)
    return order


def lexrank(sentences: Sequence[str], count: int) -> list[int]:
    """The indices of the `count` most central sentences, in document order."""
    return sorted(lexrank_order(sentences)[:count])
