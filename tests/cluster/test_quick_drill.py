"""The part of the fault drill that every test run has. tests/pipeline has the truncated shard and the fatal row."""

import os
import signal

from drill import FILES, Drill, lines
from machines import Cluster, until, write_corpus

from subaspect.cli import main
from subaspect.storage import Location


def test_summarize_outlives_a_killed_driver_a_second_job_and_a_killed_actor_on_a_late_gpu_node(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", FILES)
    with Cluster() as cluster:
        cluster.add("cpu")
        drill = Drill("summarize", cluster, corpus, tmp_path / "out", tmp_path / "channel", ["shard_rows=8"])
        drill.hold("summarize", "refine")
        job = drill.start()
        drill.held("summarize", job)
        assert "Another job" in drill.start().ends_with(1)
        job.kill()
        job.wait()
        job = drill.start("resources.refine.device=cuda")
        drill.release("summarize")
        until(lambda: "refine: waiting" in job.output, job)
        cluster.add("gpu", gpus=1)
        os.kill(drill.held("refine", job)["pid"], signal.SIGKILL)
        drill.release("refine")
        job.ends_with(0)
    assert len(drill.finished) >= 7 + 7 and drill.finished.items() <= drill.marks().items()
    assert (drill.nodes()["summarize"], drill.nodes()["refine"]) == ({"cpu"}, {"gpu"})
    undisturbed = tmp_path / "undisturbed.jsonl"
    assert main(["summarize", str(corpus), "--model", "news-fast", "--refine", "--out", str(undisturbed)]) == 0
    assert drill.result() == lines(Location.of(undisturbed))
