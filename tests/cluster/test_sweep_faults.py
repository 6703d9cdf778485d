"""The fault drill for `sweep`."""

import json
import os
import signal
import sys

import pytest
from drill import FILES, tiny
from machines import Cluster, until, write_corpus


@pytest.mark.drill
def test_a_sweep_outlives_ctrl_c_sigkill_and_a_killed_trial(tiny_encoder, tmp_path):
    """A trial holds a lease, which gives its process."""
    corpus, out = write_corpus(tmp_path / "corpus", FILES), tmp_path / "out"
    (tmp_path / "space.yaml").write_text("{search: optuna, trials: 6, space: {relabel.lambda: {low: 0, high: 1}}}")
    sweep = [sys.executable, "-m", "subaspect", "sweep", tmp_path / "space.yaml", "--corpus", corpus, "--out", out]

    def ended():
        trials = json.loads((out / "sweep.json").read_text())["trials"] if (out / "sweep.json").exists() else []
        return [trial for trial in trials if trial["status"] != "unfinished"]

    def marks():
        return {file: file.stat().st_mtime_ns for file in out.glob("stages/*/*.json")}

    before, finished = [], {}
    with Cluster() as cluster:
        cluster.add("only")
        for count, fault, status in ((1, signal.SIGINT, 130), (3, signal.SIGKILL, -signal.SIGKILL)):
            job = cluster.start(*sweep, "--set", *tiny(tiny_encoder))
            until(lambda count=count: len(ended()) >= count, job)
            job.send_signal(fault)
            job.ends_with(status)
            before, finished = before + ended(), marks() | finished
        job = cluster.start(*sweep, "--set", *tiny(tiny_encoder))
        until(lambda: len(ended()) >= 4, job)
        os.kill(until(lambda: [json.loads(f.read_text())["pid"] for f in out.glob("trials/*/lease.json")], job)[0], 9)
        job.ends_with(0)
    assert len(ended()) == 6 and all(trial in ended() for trial in before)
    assert not any(trial["error"] for trial in ended())
    assert finished.items() <= marks().items()
