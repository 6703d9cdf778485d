"""Settings of the synthetic noise."""

import math
from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveInt, field_validator

from subaspect.section import Pretrained, Section

Kind = Literal["repeat", "replace", "extra"]


class NoiseSettings(Section):
    kind: Literal[Kind, "mixture"] = Field("mixture", description="What is done to a summary to make it noisy.")
    distribution: tuple[NonNegativeFloat, ...] = Field(
        (0.15, 0.85), description="The probability of 0, 1, 2, … noisy sentences in a summary."
    )
    copies: PositiveInt = Field(3, description="Noisy copies of each summary.")
    weights: dict[Kind, NonNegativeFloat] = Field(
        {"repeat": 1.0, "replace": 1.0, "extra": 1.0},
        description="How often a mixture draws each kind. A kind that is left out is never drawn.",
    )
    paraphraser: Pretrained = Field(
        "none",
        min_length=1,
        description="What rewords an extra sentence: `none`, `trained` (on the oracle's sentence pairs), "
        "or the name or folder of a Hugging Face sequence-to-sequence model.",
    )

    @field_validator("distribution")
    @classmethod
    def _sums_to_one(cls, distribution: tuple[float, ...]) -> tuple[float, ...]:
        if not math.isclose(sum(distribution), 1, abs_tol=0.011):  # Thirds may be typed as 0.33.
            raise ValueError(f"the probabilities must add up to 1, not {sum(distribution):g}")
        return distribution

    @field_validator("weights")
    @classmethod
    def _draws_something(cls, weights: dict[Kind, float]) -> dict[Kind, float]:
        if not any(weights.values()):
            raise ValueError("at least one kind needs a weight above 0")
        return weights
