"""The three subsets of a document's sentences (Liu et al., section IV-B)."""

import numpy as np

LEAD = 4
_TINY = 1e-9


def position(count: int, lead: int = LEAD) -> list[int]:
    """The document's first sentences."""
    return list(range(min(count, lead)))


def importance_ranking(vectors: np.ndarray) -> np.ndarray:
    """Sentences by their mean Pearson correlation to the others, highest first."""
    centred = vectors - vectors.mean(axis=1, keepdims=True, dtype=np.float64)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), _TINY)
    # A correlation is a dot product of these rows, so their sum takes the place of the square matrix.
    totals = unit @ unit.sum(axis=0) - (unit * unit).sum(axis=1)
    return np.argsort(-totals.round(9), kind="stable")


def importance(vectors: np.ndarray, k: int) -> list[int]:
    """The `k` sentences most correlated with the others, in document order."""
    return sorted(importance_ranking(vectors)[:k].tolist())


def diversity(vectors: np.ndarray) -> list[int]:
    """The vertices of the convex hull after PCA to two dimensions.

    Of identical points the first counts. Collinear points give the two ends of their line.
    """
    from scipy.spatial import ConvexHull

    first: dict[bytes, int] = {}
    for index, vector in enumerate(vectors):
        first.setdefault(vector.tobytes(), index)
    distinct = np.array(list(first.values()), dtype=np.int64)
    if len(distinct) < 3:
        return distinct.tolist()
    points = _principal_plane(vectors[distinct].astype(np.float64))
    spread = np.ptp(points, axis=0)
    if spread[1] <= 1e-5 * spread[0]:
        corners = np.array([points[:, 0].argmin(), points[:, 0].argmax()])
    else:
        corners = ConvexHull(points).vertices
    return sorted(set(distinct[corners].tolist()))


def _principal_plane(vectors: np.ndarray) -> np.ndarray:
    """PCA through the smaller of the two Gram matrices, which keeps long documents linear in time."""
    centred = vectors - vectors.mean(axis=0)
    if len(centred) > centred.shape[1] > 1:
        return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    values, directions = np.linalg.eigh(centred @ centred.T)
    return directions[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))
