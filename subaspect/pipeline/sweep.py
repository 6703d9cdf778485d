"""A whole sweep: the work that its trials share, the search, and the results."""

import logging

from subaspect.config import Settings
from subaspect.corpus import files
from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.pipeline import cluster, trial
from subaspect.pipeline.bucket import check_bucket
from subaspect.pipeline.folder import check_folder
from subaspect.pipeline.graph import Graph, Splits
from subaspect.pipeline.job import Job
from subaspect.pipeline.lease import lease
from subaspect.pipeline.run import SAMPLE_NOTE
from subaspect.pipeline.store import Store
from subaspect.storage import Location
from subaspect.sweep.ledger import Ledger, described
from subaspect.sweep.space import Space

log = logging.getLogger("subaspect")
_DECIDE_THE_ENCODING = ("corpus.", "limit.", "shard_rows", "encoder.", "selector.kind", "selector.set.use_encoder")


def sweep(corpus: str | None, folder: Location, settings: Settings, space: Space, cache: Location | None) -> Ledger:
    """Run the trials that are not yet done. `cache` is another run's or sweep's folder, whose stages are shared."""
    from subaspect.report.page import write_report

    source = corpus or files.SAMPLE.uri
    space.check(settings)
    if "selector.kind" not in space.space:
        trial.check(space, settings)
    if idle := trial.idle_keys(space, settings):
        log.warning(
            "Warning: %s cannot change the score of the system %s. A denoiser counts only under a `system` with "
            "+refined, and relabelling only under selector.kind=paper.",
            ", ".join(idle),
            trial.system_of(space, settings),
        )
    check_folder(folder, source)
    if cache and cache.remote:
        check_bucket(cache)
    if cache and not (cache / "stages" / "store.json").exists():
        raise SubaspectError(f"--cache takes the folder of a run or a sweep, and {cache} has no stages.")
    store = Store.open((cache or folder) / "stages")
    with lease(folder / "lease.json"):
        read = _share(source, folder, store, settings, space)
        documents = next(iter(read.values()))
        key = digest(
            settings.model_dump(mode="json", exclude={"resources"}),
            space.model_dump(mode="json", exclude={"trials", "repeats"}),
            {split: [shard.key for shard in shards] for split, shards in documents.items()},
        )
        ledger = Ledger(
            folder,
            space,
            key,
            corpus=corpus or "the bundled sample",
            note=None if corpus else SAMPLE_NOTE,
            system=trial.system_of(space, settings),
            documents={split: sum(shard.rows for shard in shards) for split, shards in documents.items()},
        )
        ledger.save()
        _search(source, read, store, settings, ledger)
        ledger.save()
        ledger.export(settings)
        write_report(folder)
    if not ledger.best:
        cause = next((failed.error for failed in ledger.trials.values() if failed.error), "")
        raise SubaspectError(f"No trial ran to its end. The first failure: {cause}")
    return ledger


def _share(corpus: str, folder: Location, store: Store, settings: Settings, space: Space) -> dict[str, Splits]:
    """Read and encode on the whole cluster, once for each encoding that the space lists. Returns `Trials.read`."""
    found, failures = {}, []
    for changes in space.combinations(_DECIDE_THE_ENCODING):
        try:
            job = Job(folder / "trials" / "shared", settings.updated(changes), store)
            try:
                graph = Graph(job, trial.read_for_tuning(job, corpus))
                trial.prepare(graph, space)
            finally:
                job.write_rejected(job.folder / "rejected.jsonl")
            found[trial.reading(job.settings)] = graph.documents
        except SubaspectError as error:
            failures.append((changes, error))
    if not found:
        raise failures[0][1]
    for changes, failure in failures:
        log.warning("Trials with %s will fail: %s", described(changes), failure)
    return found


def _search(corpus: str, read: dict[str, Splits], store: Store, settings: Settings, ledger: Ledger) -> None:
    resources, space = settings.resources, ledger.space
    cluster.connect(resources)
    from subaspect.pipeline.tuning import Trials

    placement = cluster.place("trial", resources.trial, space.size, resources)
    trials = Trials(corpus, read, ledger.folder, store, settings, space, placement)
    log.info("%d trial(s), by %s search", space.size, space.search)
    trials.search(ledger)
    for stopped in [each for each in ledger.ranked if each.status == "stopped"]:
        if not ledger.best:  # The trials that it was stopped in favour of have failed since.
            trials.finish([stopped.settings], ledger, ledger.trials)
    if (best := ledger.best) and space.repeats and "seed" not in space.space:
        log.info("The best trial under %d other seed(s)", space.repeats)
        seeds = range(settings.seed + 1, settings.seed + 1 + space.repeats)
        trials.finish([best.settings | {"seed": seed} for seed in seeds], ledger, ledger.repeats)
