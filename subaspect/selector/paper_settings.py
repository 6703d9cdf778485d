"""Settings of the paper's selector."""

from typing import Literal

from pydantic import Field, PositiveInt

from subaspect.section import Section
from subaspect.training.settings import TrainingSettings


class PaperSettings(Section):
    architecture: Literal["bilstm", "transformer"] = "bilstm"
    hidden: int = Field(256, gt=0, multiple_of=8, description="Width of a layer, both directions together.")
    layers: PositiveInt = 2
    dropout: float = Field(0.2, ge=0, lt=1)
    training: TrainingSettings = TrainingSettings(epochs=8, batch_size=32, learning_rate=1e-3)
