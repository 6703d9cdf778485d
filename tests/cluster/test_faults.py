"""The fault drill. Each test hurts `run`, `label` and `summarize`, and compares the result with an undisturbed one."""

import os
import shutil
import signal
import subprocess
import time

import pytest
from drill import FILES, LONGEST, STAGES, TRAINERS, Drill, lines, tiny
from machines import Cluster, until, write_corpus

from subaspect.cli import main
from subaspect.storage import Location

pytestmark = pytest.mark.drill
OUTAGE = 45


@pytest.fixture(scope="module")
def cluster(s3):
    with Cluster() as cluster:
        cluster.add("first")
        yield cluster


@pytest.fixture(scope="module", params=STAGES)
def command(request):
    return request.param


@pytest.fixture(scope="module")
def new_drill(command, cluster, tiny_encoder, tmp_path_factory):
    shared = write_corpus(tmp_path_factory.mktemp("corpus"), FILES)

    def new(corpus=shared, out=None):
        folder = tmp_path_factory.mktemp(command)
        return Drill(command, cluster, corpus, out or folder / "out", folder / "channel", tiny(tiny_encoder))

    return new


@pytest.fixture(scope="module")
def undisturbed(new_drill):
    drill = new_drill()
    drill.start().ends_with(0)
    if drill.command != "run":
        assert sorted(row["id"] for row in drill.result()) == sorted(f"{name}-{n}" for name in FILES for n in range(16))
    return drill


def test_ctrl_c_a_second_job_and_sigkill_in_each_stage(new_drill, undisturbed, command, capsys):
    drill = new_drill()
    for stage in STAGES[command]:
        drill.hold(stage)
        if stage in (LONGEST[command], "selector"):
            job = drill.start()
            drill.held(stage, job)
            assert "Another job" in drill.start().ends_with(1)
            job.send_signal(signal.SIGINT)
            assert "the same command goes on from there" in job.ends_with(130)
            drill.release(stage)
            if stage in TRAINERS:
                continue
            drill.hold(stage)
        job = drill.start()
        worker = drill.held(stage, job)
        job.kill()
        job.wait()
        until(lambda pid=worker["pid"]: not os.path.exists(f"/proc/{pid}"))
        drill.release(stage)
        assert main(["status", str(drill.out)]) == 0
        assert capsys.readouterr().out.splitlines()[-1].split()[:2] == [stage, "killed"]
    drill.start().ends_with(0)
    drill.check(undisturbed)
    assert command != "run" or [drill.resumed_after(stage) for stage in TRAINERS] == [1, 1]


def test_killed_workers_and_removed_nodes(new_drill, undisturbed, command, cluster):
    """The one job outlives them all. Its only node goes, and another comes."""
    drill = new_drill()
    killed = [LONGEST[command], "selector"] if command == "run" else ["read"]
    removed = ["label", "denoiser"] if command == "run" else [LONGEST[command]]
    drill.hold(*killed, *removed)
    job = drill.start()
    for stage in (stage for stage in STAGES[command] if stage in killed + removed):
        worker = drill.held(stage, job)
        if stage in killed:
            os.kill(worker["pid"], signal.SIGKILL)
            drill.release(stage)
        else:
            cluster.remove(worker["node"])
            drill.release(stage)
            cluster.add(f"after-{command}-{stage}")
    job.ends_with(0)
    drill.check(undisturbed)
    assert command != "run" or [drill.resumed_after(stage) for stage in TRAINERS] == [1, 1]


def test_the_s3_server_stops_for_a_while(new_drill, undisturbed, command, s3):
    """The corpus, the cache and the checkpoints are all on it."""
    Location.of(undisturbed.corpus).copy_to(Location.of("s3://news/corpus"))
    drill = new_drill("s3://news/corpus", f"s3://news/{command}")
    stages = [LONGEST[command], "selector"] if command == "run" else ["read", LONGEST[command]]
    drill.hold(*stages)
    job = drill.start()
    for stage in stages:
        drill.held(stage, job)
        s3.stop()
        drill.release(stage)
        time.sleep(OUTAGE)
        s3.start()
    assert s3.SECRET not in job.ends_with(0)
    drill.check(undisturbed)
    assert not any(s3.SECRET.encode() in file.read_bytes() for file in drill.folder.files(recursive=True))


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path], check=False).returncode:
        pytest.skip("Mounting a small disk needs root.")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk(new_drill, undisturbed, command, small_disk):
    drill = new_drill(out=small_disk / "out")
    for stage in [LONGEST[command], *(["selector"] if command == "run" else [])]:
        drill.hold(stage)
        job = drill.start()
        drill.held(stage, job)
        with pytest.raises(OSError, match="No space"):
            (small_disk / "filler").write_bytes(bytes(64 << 20))
        drill.release(stage)
        assert "No space left on device" in job.ends_with(1).splitlines()[-1]
        (small_disk / "filler").unlink()
    drill.start().ends_with(0)
    drill.check(undisturbed)


def test_a_truncated_shard(new_drill, undisturbed, command):
    drill = new_drill()
    drill.copy_from(undisturbed)
    shard = next(file for file in (drill.work / "stages" / LONGEST[command]).files() if file.name.endswith(".parquet"))
    os.truncate(shard.path, shard.info().size // 2)
    drill.start().ends_with(0)
    assert drill.redone() == {LONGEST[command]: 1}
    assert drill.result() == undisturbed.result()


def test_a_new_file_a_changed_one_and_a_row_that_kills_its_worker(new_drill, undisturbed, command, tmp_path):
    corpus = shutil.copytree(undisturbed.corpus, tmp_path / "corpus")
    drill = new_drill(corpus)
    drill.copy_from(undisturbed)
    drill.start().ends_with(0)
    drill.note_finished()

    # Two new shards, and one row more in a file whose two shards stay as they were.
    write_corpus(corpus, ["test/b"])
    write_corpus(corpus, ["test/a"], rows=17)
    (drill.channel / f"poison-{LONGEST[command]}").write_text("test/b-3")
    drill.start().ends_with(0)
    redone = drill.redone()
    assert (redone["read"], redone[LONGEST[command]]) == (2, 3) and not redone.keys() & set(TRAINERS)
    assert drill.finished.items() <= drill.marks().items()
    [rejected] = lines(drill.rejected)
    assert (rejected["id"], rejected["reason"]) == ("test/b-3", "It killed its worker 2 times.")
    rows, before = (
        found["summaries"] if command == "run" else found for found in (drill.result(), undisturbed.result())
    )
    new = ["test/a-16", *(f"test/b-{number}" for number in range(16) if number != 3)]
    assert [row for row in rows if row["id"] not in new] == before
    assert sorted(row["id"] for row in rows if row["id"] in new) == sorted(new)
