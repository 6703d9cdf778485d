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

_BEAM = 4
_BEAM_UNDER_A_CODE = 8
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
    limit = int(words[np.isfinite(words)].sum())
    limit = min(budget or limit, limit)
    most = int((np.sort(words).cumsum() <= limit).sum())
    if not most:
        raise SubaspectError(f"No sentence fits in {budget} words: the shortest has {words.min():.0f}.")
    lengths = words.clip(max=limit)

    def fitting(chosen: np.ndarray) -> np.ndarray:
        return words <= limit - (chosen @ lengths)[:, None]

    def without_code(ration: int | None) -> list[_Found]:
        growth = _grow(objective, lengths, fitting, _BEAM, ration)
        if count:
            return list(islice(growth, min(count, most)))
        return _until_past_peak(islice(growth, most if budget else max(1, most - 1)))  # The whole text is no summary.

    # The best set regardless of the code is often the answer, and bounds what each length can be worth.
    ration, free = None, without_code(None)
    if budget and not count and max(thrifty := without_code(limit)) > max(free):
        ration, free = limit, thrifty
    sizes = [min(count, most)] if count else list(range(1, min(most, len(free) + _LONGER) + 1))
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
            *_, found = islice(_grow(objective, lengths, plans.allowed, _BEAM_UNDER_A_CODE, ration), size)
        best = min(best, (missed, -found.value, found.indices))
    return best[2]


def _grow(
    objective: Objective,
    words: np.ndarray,
    allowed: Callable[[np.ndarray], np.ndarray],
    width: int,
    ration: int | None,
) -> Iterator[_Found]:
    """The best set found of one sentence, of two, and so on until none can be added.

    Ranking by value favours long sentences, which use a budget up. Given that budget as `ration`, sets are ranked by
    matches per word: F1 times its denominator, over their words.
    """
    chosen = np.zeros((1, len(words)), bool)
    for size in range(1, len(words) + 1):
        rows, added = np.nonzero(allowed(chosen) & ~chosen)
        if not len(rows):
            return
        values = objective(chosen)[rows, added]
        promise = values * (1 + ration / ((chosen @ words)[rows] + words[added])) if ration else values
        beam: dict[bytes, tuple[float, np.ndarray]] = {}
        for at in np.argsort(-promise, kind="stable"):
            flags = chosen[rows[at]].copy()
            flags[added[at]] = True
            beam.setdefault(flags.tobytes(), (float(values[at]), flags))
            if len(beam) >= width * min(1, 16 / size):  # A long summary can afford only a narrow beam.
                break
        chosen = np.array([flags for _, flags in beam.values()])
        value, best = max(beam.values(), key=lambda entry: entry[0])
        yield _Found(value, np.flatnonzero(best).tolist())


def _until_past_peak(growth: Iterator[_Found]) -> list[_Found]:
    found: list[_Found] = []
    for step in growth:
        found.append(step)
        if len(found) > 1 and step.value < found[-2].value:
            break
    return found
