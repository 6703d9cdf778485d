"""Sentence vectors, and each reference sentence's best match, from one forward pass."""

import os

import pyarrow as pa

from subaspect.encoder.settings import EncoderSettings
from subaspect.pipeline.shards import INDICES, VECTORS, Row
from subaspect.pipeline.work import Stage
from subaspect.storage import Location


def stamp(model: str) -> object:
    """What identifies a Hugging Face model: its name, or a folder's files."""
    if not os.path.isdir(model):
        return model
    return [(file.name, info.size, info.mtime_ns) for file, info in Location.of(model).files().items()]


class Encode(Stage):
    name = "encode"
    neural = True
    columns = {"vectors": VECTORS, "best_source": INDICES, "best_recall": pa.list_(pa.float32())}

    def __init__(self, settings: EncoderSettings) -> None:
        self.settings = settings
        self.model = stamp(settings.model)

    def identity(self) -> object:
        return self.model, self.settings.layer, self.settings.precision

    def setup(self) -> None:
        from subaspect.encoder.encoder import Encoder

        self.encoder = Encoder(self.settings, self.device)

    def process(self, rows: list[Row]) -> list[Row]:
        encoded = self.encoder.encode([row["sentences"] for row in rows], [row["reference"] or () for row in rows])
        return [
            {"vectors": one.vectors, "best_source": one.recall.argmax(axis=1), "best_recall": one.recall.max(axis=1)}
            for one in encoded
        ]
