"""The document viewer, whose three switches move the highlighted sentences."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from subaspect.corpus.document import Document
from subaspect.denoiser.edits import Edit
from subaspect.errors import SubaspectError
from subaspect.labels.codes import CODES
from subaspect.report.layout import fill

if TYPE_CHECKING:
    from subaspect.refiner import Refiner
    from subaspect.summarizer import Summarizer

Example = dict[str, Any]


def examples(
    summarizer: "Summarizer",
    refiner: "Refiner | None",
    documents: Iterable[Document],
    code: str = "xxx",
    **options: Any,
) -> list[Example]:
    """Each document's summary under every setting of the switches, and under `code`. `options` are the summarizer's."""
    codes = list(dict.fromkeys([code, "xxx", *CODES]))
    return [_example(summarizer, refiner, document, codes, options) for document in documents]


def viewer_page(examples: list[Example], code: str = "xxx") -> str:
    """A whole HTML file that opens at `code`."""
    if not examples:
        raise SubaspectError("There is no document to show.")
    return fill("summaries.html", examples=examples, code=code)


def _example(
    summarizer: "Summarizer", refiner: "Refiner | None", document: Document, codes: list[str], options: dict[str, Any]
) -> Example:
    @cache  # Several codes often give one summary.
    def picks(*indices: int) -> list[dict[str, Any]]:
        chosen = [document.sentences[index] for index in indices]
        edits = refiner(chosen, document.sentences).edits if refiner else map(Edit.keep, chosen)
        return [{"index": i, "text": edit.text, "cuts": edit.cuts} for i, edit in zip(indices, edits, strict=True)]

    summaries = {code: summarizer(document.sentences, code, **options) for code in codes}
    return {
        "id": document.id,
        "sentences": document.sentences,
        "reference": document.reference,
        "summaries": {code: {"reached": each.code, "picks": picks(*each.indices)} for code, each in summaries.items()},
    }
