"""Running a sweep's trials on Ray Tune.

Tune's own saved state is not used to resume: it is a pickle, lags behind, and leaves out what ASHA has seen. A resumed
sweep runs its earlier trials again instead, which the cache makes a matter of seconds.
"""

import logging
import math
import os
import traceback
import uuid
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import optuna
from ray import tune
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search import BasicVariantGenerator, ConcurrencyLimiter
from ray.tune.search.optuna import OptunaSearch

from subaspect.config import Settings
from subaspect.errors import SubaspectError
from subaspect.hashing import seeded
from subaspect.pipeline.bucket import outlast_outage
from subaspect.pipeline.cluster import Placement
from subaspect.pipeline.graph import Splits
from subaspect.pipeline.lease import lease
from subaspect.pipeline.store import Store
from subaspect.pipeline.trial import TrialJob, climb, read_for_tuning, reading
from subaspect.pipeline.watchdog import while_there_is_room
from subaspect.storage import Location
from subaspect.sweep.ledger import Ledger, Trial, described, trial_name
from subaspect.sweep.objectives import mode
from subaspect.sweep.space import REDUCTION, Changes, Range, Space

log = logging.getLogger("subaspect")
_RESTARTS = 5
_VARIABLES = {
    "RAY_AIR_NEW_OUTPUT": "0",  # The new reporter prints a banner even when told to be silent.
    "TUNE_DISABLE_SIGINT_HANDLER": "1",  # Otherwise Ctrl-C looks like the end of the search.
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_WARN_EXCESSIVE_EXPERIMENT_CHECKPOINT_SYNC_THRESHOLD_S": "0",
}


