"""Faults on a real Ray."""

import os
import sys

import pyarrow as pa
import pytest
import ray.cloudpickle

from subaspect.config import Settings
from subaspect.corpus import files
from subaspect.errors import SubaspectError
from subaspect.pipeline.job import Job
from subaspect.pipeline.settings import Workers
from subaspect.pipeline.stages.read import read_input
from subaspect.pipeline.work import Stage
from subaspect.storage import Location

ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])


class Fatal(Stage):
    name = "fatal"
    columns = {"seen": pa.bool_()}

    def process(self, rows):
        if any(row["id"] == "4" for row in rows):
            os._exit(1)
        return [{"seen": True}] * len(rows)


class Faulty(Fatal):
    name = "faulty"

    def setup(self):
        raise RuntimeError("The cause.")


@pytest.fixture(scope="module")
def started(local_ray, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pool")
    (folder / "in.csv").write_text("id,text\n" + "".join(f"{id},Text {id}.\n" for id in range(6)))
    job = Job(Location.of(folder / "out"), Settings.load(pairs=["shard_rows=3", "resources.wait=1"]))
    return job, read_input(job, files.find(folder / "in.csv"), "ignored")


def test_a_row_that_kills_its_worker_is_rejected_and_its_neighbours_are_not(started):
    job, shards = started
    done = job.map(Fatal(), shards, Workers(max_workers=1))
    assert [row["id"] for shard in done for row in shard.load()] == ["0", "1", "2", "3", "5"]
    [file] = job.rejected
    assert file.read_json() | {"id": "4", "reason": "It killed its worker 2 times."} == file.read_json()


def test_a_failure_ends_with_its_cause(started):
    job, shards = started
    with pytest.raises(SubaspectError, match="RuntimeError: The cause.$"):
        job.map(Faulty(), shards, Workers(max_workers=1))
    assert job.stages["faulty"]["state"] == "failed"


def test_a_gpu_that_never_comes_ends_the_job(started):
    job, shards = started
    with pytest.raises(SubaspectError, match="1 CPU and 1 GPU, which the cluster did not have within 1 s"):
        job.map(Faulty(), shards, Workers(device="cuda"))
