"""What reading a corpus yields."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Document:
    """One row of a corpus, split into sentences."""

    id: str
    sentences: list[str]
    offsets: list[tuple[int, int]]
    """Each sentence's start and end in the text. A list of sentences counts as joined by newlines."""
    reference: list[str] | None = None
    place: str = ""
    """Where it stands in its file, such as "row 12"."""
    extra: dict[str, Any] = field(default_factory=dict)
    """The other columns that the user asked to carry along."""


@dataclass(frozen=True)
class Rejected:
    """A row that could not be used, kept so that nothing is lost in silence."""

    file: str
    place: str
    reason: str
    id: str | None = None
    content: str = ""
