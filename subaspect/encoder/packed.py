"""BERT's layers over sentences of several lengths at once, without padding.

All but attention treats each token alone, so the tokens are laid end to end and the weights are read once for them all.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
"""The architectures whose layers are laid out as this module expects."""


def hidden_states(model: Any, groups: Sequence[torch.Tensor], layers: Sequence[int]) -> list[list[torch.Tensor]]:
    """For each group of token ids of one length, the output of each of `layers`. No later layer is run."""
    sizes = [group.numel() for group in groups]

    def unpack(tokens: torch.Tensor) -> list[torch.Tensor]:
        return [part.unflatten(0, group.shape) for part, group in zip(tokens.split(sizes), groups, strict=True)]

    def heads(tokens: torch.Tensor) -> list[torch.Tensor]:
        return [part.transpose(1, 2) for part in unpack(tokens.unflatten(1, (model.config.num_attention_heads, -1)))]

    tokens = torch.cat([model.embeddings(input_ids=group).flatten(0, 1) for group in groups])
    found = {}
    for number, layer in enumerate(model.encoder.layer[: max(layers)], 1):
        own = layer.attention.self
        attended = map(scaled_dot_product_attention, *(heads(part(tokens)) for part in (own.query, own.key, own.value)))
        context = torch.cat([part.transpose(1, 2).reshape(-1, tokens.shape[1]) for part in attended])
        tokens = layer.attention.output(context, tokens)
        tokens = layer.output(layer.intermediate(tokens), tokens)
        if number in layers:
            found[number] = unpack(tokens)
    return [[found[number][index] for number in layers] for index in range(len(groups))]
