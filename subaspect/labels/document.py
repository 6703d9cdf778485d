"""All of one document's labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from subaspect.labels import subsets
from subaspect.labels.codes import ASPECTS, oracle_code

DROPPED = -1


def label(
    vectors: np.ndarray, best_source: Sequence[int], best_recall: Sequence[float], threshold: float, default_length: int
) -> dict[str, Any]:
    """The BERTScore oracle, the three subsets and the code, from each reference sentence's best source sentence.

    Without a reference, only the subsets are given.
    """
    pairs = zip(best_source, best_recall, strict=True)
    matches = [int(source) if recall >= threshold else DROPPED for source, recall in pairs]
    oracle = sorted(set(matches) - {DROPPED})
    found = (
        subsets.importance(vectors, len(oracle) or default_length),
        subsets.diversity(vectors),
        subsets.position(len(vectors)),
    )
    labels = {"matches": matches, "oracle": oracle, "code": oracle_code(oracle, found)}
    return dict(zip(ASPECTS, found, strict=True)) | (labels if matches else dict.fromkeys(labels))
