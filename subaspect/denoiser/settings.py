"""Settings of the denoisers."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings
from subaspect.section import Section
from subaspect.training.settings import TrainingSettings


class Thresholds(Section):
    """When the editor acts. They are stored with the model, and play no part in its training."""

    extract: float = Field(
        0.7, ge=0, le=1, description="A summary is shortened only when it is at least this likely to be an extract."
    )
    noise: float = Field(0.85, ge=0, le=1, description="A sentence at least this likely to be noise is deleted.")
    repeat: float = Field(
        0.8, gt=0, le=1, description="A sentence is deleted when another holds this share of its distinct words."
    )
    echo: float = Field(
        0.55, gt=0, le=1, description="From this share, a machine's sentence is deleted if that raises expected ROUGE."
    )
    few: PositiveInt = Field(3, description="An extract of so few sentences loses none for the sake of length.")
    overlong: NonNegativeFloat = Field(
        1.25, description="Nor does one with under this many times the words that its reference is likely to have."
    )
    span_bonus: NonNegativeFloat = Field(0.02, description="ROUGE points credited to a cut for each word it saves.")


class EditorSettings(Section):
    vocabulary: PositiveInt = Field(10_000, description="Most words that get a vector of their own.")
    width: PositiveInt = Field(48, description="Size of a token's hidden state.")
    lexrank_share: float = Field(
        0.08, ge=0, le=1, description="Share of the training rows that also yield a LexRank summary, which is slow."
    )
    thresholds: Thresholds = Thresholds()
    training: TrainingSettings = TrainingSettings(
        epochs=2, batch_size=40, learning_rate=4e-3, decay=True, weight_decay=0.08, clip=1.0
    )


class DenoiserSettings(Section):
    kind: Literal["editor", "seq2seq"] = Field(
        "editor", description="`editor` only deletes sentences and spans. `seq2seq` is the paper's encoder-decoder."
    )
    editor: EditorSettings = EditorSettings()
    seq2seq: Seq2SeqSettings = Seq2SeqSettings()
