"""The stages of a run and how they depend on each other. Asking for a result does only the work that it needs."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, islice

from subaspect.config import Settings
from subaspect.labels.codes import CODES
from subaspect.metrics.table import Table
from subaspect.pipeline.job import Job
from subaspect.pipeline.models import DenoiserRecipe, PaperSelectorRecipe, ParaphraserRecipe, SetSelectorRecipe
from subaspect.pipeline.settings import Workers
from subaspect.pipeline.shards import Shard
from subaspect.pipeline.stages.encode import Encode
from subaspect.pipeline.stages.label import FitRelabeler, Label, Relabel, RougeOracle
from subaspect.pipeline.stages.noise import Noise, paraphraser_source
from subaspect.pipeline.stages.systems import RefineSystems, Score, SummarizeSystems, Systems, Tabulate
from subaspect.pipeline.store import Mark
from subaspect.pipeline.work import Stage
from subaspect.storage import Location

Splits = dict[str, list[Shard]]
Trained = tuple[Location, Mark]
BASELINE = "lead-3"


class Graph:
    def __init__(self, job: Job, documents: Splits) -> None:
        self.job, self.documents = job, documents
        self.settings, self.resources = job.settings, job.settings.resources

    @property
    def selects_by_vectors(self) -> bool:
        return self.settings.selector.kind == "paper" or self.settings.selector.set.use_encoder

    @property
    def encodes(self) -> bool:
        """Whether the run has vectors and BERTScore oracles. A selector that reads words alone can do without."""
        settings = self.settings
        needed = self.selects_by_vectors or settings.experiments.architectures
        return settings.labels.always or needed or paraphraser_source(settings.noise) == "trained"

    @cached_property
    def labelled(self) -> Splits:
        encoded = self._map(Encode(self.settings.encoder), self.documents, self.resources.encode)
        return self._map(Label(self.settings), encoded, self.resources.label)

    @cached_property
    def relabeler(self) -> Trained:
        return self.job.once(FitRelabeler(self.settings), self.labelled["train"], self.resources.relabel)

    @cached_property
    def relabelled(self) -> Splits:
        return self._map(Relabel(self.relabeler[0]), _for_training(self.labelled), self.resources.label)

    @cached_property
    def selector(self) -> Trained:
        return self.train_selector(self.settings)

    def train_selector(self, settings: Settings) -> Trained:
        if settings.selector.kind == "paper":
            return self.job.train(PaperSelectorRecipe(settings), self.relabelled, self.resources.selector)
        splits = self.labelled if settings.selector.set.use_encoder else self.documents
        return self.job.train(SetSelectorRecipe(settings), splits, self.resources.selector)

    @cached_property
    def paraphraser(self) -> Trained:
        return self.job.train(ParaphraserRecipe(self.settings), self.labelled, self.resources.paraphraser)

    @cached_property
    def denoiser(self) -> Trained:
        source = paraphraser_source(self.settings.noise)
        noise = Noise(self.settings.noise, self.settings.seed, self.paraphraser[0] if source == "trained" else source)
        noisy = self._map(noise, _for_training(self.documents), self.resources.noise)
        return self.job.train(DenoiserRecipe(self.settings), noisy, self.resources.denoiser)

    def with_oracles(self, split: str) -> list[Shard]:
        shards = (self.labelled if self.encodes else self.documents)[split]
        return self.job.map(RougeOracle(self.settings), shards, self.resources.label)

    @property
    def baselines(self) -> Systems:
        bertscore: Systems = {"oracle-bertscore": ("oracle", None)} if self.encodes else {}
        return {BASELINE: ("lead", 3), **bertscore, "oracle-rouge": ("rouge_oracle", None)}

    def summarize(
        self,
        shards: Sequence[Shard],
        systems: Systems,
        denoisers: Mapping[str, str] | None = None,
        selector: Location | None = None,
        shuffled: bool = False,
    ) -> list[Shard]:
        """Add each system's summaries, and each denoiser's refinement of all but the baselines'."""
        if any(is_code(source) for source, _ in systems.values()):
            selector = selector or self.selector[0]
        stage = SummarizeSystems(selector, systems, self.settings.seed if shuffled else None)
        summarized = self.job.map(stage, shards, self.resources.summarize)
        if not denoisers:
            return summarized
        refine = RefineSystems(denoisers, [system for system in systems if system not in self.baselines])
        return self.job.map(refine, summarized, self.resources.refine)

    def score(self, summarized: Sequence[Shard], baseline: str = BASELINE) -> Table:
        scored = self.job.map(Score(), summarized, self.resources.score)
        table: Table = self.job.once(Tabulate(baseline, self.settings.seed), scored, self.resources.score)[1]["table"]
        return table

    def _map(self, stage: Stage, splits: Splits, workers: Workers) -> Splits:
        """All the splits go through one pool of actors."""
        done = iter(self.job.map(stage, list(chain.from_iterable(splits.values())), workers))
        return {split: list(islice(done, len(shards))) for split, shards in splits.items()}


def default_code(settings: Settings) -> str:
    """No code or, for the paper's selector, which needs one, the paper's best."""
    return "111" if settings.selector.kind == "paper" else "xxx"


def is_code(source: str) -> bool:
    """Whether a system is the selector under some code."""
    return set(source) <= set("01x")


def codes(kind: str, sentences: int | None) -> Systems:
    """A selector's systems: the eight codes, and first, if it is a set selector, its own best summary."""
    return {code: (code, sentences) for code in (CODES if kind == "paper" else ("xxx", *CODES))}


def _for_training(splits: Splits) -> Splits:
    return {split: splits[split] for split in ("train", "validation")}
