"""Control codes: three bits for importance, diversity and position."""

from collections.abc import Collection, Sequence
from itertools import product

ASPECTS = ("importance", "diversity", "position")
CODES = tuple("".join(bits) for bits in product("01", repeat=3))


def needed(length: int, subset_size: int) -> int:
    """How many sentences of a generated summary must be in a subset for the summary to map to its aspect."""
    if length < 3:
        return 1
    if length <= 4:
        return 2
    return max(1, min((length + 1) // 2, subset_size))


def summary_code(indices: Collection[int], subsets: Sequence[Collection[int]]) -> str:
    """The code that a generated summary maps to, given the three subsets in the order of `ASPECTS`."""
    return "".join(str(int(len(set(indices) & set(subset)) >= needed(len(indices), len(subset)))) for subset in subsets)


def oracle_code(oracle: Collection[int], subsets: Sequence[Collection[int]]) -> str:
    """The code of an oracle summary, for which two sentences are enough at any length."""
    least = 1 if len(oracle) < 3 else 2
    return "".join(str(int(len(set(oracle) & set(subset)) >= least)) for subset in subsets)
