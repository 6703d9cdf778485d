"""References and systems' outputs, from files or from memory."""

import os
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeGuard

from subaspect.corpus import formats, reader
from subaspect.corpus.columns import USUAL, listed
from subaspect.corpus.document import Rejected
from subaspect.corpus.files import Source, common_folder, find
from subaspect.corpus.rows import Broken, Row
from subaspect.corpus.script import warn_if_not_latin
from subaspect.corpus.sentences import split
from subaspect.corpus.settings import CorpusSettings
from subaspect.errors import SubaspectError
from subaspect.metrics.measures import ACTIONS
from subaspect.storage import Location

REFERENCE_COLUMNS = ("highlights", "reference", "abstract", "summary")
# Enough to score a whole article as a summary. ROUGE-L and repetitions take time quadratic in the length.
MAX_SUMMARY = 200_000
MAX_LINES = 5_000
_DECOMPOSED = (
    "Some text is not in Unicode's NFC form. As in rouge-score, a word whose accent is a separate mark does not match "
    "the same word with an accented letter, so keep outputs and references in one form."
)

Texts = Mapping[Any, Any] | Sequence[Any]
"""Summaries by id, or in a list, where each one's place is its id."""


class Entry(NamedTuple):
    """A reference or an output. A reference that was rejected has no content."""

    id: str | None
    place: str
    content: dict[str, Any] | None


def is_path(value: object) -> TypeGuard[Source]:
    return isinstance(value, str | os.PathLike | Location)


def sentences(text: str | list[str]) -> list[str]:
    """A summary's sentences. Line breaks divide them, as for `rouge-score`; a single line is split."""
    lines = [line.strip() for line in (text.splitlines() if isinstance(text, str) else text) if line.strip()]
    if isinstance(text, list) or len(lines) != 1:
        return lines
    line = lines[0].encode(errors="replace").decode()  # An output that was cut short may end in half of an emoji.
    return [line[start:end] for start, end in split(line)]


def references_in(source: Source, settings: CorpusSettings, taken: Sequence[str] = ()) -> Iterator[Entry]:
    """A corpus's references, with its documents if it has them. The columns in `taken` hold outputs."""
    files = find(source)
    root = common_folder(files)
    count, rejected, first = 0, 0, None
    for file in files:
        text, column = _reference_columns(file, settings, taken)
        columns = {"text_column": text or column, "reference_column": column, "keep": (column,)}
        for row in reader.read(file, settings.model_copy(update=columns), "required" if text else "ignored", root):
            if isinstance(row, Rejected):
                rejected, first = rejected + 1, first or row
                yield Entry(row.id, f"{file}, {row.place}", None)
            else:
                count += 1
                reference = row.extra.get(column, row.reference)
                content = {"reference": _text(reference, row.place), "sentences": row.sentences if text else None}
                yield Entry(row.id, f"{file}, {row.place}", content)
    reader.check_rejected(count, rejected, first, settings)
    if first:
        warnings.warn(
            f"{rejected:,} reference row(s) are left out. The first is {first.file}, {first.place}: {first.reason}",
            stacklevel=1,
        )


def outputs_in(source: Source, column: str, settings: CorpusSettings) -> Iterator[Entry]:
    """One system's summaries, with the indices and edits that `summarize` and `refine` write beside them."""
    for file in find(source):
        if formats.holds_one_text(file):
            raise SubaspectError(f"{file} is plain text. Outputs need a table, such as JSON Lines, of id and {column}.")
        for row in formats.rows(file, settings.encoding, [column]):
            place = f"{file}, {row.place}"
            if isinstance(row, Broken):
                raise SubaspectError(f"{place}: {row.reason}")
            if (name := column_in(row.values, [column])) is None:
                raise _no_column(place, repr(column), row.values, "--column")
            # Whatever a corpus calls its ids, `summarize` and `refine` write them as `id`.
            id = row.values.get(column_in(row.values, [settings.id_column or "id", "id"]) or "")
            # In a table of several systems, indices and edits are the `summary` column's.
            beside = row.values if column_in([name], ["summary"]) else {}
            content = _output(row.values[name], beside.get("indices"), beside.get("edits"), place)
            yield Entry(reader.id_of(id), place, content)


