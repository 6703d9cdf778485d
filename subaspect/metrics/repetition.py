"""How much a summary repeats itself (Nikolov et al., sections 4 and 5.2)."""

import re
from collections import Counter
from collections.abc import Sequence

REPEATED = 0.8
"""A sentence repeats another that holds more than this share of its distinct words."""

# Raw text is cut much as the Treebank tokenizer would cut it, and text that it has already cut stays as it is.
_TOKEN = re.compile(r"-[lr][rsc]b-|\w+(?:[-.,:/]\w+)*|'\w+|--+|\.\.+|``|''|[^\w\s]")
_LETTER = re.compile(r"\w")


def words_and_marks(sentence: str) -> list[str]:
    """A sentence's words and punctuation, in lower case."""
    return _TOKEN.findall(sentence.lower().replace("’", "'"))


def repeat_rate(sentences: Sequence[str]) -> float:
    """The mean share of a sentence's distinct tokens that the other sentences hold too, from 0 to 100."""
    distinct = [tokens for sentence in sentences if (tokens := set(words_and_marks(sentence)))]
    if not distinct:
        return 0.0
    holders = Counter(token for tokens in distinct for token in tokens)
    return 100 * sum(sum(holders[token] > 1 for token in tokens) / len(tokens) for tokens in distinct) / len(distinct)


def repetitions(sentences: Sequence[str]) -> int:
    """How many sentences have most of their words in one other sentence. A sentence said twice counts as two."""
    distinct = [set(filter(_LETTER.search, words_and_marks(sentence))) for sentence in sentences]
    return sum(
        any(other is not words and len(words & other) > REPEATED * len(words) for other in distinct)
        for words in distinct
    )
