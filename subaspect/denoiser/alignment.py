"""The edits of a model that writes a new summary, found by aligning its sentences to the input's."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from subaspect.denoiser.edits import Edit
from subaspect.denoiser.tokens import tokenize


def align(sentences: list[str], rewritten: list[str]) -> list[Edit]:
    """One edit for each of `sentences`, whose texts in order are all of `rewritten`."""
    rewritten = [text for text in rewritten if text.strip()]
    if not rewritten:
        return [Edit.keep(sentence) for sentence in sentences]
    surplus = rewritten[len(sentences) - 1 :]
    rewritten = rewritten[: len(sentences) - 1] + ([" ".join(surplus)] if surplus else [])
    before, after = [tokenize(text) for text in sentences], [tokenize(text) for text in rewritten]
    shared = np.array([[len({*old} & {*new}) / len({*old, *new}) for new in after] for old in before])
    # Of equal sentences, the first is the one that was kept.
    sources, _ = linear_sum_assignment(shared - 1e-6 * np.arange(len(before))[:, None], maximize=True)
    edits = [Edit.delete(sentence) for sentence in sentences]
    for i, text, tokens in zip(sources, rewritten, after, strict=True):
        edits[i] = Edit.keep(sentences[i]) if tokens == before[i] else Edit("modified", text)
    return edits
