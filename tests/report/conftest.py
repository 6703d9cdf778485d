import random

import pytest

from subaspect.corpus.document import Document
from subaspect.labels.codes import CODES
from subaspect.metrics.measures import measure
from subaspect.metrics.table import Tally
from subaspect.refiner import Refiner
from subaspect.report.page import write_report
from subaspect.report.viewer import examples
from subaspect.storage import Location
from subaspect.summarizer import Summary

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><b>{{ 7 * 7 }}</b> $x^$"
SENTENCES = [
    "The 🌊 tide rose over the quay.",
    f"A sign read {MARKUP} in red.",
    *(f"Boat {name} left." for name in "ABCDEFG"),
    "The 🌊 tide rose over the quay again.",
]


def summarizer(sentences, code):
    """Reads a code as the index of a sentence, so that a test knows what each must highlight."""
    return Summary(indices=[0, 9] if code == "xxx" else [0, 1 + int(code, 2)], code=code.replace("x", "0"))


def table(systems, baseline=None):
    draw = random.Random(0)
    tally = Tally()
    for id in range(12):
        row = {}
        for system in systems:
            indices = sorted(draw.sample(range(10), 3))
            row[system] = measure(
                [SENTENCES[index] for index in indices],
                SENTENCES[:3],
                indices=indices,
                document_length=10,
                subsets=([1, 4, 5], [0, 2, 6, 9], [0, 1, 2, 3]),
                edits=["unchanged", "deleted"] if "+" in system else None,
            )
        tally.add([(str(id), row)])
    return tally.table(baseline)


def trial(name, status, score, share, seed, kind):
    return {
        "name": name,
        "settings": {"seed": seed, "../kind": kind, "rate": 0.01 if status == "done" else 1e-4},
        "status": status,
        "share": share,
        "score": score,
        "measures": {"rouge": score, "rouge1": 41.5, "lead3_rouge1": 40.0, "gain_rouge1": 1.5},
        "seconds": 75.2,
        "error": None,
    }


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def files():
    """Everything that a run or a sweep can give the report."""
    documents = [Document(MARKUP, SENTENCES, [], [MARKUP]), Document("plain", SENTENCES[::-1], [])]
    cluster = {"sentences": 10, "importance": 5, "diversity": 1, "position": 4, "unmapped": 3, "aspect": "importance"}
    return {
        "run": {"corpus": MARKUP, "documents": {"test": 12}, "note": MARKUP, "settings": {"a": {"b": MARKUP}}},
        "scores": table(["lead-3", "oracle-bertscore", "oracle-rouge", "xxx", "xxx+refined", *CODES], "lead-3"),
        "labels": {"codes": {"000": 3, "101": 1}, "relabelled_codes": {"100": 3, "101": 1}, "clusters": [cluster]},
        "training": {"selector": [{"epoch": n, "loss": 1 / n, "score": 30 + n} for n in (1, 2)]},
        "experiments": {
            "architectures": {"bilstm": table(["101"]), "transformer": table(["101"])},
            "shuffled": table(["001"]),
            "corpora": {MARKUP: table(["100"])},
            "lengths": table(["lexrank@2", "lexrank@3", "lexrank@2+overlap", "lexrank@3+overlap"]),
        },
        "examples": examples(summarizer, Refiner.load("overlap"), documents),
        "rejected": {"count": 2, "rows": [{"file": "a.csv", "place": "line 2", "reason": "Empty.", "content": MARKUP}]},
        "sweep": {
            "format": 1,
            "corpus": "news.csv",
            "note": None,
            "objective": "rouge",
            "mode": "max",
            "search": "random",
            "system": "xxx",
            "documents": {"train": 900, "validation": 50},
            "best": "high",
            "repeats": [trial("again", "done", 30.75, 1.0, 2, "b"), trial("late", "unfinished", None, None, 3, "b")],
            "trials": [
                trial("low", "done", 30.0, 1.0, seed=0, kind=MARKUP),
                trial("broken", "failed", None, None, seed=0, kind=None) | {"measures": {}, "error": MARKUP},
                trial("cut", "stopped", 35.0, 0.25, seed=0, kind=[1, {"a": True}]),
                trial("high", "done", 31.0, 1.0, seed=1, kind=MARKUP),
            ],
        },
    }


@pytest.fixture(scope="session")
def report(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    for name, content in files.items():
        (Location.of(folder) / f"{name}.json").write_json(content)
    write_report(Location.of(folder))
    return folder / "report.html"
