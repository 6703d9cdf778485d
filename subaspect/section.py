"""The base of every group of settings."""

import os
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict


def _anchored(name: str) -> str:
    folder = os.path.abspath(os.path.expanduser(name))
    return folder if os.path.isfile(os.path.join(folder, "config.json")) else name


Pretrained = Annotated[str, AfterValidator(_anchored)]
"""A Hugging Face model's name or folder. A folder is made absolute, since workers run in other directories."""


class Section(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
