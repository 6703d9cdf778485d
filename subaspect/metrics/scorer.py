"""From a batch of joined rows to its tally. This is what a worker runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError
from subaspect.labels import subsets
from subaspect.metrics import bertscore
from subaspect.metrics.inputs import sentences
from subaspect.metrics.join import Item
from subaspect.metrics.measures import measure
from subaspect.metrics.table import Tally

LEAD = "lead-3"
_NOT_LETTERS = re.compile(r"-[lr][rsc]b-|[\W_]")


@dataclass(frozen=True)
class Options:
    lead: bool = False
    """Whether to score Lead-3 too."""
    bertscore: str | None = None
    aspects: str | None = None
    """The encoder whose sentence vectors give the three subsets."""
    seed: int = 0

    @property
    def neural(self) -> bool:
        return bool(self.bertscore or self.aspects)

    def signature(self) -> list[str]:
        notes = [bertscore.signature(self.bertscore)] if self.bertscore else []
        return notes + ([f"aspects:{self.aspects}"] if self.aspects else [])


class Scorer:
    def __init__(self, options: Options, device: str) -> None:
        self._options = options
        self._bertscore = bertscore.BertScore(options.bertscore, device) if options.bertscore else None
        self._encoder = None
        if options.aspects:
            from subaspect.encoder.encoder import Encoder

            self._encoder = Encoder(EncoderSettings(model=options.aspects, layer=1), device)

    def __call__(self, items: Sequence[Item]) -> Tally:
        vectors = self._encoder.vectors([item["sentences"] for item in items]) if self._encoder else [None] * len(items)
        measured = []
        texts = []
        for item, own_vectors in zip(items, vectors, strict=True):
            reference, document = sentences(item["reference"]), item["sentences"]
            diversity = [] if own_vectors is None else subsets.diversity(own_vectors)
            systems = {}
            for system, output in ((_lead(document) if self._options.lead else {}) | item["outputs"]).items():
                summary = sentences(output["summary"])
                indices = document and _indices(summary, output["indices"], item, system)
                aspects = None
                if indices and own_vectors is not None:
                    aspects = subsets.importance(own_vectors, len(indices)), diversity, subsets.position(len(document))
                systems[system] = measure(
                    summary,
                    reference,
                    indices=indices,
                    document_length=document and len(document),
                    subsets=aspects,
                    edits=output["edits"],
                )
                texts.append((systems[system], " ".join(summary), " ".join(reference)))
            measured.append((item["id"], systems))
        if self._bertscore:
            statistics, summaries, references = zip(*texts, strict=True)
            for found, score in zip(statistics, self._bertscore(summaries, references), strict=True):
                found["bertscore"] = score
        tally = Tally(self._options.seed)
        tally.add(measured)
        return tally


def _lead(document: list[str]) -> dict[str, dict[str, Any]]:
    """Lead-3, as one more system's output."""
    indices = [index for index, sentence in enumerate(document) if sentence.strip()][:3]
    return {LEAD: {"summary": [document[index] for index in indices], "indices": indices, "edits": None}}


def _indices(summary: list[str], given: list[int] | None, item: Item, system: str) -> list[int] | None:
    """Where a summary stands in its document: as its system says, or else where its sentences are found."""
    document = item["sentences"]
    if given is not None:
        if not all(0 <= index < len(document) for index in given):
            raise SubaspectError(
                f"{system} gives the indices {given} for the id {item['id']!r}, whose {len(document)} sentences count "
                "from 0. Correct them, or drop that column to have the sentences looked up."
            )
        return given
    places = {_letters(sentence): index for index, sentence in reversed(list(enumerate(document)))}
    found = [places.get(_letters(sentence)) for sentence in summary]
    return None if None in found else [index for index in found if index is not None]


def _letters(sentence: str) -> str:
    return _NOT_LETTERS.sub("", sentence.lower())
