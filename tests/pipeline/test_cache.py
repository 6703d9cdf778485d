"""Reading, keys and commit marks. The pool runs in this process."""

import json
import os
from collections import Counter
from contextlib import ExitStack, suppress
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from subaspect.cli import main
from subaspect.config import Settings
from subaspect.corpus import files
from subaspect.errors import SubaspectError
from subaspect.pipeline import pool
from subaspect.pipeline.cluster import Placement
from subaspect.pipeline.job import Job
from subaspect.pipeline.lease import lease
from subaspect.pipeline.stages.read import read_corpus, read_input
from subaspect.pipeline.store import Store
from subaspect.pipeline.work import Item, Stage
from subaspect.storage import Location


class Count(Stage):
    name = "count"
    columns = {"count": pa.int32()}

    def process(self, rows):
        if any(row["sentences"] == ["Refuse."] for row in rows):
            raise SubaspectError("It says so.")
        return [{"count": len(row["sentences"])} for row in rows]


def rows(ids):
    return [{"id": str(id), "article": f"Number {id} is here. It ends.", "highlights": "It is here."} for id in ids]


@pytest.fixture
def corpus(tmp_path, write_rows):
    write_rows(tmp_path / "in" / "a.jsonl", rows(range(10)))
    write_rows(tmp_path / "in" / "b.jsonl", rows(range(10, 20)))
    return tmp_path / "in"


@pytest.fixture
def count(tmp_path, corpus, without_ray):
    """Runs a job. Gives it, its rows, and how many items each stage did."""

    def run(limit=None):
        without_ray.clear()
        job = Job(Location.of(tmp_path / "out"), Settings(shard_rows=4))
        shards = job.map(Count(), read_input(job, files.find(corpus), "required", limit), job.settings.resources.label)
        return job, [row for shard in shards for row in shard.load()], Counter(stage for stage, _ in without_ray)

    return run


def test_a_second_run_does_no_work(count):
    _, first, done = count()
    assert [(row["id"], row["count"]) for row in first] == [(str(id), 2) for id in range(20)]
    assert done == {"read": 2, "ids": 1, "count": 6}
    assert count()[1:] == (first, {})


def test_only_a_new_or_changed_file_is_processed(count, corpus, write_rows):
    count()
    write_rows(corpus / "aa.jsonl", rows([77]))
    assert count()[2] == {"read": 1, "ids": 1, "count": 1}
    write_rows(corpus / "b.jsonl", rows([*range(10, 19), 99]))
    _, found, done = count()
    assert (done, found[-1]["id"]) == ({"read": 1, "ids": 1, "count": 1}, "99")
    os.utime(corpus / "a.jsonl", (1, 1))
    assert count()[2] == {"read": 1}


def test_a_file_in_a_new_folder_leaves_alone_the_files_that_have_their_own_ids(count, corpus, write_rows):
    write_rows(corpus / "c.jsonl", [{"article": "No id.", "highlights": "None."}])
    corpus.rename(corpus.with_name("2024"))
    corpus.mkdir()
    corpus.with_name("2024").rename(corpus / "2024")
    assert count()[1][-1]["id"].startswith("c.jsonl:1:")
    write_rows(corpus / "2025" / "a.jsonl", rows([77]))
    _, found, done = count()
    assert done == {"read": 2, "ids": 1, "count": 2}
    assert found[-2]["id"].startswith("2024/c.jsonl:1:") and count()[1:] == (found, {})


def test_a_limit_takes_the_first_rows_and_raising_it_keeps_whole_shards(count):
    assert [row["id"] for row in count(limit=13)[1]] == [str(id) for id in range(13)]
    assert count(limit=20)[2]["count"] == 3


@pytest.mark.parametrize("damaged", ["*.parquet", "*.json"])
def test_a_truncated_file_is_made_again(count, tmp_path, damaged):
    _, expected, _ = count()
    file = next((tmp_path / "out" / "stages" / "count").glob(damaged))
    file.write_bytes(file.read_bytes()[:20])
    assert count()[1:] == (expected, {"count": 1})


def test_rejected_rows_are_kept_and_their_neighbours_go_on(count, corpus, tmp_path):
    with (corpus / "a.jsonl").open("a") as file:
        file.write('{"id": "no", "article": "Refuse.", "highlights": "No."}\n{"broken\n')
    job, found, _ = count()
    job.write_rejected(Location.of(tmp_path / "rejected.jsonl"))
    rejected = [json.loads(line) for line in (tmp_path / "rejected.jsonl").read_text().splitlines()]
    assert len(found) == 20
    assert [(row["stage"], row["place"]) for row in rejected] == [("read", "line 12"), ("count", "line 11")]
    assert (rejected[1]["id"], rejected[1]["reason"], rejected[1]["file"]) == (
        "no",
        "It says so.",
        str(corpus / "a.jsonl"),
    )


def test_a_workers_warning_about_the_script_reaches_the_driver(count, corpus, write_rows):
    write_rows(corpus / "c.jsonl", [{"article": "Вчера шёл дождь.", "highlights": "Дождь."}])
    with pytest.warns(UserWarning, match="Cyrillic"):
        count()


def test_too_many_rejected_rows_fail_the_job(count, corpus, write_rows):
    write_rows(corpus / "c.jsonl", [{"article": "", "highlights": "None."}] * 9)
    with pytest.raises(SubaspectError, match="9 of 29 rows were rejected"):
        count()


def test_an_id_in_two_files_is_named(count, corpus, write_rows):
    write_rows(corpus / "c.jsonl", rows([3]))
    with pytest.raises(SubaspectError, match=r"id '3'.*a\.jsonl, line 4 and .*c\.jsonl, line 1"):
        count()


