"""From each document's statistics to a table of means, intervals and paired tests, in bounded memory."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from itertools import islice
from typing import Any

import numpy as np

from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.metrics.measures import MEASURES

FORMAT = 1
RESAMPLES = 1000
_BATCH = 512

Table = dict[str, Any]
Statistics = Mapping[str, float | None]


class Tally:
    """Running sums for several systems over the same documents.

    Each document draws, from the seed and its id alone, a Poisson weight for each bootstrap resample and a coin for
    each trial of the randomization test. Order and sharding therefore change nothing, and tallies can be merged.
    """

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self.documents = 0
        # For each system: [numerator or denominator, measure, the plain sum + resamples + trials].
        self._sums: dict[str, np.ndarray] = {}

    def add(self, rows: Iterable[tuple[str, Mapping[str, Statistics]]]) -> None:
        """Count documents, each given as its id and every system's statistics."""
        stream = iter(rows)
        while batch := list(islice(stream, _BATCH)):
            weights = np.array([self._weights(id) for id, _ in batch])
            for system in dict.fromkeys(system for _, systems in batch for system in systems):
                fractions = np.array([_fractions(systems.get(system) or {}) for _, systems in batch])
                self._sums[system] = self._sums.get(system, 0) + np.tensordot(fractions.T, weights, 1)
            self.documents += len(batch)

    def merge(self, other: "Tally") -> None:
        """Take in a tally of other documents, made with the same seed."""
        self.documents += other.documents
        for system, sums in other._sums.items():
            self._sums[system] = self._sums.get(system, 0) + sums

    def table(self, baseline: str | None = None, notes: Iterable[str] = ()) -> Table:
        """The table as plain data. `notes` join the signature."""
        if not self.documents:
            raise SubaspectError("There are no documents to score.")
        if baseline is not None and baseline not in self._sums:
            raise SubaspectError(f"The baseline {baseline!r} is not among the systems: {', '.join(self._sums)}.")
        systems: dict[str, dict[str, dict[str, float]]] = {}
        for system, sums in self._sums.items():
            systems[system] = {}
            for index, key in enumerate(MEASURES):
                if not sums[1, index, 0]:
                    continue
                cell = _estimate(_means(sums[:, index]))
                if baseline not in (None, system) and self._sums[baseline][1, index, 0]:
                    cell |= _compare(sums[:, index], self._sums[baseline][:, index])
                systems[system][key] = {name: round(float(value), 6) + 0.0 for name, value in cell.items()}
                systems[system][key]["count"] = int(sums[1, index, 0])
        signature = [
            f"subaspect:{version('subaspect')}",
            "rouge:rouge-score,f1,stem,Lsum",
            *notes,
            f"n:{self.documents}",
            f"ci:95,poisson-bootstrap,{RESAMPLES}",
            *([] if baseline is None else [f"test:paired-randomization,{RESAMPLES}"]),
            f"seed:{self.seed}",
        ]
        return {
            "format": FORMAT,
            "documents": self.documents,
            "baseline": baseline,
            "signature": "|".join(signature),
            "systems": systems,
        }

    def _weights(self, id: str) -> np.ndarray:
        random = np.random.default_rng(int(digest("bootstrap", self.seed, id), 16))
        return np.concatenate([[1.0], random.poisson(1, RESAMPLES), random.random(RESAMPLES) < 0.5])


def _fractions(statistics: Statistics) -> list[tuple[float, float]]:
    """What one document adds to each measure's numerator and denominator."""
    fractions = []
    for key, (_, per) in MEASURES.items():
        value = statistics.get(key)
        if value is None:
            fractions.append((0.0, 0.0))
        else:
            fractions.append((100 * value, statistics[per] or 0.0) if per else (value, 1.0))
    return fractions


def _ratio(sums: np.ndarray) -> np.ndarray:
    # On a handful of documents a resample can be empty.
    return sums[0] / np.where(sums[1] > 0, sums[1], np.nan)


def _means(sums: np.ndarray) -> np.ndarray:
    """The mean, followed by each resample's."""
    return _ratio(sums[:, : 1 + RESAMPLES])


def _estimate(means: np.ndarray) -> dict[str, float]:
    low, high = np.percentile(means[1:][np.isfinite(means[1:])], [2.5, 97.5])
    return {"mean": means[0], "low": low, "high": high}


def _compare(sums: np.ndarray, baseline: np.ndarray) -> dict[str, float]:
    """The difference with its interval, and how often swapping the two systems' outputs gives one as large."""
    difference = _estimate(_means(sums) - _means(baseline))
    swapped = sums[:, -RESAMPLES:] - baseline[:, -RESAMPLES:]
    trials = _ratio(sums[:, :1] - swapped) - _ratio(baseline[:, :1] + swapped)
    smaller = np.abs(trials) < abs(difference["mean"]) - 1e-9
    return {
        "difference": difference["mean"],
        "difference_low": difference["low"],
        "difference_high": difference["high"],
        "p": (1 + RESAMPLES - smaller.sum()) / (1 + RESAMPLES),
    }
