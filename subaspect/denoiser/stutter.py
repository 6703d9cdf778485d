"""Phrases that are said twice in a row, as a recurrent decoder tends to write them."""

from itertools import pairwise

from subaspect.denoiser.grammar import LONGEST, NEGATIONS, is_nominal, is_number
from subaspect.denoiser.tokens import is_word

_JOINERS: tuple[list[str], ...] = ([], [","], ["and"], ["or"], [",", "and"])
_NEVER_TWICE = ("the", "an", "of", "and")


def stutters(tokens: list[str]) -> list[int]:
    """The indices of the tokens that only say again what came just before."""
    if len(tokens) > LONGEST:
        return []
    kept = [i for i, token in enumerate(tokens) if token not in _NEVER_TWICE or tokens[i + 1 : i + 2] != [token]]
    while echo := _first_echo([tokens[i] for i in kept]):
        del kept[echo]
    return sorted(set(range(len(tokens))).difference(kept))


def _first_echo(tokens: list[str]) -> slice | None:
    if len(set(pairwise(tokens))) == len(tokens) - 1:
        return None
    places: dict[tuple[str, str], list[int]] = {}
    for again, pair in enumerate(pairwise(tokens)):
        for first in places.setdefault(pair, []):
            for joiner in _JOINERS:
                end = again - len(joiner)
                phrase = tokens[first:end]
                stop = again + len(phrase)
                if (
                    tokens[end:again] == joiner
                    and tokens[again:stop] == phrase
                    and _is_echo(phrase, joiner, tokens[stop:])
                ):
                    return slice(end, stop)
        places[pair].append(again)
    return None


def _is_echo(phrase: list[str], joiner: list[str], rest: list[str]) -> bool:
    words = [token for token in phrase if is_word(token)]
    paired = phrase.count('"') % 2 == 0 and phrase.count("(") == phrase.count(")")
    if not paired or not NEGATIONS.isdisjoint(words) or any(map(is_number, words)):
        return False
    # A short phrase may be meant: "New York, New York", "the king and the king's men", "in May or in May 2020".
    ends_there = not rest or not is_word(rest[0])
    if not joiner:
        return len(words) >= 2
    is_name = "and" in joiner and len(words) == 2 and all(map(is_nominal, words))
    return len(words) >= 5 or (ends_there and (len(words) >= 3 or is_name))
