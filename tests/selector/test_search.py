from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from subaspect.errors import SubaspectError
from subaspect.labels.codes import CODES, summary_code
from subaspect.selector.constraints import misses
from subaspect.selector.search import search


def additive(scores):
    return lambda chosen: (chosen @ scores)[:, None] + scores


def random_case(seed, size):
    random = np.random.default_rng(seed)
    ranking = random.permutation(size).tolist()
    hull = np.flatnonzero(random.random(size) < 0.4).tolist()
    words = random.integers(1, 15, size).astype(float)
    words[1:][random.random(size - 1) < 0.1] = np.inf
    return random.normal(size=size), words, lambda length: (ranking[:length], hull, range(min(4, size)))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.integers(0, 10**6),
    st.integers(1, 9),
    st.text("01x", min_size=3, max_size=3),
    st.none() | st.integers(1, 7),
    st.none() | st.integers(1, 60),
)
def test_no_set_within_the_length_is_nearer_to_the_code(seed, size, code, count, budget):
    scores, words, subsets = random_case(seed, size)
    usable = np.flatnonzero(np.isfinite(words)).tolist()
    sets = [s for k in range(1, size + 1) for s in combinations(usable, k) if words[list(s)].sum() <= (budget or 999)]
    if not sets:
        with pytest.raises(SubaspectError, match="No sentence fits"):
            search(additive(scores), code, subsets, words, count, budget)
        return
    if count:
        length = min(count, len(sets[-1]))
        sets = [s for s in sets if len(s) == length]

    def distance(indices):
        return misses(code, summary_code(indices, subsets(len(indices))))

    found = search(additive(scores), code, subsets, words, count, budget)
    assert tuple(found) in sets
    assert distance(found) == min(map(distance, sets))


def test_the_set_found_is_nearly_always_the_best_that_keeps_the_code():
    best_found = []
    for seed in range(12):
        scores, words, subsets = random_case(seed, 14)
        triples = [list(s) for s in combinations(np.flatnonzero(np.isfinite(words)).tolist(), 3)]
        for code in CODES:
            if keeping := [s for s in triples if summary_code(s, subsets(3)) == code]:
                best = max(keeping, key=lambda s: scores[s].sum())
                best_found.append(search(additive(scores), code, subsets, words, 3, None) == best)
    assert np.mean(best_found) > 0.9


def test_a_long_summary_of_a_long_document_keeps_its_code():
    random = np.random.default_rng(0)
    scores, words = random.random(2000), random.integers(3, 40, 2000).astype(float)

    def subsets(length):
        return range(100, 100 + length), range(50, 2000, 150), range(4)

    for code in ("111", "110", "001"):
        found = search(additive(scores), code, subsets, words, 40, 900)
        assert (len(found), summary_code(found, subsets(40))) == (40, code)
        assert words[found].sum() <= 900


def test_one_long_sentence_does_not_use_up_a_budget_that_short_ones_would_fill_better():
    matches, words = np.array([9.0] * 5 + [2.0] * 10), np.array([100.0] * 5 + [10.0] * 10)

    def f1(chosen):
        return additive(matches)(chosen) / (additive(words)(chosen) + 100)

    assert search(f1, "xxx", lambda length: ([], [], []), words, None, 100) == list(range(5, 15))
