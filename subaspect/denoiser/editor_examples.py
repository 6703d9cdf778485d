"""The summaries that the editor learns from: references, noisy references, and selectors' output."""

import math
import random
from collections import Counter
from functools import cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from subaspect.denoiser.features import Arrays, Article, Words, describe
from subaspect.denoiser.lexicon import COMMON, Lexicon
from subaspect.denoiser.network import COUNTS, TYPICAL_LENGTH
from subaspect.denoiser.noise import ADDED
from subaspect.denoiser.tokens import is_word, stems, tokenize
from subaspect.hashing import seeded
from subaspect.modelfile import ModelFile, locate
from subaspect.selector.lexrank import lexrank
from subaspect.selector.selector import Selector

UNKNOWN = -1
"""A label that the loss leaves out."""


def examples(row: dict[str, Any], lexicon: Lexicon, lexrank_share: float) -> list[Arrays]:
    """A noise row's examples, each with its labels."""
    rng = seeded("editor", row["id"], row["copy"])
    article = Article(row["sentences"], lexicon)
    reference = stems(tokenize(" ".join(row["reference"])))
    if not reference:
        return []
    grams = Counter([*reference, *pairwise(reference)])
    # Long references are rare and the likeliest to be taken for extracts, so they are seen more and weigh more.
    rarity = (len(reference) / TYPICAL_LENGTH) ** 3

    def example(sentences: list[str], noise: list[int], extract: bool, with_article: float = 0.5) -> list[Arrays]:
        tokens = list(map(tokenize, sentences))
        usable = [i for i, found in enumerate(tokens) if any(map(is_word, found))]
        if not usable:
            return []
        words = Words([tokens[i] for i in usable])
        unigrams = [grams[word] for word in dict.fromkeys(words.stems)]
        bigrams = [min(grams[pair], 1) if pair[1] else UNKNOWN for pair in dict.fromkeys(words.bigrams)]
        # A reference matches itself: only an extract can teach which words reach one.
        labels = {
            "unigrams": np.where(extract, np.array(unigrams)[:, None] > np.arange(COUNTS), UNKNOWN),
            "bigrams": np.where(extract, bigrams, UNKNOWN),
            "noise": [noise[i] for i in usable],
            "extract": [extract],
            "weight": [1 if extract else min(max(rarity, 1), 12)],
            "length": [math.log(len(reference) / TYPICAL_LENGTH)],
        }
        inputs = describe(words, lexicon, article if rng.random() < with_article else None)
        return [inputs | {name: np.array(label, np.float16) for name, label in labels.items()}]

    made = example(row["noisy"], _noise_labels(row), extract=False)
    if row["noisy"] != row["clean"] and rng.random() < rarity:
        made += example(row["clean"], [0] * len(row["clean"]), extract=False)
    for picks in _extracts(row["sentences"], article, lexicon, lexrank_share, rng):
        made += example([row["sentences"][i] for i in picks], [0] * len(picks), extract=True)
    # A good selector's choices, which `summarize --refine` hands over with their article.
    picks = _selector().read(row["sentences"]).choose(sentences=rng.choice([None, None, None, 4, 5])).indices
    return made + example([row["sentences"][i] for i in picks], [0] * len(picks), extract=True, with_article=0.8)


@cache
def _selector() -> Selector:
    return Selector(ModelFile.load(locate("news-fast", "selector")))


def _noise_labels(row: dict[str, Any]) -> list[int]:
    """An extra sentence is noise. A repeat is found without the network, and a replacement still has its content."""
    return [
        0 if sentence in row["clean"] else 1 if origin == ADDED else UNKNOWN
        for sentence, origin in zip(row["noisy"], row["origin"], strict=True)
    ]


def _extracts(
    sentences: list[str], article: Article, lexicon: Lexicon, lexrank_share: float, rng: random.Random
) -> list[list[int]]:
    """Two summaries, as the indices of their sentences: Lead-k or LexRank's, and one by word frequency."""
    count = rng.randint(2, 6)
    first = lexrank(sentences, count) if rng.random() < lexrank_share else list(range(min(count, len(sentences))))
    # Like SumBasic, with a bias to the lead and a carelessness that vary from one summary to the next.
    bias, carelessness = rng.uniform(0, 0.5), rng.uniform(0.05, 0.5)
    frequent = set(stems(lexicon.words[:COMMON]))
    counts = Counter(chain.from_iterable(article.stems))
    scores = [
        sum(math.log(counts[word]) for word in set(words) - frequent) / (len(words) + 10) * 3
        - bias * math.log(i + 2)
        + rng.gauss(0, carelessness)
        for i, words in enumerate(article.stems)
    ]
    second = sorted(sorted(range(len(sentences)), key=lambda i: -scores[i])[: rng.randint(1, 6)])
    for picks in (first, second):
        if rng.random() < 0.15:
            _add_stray(picks, len(sentences), rng)
    return [first, second]


def _add_stray(picks: list[int], sentences: int, rng: random.Random) -> None:
    """Put a repeat, or any other sentence of the article, at any place in an extract."""
    picks.insert(rng.randint(0, len(picks)), rng.choice(picks if rng.random() < 0.5 else range(sentences)))
