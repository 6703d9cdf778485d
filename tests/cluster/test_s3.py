"""Reading and writing s3:// URIs, against SeaweedFS on loopback."""

from itertools import count
from unittest import mock

import pytest

from subaspect import storage
from subaspect.cli import main
from subaspect.corpus.files import SAMPLE
from subaspect.errors import SubaspectError
from subaspect.pipeline import bucket, pool
from subaspect.pipeline.bucket import check_bucket
from subaspect.pipeline.store import Store
from subaspect.storage import Location


def test_a_corpus_and_its_output_on_s3(s3, without_ray, tmp_path):
    s3.client.upload_file(str(SAMPLE / "test.jsonl"), "news", "in/test.jsonl")
    arguments = ["summarize", "--model", "news-fast", "--out"]
    assert main([*arguments, str(tmp_path / "local.jsonl"), str(SAMPLE / "test.jsonl")]) == 0
    for stages in ({"read", "ids", "summarize"}, set()):
        without_ray.clear()
        assert main([*arguments, "s3://news/out/o.jsonl", "s3://news/in/*.jsonl"]) == 0
        assert {stage for stage, _ in without_ray} == stages
    assert Location.of("s3://news/out/o.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()
    assert not any(s3.SECRET.encode() in file.read_bytes() for file in Location.of("s3://news/out").files(True))


@pytest.mark.parametrize(
    ("name", "key", "secret", "cause"),
    [
        ("absent", "writer", "writer-secret", "The bucket absent does not exist"),
        ("news", "reader", "reader-secret", "Cannot write to s3://news/run. Access is denied"),
        ("news", "writer", "mistyped-secret", "The credentials were not accepted"),
        ("news", "", "", "There are no AWS credentials"),
    ],
)
def test_the_check_tells_the_causes_apart(s3, monkeypatch, name, key, secret, cause):
    check_bucket(Location.of("s3://news/run"))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", key)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", secret)
    with pytest.raises(SubaspectError, match=cause) as refusal:
        check_bucket(Location.of(f"s3://{name}/run"))
    assert "-secret" not in str(refusal.value)


def test_an_input_that_cannot_be_found_names_the_cause(s3, capsys):
    for source, cause in (
        ("absent/in.jsonl", "The bucket absent does not exist"),
        ("news/absent.jsonl", "absent.jsonl"),
    ):
        assert main(["summarize", f"s3://{source}"]) == 1
        assert cause in capsys.readouterr().err


def actor_that_meets(*outcomes, folder="s3://news/stages", wait=900):
    actor = pool.Actor(None, Store(Location.of(folder), ""), None, "job", wait)
    actor.do = mock.Mock(side_effect=outcomes)
    return actor


@pytest.mark.parametrize("remote", [True, False], ids=["cache on S3", "only the corpus on S3"])
def test_a_worker_waits_out_an_outage_but_not_a_damaged_file(s3, monkeypatch, tmp_path, remote):
    monkeypatch.setattr(bucket, "_PAUSE", 0)
    folder = "s3://news/stages" if remote else tmp_path
    outage = "AWS Error NETWORK_CONNECTION during GetObject operation"
    actor = actor_that_meets(OSError(outage), SubaspectError(f"Cannot read it: {outage}"), None, folder=folder)
    actor.outlast_storage(None)
    assert actor.do.call_count == 3
    with pytest.raises(OSError, match="thrift"):
        actor_that_meets(OSError("Couldn't deserialize thrift"), None, folder=folder).outlast_storage(None)
    with pytest.raises(OSError, match="NETWORK_CONNECTION"):
        actor_that_meets(OSError(outage), None, folder=folder, wait=-1).outlast_storage(None)


@pytest.mark.parametrize(
    ("key", "secret", "cause"),
    [("reader", "reader-secret", "Access is denied"), ("writer", "mistyped", "The credentials were not accepted")],
)
def test_a_worker_without_rights_says_so_at_once(s3, monkeypatch, request, key, secret, cause):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", key)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", secret)
    storage._s3.cache_clear()
    request.addfinalizer(storage._s3.cache_clear)
    with pytest.raises(OSError, match="AWS Error") as refusal:
        Location.of("s3://news/stages/shard").write_bytes(b"rows")
    with pytest.raises(SubaspectError, match=cause):
        actor_that_meets(refusal.value, None).outlast_storage(None)


@pytest.mark.parametrize("uri", ["s3://KEY:a-secret@news/in.jsonl", "s3://KEY:a-secret/with+slash@news/in.jsonl"])
def test_keys_in_a_uri_are_refused_and_not_repeated(uri, capsys, tmp_path):
    for arguments in (
        ["summarize", uri],
        ["summarize", str(SAMPLE / "test.jsonl"), "--out", uri],
        ["run", "--corpus", uri, "--out", str(tmp_path)],
        ["status", uri],
    ):
        assert main(arguments) == 1
        message = capsys.readouterr().err
        assert "AWS_SECRET_ACCESS_KEY" in message and "a-secret" not in message
    assert not any(b"a-secret" in file.read_bytes() for file in Location.of(tmp_path).files(recursive=True))


def test_many_files_are_listed_and_not_asked_for_one_by_one(s3):
    many = [Location.of(f"s3://news/many/{number}.txt") for number in range(70)]
    for number, file in enumerate(many):
        file.write_bytes(b"x" * number)
    with mock.patch.object(Location, "info", side_effect=AssertionError):
        listed = storage.stamps(many)
    assert [size for size, _ in listed.values()] == list(range(70))
    assert storage.stamps(many[:9]).items() <= listed.items()


def test_work_between_two_outages_is_not_counted_as_waiting(monkeypatch, tmp_path):
    monkeypatch.setattr(bucket, "time", mock.Mock(monotonic=count(step=3600).__next__))
    outage = OSError("AWS Error NETWORK_CONNECTION during PutObject operation")
    do = mock.Mock(side_effect=[outage, outage, None])
    bucket.outlast_outage(do, Location.of(tmp_path), 900)
    assert do.call_count == 3
    expired = OSError("AWS Error UNKNOWN (HTTP status 400) during HeadObject operation")
    for errors in ([outage] * 8, [expired]):
        with pytest.raises(OSError, match="AWS Error"):
            bucket.outlast_outage(mock.Mock(side_effect=[*errors, None]), Location.of(tmp_path), 900)
