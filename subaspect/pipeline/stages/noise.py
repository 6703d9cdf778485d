"""Noisy copies of each reference."""

import pyarrow as pa

from subaspect.denoiser.noise import Paraphrase, add_noise
from subaspect.denoiser.noise_settings import NoiseSettings
from subaspect.modelfile import ModelFile, fingerprint
from subaspect.pipeline.shards import INDICES, TEXT, Row
from subaspect.pipeline.stages.encode import stamp
from subaspect.pipeline.work import Stage
from subaspect.storage import Location

PAIR = {"copy": pa.int32(), "kind": pa.string(), "noisy": TEXT, "clean": TEXT, "origin": INDICES}


class Noise(Stage):
    name = "noise"
    columns = {"pairs": pa.list_(pa.struct(PAIR))}

    def __init__(self, settings: NoiseSettings, seed: int, paraphraser: Location | str | None) -> None:
        """The paraphraser is a trained model's folder, or a Hugging Face model's name."""
        self.settings, self.seed, self.source = settings, seed, paraphraser
        self.model = (
            fingerprint(paraphraser) if isinstance(paraphraser, Location) else paraphraser and stamp(paraphraser)
        )
        self.neural = paraphraser is not None
        self.paraphrase: Paraphrase | None = None

    def identity(self) -> object:
        return self.settings.model_dump(exclude={"paraphraser"}), self.seed, self.model

    def setup(self) -> None:
        if self.source:
            from subaspect.denoiser.paraphraser import load_paraphraser

            source = ModelFile.load(self.source) if isinstance(self.source, Location) else self.source
            self.paraphrase = load_paraphraser(source, self.device)

    def process(self, rows: list[Row]) -> list[Row]:
        pairs, copies = add_noise(rows, self.settings, self.seed, self.paraphrase), self.settings.copies
        return [{"pairs": pairs[start : start + copies]} for start in range(0, len(pairs), copies)]


def each_pair(row: Row) -> list[Row]:
    """A row for each of a document's noisy copies."""
    return [row | pair for pair in row["pairs"]]


def paraphraser_source(noise: NoiseSettings) -> str | None:
    """The word "trained" or a Hugging Face model, if the noise has extra sentences to reword."""
    extra = noise.kind == "extra" or (noise.kind == "mixture" and noise.weights.get("extra"))
    return noise.paraphraser if extra and noise.paraphraser != "none" else None
