"""Which columns hold the text, the reference and the id."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

from subaspect.corpus.settings import CorpusSettings
from subaspect.errors import SubaspectError

References = Literal["required", "optional", "ignored"]

USUAL = {"article": "highlights", "document": "summary", "text": "abstract"}
"""The names of text columns, each with the reference column that goes with it."""


@dataclass(frozen=True)
class Columns:
    text: str
    reference: str | None
    id: str | None
    keep: tuple[str, ...]


@lru_cache(maxsize=64)
def choose(present: tuple[str, ...], settings: CorpusSettings, references: References) -> Columns:
    """Match the settings to a row's columns, in any letter case."""
    text = _column(present, "text", settings.text_column, list(USUAL))
    if text is None:
        raise _missing(present, f"no text column ({', '.join(USUAL)})", "--text-column")
    others = [name for name in present if name != text]

    reference = None
    if references != "ignored":
        partner = USUAL.get(text.strip().casefold(), "")
        usual = [partner] if partner and _named(others, [partner]) else list(USUAL.values())
        reference = _column(present, "reference", settings.reference_column, [n for n in usual if n != text.casefold()])
        if reference is None and references == "required":
            raise _missing(present, f"no reference column ({', '.join(USUAL.values())})", "--reference-column")

    id = _column(present, "id", settings.id_column, ["id"])
    if "*" in settings.keep:
        return Columns(text, reference, id, tuple(name for name in others if name not in (reference, id)))
    return Columns(text, reference, id, tuple(name for kept in settings.keep for name in _named(present, [kept])))


def check_kept(present: Sequence[str], settings: CorpusSettings) -> None:
    """Refuse a column to keep that no row had."""
    for name in settings.keep:
        if name != "*" and not _named(present, [name]):
            raise _missing(present, f"no column {name!r}", "--keep")


def _column(present: Sequence[str], role: str, given: str | None, usual: list[str]) -> str | None:
    if given in present:
        return given
    found = _named(present, [given] if given else usual)
    if len(found) > 1:
        raise SubaspectError(f"Both {found[0]!r} and {found[1]!r} could be the {role}. Choose with --{role}-column.")
    if given and not found:
        raise _missing(present, f"no column {given!r}", f"--{role}-column")
    return found[0] if found else None


def _named(present: Sequence[str], names: Sequence[str]) -> list[str]:
    wanted = {name.strip().casefold() for name in names}
    return [name for name in present if name.strip().casefold() in wanted]


def listed(columns: Iterable[str]) -> str:
    """The columns that are present, for a message."""
    return f"The columns are: {', '.join(repr(name[:60]) for name in islice(columns, 40)) or 'none'}."


def _missing(present: Sequence[str], what: str, flag: str) -> SubaspectError:
    return SubaspectError(f"There is {what}. {listed(present)} Name one with {flag}.")
