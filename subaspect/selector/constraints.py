"""Which sets of sentences map to a code within a word budget.

A code sees only which subsets a sentence is in, which sorts sentences into eight classes. A set's code follows from
its count in each class, its *plan*, and a plan fits a budget if each class's shortest sentences do. So the question
is settled exactly without looking at sets.
"""

from collections.abc import Collection, Sequence

import numpy as np

from subaspect.errors import SubaspectError
from subaspect.labels.codes import ASPECTS, needed

ANY = "x"
_CLASSES = 2 ** len(ASPECTS)
_MOST_PLANS = 512


def check_code(code: object) -> str:
    """The code in lower case, if it is one."""
    if not isinstance(code, str) or len(code) != len(ASPECTS) or set(code.lower()) - {"0", "1", ANY}:
        raise SubaspectError(
            f"The code must be a string of three characters, for {', '.join(ASPECTS)}, "
            f"each 1, 0 or x (either), such as '1x0'. Got {code!r}."
        )
    return code.lower()


def misses(code: str, reached: str) -> int:
    """How many of the bits asked for were not reached."""
    return sum(wanted not in (ANY, bit) for wanted, bit in zip(code, reached, strict=True))


class Plans:
    """The ways to choose `size` sentences within the budget that come nearest to the code. One way must exist."""

    def __init__(
        self, code: str, subsets: Sequence[Collection[int]], size: int, words: np.ndarray, budget: float
    ) -> None:
        """`words` is each sentence's length, and infinite for one that may not be chosen."""
        self._words, self._budget = words, budget
        asked = [aspect for aspect, bit in enumerate(code) if bit != ANY]
        self._class = np.zeros(len(words), np.intp)
        for aspect in asked:
            self._class[list(subsets[aspect])] += 1 << aspect
        order = np.lexsort((words, self._class))
        self._shortest_first = order[np.isfinite(words[order])]

        available = np.bincount(self._class[self._shortest_first], minlength=_CLASSES)
        plans = np.indices((1, *(available[1:].clip(max=size) + 1))).reshape(_CLASSES, -1).T
        plans[:, 0] = size - plans.sum(axis=1)  # The class outside every subset takes the rest.
        plans = plans[(plans[:, 0] >= 0) & (plans[:, 0] <= available[0])]
        plans = plans[self._cheapest(plans, self._shortest_first)[0] <= budget]
        missed = np.zeros(len(plans), np.intp)
        for aspect in asked:
            inside = plans @ (np.arange(_CLASSES) >> aspect & 1)
            missed += (inside >= needed(size, len(subsets[aspect]))) != (code[aspect] == "1")
        self.misses = int(missed.min())
        self._plans = plans[missed == self.misses]

    def keep_those_near(self, indices: Sequence[int]) -> None:
        """A long summary has too many plans to follow, so keep the ones most like this set's."""
        counts = np.bincount(self._class[list(indices)], minlength=_CLASSES)
        self._plans = self._plans[np.argsort(np.abs(self._plans - counts).sum(axis=1), kind="stable")[:_MOST_PLANS]]

    def allowed(self, chosen: np.ndarray) -> np.ndarray:
        """For each set, given as a row of flags, the sentences after which some plan can still be completed."""
        return np.array([self._words <= self._longest(flags)[self._class] for flags in chosen])

    def _longest(self, chosen: np.ndarray) -> np.ndarray:
        """For each class, the most words that its next sentence may have; negative if it may give none."""
        left = self._plans - np.bincount(self._class[chosen], minlength=_CLASSES)
        left = left[(left >= 0).all(axis=1)]
        cost, last = self._cheapest(left, self._shortest_first[~chosen[self._shortest_first]])
        spare = (self._budget - self._words[chosen].sum() - cost)[:, None]
        # A longer sentence takes the place of the longest one that the cheapest completion draws from its class.
        return np.where((left > 0) & (spare >= 0), spare + last, -1).max(axis=0)

    def _cheapest(self, plans: np.ndarray, pool: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fewest words that fill each plan from the pool, and the length of the last one taken from each class."""
        lengths = np.append(0, self._words[pool])
        totals = lengths.cumsum()
        starts = np.searchsorted(self._class[pool], np.arange(_CLASSES))
        return (totals[starts + plans] - totals[starts]).sum(axis=1), lengths[starts + plans]
