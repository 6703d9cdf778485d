"""Settings of the training loop."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from subaspect.section import Section


class TrainingSettings(Section):
    epochs: PositiveInt = Field(10, description="Most passes over the training split.")
    batch_size: PositiveInt = Field(64, description="Examples in a step, over all workers.")
    learning_rate: PositiveFloat = Field(3e-4, description="AdamW's learning rate.")
    decay: bool = Field(False, description="Warm the learning rate up, then lower it linearly to zero.")
    weight_decay: NonNegativeFloat = Field(0.0, description="AdamW's weight decay.")
    clip: PositiveFloat = Field(5.0, description="Largest norm of the gradient.")
    patience: PositiveInt = Field(3, description="Stop after this many epochs without a better validation score.")