def test_one_set_is_split_by_id(tmp_path, write_rows, without_ray):
    file = write_rows(tmp_path / "all.jsonl", rows(range(200)))
    splits = read_corpus(Job(Location.of(tmp_path / "out"), Settings.load(pairs=["limit.train=50"])), str(file))
    for split, shards in splits.items():
        expected = [str(id) for id in range(200) if files.split_of(str(id)) == split][:50]
        assert [row["id"] for shard in shards for row in shard.load()] == expected != []


def test_many_text_files_share_shards(tmp_path, without_ray):
    for number in range(100):
        (tmp_path / f"{number}.txt").write_text(f"Text {number}.")
    job = Job(Location.of(tmp_path / "_out"), Settings(shard_rows=16))
    shards = read_input(job, files.find(tmp_path), "ignored")
    assert len(shards) < 20
    assert sorted(row["id"] for shard in shards for row in shard.load()) == sorted(f"{n}.txt" for n in range(100))


def test_a_folder_that_only_has_the_same_path_is_not_the_store(tmp_path):
    store = Store.open(Location.of(tmp_path))
    store.check_visible()
    with pytest.raises(SubaspectError, match="cannot see"):
        Store(store.folder, "another machine's").check_visible()


def test_a_second_job_is_refused_until_the_first_ends_or_dies(tmp_path):
    file = Location.of(tmp_path / "lease.json")
    with lease(file):
        held = file.read_json()
        with pytest.raises(SubaspectError, match="Another job"), lease(file):
            pass
    assert not file.exists()
    for dead in ({"pid": 2**22 + 1}, {"host": "elsewhere", "renewed": 0}):
        file.write_json(held | dead)
        with lease(file):
            assert file.read_json()["token"] != held["token"]


def test_a_slow_claim_gives_way_to_one_that_went_ahead(tmp_path, monkeypatch):
    monkeypatch.setattr("subaspect.pipeline.lease._RENEWAL", 1)
    file = Location.of(tmp_path / "lease.json")
    with ExitStack() as rival:

        def late(self, value):
            monkeypatch.setattr(Location, "write_json", write)
            rival.enter_context(lease(file))
            write(self, value)

        write = Location.write_json
        monkeypatch.setattr(Location, "write_json", late)
        with pytest.raises(SubaspectError, match="Another job"), lease(file):
            pass


def test_a_job_leaves_its_successors_claim_alone(tmp_path):
    file = Location.of(tmp_path / "lease.json")
    with lease(file):
        file.write_json(file.read_json() | {"token": "successor"})
    assert file.read_json()["token"] == "successor"


def test_deaths_while_a_model_loads_are_counted_and_end_the_stage(tmp_path):
    """A worker that is killed leaves its note as it was at that moment."""
    store, notes = Store.open(Location.of(tmp_path)), []
    note = store.file("count", "key.attempt")

    class Dying(Count):
        def setup(self):
            notes.append(note.read_bytes())
            raise SystemExit

    with pytest.raises(SubaspectError, match="6 workers died"), mock.patch.object(pool, "_limit_threads"):
        for _ in range(7):
            with suppress(SystemExit):
                pool.Actor(Dying(), store, Placement("cpu", 1, 0, 1, 1, 1), "job", 0).do(Item("key", None, 1))
            note.write_bytes(notes[-1])


def test_what_a_killed_job_had_written_of_its_output_is_not_left_behind(tmp_path, corpus, without_ray):
    arguments = ["noise", str(corpus), "--ray", "--out", str(tmp_path / "out" / "rows.jsonl")]
    assert main(arguments) == 0
    before = sorted(os.listdir(tmp_path / "out"))
    cut_short = mock.patch("subaspect.pipeline.output.json_lines", side_effect=KeyboardInterrupt)
    with cut_short, mock.patch.object(Location, "delete"):  # A killed process deletes nothing.
        assert main(arguments) == 130
    (tmp_path / "out" / "_rows.jsonl.work" / "lease.json").unlink()
    assert sorted(os.listdir(tmp_path / "out")) != before
    assert main(arguments) == 0
    assert sorted(os.listdir(tmp_path / "out")) == before


def test_workers_write_a_large_folder_as_the_driver_writes_a_small_one(tmp_path, write_rows, without_ray):
    rows = [{"id": str(n), "text": f"Text {n}.", "summary": f"Summary {n}.", "year": n} for n in range(20)]
    noise = ["noise", str(write_rows(tmp_path / "in.jsonl", rows)), "--ray", "--keep", "year", "--out"]
    tables = []
    for shard_rows, parts, written in ((1, 20, 20), (1, 20, 0), (10, 2, 0), (1, 20, 20)):
        without_ray.clear()
        assert main([*noise, str(tmp_path / "out"), "--set", f"shard_rows={shard_rows}"]) == 0
        assert len(list((tmp_path / "out").glob("part-*"))) == parts
        assert [stage for stage, _ in without_ray].count("write") == written
        tables.append(pq.read_table(tmp_path / "out"))
    assert all(table == tables[0] for table in tables) and tables[0]["year"].to_pylist() == sorted(list(range(20)) * 3)


def test_a_long_stage_goes_in_waves_and_each_item_is_done_once(tmp_path, write_rows, without_ray, monkeypatch):
    monkeypatch.setattr("subaspect.pipeline.job._WAVE", 1)
    file = write_rows(tmp_path / "in.jsonl", [{"text": f"Text {n}.", "summary": f"Summary {n}."} for n in range(17)])
    assert main(["noise", str(file), "--ray", "--out", str(tmp_path / "o.jsonl"), "--set", "shard_rows=1"]) == 0
    assert len(without_ray) == len(set(without_ray)) == 2 + 17
