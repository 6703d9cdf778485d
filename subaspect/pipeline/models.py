"""How each model is trained: from which stages and settings. The driver can key a model without loading torch."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from subaspect.config import Settings
from subaspect.pipeline.shards import Row, Shard
from subaspect.pipeline.stages.encode import stamp
from subaspect.pipeline.stages.noise import each_pair
from subaspect.pipeline.work import Keyed

if TYPE_CHECKING:
    from subaspect.training.task import Task


class Recipe(Keyed, ABC):
    def __init__(self, settings: Settings) -> None:
        self.settings, self.seed = settings, settings.seed

    @abstractmethod
    def task(self) -> "Task[Any]": ...

    def rows(self, shard: Shard) -> list[Row]:
        return shard.load()


class PaperSelectorRecipe(Recipe):
    name = "selector"
    inputs = ("encode", "label", "relabel")

    def identity(self) -> object:
        return self.settings.selector.paper.model_dump(), self.settings.encoder.model_dump()

    def task(self) -> "Task[Any]":
        from subaspect.selector.paper import PaperTask

        return PaperTask(self.settings.selector.paper, self.settings.encoder)


class SetSelectorRecipe(Recipe):
    name = "selector"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.inputs = ("encode",) if settings.selector.set.use_encoder else ()

    def identity(self) -> object:
        encoder = self.settings.encoder
        return self.settings.selector.set.model_dump(), encoder.model, stamp(encoder.model), encoder.precision

    def task(self) -> "Task[Any]":
        from subaspect.selector.set_task import SetTask

        return SetTask(self.settings.selector.set, self.settings.encoder)


class ParaphraserRecipe(Recipe):
    name = "paraphraser"
    inputs = ("label",)

    def identity(self) -> object:
        return self.settings.denoiser.seq2seq.model_dump()

    def task(self) -> "Task[Any]":
        from subaspect.denoiser.paraphraser import ParaphraserTask

        return ParaphraserTask(self.settings.denoiser.seq2seq)


class DenoiserRecipe(Recipe):
    name = "denoiser"
    version = 2
    inputs = ("noise",)

    def identity(self) -> object:
        denoiser = self.settings.denoiser
        return denoiser.model_dump(include={"kind", denoiser.kind})

    def task(self) -> "Task[Any]":
        from subaspect.denoiser.editor_task import EditorTask
        from subaspect.denoiser.seq2seq.task import Seq2SeqTask

        denoiser = self.settings.denoiser
        return EditorTask(denoiser.editor) if denoiser.kind == "editor" else Seq2SeqTask(denoiser.seq2seq)

    def rows(self, shard: Shard) -> list[Row]:
        return [pair for row in shard.load() for pair in each_pair(row)]
