"""Settings of the sentence encoder."""

from typing import Literal

from pydantic import Field, PositiveInt

from subaspect.section import Pretrained, Section


class EncoderSettings(Section):
    model: Pretrained = Field(
        "sentence-transformers/all-MiniLM-L6-v2", description="A Hugging Face BERT-like encoder, by name or folder."
    )
    layer: PositiveInt = Field(3, description="The layer whose token vectors give BERTScore recall.")
    threshold: float = Field(
        0.53, ge=-1, le=1, description="A reference sentence whose best recall is lower is dropped."
    )
    precision: Literal["auto", "fp32"] = Field("auto", description="`auto` is int8 on a CPU and fp16 on CUDA.")
