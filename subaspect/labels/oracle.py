"""The ROUGE oracle. The BERTScore oracle is in `document`."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from subaspect.metrics.rouge import tokens


def rouge_oracle(sentences: Sequence[str], reference: Sequence[str], candidates: int = 12, most: int = 3) -> list[int]:
    """Greedy on ROUGE-1 + ROUGE-2 among the best single sentences, until nothing is gained."""
    target = tokens("\n".join(reference))
    unigrams, bigrams = Counter(target), Counter(pairwise(target))
    words = [tokens(sentence) for sentence in sentences]

    def score(indices: list[int]) -> float:
        text = list(chain.from_iterable(words[index] for index in sorted(indices)))
        ones = (Counter(text) & unigrams).total() / max(1, len(text) + len(target))
        twos = (Counter(pairwise(text)) & bigrams).total() / max(1, len(text) + len(target) - 2)
        return ones + twos

    pool = sorted(range(len(sentences)), key=lambda index: -score([index]))[:candidates]
    chosen: list[int] = []
    while len(chosen) < most and pool:
        best = max(pool, key=lambda index: score([*chosen, index]))
        if score([*chosen, best]) <= score(chosen):
            break
        chosen.append(best)
        pool.remove(best)
    return sorted(chosen)
