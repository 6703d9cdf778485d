"""Settings of the encoder-decoder. The defaults are the small model."""

from pydantic import Field, PositiveInt

from subaspect.section import Section
from subaspect.training.settings import TrainingSettings


class Seq2SeqSettings(Section):
    vocabulary: int = Field(2000, ge=256, description="Most BPE pieces, the 256 single bytes among them.")
    embedding: PositiveInt = Field(64, description="Size of a piece's vector.")
    hidden: PositiveInt = Field(96, description="Units in the decoder, and in each direction of the encoder.")
    copying: bool = Field(True, description="Let the decoder copy from its input. The paper's model cannot.")
    input_feeding: bool = Field(False, description="Feed each step's attention to the next step. Slower to train.")
    dropout: float = Field(0.0, ge=0, lt=1, description="Dropout on the pieces' vectors and before the output.")
    echo_dropout: float = Field(
        0.03,
        ge=0,
        le=0.5,
        description="Share of repeated pieces that the copy mechanism is not told of in training. "
        "More makes it delete looser repetitions.",
    )
    joined: float = Field(
        0.5, ge=0, le=0.5, description="Share of training summaries joined in twos, so that noise is not always last."
    )
    beam: PositiveInt = Field(5, description="Hypotheses that the search keeps.")
    max_pieces: PositiveInt = Field(
        1024, description="Longest input. A longer one is left out of training, and rewritten in parts."
    )
    training: TrainingSettings = TrainingSettings(epochs=2, batch_size=16, learning_rate=5e-3, decay=True, clip=1.0)
