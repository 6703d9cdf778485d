"""Sweeps on Ray Tune, on the bundled sample with tiny models. The shared stages are done in this process."""

import json
import os
import signal
import sys
from unittest import mock

import pytest
import ray.cloudpickle

from subaspect.cli import main
from subaspect.config import Settings
from subaspect.errors import SubaspectError
from subaspect.pipeline import tuning
from subaspect.sweep.ledger import Trial, trial_name
from subaspect.sweep.space import Space

ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])


@pytest.fixture
def sweep(local_ray, without_ray, tiny_encoder, tmp_path):
    def run(space, *flags, status=0):
        settings = {"shard_rows": 8, "encoder": {"model": tiny_encoder, "layer": 1}, "relabel.steps": 20}
        settings["selector"] = {"kind": "paper", "paper": {"hidden": 16, "training": {"epochs": 1}}}
        (tmp_path / "space.yaml").write_text(json.dumps({"settings": settings, "repeats": 0, **space}))
        assert main(["sweep", str(tmp_path / "space.yaml"), "--out", str(tmp_path / "out"), *flags]) == status
        return json.loads((tmp_path / "out" / "sweep.json").read_text())

    return run


def parts(folder, stage):
    return len(list((folder / "out" / "stages" / stage).glob("*.json")))


def test_trials_share_stages_and_a_failure_is_one_trials_alone(sweep, tmp_path, without_ray):
    space = {"relabel.lambda": [0, 1], "sentences": [1, 3], "relabel.clusters": [2, 5000]}
    found = sweep({"space": space, "rungs": 1, "repeats": 1})
    failed, done = ([trial for trial in found["trials"] if trial["status"] == s] for s in ("failed", "done"))
    assert len(failed) == len(done) == 4
    assert all(trial["settings"]["relabel.clusters"] == 5000 and "cluster" in trial["error"] for trial in failed)
    assert [stage for stage, _ in without_ray].count("encode") == parts(tmp_path, "encode") == 4
    assert parts(tmp_path, "relabeler") == parts(tmp_path, "selector") == 2 + 1
    records = [json.loads(file.read_text())["stages"] for file in tmp_path.glob("out/trials/*/run.json")]
    assert sum(stages["selector"]["parts_redone"] for stages in records if "selector" in stages) == 2 + 1

    best = max(done, key=lambda trial: trial["score"])
    assert found["best"] == best["name"]
    assert [repeat["settings"] for repeat in found["repeats"]] == [best["settings"] | {"seed": 1}]
    assert Settings.load(file=tmp_path / "out" / "best.yaml").sentences == best["settings"]["sentences"]
    assert best["name"] in (tmp_path / "out" / "report.html").read_text()


def test_asha_stops_poor_trials_and_a_second_run_changes_nothing(sweep):
    space = {"space": {"sentences": [2, 6, 3, 1]}, "system": "lead", "objective": "repeat_rate"}
    found = sweep(space, "--set", "resources.trial.max_workers=1")
    assert [(trial["status"], round(trial["share"], 2)) for trial in found["trials"]] == [
        *(("done", 1), ("stopped", 0.33), ("stopped", 0.33), ("done", 1))
    ]
    assert found["best"] == found["trials"][3]["name"]
    assert sweep(space) == found


def test_a_trial_that_had_passed_a_rung_is_not_judged_there_again():
    cut_short = Trial(trial_name({"sentences": 2}), {"sentences": 2}, rung=1)
    ledger = mock.Mock(space=Space(space={"sentences": [1, 2, 6]}))
    asha = tuning._Asha(tuning._Recorder(ledger, {cut_short.name: cut_short}))
    asha.set_search_properties("score", "min")
    decisions = []
    for sentences, score in ((1, 0), (6, 50), (2, 50)):
        trial = mock.Mock(trial_id=str(sentences), config={"changes": {"sentences": sentences}})
        asha.on_trial_add(None, trial)
        decisions.append(asha.on_trial_result(None, trial, {"rung": 1, "budget": 1, "score": score}))
    assert decisions == ["CONTINUE", "STOP", "CONTINUE"]


