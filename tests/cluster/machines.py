"""A Ray cluster of several nodes and an S3 server, all on this machine's loopback, and jobs to run on them."""

import json
import os
import random
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import boto3
import botocore.config
import botocore.exceptions
import psutil
import pytest

ROOT = Path(__file__).parents[2]
PATIENCE = 900


def until(condition, *processes):
    """Wait for a condition to hold, and return its value. Fail if one of the processes ends first."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        for process in processes:
            assert process.poll() is None or condition(), process.output
        assert time.monotonic() < deadline, [process.output for process in processes]
        time.sleep(0.1)
    return value


def free_port():
    """The first of four that are free, as are those 10,000 higher, and below the ones that the system hands out."""
    while True:
        port = random.SystemRandom().randrange(20_000, 22_000)
        with suppress(OSError):
            for offset in (0, 1, 2, 3, 10_000, 10_001, 10_002, 10_003):
                socket.create_server(("127.0.0.1", port + offset)).close()
            return port


class Process(subprocess.Popen):
    def __init__(self, command, **options):
        self.log = Path(tempfile.mkstemp(suffix=".log")[1])
        with self.log.open("wb") as log:
            super().__init__(
                list(map(str, command)),
                stdout=log,
                stderr=log,
                start_new_session=True,
                # A shell leaves SIGINT ignored in what it starts in the background.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                **options,
            )

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def ends_with(self, status):
        assert self.wait(PATIENCE) == status, self.output
        return self.output

    def vanish(self):
        """Kill it and all that it started, as when a machine is taken away."""
        with suppress(psutil.NoSuchProcess):
            for process in [parent := psutil.Process(self.pid), *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.wait()


class _Ray:
    def __init__(self, python=sys.executable):
        self.folder, self.processes = tempfile.mkdtemp(prefix="ray"), []
        self.variables = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"}
        self.variables |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(), "PYTHONUNBUFFERED": "1"}
        self.variables["PATH"] = f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"

    def start(self, *command, cwd=None, **variables):
        options = {"env": self.variables | variables, "cwd": cwd or self.folder, "stdin": subprocess.PIPE}
        self.processes.append(Process(command, **options))
        return self.processes[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes):
            process.vanish()
        shutil.rmtree(self.folder, ignore_errors=True)


class Cluster(_Ray):
    """A head that holds no workers, as in cluster.yaml, and the nodes that are added to it."""

    def __init__(self):
        super().__init__()
        self.variables["RAY_TMPDIR"] = self.folder  # Given `temp_dir`, Ray would still write its address to /tmp/ray.
        self.nodes = self.start(sys.executable, Path(__file__).with_name("nodes.py"))
        self.variables["RAY_ADDRESS"] = until(lambda: re.search(r"Address: (.*)\n", self.nodes.output), self.nodes)[1]

    def add(self, name, cpus=1, gpus=0):
        self._tell(f"add {name} {cpus} {gpus}\n")

    def remove(self, name):
        self._tell(f"remove {name}\n")

    def _tell(self, line):
        self.nodes.stdin.write(line.encode())
        self.nodes.stdin.flush()
        until(lambda: f"Done: {line}" in self.nodes.output, self.nodes)


class Head(_Ray):
    """`ray start --head`, for `ray job submit`."""

    def __init__(self, python):
        super().__init__(python)
        self.ray, port = [python, "-m", "ray.scripts.scripts"], free_port()
        self.dashboard = f"http://127.0.0.1:{port + 1}"
        head = self.start(
            *(*self.ray, "start", "--head", "--block", "--node-ip-address=127.0.0.1", "--dashboard-host=127.0.0.1"),
            *(f"--port={port}", f"--dashboard-port={port + 1}", f"--dashboard-agent-listen-port={port + 2}"),
            *(f"--ray-client-server-port={port + 3}", f"--temp-dir={self.folder}", "--disable-usage-stats"),
            *("--num-cpus=2", "--num-gpus=0", "--object-store-memory=200000000"),
        )
        until(lambda: "Ray runtime started" in head.output, head)

    def submit(self, working_dir, *command):
        submit = ["job", "submit", f"--address={self.dashboard}", f"--working-dir={working_dir}"]
        return self.start(*self.ray, *submit, "--", "python", *command)


class S3:
    SECRET = "writer-secret"

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "writer",
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
        }
        self.client = boto3.Session("writer", self.SECRET, region_name="us-east-1").client(
            "s3",
            endpoint_url=self.variables["AWS_ENDPOINT_URL"],
            config=botocore.config.Config(retries={"total_max_attempts": 1}),
        )

    def start(self):
        def answers():
            if self.server.poll() == 127:
                pytest.skip(self.server.output)
            with suppress(botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
                if not self.client.list_buckets().get("Buckets"):
                    self.client.create_bucket(Bucket="news")
                return self.client.put_object(Bucket="news", Key="ready", Body=b"yes")

        self.server = Process([ROOT / "scripts" / "s3-server", self.folder, self.port])
        until(answers, self.server)

    def stop(self):
        self.server.terminate()
        self.server.wait()


def write_corpus(folder, names, rows=16):
    """Files of documents made of the bundled sample's sentences. A row's id is its file's name and its number."""
    from subaspect.corpus.files import SAMPLE
    from subaspect.corpus.sentences import segment

    sample = [json.loads(line) for line in (SAMPLE / "train.jsonl").read_bytes().splitlines()]
    sentences = [sentence for row in sample for sentence in segment(row["article"])[0]]
    for name in names:
        draw, file = random.Random(name), folder / f"{name}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        articles = [draw.sample(sentences, 6) for _ in range(rows)]
        file.write_text(
            "".join(
                json.dumps({"id": f"{name}-{number}", "article": article, "highlights": article[1:5:3]}) + "\n"
                for number, article in enumerate(articles)
            )
        )
    return folder
