"""The overlap baseline (Nikolov et al., section 4)."""

from subaspect.denoiser.edits import Edit
from subaspect.metrics.repetition import REPEATED, words_and_marks


def drop_overlapping(sentences: list[str]) -> list[Edit]:
    """Delete each sentence that has most of its distinct words in one sentence already kept."""
    kept: list[set[str]] = []
    edits = []
    for sentence in sentences:
        words = set(words_and_marks(sentence))
        if any(len(words & other) > REPEATED * len(words) for other in kept):
            edits.append(Edit.delete(sentence))
        else:
            kept.append(words)
            edits.append(Edit.keep(sentence))
    return edits