def test_optuna_is_not_told_a_score_on_a_part_of_the_data():
    searcher = tuning._Optuna({"x": tuning.tune.uniform(0, 1)}, metric="score", mode="max")
    for name, share in (("stopped", 0.4), ("done", 1.0)):
        searcher.suggest(name)
        searcher.on_trial_complete(name, {"score": 30, "share": share})
    assert [trial.state.name for trial in searcher._ot_study.trials] == ["PRUNED", "COMPLETE"]


@pytest.mark.parametrize("search", ["random", "optuna"])
def test_a_search_goes_on_from_its_earlier_trials(sweep, search):
    ranges = {"sentences": {"low": 1, "high": 2}, "relabel.lambda": {"low": 0.01, "high": 1, "log": True}}
    space = {"space": ranges | {"noise.distribution": [[1], [0.5, 0.5]]}, "system": "lead", "rungs": 1}
    first, second = (sweep(space, "--search", search, "--trials", trials)["trials"] for trials in ("2", "4"))
    assert len(first) == 2 and len(second) == 4 and second[:2] == first
    assert all(trial["settings"]["sentences"] in (1, 2) and trial["status"] == "done" for trial in second)


def test_a_stopped_trial_is_finished_if_the_leader_fails(sweep, tmp_path, without_ray, monkeypatch):
    """Its last rung is made to fail, as a training may diverge, and the next to get there meets an outage of S3.

    The stages are another sweep's.
    """
    sweep({"space": {"sentences": [1]}, "system": "lead", "rungs": 1})
    shared = (tmp_path / "out").rename(tmp_path / "shared")
    without_ray.clear()

    def climb(job, *arguments, whole=tuning.climb):
        for rung in whole(job, *arguments):
            if (rung[0], job.settings.sentences) == (2, 1):
                raise SubaspectError("Diverged.")
            if rung[0] == 2 and not (tmp_path / "outage").exists():
                (tmp_path / "outage").touch()
                raise OSError("AWS Error NETWORK_CONNECTION during PutObject operation")
            yield rung

    def with_resources(trial, resources, unpatched=tuning.tune.with_resources):
        def failing(config):
            with mock.patch.object(tuning, "climb", climb), mock.patch("subaspect.pipeline.bucket._PAUSE", 0):
                trial(config)

        return unpatched(failing, resources)

    monkeypatch.setattr(tuning.tune, "with_resources", with_resources)
    space = {"space": {"sentences": [1, 6, 2]}, "system": "lead", "objective": "repeat_rate"}
    found = sweep(space, "--cache", str(shared), "--set", "resources.trial.max_workers=1")
    assert [trial["status"] for trial in found["trials"]] == ["failed", "stopped", "done"]
    assert (tmp_path / "outage").exists()
    assert not without_ray and not (tmp_path / "out" / "stages").exists()


@pytest.mark.drill
@pytest.mark.parametrize("search", ["grid", "optuna"])
def test_a_worker_that_dies_between_two_trials_fails_neither(sweep, monkeypatch, search):
    killed = []

    def on_trial_complete(self, trial, unpatched=tuning._Recorder.on_trial_complete, **_):
        unpatched(self, trial)
        if not killed:
            killed.append(trial.last_result["pid"])
            os.kill(killed[0], signal.SIGKILL)

    monkeypatch.setattr(tuning._Recorder, "on_trial_complete", on_trial_complete)
    values = [0, 0.5, 1] if search == "grid" else {"low": 0, "high": 1}
    space = {"space": {"relabel.lambda": values}, "search": search, "trials": 3, "system": "lead", "rungs": 1}
    found = sweep(space, "--set", "resources.trial.max_workers=1")
    assert killed and [trial["status"] for trial in found["trials"]] == ["done"] * 3


def test_a_trial_fails_once_its_restarts_are_used_up():
    recorder = tuning._Recorder(mock.Mock(space=Space(space={"sentences": [1]})), {})
    for deaths, status in ((2, "unfinished"), (4, "failed")):
        trial = mock.Mock(config={"changes": {"sentences": 1}}, num_failures=deaths)
        recorder.on_trial_error(trial)
        assert recorder.record(trial).status == status and recorder.dropped == [{"sentences": 1}]
