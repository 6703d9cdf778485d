"""Settings of the selector."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from subaspect.section import Section
from subaspect.selector.paper_settings import PaperSettings
from subaspect.training.settings import TrainingSettings


class SetSettings(Section):
    use_encoder: bool = Field(
        True,
        description="Read the encoder's sentence vectors, and take the subsets from them. "
        "Otherwise the trained model needs no encoder, and its subsets come from lexical vectors.",
    )
    pretrained_words: bool = Field(True, description="Start each word's vector from the encoder's vector of it.")
    vocabulary: PositiveInt = Field(16000, description="The most words that get a vector of their own.")
    word_width: PositiveInt = Field(32, description="Size of a word's vector.")
    width: PositiveInt = Field(48, description="Size of a token's state. A sentence's state is twice as large.")
    rounds: PositiveInt = Field(2, description="How often tokens, sentences and repeated words exchange states.")
    word_dropout: float = Field(0.05, ge=0, lt=1, description="Share of words hidden in training.")
    blind_share: float = Field(0.15, ge=0, le=1, description="Share of documents trained on without their order.")
    length_scale: PositiveFloat = Field(0.75, description="Scales the predicted length. Lower gives shorter summaries.")
    bigram_weight: NonNegativeFloat = Field(1.5, description="Weight of ROUGE-2 beside ROUGE-1 when a set is chosen.")
    training: TrainingSettings = TrainingSettings(
        epochs=4, batch_size=16, learning_rate=7e-3, decay=True, weight_decay=0.01, clip=1.0
    )


class SelectorSettings(Section):
    kind: Literal["set", "paper"] = Field(
        "set", description="`set` chooses the summary by its expected ROUGE; `paper` scores each sentence."
    )
    set: SetSettings = SetSettings()
    paper: PaperSettings = PaperSettings()
