"""The editor's network, written once for two libraries: torch trains it and numpy runs it.

Each word's state is mixed with its neighbours', and with the mean of its clause, its sentence, its summary and its
other occurrences. Means ignore order, so shuffling a summary's sentences changes no prediction.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from subaspect.denoiser.features import NUMBERS, SYMBOLS

Array = Any
"""A numpy array or a torch tensor."""

COUNTS = 4
"""A word gets a probability of being in the reference at least once, twice, … this many times."""
_BLOCKS = (("sentence", "unigram"), ("clause", "sentence", "summary", "unigram"))
_HEADS = {"unigram": COUNTS, "bigram": 1, "sentence": 1, "summary": 2}


class Operations(NamedTuple):
    """What the two libraries spell differently."""

    take: Callable[[Array, Array], Array]
    """The rows at the given indices."""
    mean: Callable[[Array, Array], Array]
    """The mean row of each group, given each row's group."""
    relu: Callable[[Array], Array]


class Outputs(NamedTuple):
    """Logits, but for `length`."""

    unigrams: Array
    bigrams: Array
    noise: Array
    """For each sentence: it was slipped into a summary that a person wrote."""
    extract: Array
    """For each summary: its sentences were copied from the article."""
    length: Array
    """For each summary: the logarithm of the words in its reference, over `TYPICAL_LENGTH`."""


TYPICAL_LENGTH = 50


def shapes(words: int, width: int) -> dict[str, tuple[int, ...]]:
    """The network's weights, given the size of the lexicon."""
    sizes: dict[str, tuple[int, ...]] = {"embedding": (SYMBOLS + 1 + words, width), "numbers": (NUMBERS, width)}
    for block, groups in enumerate(_BLOCKS):
        sizes |= {f"{block}_{source}": (width, width) for source in ("self", "previous", "next", *groups)}
        sizes[f"{block}_bias"] = (width,)
    for head, outputs in _HEADS.items():
        sizes |= {f"{head}_hidden": (width, width), f"{head}_hidden_bias": (width,)}
        sizes |= {f"{head}_output": (width, outputs), f"{head}_output_bias": (outputs,)}
    return sizes | {"pair": (width, width)}


def forward(weights: Mapping[str, Array], inputs: Mapping[str, Array], operations: Operations) -> Outputs:
    take, mean, relu = operations
    state = inputs["numbers"] @ weights["numbers"]
    symbols = inputs["symbols"]
    state = state + take(weights["embedding"], symbols.reshape(-1)).reshape(*symbols.shape, -1).sum(1)
    for block, groups in enumerate(_BLOCKS):
        update = state @ weights[f"{block}_self"] + weights[f"{block}_bias"]
        for neighbour in ("previous", "next"):
            update = update + take(state, inputs[neighbour]) @ weights[f"{block}_{neighbour}"]
        for group in groups:
            update = update + take(mean(state, inputs[group]) @ weights[f"{block}_{group}"], inputs[group])
        state = state + relu(update)

    def head(group: str, rows: Array) -> Array:
        hidden = relu(mean(rows, inputs[group]) @ weights[f"{group}_hidden"] + weights[f"{group}_hidden_bias"])
        return hidden @ weights[f"{group}_output"] + weights[f"{group}_output_bias"]

    pairs = state + take(state, inputs["next"]) @ weights["pair"]
    whole = head("summary", state)
    return Outputs(
        head("unigram", state), head("bigram", pairs)[:, 0], head("sentence", state)[:, 0], whole[:, 0], whole[:, 1]
    )
