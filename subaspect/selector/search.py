"""The best set of sentences under a code and a length, by beam search."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from subaspect.errors import SubaspectError
from subaspect.labels.codes import summary_code
from subaspect.selector.constraints import Plans, misses

Objective = Callable[[np.ndarray], np.ndarray]
"""Given sets as rows of flags, the value of each set with each further sentence added."""

_BEAM = 8
_PAST_PEAK = 2
_LONGER = 64
"""Where the length is free, a summary may grow by this many sentences in order to reach its code."""


class _Found(NamedTuple):
    value: float
    indices: list[int]


def search(
    objective: Objective,
    code: str,
    subsets: Callable[[int], Sequence[Collection[int]]],
    words: np.ndarray,
    count: int | None,
    budget: int | None,
) -> list[int]:
    """The best of the sets nearest to the code, of `count` sentences (or all that fit) and at most `budget` words.

    `subsets` gives the three subsets for a summary's length. A sentence of infinite `words` is never chosen.
    """
    limit = words[np.isfinite(words)].sum()
    limit = min(budget or limit, limit)
    most = int((np.sort(words).cumsum() <= limit).sum())
    if not most:
        raise SubaspectError(f"No sentence fits in {budget} words: the shortest has {words.min():.0f}.")

    def fitting(chosen: np.ndarray) -> np.ndarray:
        return words <= limit - (chosen @ words.clip(max=limit))[:, None]

    # First without the code, which is often the answer, and bounds what each length can be worth.
    growth = _grow(objective, len(words), fitting)
    if count:
        sizes = [min(count, most)]
        free = list(islice(growth, sizes[0]))
    else:
        free = _until_past_peak(islice(growth, most if budget else max(1, most - 1)))  # The whole text is no summary.
        sizes = list(range(1, min(most, len(free) + _LONGER) + 1))
    bounds = {size: free[size - 1].value if size <= len(free) else -math.inf for size in sizes}

    best: tuple[float, float, list[int]] = (math.inf, math.inf, [])
    for size in sorted(sizes, key=lambda size: -bounds[size]):
        if (0, -bounds[size]) >= best[:2]:
            break
        found, sets = free[min(size, len(free)) - 1], subsets(size)
        missed = 0
        if len(found.indices) < size or misses(code, summary_code(found.indices, sets)):
            plans = Plans(code, sets, size, words, limit)
            missed = plans.misses
            if (missed, -bounds[size]) >= best[:2]:
                continue
            plans.keep_those_near(found.indices)
            *_, found = islice(_grow(objective, len(words), plans.allowed), size)
        best = min(best, (missed, -found.value, found.indices))
    return best[2]


def _grow(objective: Objective, sentences: int, allowed: Callable[[np.ndarray], np.ndarray]) -> Iterator[_Found]:
    """The best set found of one sentence, of two, and so on until none can be added."""
    chosen = np.zeros((1, sentences), bool)
    for size in range(1, sentences + 1):
        rows, added = np.nonzero(allowed(chosen) & ~chosen)
        if not len(rows):
            return
        values = objective(chosen)[rows, added]
        width = max(1, min(_BEAM, 16 * _BEAM // size))  # A long summary can afford only a narrow beam.
        beam: dict[bytes, np.ndarray] = {}
        for at in np.argsort(-values, kind="stable"):
            flags = chosen[rows[at]].copy()
            flags[added[at]] = True
            beam.setdefault(flags.tobytes(), flags)
            if len(beam) == width:
                break
        chosen = np.array(list(beam.values()))
        yield _Found(float(values.max()), np.flatnonzero(chosen[0]).tolist())


def _until_past_peak(growth: Iterator[_Found]) -> list[_Found]:
    found: list[_Found] = []
    for step in growth:
        found.append(step)
        if max(found) not in found[-_PAST_PEAK:]:
            break
    return found