def references_of(texts: object) -> Iterator[Entry]:
    for id, text in _by_id(texts):
        reference = _text(text, f"The reference {id!r}")
        if not "".join(reference).strip():
            raise SubaspectError(f"The reference {id!r} is empty.")
        yield Entry(str(id), f"key {id!r}", {"reference": reference, "sentences": None})


def outputs_of(texts: object) -> Iterator[Entry]:
    """Summaries in memory: strings, lists of sentences, or what a Summarizer or a Refiner returns."""
    for id, summary in _by_id(texts):
        indices = getattr(summary, "indices", None)
        summary = getattr(summary, "refined", None) or summary
        edits = [edit.action for edit in getattr(summary, "edits", None) or ()] or None
        content = _output(getattr(summary, "sentences", summary), indices, edits, f"The output {id!r}")
        yield Entry(str(id), f"key {id!r}", content)


def column_in(present: Iterable[str], wanted: Iterable[str]) -> str | None:
    """The first of the wanted columns that is present, in any letter case."""
    names = {name.strip().casefold(): name for name in present}
    return next((names[key] for name in wanted if (key := name.strip().casefold()) in names), None)


def _by_id(texts: object) -> Iterable[tuple[Any, Any]]:
    if not isinstance(texts, Iterable):
        raise SubaspectError(f"Expected a path, a list of summaries or a dict of them, not {type(texts).__name__}.")
    return texts.items() if hasattr(texts, "items") else enumerate(texts)


def _reference_columns(file: Location, settings: CorpusSettings, taken: Sequence[str]) -> tuple[str | None, str]:
    """The documents' column, which a file of references may lack, and the references'."""
    if formats.holds_one_text(file):
        return "text", "highlights"
    texts = [settings.text_column] if settings.text_column else list(USUAL)
    wanted = [settings.reference_column] if settings.reference_column else REFERENCE_COLUMNS
    rows = islice(formats.rows(file, settings.encoding, [*texts, *wanted]), 100)
    present = dict.fromkeys(name for row in rows if isinstance(row, Row) for name in row.values)
    column = column_in([name for name in present if not column_in([name], taken)], wanted)
    if column is None and present:
        fix = "--reference-column, or give a corpus with --references" if taken else "--reference-column"
        raise _no_column(str(file), "of references", present, fix)
    text = settings.text_column or column_in([name for name in present if name != column], texts)
    return text, column or wanted[0]


def _no_column(place: str, what: str, present: Iterable[str], flag: str) -> SubaspectError:
    return SubaspectError(f"{place} has no column {what}. {listed(present)} Name one with {flag}.")


def _text(value: Any, place: str) -> str | list[str]:
    """Check a summary's type and size, and leave splitting it to the workers."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, str | list) and str(value) in ("None", "nan", "<NA>"):  # As pandas writes a gap, too.
        return ""
    lines = [value] if isinstance(value, str) else value
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise SubaspectError(f"{place}: a summary must be a string or a list of strings, not {value!r:.60}.")
    if sum(map(len, lines)) > MAX_SUMMARY or len(lines) + "".join(lines).count("\n") > MAX_LINES:
        raise SubaspectError(f"{place}: the limit for a summary is {MAX_SUMMARY:,} characters in {MAX_LINES:,} lines.")
    warn_if_not_latin(lines)  # Here, as a warning from a Ray worker would not reach the user.
    if not all(unicodedata.is_normalized("NFC", line) for line in lines):
        warnings.warn(_DECOMPOSED, stacklevel=1)
    return value if isinstance(value, str) else list(value)


def _output(summary: Any, indices: Any, edits: Any, place: str) -> dict[str, Any]:
    content: dict[str, Any] = {"summary": _text(summary, place), "indices": None, "edits": None}
    if isinstance(indices, list) and all(type(index) is int for index in indices):
        content["indices"] = indices
    if isinstance(edits, list):
        actions = [edit.get("action") if isinstance(edit, dict) else edit for edit in edits]
        content["edits"] = actions if all(action in ACTIONS for action in actions) else None
    if content["indices"] and content["edits"] and len(indices) == len(edits):
        # The indices are those of the sentences that the denoiser was given.
        content["indices"] = [i for i, action in zip(indices, content["edits"], strict=True) if action != "deleted"]
    return content
