"""Settings of the denoisers."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings
from subaspect.section import Section
from subaspect.training.settings import TrainingSettings


class Thresholds(Section):
    """When the editor acts. They are stored with the model, and play no part in its training."""

    extract: float = Field(
        0.5, ge=0, le=1, description="A summary is shortened only when it is at least this likely to be an extract."
    )
    noise: float = Field(0.8, ge=0, le=1, description="A sentence at least this likely to be noise is deleted.")
    repeat: float = Field(
        0.7, gt=0, le=1, description="A sentence repeats the others when they hold this share of its distinct words."
    )
    sentence_margin: NonNegativeFloat = Field(0.3, description="Expected ROUGE points that a deletion must gain.")
    span_margin: NonNegativeFloat = Field(0.0, description="Expected ROUGE points that a cut must gain.")


class EditorSettings(Section):
    vocabulary: PositiveInt = Field(8000, description="Most words that get a vector of their own.")
    width: PositiveInt = Field(48, description="Size of a token's hidden state.")
    lexrank_share: float = Field(
        0.1, ge=0, le=1, description="Share of the training rows that also yield a LexRank summary, which is slow."
    )
    thresholds: Thresholds = Thresholds()
    training: TrainingSettings = TrainingSettings(epochs=2, batch_size=32, learning_rate=4e-3, decay=True, clip=1.0)


class DenoiserSettings(Section):
    kind: Literal["editor", "seq2seq"] = Field(
        "editor", description="`editor` only deletes sentences and spans. `seq2seq` is the paper's encoder-decoder."
    )
    editor: EditorSettings = EditorSettings()
    seq2seq: Seq2SeqSettings = Seq2SeqSettings()
