import random
from itertools import combinations

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer
from scipy.spatial import ConvexHull
from sklearn.decomposition import PCA

from subaspect.labels import subsets
from subaspect.labels.codes import oracle_code, summary_code
from subaspect.labels.document import label
from subaspect.labels.oracle import rouge_oracle


def vectors(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rng.integers(4, 40), 16)).astype(np.float32)


@pytest.mark.parametrize("seed", range(20))
def test_importance_is_the_highest_mean_pearson_correlation(seed):
    rows = vectors(seed)
    assert subsets.importance(rows, 3) == sorted(np.argsort(-np.corrcoef(rows).sum(axis=1))[:3])


@pytest.mark.parametrize("seed", range(20))
def test_diversity_is_the_hull_after_pca(seed):
    rows = vectors(seed)
    assert subsets.diversity(rows) == sorted(ConvexHull(PCA(2, svd_solver="full").fit_transform(rows)).vertices)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([[1, 2, 3]], [0]),
        ([[1, 2, 3], [0, 0, 1]], [0, 1]),
        ([[1, 2, 3]] * 5, [0]),
        ([[1, 2, 3], [3, 6, 9], [0, 0, 0], [2, 4, 6]], [1, 2]),
        ([[0, 0, 0], [1, 0, 0], [0, 0, 0], [0, 1, 0], [1, 0, 0]], [0, 1, 3]),
    ],
)
def test_diversity_of_few_identical_or_collinear_points(points, expected):
    rows = np.array(points, np.float32)
    assert subsets.diversity(rows) == expected
    assert len(subsets.importance(rows, 3)) == min(3, len(points))


@pytest.mark.parametrize(
    ("summary", "generated", "oracle"),
    [
        ([0, 9], "011", "011"),
        ([0, 7, 9], "000", "000"),
        ([0, 1, 5, 6], "101", "101"),
        ([0, 1, 5, 6, 7], "100", "101"),
        ([0, 1, 2, 8, 9, 10], "011", "011"),
        ([], "000", "000"),
    ],
)
def test_codes(summary, generated, oracle):
    given = ([5, 6], [8, 9], [0, 1, 2, 3])
    assert (summary_code(summary, given), oracle_code(summary, given)) == (generated, oracle)


def test_the_oracle_drops_weak_matches_and_collapses_duplicates():
    labels = label(vectors(0), [7, 2, 7, 1], [0.9, 0.5, 0.8, 0.49], threshold=0.5, default_length=3)
    assert (labels["matches"], labels["oracle"], labels["position"]) == ([7, 2, 7, -1], [2, 7], [0, 1, 2, 3])
    assert len(labels["importance"]) == 2
    assert labels["code"][2] == "1"


def test_without_a_reference_there_are_subsets_only():
    labels = label(vectors(0), [], [], threshold=0.5, default_length=3)
    assert (labels["oracle"], labels["code"], len(labels["importance"])) == (None, None, 3)


@pytest.mark.parametrize("seed", range(10))
def test_the_rouge_oracle_is_greedy_on_rouge_scores_figures(seed):
    rng, scorer = random.Random(seed), RougeScorer(["rouge1", "rouge2"], use_stemmer=True)
    words = ["cats", "cat", "running", "runs", "the", "a", "dog", "river", "bridge", "closed", "on", "friday"]
    *sentences, reference = (" ".join(rng.choices(words, k=rng.randint(3, 14))) for _ in range(7))

    def score(indices):
        found = scorer.score(reference, "\n".join(sentences[index] for index in sorted(indices)))
        return found["rouge1"].fmeasure + found["rouge2"].fmeasure

    chosen = rouge_oracle(sentences, [reference])
    assert max(map(score, combinations(chosen, 1))) == pytest.approx(max(score([index]) for index in range(6)))
    assert len(chosen) == 3 or all(score({*chosen, index}) <= score(chosen) + 1e-9 for index in range(6))
    assert rouge_oracle(sentences, ["nothing shared"]) == []