@dataclass(frozen=True)
class Trials:
    """What every trial has in common. It is sent to Tune's workers."""

    corpus: str
    read: dict[str, Splits]
    """The documents that the sweep found, by `reading`. A trial that draws it from a range reads for itself."""
    folder: Location
    store: Store
    settings: Settings
    space: Space
    placement: Placement

    def search(self, ledger: Ledger) -> None:
        space, settings = self.space, self.settings
        domains: dict[str, Any] = {key: self._domain(key) for key in space.space}
        samples, searcher = space.trials, self._variants()
        if space.search == "grid":
            samples, domains = 1, {key: tune.grid_search(domain.categories) for key, domain in domains.items()}
        elif space.search == "optuna":
            optuna.logging.set_verbosity(optuna.logging.ERROR)
            earlier = [space.point(trial.settings) for trial in ledger.trials.values()]
            # With the first seed again, a resumed search would begin by drawing the points that it already has.
            seed = seeded(settings.seed, len(earlier)).getrandbits(32)
            blind = min(10, max(2, samples // 3))
            sampler = optuna.samplers.TPESampler(n_startup_trials=blind, seed=seed)
            # Trials that all start before the first result are a random search.
            at_once = max(self.placement.least, settings.resources.trial.max_workers or blind)
            searcher = ConcurrencyLimiter(_Optuna(sampler=sampler, points_to_evaluate=earlier), at_once)
        recorder = _Recorder(ledger, ledger.trials)
        self._fit(domains, 1, recorder, num_samples=samples, search_alg=searcher, scheduler=_Asha(recorder))

    def finish(self, changes: Sequence[Changes], ledger: Ledger, records: dict[str, Trial]) -> None:
        """Run these trials on all the training data at once."""
        self._finish(changes, _Recorder(ledger, records))

    def _finish(self, changes: Sequence[Changes], recorder: "_Recorder") -> None:
        self._fit({"changes": tune.grid_search(changes)}, self.space.rungs, recorder, search_alg=self._variants())

    def _variants(self) -> BasicVariantGenerator:
        most = self.settings.resources.trial.max_workers
        return BasicVariantGenerator(max_concurrent=most or 0, random_state=self.settings.seed)

    def _domain(self, key: str) -> Any:
        values = self.space.space[key]
        if not isinstance(values, Range):
            return tune.choice(list(range(len(values))))
        if self.space.is_whole(key, self.settings):
            return (tune.lograndint if values.log else tune.randint)(int(values.low), int(values.high) + 1)
        return (tune.loguniform if values.log else tune.uniform)(values.low, values.high)

    def _fit(self, domains: dict[str, Any], first: int, recorder: "_Recorder", **search: Any) -> None:
        os.environ.update(_VARIABLES)
        scratch, sweep = self.folder / "trials" / "tune", uuid.uuid4().hex

        def trial(config: dict[str, Any]) -> None:
            self._run(_changes(self.space, config), first, sweep)

        bundle, nodes = {"CPU": self.placement.cpus, "GPU": self.placement.gpus}, self.placement.nodes
        tuner = tune.Tuner(
            tune.with_resources(trial, tune.PlacementGroupFactory([bundle], bundle_label_selector=nodes and [nodes])),
            param_space=domains,
            tune_config=tune.TuneConfig(
                metric="score",
                mode=mode(self.space.objective),
                reuse_actors=True,
                trial_dirname_creator=lambda trial: trial.trial_id,
                **search,
            ),
            run_config=tune.RunConfig(
                name=scratch.name,
                storage_path=scratch.parent.path,
                storage_filesystem=scratch.filesystem,
                failure_config=tune.FailureConfig(max_failures=_RESTARTS),
                callbacks=[recorder],
                verbose=0,
            ),
        )
        with while_there_is_room("trial", self.placement, self.settings.resources.wait):
            tuner.fit()
        scratch.delete()
        if recorder.dropped:
            again, recorder.dropped = recorder.dropped, []
            self._finish(again, recorder)

    def _run(self, changes: Changes, first: int, sweep: str) -> None:
        """A failure is reported as a result. Tune would retry it, which helps only if the worker died."""
        folder = self.folder / "trials" / trial_name(changes)

        def go_on() -> None:
            nonlocal first
            self.store.check_visible()
            job = TrialJob(folder, self.settings.updated(changes), self.store, self.placement, sweep)
            with lease(folder / "lease.json", wait=True):
                documents = self.read.get(reading(job.settings)) or read_for_tuning(job, self.corpus)
                for rung, share, measures in climb(job, documents, self.space, first):
                    figures = {"rung": rung, "share": share, "score": measures[self.space.objective]}
                    tune.report(figures | {"measures": measures, "budget": REDUCTION ** (rung - 1)})
                    first = rung + 1

        try:
            outlast_outage(go_on, self.store.folder, self.settings.resources.wait)
        except (SubaspectError, OSError) as error:
            tune.report({"score": math.nan, "budget": 0, "failure": str(error)})
        except Exception:
            tune.report({"score": math.nan, "budget": 0, "failure": traceback.format_exc().strip()})


def _changes(space: Space, config: dict[str, Any]) -> Changes:
    return config.get("changes") or space.changes(config)


class _Optuna(OptunaSearch):
    def on_trial_complete(self, trial_id: str, result: dict[str, Any] | None = None, error: bool = False) -> None:
        """A score on a part of the data cannot be compared with the others, so a stopped trial counts as pruned."""
        super().on_trial_complete(trial_id, result if result and result.get("share", 1) == 1 else None, error)


class _Recorder(tune.Callback):
    def __init__(self, ledger: Ledger, trials: dict[str, Trial]) -> None:
        self.ledger, self.trials, self.space = ledger, trials, ledger.space
        self.deaths: Counter[str] = Counter()
        self.dropped: list[Changes] = []

    def record(self, trial: Any) -> Trial:
        changes = _changes(self.space, trial.config)
        name = trial_name(changes)
        return self.trials.setdefault(name, Trial(name, changes))

    def on_trial_start(self, trial: Any, **_: Any) -> None:
        record = self.record(trial)
        if record.status == "failed":
            record.status, record.error = "unfinished", None
        self._save()

    def on_trial_result(self, trial: Any, result: dict[str, Any], **_: Any) -> None:
        record = self.record(trial)
        if "failure" in result:
            record.error = result["failure"]
        elif result["rung"] >= record.rung:
            record.seconds += result["time_this_iter_s"] if result["rung"] > record.rung else 0
            record.rung, record.share, record.score = result["rung"], result["share"], result["score"]
            record.measures = result["measures"]
        self._save()

    def on_trial_error(self, trial: Any, **_: Any) -> None:
        """Tune gives up at once on a trial whose worker died while it was being handed on from another trial."""
        record = self.record(trial)
        self.deaths[record.name] += max(1, trial.num_failures)
        if self.deaths[record.name] > _RESTARTS:
            record.error = f"Its worker died {_RESTARTS + 1} times. It may be short of memory."
            self.on_trial_complete(trial)
        elif record.status not in ("done", "stopped"):
            self.dropped.append(record.settings)

    def on_trial_complete(self, trial: Any, **_: Any) -> None:
        record = self.record(trial)
        if record.error:
            record.status, record.score, record.share, record.rung, record.measures = "failed", None, None, 0, {}
            outcome = f"failed: {record.error.splitlines()[-1]}"
        else:
            record.status = "done" if record.rung == self.space.rungs else "stopped"
            outcome = f"{self.space.objective} {record.score:.2f}"
            outcome += f", stopped at {record.share:.0%} of the data" if record.status == "stopped" else ""
        log.info("Trial %s (%s): %s", record.name, described(record.settings), outcome)
        self._save()

    def _save(self) -> None:
        with suppress(OSError):
            self.ledger.save()


class _Asha(ASHAScheduler):
    """A trial that is run again meets the fate that it met before, whatever order the results now come in."""

    def __init__(self, recorder: _Recorder) -> None:
        super().__init__("budget", max_t=REDUCTION ** (recorder.space.rungs - 1), reduction_factor=REDUCTION)
        self.recorder = recorder

    def on_trial_result(self, tune_controller: Any, trial: Any, result: dict[str, Any]) -> str:
        decision: str = super().on_trial_result(tune_controller, trial, result)
        record = self.recorder.record(trial)
        if "failure" in result or result["rung"] > record.rung:
            return decision
        return str(self.STOP if (record.status, record.rung) == ("stopped", result["rung"]) else self.CONTINUE)
