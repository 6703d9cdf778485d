"""A command that a test can hold, hurt and start again, and the checks that it came through whole."""

import json
import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq
from machines import until

from subaspect.storage import Location

FILES = ("train/a", "train/b", "validation/a", "test/a")
STAGES = {
    "summarize": ("read", "ids", "summarize", "refine"),
    "label": ("read", "ids", "encode", "label", "rouge-oracle", "write"),
    "run": (
        *("read", "ids", "encode", "label", "relabeler", "relabel", "label-counts", "selector", "noise", "denoiser"),
        *("rouge-oracle", "summarize", "refine", "score", "table", "examples"),
    ),
}
LONGEST = {"summarize": "summarize", "label": "encode", "run": "encode"}
TRAINERS = ("selector", "denoiser")


def tiny(encoder):
    """Settings under which every stage has several parts, and takes next to no time."""
    return [
        "shard_rows=8",
        f"encoder={{model: {encoder}, layer: 1}}",
        "relabel.steps=20",
        "selector={kind: paper, paper: {hidden: 16, training: {epochs: 3}}}",
        "noise.copies=1",
        "denoiser.editor.training.epochs=3",
        *(f"resources.{stage}.max_workers=1" for stage in ("read", "encode", "label", "noise", "summarize", "refine")),
        "resources.score.max_workers=1",
    ]


class Drill:
    def __init__(self, command, cluster, corpus, out, channel, settings):
        self.command, self.cluster, self.corpus, self.settings = command, cluster, corpus, settings
        self.folder, self.channel = Location.of(out), channel
        self.out = self.folder / "rows.jsonl" if command == "summarize" else self.folder
        self.work, self.rejected = {
            "run": (self.folder, self.folder / "rejected.jsonl"),
            "label": (self.folder / "_work", self.folder / "_rejected.jsonl"),
            "summarize": (self.folder / "_rows.jsonl.work", self.folder / "_rows.rejected.jsonl"),
        }[command]
        self.finished = {}
        (channel / "nodes").mkdir(parents=True)

    def start(self, *settings, cwd=None):
        arguments = {
            "run": ["--corpus", self.corpus],
            "label": [self.corpus, "--ray"],
            "summarize": [self.corpus, "--ray", "--model", "news-fast", "--refine"],
        }[self.command]
        driver = [sys.executable, Path(__file__).with_name("driver.py"), self.command, *arguments, "--out", self.out]
        return self.cluster.start(*driver, "--set", *self.settings, *settings, cwd=cwd, DRILL_FOLDER=str(self.channel))

    def hold(self, *stages, at="last"):
        for stage in stages:
            (self.channel / f"held-{stage}").unlink(missing_ok=True)
            (self.channel / f"hold-{stage}").write_text(at)

    def held(self, stage, job):
        """Wait for the stage to be held, and note what is finished by then. Returns the worker's `pid` and `node`."""
        file = self.channel / f"held-{stage}"
        until(file.exists, job)
        if stage in TRAINERS:
            until(lambda: self._has_checkpoint(stage), job)
        self.note_finished()
        return json.loads(file.read_text())

    def release(self, stage):
        (self.channel / f"hold-{stage}").unlink()

    def marks(self):
        """When each finished part was committed."""
        stages = self.work / "stages"
        files = stages.files(recursive=True).items()
        return {
            file: info.mtime_ns for file, info in files if file.parent.parent == stages and file.name.endswith(".json")
        }

    def note_finished(self):
        self.finished = self.marks() | self.finished

    def nodes(self):
        """The nodes on which each stage ran."""
        found = {}
        for stage, node in (file.name.split() for file in (self.channel / "nodes").iterdir()):
            found.setdefault(stage, set()).add(node)
        return found

    def redone(self):
        """The number of parts that the last job did in each stage that it did any in."""
        stages = (self.work / "run.json").read_json()["stages"]
        return {name: stage["parts_redone"] for name, stage in stages.items() if stage["parts_redone"]}

    def resumed_after(self, stage):
        [mark] = (file for file in self.marks() if file.parent.name == stage)
        return mark.read_json()["resumed_after"]

    def result(self):
        if self.command == "summarize":
            return lines(self.out)
        if self.command == "label":
            return pq.read_table(self.out.path, filesystem=self.out.filesystem).to_pylist()
        results = {name: (self.out / f"{name}.json").read_json() for name in ("labels", "training", "scores")}
        return results | {"summaries": lines(self.out / "summaries.jsonl")}

    def check(self, undisturbed):
        """Nothing that was finished at a fault was done again, and the result is the same to the last digit."""
        assert self.finished and self.finished.items() <= self.marks().items()
        assert self.result() == undisturbed.result()

    def copy_from(self, other):
        shutil.copytree(other.folder.path, self.folder.path)

    def _has_checkpoint(self, stage):
        files = (self.work / "stages" / stage).files(recursive=True)
        return any(b"checkpoint_20" in file.read_bytes() for file in files if "manager_snapshot" in file.name)


def lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]
