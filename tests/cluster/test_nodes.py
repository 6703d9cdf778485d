"""Where work lands on a cluster of several nodes with logical GPUs."""

import pytest
from drill import FILES, STAGES, TRAINERS, Drill, tiny
from machines import ROOT, Cluster, until, write_corpus

from subaspect.config import read_yaml


@pytest.mark.drill
def test_stages_land_on_their_nodes_also_when_those_join_late(tiny_encoder, tmp_path):
    """The cluster has no workers at first, loses its CPU node while it encodes, and runs with the shipped gpu.yaml."""
    resources = read_yaml(ROOT / "jobs" / "gpu.yaml")["resources"] | {"borrow_gpu_nodes": False}
    settings = [*tiny(tiny_encoder), *(f"resources.{key}={value}" for key, value in resources.items())]
    with Cluster() as cluster:
        corpus = write_corpus(tmp_path / "corpus", FILES)
        drill = Drill("run", cluster, corpus, tmp_path / "run", tmp_path / "channel", settings)
        drill.hold("encode")
        job = drill.start()
        until(lambda: "read: waiting" in job.output, job)
        cluster.add("cpu-1")
        until(lambda: "encode: waiting" in job.output, job)
        cluster.add("gpu", cpus=4, gpus=1)
        drill.held("encode", job)
        cluster.remove("cpu-1")
        until(lambda: "has been marked dead" in job.output, job)
        drill.release("encode")
        until(lambda: "label: waiting up to 900 s for 1 worker(s) with 1 CPU on nodes without a GPU" in job.output, job)
        cluster.add("cpu-2")
        assert "torch sees no GPU" in job.ends_with(0)
    nodes = drill.nodes()
    assert nodes.keys() == set(STAGES["run"])
    assert all(nodes[stage] == {"gpu"} for stage in ("encode", *TRAINERS))
    assert all(nodes[stage] == {"cpu-2"} for stage in ("label", "relabel", "noise", "rouge-oracle", "score"))


@pytest.mark.drill
def test_a_short_stage_spreads_to_a_node_that_joins_while_it_runs(tmp_path):
    with Cluster() as cluster:
        cluster.add("early")
        corpus = write_corpus(tmp_path / "corpus", FILES)
        drill = Drill("summarize", cluster, corpus, tmp_path / "out", tmp_path / "channel", ["shard_rows=8"])
        drill.hold("summarize", at="first")
        job = drill.start()
        drill.held("summarize", job)
        cluster.add("late")
        until(lambda: drill.nodes()["summarize"] == {"early", "late"}, job)
        drill.release("summarize")
        job.ends_with(0)
    assert len(drill.result()) == 16 * len(FILES)


@pytest.mark.drill
def test_an_output_that_a_worker_cannot_see_is_refused(tmp_path):
    """/proc/self/cwd is another folder for the workers than for the driver, as a local path is on another machine."""
    with Cluster() as cluster:
        cluster.add("cpu")
        corpus = write_corpus(tmp_path / "corpus", FILES)
        drill = Drill("summarize", cluster, corpus, "/proc/self/cwd/out", tmp_path / "channel", ["seed=0"])
        assert "A worker cannot see /proc/self/cwd/out" in drill.start(cwd=tmp_path).ends_with(1).splitlines()[-1]
        assert not list(tmp_path.rglob("*.parquet")) and not (tmp_path / cluster.folder / "out").exists()


@pytest.mark.drill
def test_nodes_that_go_and_never_come_back_end_the_job(tmp_path):
    with Cluster() as cluster:
        cluster.add("cpu")
        corpus = write_corpus(tmp_path / "corpus", FILES)
        drill = Drill("summarize", cluster, corpus, tmp_path / "out", tmp_path / "channel", ["resources.wait=5"])
        drill.hold("read")
        job = drill.start()
        drill.held("read", job)
        cluster.remove("cpu")
        assert "read lost its nodes, and no others came within 5 s" in job.ends_with(1).splitlines()[-1]
