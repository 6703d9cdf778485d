"""One trial of a sweep. It does its stages in its own process, so trials never wait for each other's workers."""

import math
from collections.abc import Iterator
from contextlib import suppress

from subaspect.config import Settings
from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.labels.codes import CODES
from subaspect.pipeline.cluster import Placement
from subaspect.pipeline.graph import BASELINE, Graph, Splits, codes, default_code, is_code
from subaspect.pipeline.job import Job
from subaspect.pipeline.order import Order
from subaspect.pipeline.settings import Workers
from subaspect.pipeline.stages.noise import paraphraser_source
from subaspect.pipeline.stages.read import read_corpus
from subaspect.pipeline.store import Store
from subaspect.pipeline.work import Item, Work
from subaspect.storage import Location
from subaspect.sweep.objectives import measures
from subaspect.sweep.space import REDUCTION, Space

_BASELINE_LENGTH = 3


class TrialJob(Job):
    def __init__(self, folder: Location, settings: Settings, store: Store, placement: Placement, sweep: str) -> None:
        """`sweep` names this run of the sweep, so that a trial that is started again knows which row killed it."""
        super().__init__(folder, settings, store)
        self.placement, self.sweep = placement, sweep

    def _do(self, work: Work, items: list[Item], workers: Workers) -> Iterator[str]:
        from subaspect.pipeline.pool import Actor

        actor = Actor(work, self.store, self.placement, self.sweep, self.settings.resources.wait)
        for item in items:
            actor.outlast_storage(item)
            yield item.key

    def _train(self, order: Order, workers: Workers) -> None:
        import torch

        from subaspect.training.loop import Worker

        torch.set_num_threads(self.placement.threads)
        training = order.training(Worker(device=torch.device(self.placement.device)))
        # The history is written last, so a folder that has it is whole.
        if saved := [file.parent for file in order.scratch.files(recursive=True) if file.name == "history.json"]:
            training.resume(saved[-1])
        for figures in training.epochs():
            with suppress(OSError):
                training.save(order.scratch / f"{figures['epoch']:06}")
                (order.scratch / f"{figures['epoch'] - 1:06}").delete()
        order.commit(training)
        order.scratch.delete()


def system_of(space: Space, settings: Settings) -> str:
    """The summaries that a trial is scored on."""
    return space.system or default_code(settings)


def reading(settings: Settings) -> str:
    """A hash of the settings that decide which documents are read."""
    return digest(settings.model_dump(mode="json", include={"corpus", "limit", "shard_rows"}))


def read_for_tuning(job: Job, corpus: str) -> Splits:
    return {split: shards for split, shards in read_corpus(job, corpus).items() if split != "test"}


def prepare(graph: Graph, space: Space) -> None:
    """Encode and label the corpus, if trials with these settings will need that."""
    source, _, refined = system_of(space, graph.settings).partition("+")
    if (is_code(source) and graph.selects_by_vectors) or (
        refined and paraphraser_source(graph.settings.noise) == "trained"
    ):
        graph.labelled  # noqa: B018


def climb(job: Job, documents: Splits, space: Space, first: int = 1) -> Iterator[tuple[int, float, dict[str, float]]]:
    """Train on more and more of the training split. Yields each rung, its share of the split, and its measures."""
    shards = documents["train"]
    for rung in range(first, space.rungs + 1):
        train = shards[: math.ceil(len(shards) / REDUCTION ** (space.rungs - rung))]
        share = sum(shard.rows for shard in train) / sum(shard.rows for shard in shards)
        yield rung, share, _measure(Graph(job, documents | {"train": train}), space)


def check(space: Space, settings: Settings) -> None:
    source = system_of(space, settings).partition("+")[0]
    if not is_code(source):
        if space.objective == "following":
            raise SubaspectError(f"The objective `following` needs a code as the system, not {source}.")
    elif settings.selector.kind == "paper" and source not in CODES:
        raise SubaspectError(f"The paper's selector needs all three bits, so it cannot be scored under {source}.")


def idle_keys(space: Space, settings: Settings) -> list[str]:
    """The swept keys that belong to a model which plays no part in the score."""
    source, _, refined = system_of(space, settings).partition("+")
    kinds = space.lists.get("selector.kind", [settings.selector.kind]) if is_code(source) else []
    idle = ["resources.", "experiments."]
    idle += [] if refined else ["noise.", "denoiser."]
    idle += [] if "paper" in kinds else ["relabel.", "selector.paper."]
    idle += [] if "set" in kinds else ["selector.set."]
    return [key for key in space.space if key.startswith(tuple(idle))]


def _measure(graph: Graph, space: Space) -> dict[str, float]:
    settings = graph.settings
    check(space, settings)
    system = system_of(space, settings)
    source, _, refined = system.partition("+")
    count = settings.sentences or (None if is_code(source) else _BASELINE_LENGTH)
    systems = {BASELINE: ("lead", _BASELINE_LENGTH), source: (source, count)}
    if space.objective == "following":
        systems |= codes(settings.selector.kind, count)
    splits = graph.labelled if is_code(source) and graph.selects_by_vectors else graph.documents
    summarized = graph.summarize(splits["validation"], systems, {refined: graph.denoiser[0].uri} if refined else None)
    return measures(graph.score(summarized), system)
