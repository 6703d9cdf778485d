"""Reading and writing s3:// URIs, against a mock server on loopback."""

import json

import boto3
import pytest
from moto.server import ThreadedMotoServer

from subaspect import storage
from subaspect.cli import main
from subaspect.corpus.files import SAMPLE
from subaspect.errors import SubaspectError
from subaspect.pipeline.bucket import check_bucket
from subaspect.storage import Location

SECRET = "not-a-real-secret"


@pytest.fixture
def client(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    storage._s3.cache_clear()
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="news")
    yield client
    server.stop()


def test_a_corpus_and_its_output_on_s3(client, without_ray, tmp_path):
    client.upload_file(str(SAMPLE / "test.jsonl"), "news", "in/test.jsonl")
    arguments = ["summarize", "--model", "news-fast", "--out"]
    assert main([*arguments, str(tmp_path / "local.jsonl"), str(SAMPLE / "test.jsonl")]) == 0
    for stages in ({"read", "ids", "summarize"}, set()):
        without_ray.clear()
        assert main([*arguments, "s3://news/out/o.jsonl", "s3://news/in/*.jsonl"]) == 0
        assert {stage for stage, _ in without_ray} == stages
    assert Location.of("s3://news/out/o.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()
    assert not any(SECRET.encode() in file.read_bytes() for file in Location.of("s3://news").files(recursive=True))


def test_the_check_tells_the_causes_apart(client, monkeypatch):
    check_bucket(Location.of("s3://news/run"))
    with pytest.raises(SubaspectError, match="The bucket absent does not exist"):
        check_bucket(Location.of("s3://absent/run"))
    client.create_bucket(Bucket="closed")
    denial = {"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "arn:aws:s3:::closed/*"}
    client.put_bucket_policy(Bucket="closed", Policy=json.dumps({"Version": "2012-10-17", "Statement": [denial]}))
    with pytest.raises(SubaspectError, match="Access is denied"):
        check_bucket(Location.of("s3://closed/run"))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(SubaspectError, match="no AWS credentials"):
        check_bucket(Location.of("s3://news/run"))
