"""The network that predicts which of a document's words and bigrams its reference summary would hold.

It is written once, over the few operations of `Layers`: NumPy runs it for users, and PyTorch trains it. Documents
are joined end to end, so nothing is padded.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from subaspect.selector.settings import SetSettings

Array = Any
"""A NumPy array or a PyTorch tensor."""
USES = 5
"""A word is predicted to be in the reference at least once, at least twice, and so on up to this."""


class Prediction(NamedTuple):
    unigrams: Array
    """For each distinct word, the odds of each number of uses."""
    bigrams: Array
    """For each distinct bigram, the odds of one use."""
    log_length: Array
    """For each document, the logarithm of its reference's length over the usual one."""


class Layers:
    """The operations, in NumPy."""

    def __init__(self, weights: Any) -> None:
        """`weights` maps names to arrays."""
        self.weights = weights

    def linear(self, name: str, x: Array, width: int) -> Array:
        return x @ self.weights[f"{name}_weight"] + self.weights[f"{name}_bias"]

    def take(self, x: Array, rows: Array) -> Array:
        return x.take(rows, axis=0)

    def total(self, x: Array, groups: Array) -> Array:
        """The sum of each group's rows."""
        width = x.shape[1]
        sums = np.zeros((groups.max() + 1) * width, x.dtype)
        np.add.at(sums, (groups[:, None] * width + np.arange(width)).ravel(), x.ravel())  # Fast in one dimension only.
        return sums.reshape(-1, width)

    def join(self, *parts: Array) -> Array:
        return np.concatenate(parts, axis=1)

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def exp(self, x: Array) -> Array:
        return np.exp(x.clip(-20, 20))


def predict(layers: Layers, settings: SetSettings, batch: Mapping[str, Array]) -> Prediction:
    linear, take, total, join, relu = layers.linear, layers.take, layers.total, layers.join, layers.relu
    width, wide = settings.width, 2 * settings.width
    sentence, unigram, document = batch["sentence"], batch["unigram"], batch["document"]

    def convolve(name: str, x: Array, window: Array, size: int) -> Array:
        return relu(linear(name, take(x, window).reshape(len(x), -1), size))

    def normalize(x: Array) -> Array:
        return x * ((x * x).mean(1)[:, None] + 1e-3) ** -0.5

    vectors = take(layers.weights["words"], batch["word"]), take(layers.weights["marks"], batch["mark"])
    tokens = linear("tokens", join(*vectors, batch["token_features"], batch["token_order"]), width)
    tokens = tokens + convolve("context", tokens, batch["token_window"], width)
    inputs = [batch["sentence_features"], batch["sentence_order"], batch["blind"]]
    sentences = linear("sentences", join(*inputs, *([batch["vectors"]] if settings.use_encoder else [])), wide)

    for step in range(settings.rounds):
        # A sentence hears from its tokens, its neighbours and the document's salient sentences.
        sentences = sentences + linear(f"gather{step}", total(tokens, sentence) / batch["size"], wide)
        sentences = sentences + convolve(f"neighbours{step}", normalize(sentences), batch["sentence_window"], wide)
        state = normalize(sentences)
        salience = batch["scale"] / (1 + layers.exp(1 - linear(f"salience{step}", state, 1)))
        gist = total(state * salience, document) / (total(salience, document) + 0.1)
        whole = take(gist, document)
        sentences = sentences + relu(linear(f"document{step}", join(state, whole, state * whole, salience), wide))

        # A token hears from its sentence, from the same word's other uses and from the tokens beside it.
        tokens = tokens + take(linear(f"spread{step}", normalize(sentences), width), sentence)
        weight = take(salience, sentence)
        evidence = total(weight, unigram) + 0.5
        words = relu(linear(f"uses{step}", join(total(tokens * weight, unigram) / evidence, 1 / evidence), width))
        tokens = tokens + take(words, unigram)
        tokens = tokens + convolve(f"context{step}", tokens, batch["token_window"], width)

    # Each use of an n-gram is one more way for it to reach the summary, so the uses' odds add up.
    odds = layers.exp(linear("odds", tokens, USES + 1) - 3) * take(batch["scale"], sentence)
    return Prediction(
        total(odds[:, :USES], unigram), total(odds[:, USES:], batch["bigram"]), linear("length", gist, 1)[:, 0]
    )


def join_documents(documents: Sequence[Mapping[str, np.ndarray]], blind: Sequence[bool]) -> dict[str, np.ndarray]:
    """Make one batch of documents' arrays, hiding the order of sentences in those that are `blind`."""
    batch = {
        name: np.concatenate([arrays[name] for arrays in documents], dtype="f4" if first.dtype.kind == "f" else "i8")
        for name, first in documents[0].items()
    }
    sizes = [len(arrays["word"]) for arrays in documents]
    for name in ("sentence", "unigram", "bigram"):
        counts = np.array([arrays[name].max() + 1 for arrays in documents])
        batch[name] += np.repeat(counts.cumsum() - counts, sizes)
    document = np.repeat(np.arange(len(documents)), [len(arrays["scale"]) for arrays in documents])
    hidden = np.array(blind)[document]
    batch["sentence_order"][hidden] = 0
    batch["token_order"][hidden[batch["sentence"]]] = 0
    return batch | {
        "document": document,
        "blind": hidden[:, None].astype(np.float32),
        "size": np.bincount(batch["sentence"])[:, None].astype(np.float32) + 3,
        "token_window": _window(np.diff(batch["sentence"]) == 0),
        "sentence_window": _window((np.diff(document) == 0) & ~hidden[1:]),
    }


def _window(linked: np.ndarray) -> np.ndarray:
    """For each row in turn: the one before, itself and the one after. It stands in for a missing neighbour."""
    rows = np.arange(len(linked) + 1)
    return np.stack([rows - np.append(False, linked), rows, rows + np.append(linked, False)], axis=1).ravel()
