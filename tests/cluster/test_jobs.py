"""Every script in jobs/, through `ray start --head` and `ray job submit`."""

import json
import subprocess
import sys
import sysconfig
import venv

import pytest
from drill import FILES, lines, tiny
from machines import ROOT, Head, write_corpus

from subaspect.storage import Location


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"), FILES)


@pytest.fixture(scope="module")
def python_without_the_package(tmp_path_factory):
    """It has the same libraries. An editable install is a .pth file, which Python reads only in its own environment."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python = folder / "bin" / "python"
    found = subprocess.run([python, "-c", "import subaspect"], cwd=folder, env={}, capture_output=True, check=False)
    assert b"ModuleNotFoundError" in found.stderr, "Install the package with scripts/setup."
    return python


def test_a_cluster_that_lacks_the_package_and_a_job_that_fails(
    python_without_the_package, corpus, tmp_path, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with Head(python_without_the_package) as head:
        job = head.submit(ROOT, "jobs/summarize.py", corpus / "test", "--out", tmp_path / "rows.jsonl")
        failing = head.submit(ROOT, "jobs/summarize.py", corpus / "test", "--out", "rows.jsonl")
        assert "Give --out an absolute path" in "".join(failing.ends_with(1).splitlines()[-3:])
        job.ends_with(0)
    assert len(lines(tmp_path / "rows.jsonl")) == 16


@pytest.fixture(scope="module")
def head(s3):
    with Head(sys.executable) as head:
        yield head


@pytest.mark.drill
@pytest.mark.parametrize("script", sorted(file.stem for file in (ROOT / "jobs").glob("*.py")))
def test_each_script_runs_on_s3(script, head, s3, corpus, tiny_encoder, tmp_path):
    source, out = Location.of("s3://news/jobs/corpus"), Location.of(f"s3://news/jobs/{script}")
    Location.of(corpus).copy_to(source)
    config = tmp_path / "settings.yaml"
    config.write_text("\n".join(pair.replace("=", ": ", 1) for pair in tiny(tiny_encoder)))
    space = tmp_path / "space.yaml"
    space.write_text(json.dumps({"space": {"relabel.lambda": [0, 1]}, "repeats": 0}))
    arguments, result = {
        "pipeline": (["--corpus", source], "report.html"),
        "sweep": ([space, "--corpus", source], "best.yaml"),
        "refine": ([source, "--column", "highlights"], "part-000007.parquet"),
    }.get(script, ([source], "part-000007.parquet"))
    more = ["shard_rows=2" if script == "noise" else "seed=0"]  # Enough parts for the workers to write them.
    job = head.submit(ROOT / "jobs", f"{script}.py", *arguments, "--out", out, "--config", config, "--set", *more)
    assert s3.SECRET not in job.ends_with(0)
    assert (out / result).info().size
    assert not any(s3.SECRET.encode() in file.read_bytes() for file in out.files(recursive=True))
