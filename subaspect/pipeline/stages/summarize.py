"""Summaries and refinements of a user's documents."""

from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa

from subaspect.denoiser.edits import Refined
from subaspect.errors import SubaspectError
from subaspect.modelfile import ModelFile, locate
from subaspect.pipeline.shards import INDICES, SPANS, TEXT, Row
from subaspect.pipeline.stages.stored import Stored
from subaspect.pipeline.work import Stage
from subaspect.refiner import Refiner
from subaspect.selector.selector import Selector

EDITS = pa.list_(pa.struct({"action": pa.string(), "text": pa.string(), "cuts": SPANS}))


@dataclass(frozen=True)
class Request:
    code: str = "xxx"
    sentences: int | None = None
    words: int | None = None
    position_blind: bool = False


class Summarize(Stage):
    name = "summarize"
    columns = {"summary": TEXT, "indices": INDICES, "scores": pa.list_(pa.float64()), "code": pa.string()}

    def __init__(self, model: str, request: Request) -> None:
        self.model, self.request = Stored.find(model, "selector"), request
        self.neural = self.model.neural

    def identity(self) -> object:
        return self.model.stamp, asdict(self.request)

    def setup(self) -> None:
        self.selector = Selector(ModelFile.load(locate(self.model.name, "selector")), self.device)
        self.encoder = self.selector.load_encoder()

    def process(self, rows: list[Row]) -> list[Row]:
        documents, request = [row["sentences"] for row in rows], self.request
        vectors: list[np.ndarray] | list[None] = self.encoder.vectors(documents) if self.encoder else [None] * len(rows)
        added = []
        for sentences, encoded in zip(documents, vectors, strict=True):
            candidates = self.selector.read(sentences, encoded, request.position_blind)
            choice = candidates.choose(request.code, request.sentences, request.words)
            added.append({"summary": [sentences[index] for index in choice.indices], **vars(choice)})
        return added


class Refine(Stage):
    """Refines the column `summary`, with the column `article` as its source."""

    name = "refine"
    version = 2
    columns = {"summary": TEXT, "edits": EDITS}

    def __init__(self, denoiser: str, summary: str, article: str, inputs: tuple[str, ...] = ()) -> None:
        self.denoiser = Stored.find(denoiser, "denoiser")
        self.summary, self.article, self.inputs, self.neural = summary, article, inputs, self.denoiser.neural

    def identity(self) -> object:
        return self.denoiser.stamp, self.summary, self.article

    def setup(self) -> None:
        self.refiner = Refiner.load(self.denoiser.name, self.device)

    def process(self, rows: list[Row]) -> list[Row]:
        refined = self.refiner.pipe([row[self.summary] for row in rows], [row[self.article] for row in rows])
        return list(map(_columns, refined))


def _columns(refined: Refined) -> Row:
    if refined.error:
        raise SubaspectError(refined.error)
    return {"summary": refined.sentences, "edits": [asdict(edit) for edit in refined.edits]}
