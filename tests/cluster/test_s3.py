"""Reading and writing s3:// URIs, against SeaweedFS on loopback."""

from unittest import mock

import pytest

from subaspect.cli import main
from subaspect.corpus.files import SAMPLE
from subaspect.errors import SubaspectError
from subaspect.pipeline import pool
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
    ("bucket", "key", "secret", "cause"),
    [
        ("absent", "writer", "writer-secret", "The bucket absent does not exist"),
        ("news", "reader", "reader-secret", "Cannot write to s3://news/run. Access is denied"),
        ("news", "writer", "mistyped-secret", "The credentials were not accepted"),
        ("news", "", "", "There are no AWS credentials"),
    ],
)
def test_the_check_tells_the_causes_apart(s3, monkeypatch, bucket, key, secret, cause):
    check_bucket(Location.of("s3://news/run"))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", key)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", secret)
    with pytest.raises(SubaspectError, match=cause) as refusal:
        check_bucket(Location.of(f"s3://{bucket}/run"))
    assert "-secret" not in str(refusal.value)


def test_an_input_that_cannot_be_found_names_the_cause(s3, capsys):
    for source, cause in (
        ("absent/in.jsonl", "The bucket absent does not exist"),
        ("news/absent.jsonl", "absent.jsonl"),
    ):
        assert main(["summarize", f"s3://{source}"]) == 1
        assert cause in capsys.readouterr().err


def test_a_worker_waits_for_a_server_but_not_for_rights(s3, monkeypatch):
    actor = pool.Actor(None, Store(Location.of("s3://news/stages"), ""), None, "job", wait=900)
    monkeypatch.setattr(pool, "_PAUSE", 0)
    outage = "AWS Error NETWORK_CONNECTION during GetObject operation"
    actor.do = mock.Mock(side_effect=[OSError(outage), SubaspectError(f"Cannot read it: {outage}"), None, OSError()])
    actor.outlast_storage(None)
    assert actor.do.call_count == 3
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "reader")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "reader-secret")
    with pytest.raises(SubaspectError, match="Access is denied"):
        actor.outlast_storage(None)
