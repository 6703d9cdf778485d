"""The editor's network, written once for two libraries: torch trains it and numpy runs it.

Each block mixes a word's state with its neighbours', and with the mean of its clause, its sentence, its summary or its
other occurrences. Means ignore order, so the network cannot learn that noise comes last.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from subaspect.denoiser.features import NUMBERS, SYMBOLS

Array = Any
"""A numpy array or a torch tensor."""

COUNTS = 4
"""A word gets a probability of being in the reference at least once, twice, … this many times."""
TYPICAL_LENGTH = 50
_BLOCKS = (("clause", "sentence", "unigram"), ("sentence", "summary"), ("clause", "sentence", "summary", "unigram"))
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

    def block(number: int, state: Array) -> Array:
        update = state @ weights[f"{number}_self"] + weights[f"{number}_bias"]
        for neighbour in ("previous", "next"):
            update = update + take(state, inputs[neighbour]) @ weights[f"{number}_{neighbour}"]
        for group in _BLOCKS[number]:
            update = update + take(mean(state, inputs[group]) @ weights[f"{number}_{group}"], inputs[group])
        return state + relu(update)

    def head(group: str, state: Array) -> Array:
        hidden = relu(mean(state, inputs[group]) @ weights[f"{group}_hidden"] + weights[f"{group}_hidden_bias"])
        return hidden @ weights[f"{group}_output"] + weights[f"{group}_output_bias"]

    symbols = inputs["symbols"]
    embedded = take(weights["embedding"], symbols.reshape(-1)).reshape(*symbols.shape, -1).sum(1)
    state = block(1, block(0, embedded + inputs["numbers"] @ weights["numbers"]))
    words = block(2, state + inputs["order"] @ weights["order"] if "order" in inputs else state)
    pairs = words + take(words, inputs["next"]) @ weights["pair"]
    extract, length = head("summary", state).T
    return Outputs(head("unigram", words), head("bigram", pairs)[:, 0], head("sentence", state)[:, 0], extract, length)
