"""Loading a Hugging Face encoder."""

from typing import Any

import torch
import transformers

from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError


def load(settings: EncoderSettings, dtype: torch.dtype) -> tuple[Any, Any]:
    """The tokenizer and the frozen model. Attention is fused wherever the architecture allows."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(settings.model)
        model = transformers.AutoModel.from_pretrained(settings.model, dtype=dtype)
    except (OSError, ValueError) as error:
        raise SubaspectError(f"The encoder '{settings.model}' could not be loaded: {error}") from error
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise SubaspectError(
            f"The encoder '{settings.model}' has no vocabulary. Save its tokenizer in that folder too."
        )
    if settings.layer > model.config.num_hidden_layers:
        raise SubaspectError(
            f"encoder.layer is {settings.layer}, but '{settings.model}' has {model.config.num_hidden_layers} layers."
        )
    return tokenizer, model.eval().requires_grad_(False)
