"""The stages and the output columns of `label`, `noise`, `summarize` and `refine`."""

from subaspect.config import Settings
from subaspect.errors import SubaspectError
from subaspect.modelfile import ModelFile, locate
from subaspect.pipeline.batch import Batch
from subaspect.pipeline.output import Layout
from subaspect.pipeline.settings import Workers
from subaspect.pipeline.shards import SPANS, TEXT, VECTORS, Row
from subaspect.pipeline.stages.encode import Encode
from subaspect.pipeline.stages.noise import PAIR, Noise, each_pair, paraphraser_source
from subaspect.pipeline.stages.summarize import Refine, Request, Summarize
from subaspect.pipeline.work import Stage


def labelling(settings: Settings, run: str | None, vectors: bool, limit: int | None) -> Batch:
    from subaspect.pipeline.stages.label import Label, Relabel, RougeOracle

    relabeler = locate(run, "relabeler") if run else None
    if relabeler:
        settings = settings.updated({"encoder": ModelFile.load(relabeler).config["encoder"]})
    labels = [Label(settings), RougeOracle(settings), *([Relabel(relabeler)] if relabeler else [])]
    columns = {"sentences": TEXT, "reference": TEXT} | {name: kind for s in labels for name, kind in s.columns.items()}
    resources = settings.resources
    stages = [(Encode(settings.encoder), resources.encode), *((stage, resources.label) for stage in labels)]
    return Batch(settings, "optional", stages, Layout(columns | ({"vectors": VECTORS} if vectors else {})), limit)


def noising(settings: Settings, run: str | None, limit: int | None) -> Batch:
    source = locate(run, "paraphraser") if run else paraphraser_source(settings.noise)
    if source == "trained":
        raise SubaspectError(
            "noise.paraphraser is 'trained'. Give --model RUN for a run that trained one, or set it to none."
        )
    stage = Noise(settings.noise, settings.seed, source)
    return Batch(settings, "required", [(stage, settings.resources.noise)], Layout(PAIR, each_pair), limit)


def summarizing(settings: Settings, model: str, request: Request, denoiser: str | None, limit: int | None) -> Batch:
    stages: list[tuple[Stage, Workers]] = [(Summarize(model, request), settings.resources.summarize)]
    if denoiser:
        stages.append((Refine(denoiser, "summary", "sentences", inputs=("summarize",)), settings.resources.refine))
    columns = {**Summarize.columns, "offsets": SPANS, **(Refine.columns if denoiser else {})}
    return Batch(settings, "ignored", stages, Layout(columns, _chosen_offsets), limit)


def refining(settings: Settings, denoiser: str, column: str, article: str | None, limit: int | None) -> Batch:
    # The reader takes the summary for its text, and the article for that text's reference.
    settings = settings.updated({"corpus.text_column": column, "corpus.reference_column": article})
    stages = [(Refine(denoiser, "sentences", "reference"), settings.resources.refine)]
    return Batch(settings, "optional" if article else "ignored", stages, Layout(Refine.columns), limit)


def _chosen_offsets(row: Row) -> list[Row]:
    return [row | {"offsets": [row["offsets"][index] for index in row["indices"]]}]
