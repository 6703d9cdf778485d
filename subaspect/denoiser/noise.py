"""Noisy copies of clean summaries, for a denoiser to learn from (Nikolov et al., section 3)."""

import random
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from subaspect.denoiser.noise_settings import NoiseSettings
from subaspect.hashing import seeded
from subaspect.metrics.rouge import lcs_length, tokens

Paraphrase = Callable[[list[str]], list[str]]
Noisy = list[tuple[str, int]]
"""Sentences, each with the index of the clean one that it is or replaces."""

ADDED = -1


def closest(sentences: list[str], reference: list[str]) -> list[int]:
    """For each reference sentence, the first source sentence with the highest ROUGE-L recall of it."""
    source = [tokens(sentence) for sentence in sentences]
    common = ([lcs_length(target, words) for words in source] for target in map(tokens, reference))
    return [lengths.index(max(lengths)) for lengths in common]


class _Summary:
    """A clean summary and its article. Each kind of noise touches `count` sentences, or as many as there are."""

    def __init__(self, article: list[str], clean: list[str]) -> None:
        self.article = article
        self.clean = clean

    @cached_property
    def places(self) -> list[int]:
        return closest(self.article, self.clean)

    def unchanged(self) -> Noisy:
        return [(sentence, i) for i, sentence in enumerate(self.clean)]

    def repeat(self, count: int, rng: random.Random) -> Noisy:
        return self.unchanged() + [(sentence, ADDED) for sentence in rng.choices(self.clean, k=count)]

    def replace(self, count: int, rng: random.Random) -> Noisy:
        noisy = self.unchanged()
        for i in _sample(len(self.clean), count, rng):
            noisy[i] = (self.article[self.places[i]], i)
        return noisy

    def extra(self, count: int, rng: random.Random) -> Noisy:
        noisy = self.unchanged()
        # From the last to the first, so that an insertion moves no place that is still to be used.
        for pick in sorted(_sample(len(self.article), count, rng), reverse=True):
            noisy.insert(sum(place <= pick for place in self.places), (self.article[pick], ADDED))
        return noisy


def _sample(size: int, count: int, rng: random.Random) -> list[int]:
    return rng.sample(range(size), min(count, size))


def add_noise(
    rows: Iterable[dict[str, Any]], settings: NoiseSettings, seed: int, paraphrase: Paraphrase | None = None
) -> list[dict[str, Any]]:
    """Make `settings.copies` noisy rows from each row with `id`, `sentences` and `reference`.

    A noisy row has `id`, `copy`, `kind`, `noisy`, `clean` and `origin`: for each noisy sentence, the index of the
    clean one that it is or replaces, or -1 if it was added. What is drawn depends on the seed and the id alone.
    """
    weights = settings.weights if settings.kind == "mixture" else {settings.kind: 1.0}
    kinds = sorted(weights)
    made = []
    for row in rows:
        summary = _Summary(list(row["sentences"]), list(row["reference"]))
        noises = {"repeat": summary.repeat, "replace": summary.replace, "extra": summary.extra}
        rng = seeded("noise", seed, row["id"])
        for copy in range(settings.copies):
            [kind] = rng.choices(kinds, [weights[kind] for kind in kinds])
            [count] = rng.choices(range(len(settings.distribution)), settings.distribution)
            noisy = noises[kind](count, rng)
            made.append(
                {
                    "id": row["id"],
                    "copy": copy,
                    "kind": kind,
                    "noisy": [sentence for sentence, _ in noisy],
                    "clean": summary.clean,
                    "origin": [origin for _, origin in noisy],
                }
            )
    if paraphrase:
        _reword_extras(made, paraphrase)
    return made


def _reword_extras(rows: list[dict[str, Any]], paraphrase: Paraphrase) -> None:
    """Paraphrase in one call, so that the model can fill its batches."""
    extras = [
        (row["noisy"], i)
        for row in rows
        if row["kind"] == "extra"
        for i, origin in enumerate(row["origin"])
        if origin == ADDED
    ]
    for (noisy, i), reworded in zip(extras, paraphrase([noisy[i] for noisy, i in extras]), strict=True):
        noisy[i] = reworded.strip() or noisy[i]
