"""How a corpus is read, and the limits on what it may hold."""

import io

from pydantic import Field, field_validator

from subaspect.section import Section

MAX_DOCUMENT = 2_000_000  # Characters. A three-hour meeting has about 170,000.
MAX_SENTENCE = 20_000  # Characters.
MAX_SENTENCES = 100_000
MAX_ROW = 16_000_000  # Characters as stored, where JSON may spend six on one.
MAX_NESTING = 32


class CorpusSettings(Section):
    text_column: str | None = Field(
        default=None, description="The text's column. By default article, document or text."
    )
    reference_column: str | None = Field(
        default=None, description="The reference summary's column. By default highlights, summary or abstract."
    )
    id_column: str | None = Field(
        default=None, description="The id's column. By default id; without one, ids are made."
    )
    encoding: str = Field(default="utf-8", description="The encoding of text files, such as cp1252 or utf-16.")
    keep: tuple[str, ...] = Field(default=(), description='Other columns to carry along; "*" for all.')
    max_rejected: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="The job fails if a larger share of rows is rejected. One row is always allowed, unless this is 0.",
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not a text encoding. Try utf-8, cp1252 or utf-16") from None
        return encoding

    @field_validator("keep", mode="before")
    @classmethod
    def _listed(cls, keep: object) -> object:
        return [name.strip() for name in keep.split(",")] if isinstance(keep, str) else keep
