"""Settings of the paper's selector."""

from typing import Literal

from pydantic import Field, PositiveInt

from subaspect.section import Section
from subaspect.training.settings import TrainingSettings


class PaperSettings(Section):
    architecture: Literal["bilstm", "transformer"] = Field("bilstm", description="`bilstm` or `transformer`.")
    hidden: int = Field(256, gt=0, multiple_of=8, description="Width of a layer, both directions together.")
    layers: PositiveInt = Field(2, description="Layers of either architecture.")
    dropout: float = Field(0.2, ge=0, lt=1, description="Dropout on the vectors, between layers and before the output.")
    subset_inputs: bool = Field(
        True,
        description="Tell the network which subsets each sentence is in. The paper does not, "
        "but on a few thousand documents the importance and diversity bits do nothing without it.",
    )
    training: TrainingSettings = TrainingSettings(epochs=8, batch_size=32, learning_rate=1e-3)
