"""Giving an aspect to oracle sentences that have none, by the cluster they fall in (Liu et al., section IV-C)."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError
from subaspect.labels.codes import ASPECTS, oracle_code
from subaspect.labels.settings import RelabelSettings
from subaspect.modelfile import ModelFile

Labelled = Mapping[str, Any]
"""A document's `vectors`, `oracle` and three subsets."""


class Relabeler:
    """A fitted encoder and its clusters. It runs without torch."""

    def __init__(self, model: ModelFile) -> None:
        self.weights, self.slope = model.weights, model.config["slope"]
        self.aspects = [cluster["aspect"] for cluster in model.config["clusters"]]

    def clusters(self, document: Labelled) -> list[int]:
        """The cluster of each oracle sentence."""
        latents = _latents(_pairs(document), self.weights, self.slope)
        return np.linalg.norm(latents[:, None] - self.weights["centres"], axis=2).argmin(axis=1).tolist()

    def code(self, document: Labelled) -> str:
        """The oracle's code once its unmapped sentences have their clusters' aspects."""
        subsets = {aspect: set(document[aspect]) for aspect in ASPECTS}
        mapped = set().union(*subsets.values())
        for sentence, cluster in zip(document["oracle"], self.clusters(document), strict=True):
            if sentence not in mapped and self.aspects[cluster]:
                subsets[self.aspects[cluster]].add(sentence)
        return oracle_code(document["oracle"], list(subsets.values()))


def fit_relabeler(
    documents: Iterable[Labelled], settings: RelabelSettings, encoder: EncoderSettings, seed: int, device: str = "cpu"
) -> ModelFile:
    """Fit on the documents' first `settings.sample` oracle sentences."""
    from sklearn.cluster import KMeans

    from subaspect.labels.autoencoder import SLOPE, train_encoder
    from subaspect.training.task import arrays

    parts: list[np.ndarray] = []
    membership: list[list[bool]] = []
    for document in documents:
        parts.append(_pairs(document))
        membership += [[sentence in document[aspect] for aspect in ASPECTS] for sentence in document["oracle"]]
        if len(membership) >= settings.sample:
            break
    if len(membership) < settings.clusters:
        raise SubaspectError(
            f"The training oracles have {len(membership)} sentences, too few for {settings.clusters} clusters. "
            "Add documents, or lower encoder.threshold."
        )
    pairs = np.concatenate(parts)
    mean, spread = pairs.mean(axis=0), np.sqrt(pairs.var(axis=0).mean() + 1e-12)
    weights = {"mean": mean, "spread": np.array(spread)}
    weights |= arrays(train_encoder((pairs - mean) / spread, settings, seed, device))
    means = KMeans(settings.clusters, n_init=10, random_state=seed).fit(_latents(pairs, weights, SLOPE))
    members = np.array(membership)
    clusters = [_makeup(members[means.labels_ == k], members, settings.margin) for k in range(settings.clusters)]
    config = {"encoder": encoder.model_dump(), "slope": SLOPE, "clusters": clusters}
    return ModelFile("relabeler", config, weights | {"centres": means.cluster_centers_})


def dominant_aspect(shares: Sequence[float], overall: Sequence[float], margin: float) -> str | None:
    """Importance or diversity, if its lift in a cluster is over 1 and `margin` over the other's."""
    lifts = [share / whole if whole else 0 for share, whole in zip(shares[:2], overall[:2], strict=True)]
    if max(lifts) <= 1 or max(lifts) - min(lifts) <= margin:
        return None
    return ASPECTS[lifts.index(max(lifts))]


def _makeup(inside: np.ndarray, everywhere: np.ndarray, margin: float) -> dict[str, Any]:
    counts = inside.sum(axis=0)
    return {
        "sentences": len(inside),
        **dict(zip(ASPECTS, counts.tolist(), strict=True)),
        "unmapped": int((~inside.any(axis=1)).sum()),
        "aspect": dominant_aspect(counts / max(1, len(inside)), everywhere.mean(axis=0), margin),
    }


def _pairs(document: Labelled) -> np.ndarray:
    """[document vector; sentence vector] for each oracle sentence."""
    sentences = document["vectors"][document["oracle"]]
    return np.hstack([np.broadcast_to(document["vectors"].mean(axis=0), sentences.shape), sentences])


def _latents(pairs: np.ndarray, weights: Mapping[str, np.ndarray], slope: float) -> np.ndarray:
    hidden = (pairs - weights["mean"]) / weights["spread"] @ weights["0.weight"].T + weights["0.bias"]
    return expit(np.maximum(hidden, slope * hidden) @ weights["2.weight"].T + weights["2.bias"])
