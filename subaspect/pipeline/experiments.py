"""The papers' further experiments, as options of a run."""

from collections.abc import Sequence
from typing import Any

from subaspect.corpus import files
from subaspect.metrics.table import Table
from subaspect.pipeline.graph import BASELINE, Graph, codes, default_code
from subaspect.pipeline.shards import Shard
from subaspect.pipeline.stages.encode import Encode
from subaspect.pipeline.stages.read import read_input

_LENGTHS = range(2, 7)


def experiments(graph: Graph, test: Sequence[Shard]) -> dict[str, Any]:
    """The tables of those that the settings ask for."""
    settings = graph.settings
    wanted, found = settings.experiments, dict[str, Any]()
    if wanted.architectures:
        found["architectures"] = {name: _architecture(graph, test, name) for name in ("bilstm", "transformer")}
    if wanted.shuffled:
        systems = {BASELINE: ("lead", 3), **codes(settings.selector.kind, settings.sentences)}
        found["shuffled"] = graph.score(graph.summarize(test, systems, shuffled=True))
    if wanted.corpus:
        found["corpora"] = {"/".join(wanted.corpus.rstrip("/").split("/")[-2:]): _other_corpus(graph, wanted.corpus)}
    if wanted.lengths:
        found["lengths"] = _lengths(graph, test)
    return found


def _architecture(graph: Graph, test: Sequence[Shard], name: str) -> Table:
    settings = graph.settings.updated({"selector.kind": "paper", "selector.paper.architecture": name})
    selector, _ = graph.train_selector(settings)
    systems = {BASELINE: ("lead", 3), **codes("paper", settings.sentences)}
    return graph.score(graph.summarize(test, systems, selector=selector))


def _other_corpus(graph: Graph, corpus: str) -> Table:
    settings, count = graph.settings, graph.settings.experiments.corpus_sentences
    shards = read_input(graph.job, files.find(corpus), "required")
    if graph.encodes:
        shards = graph.job.map(Encode(settings.encoder), shards, graph.resources.encode)
    lead = f"lead-{count}"
    return graph.score(graph.summarize(shards, {lead: ("lead", count), **codes(settings.selector.kind, count)}), lead)


def _lengths(graph: Graph, test: Sequence[Shard]) -> Table:
    sources = ("lexrank", default_code(graph.settings))
    systems = {f"{source}@{count}": (source, count) for source in sources for count in _LENGTHS}
    denoisers = {"overlap": "overlap", graph.settings.denoiser.kind: graph.denoiser[0].uri}
    return graph.score(graph.summarize(test, {BASELINE: ("lead", 3), **systems}, denoisers))
