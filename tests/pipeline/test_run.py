"""The whole job on Ray, on the bundled sample with tiny models."""

import json
import shutil

import pyarrow.parquet as pq
import pytest

from subaspect import Refiner, Summarizer
from subaspect.cli import main
from subaspect.config import Settings
from subaspect.corpus.files import SAMPLE
from subaspect.labels.codes import CODES
from subaspect.pipeline.graph import Graph
from subaspect.pipeline.job import Job
from subaspect.pipeline.stages.read import read_corpus
from subaspect.storage import Location

TEST = str(SAMPLE / "test.jsonl")


@pytest.fixture(scope="module")
def pairs(tiny_encoder):
    return [
        f"encoder={{model: {tiny_encoder}, layer: 1}}",
        "relabel.steps=20",
        "selector={kind: paper, paper: {hidden: 16, training: {epochs: 2}}}",
        "denoiser.editor.training.epochs=1",
        "resources.selector.min_workers=2",
        *(f"resources.{stage}.max_workers=1" for stage in ("read", "encode", "label", "noise")),
    ]


@pytest.fixture(scope="module")
def folder(local_ray, pairs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert main(["run", "--out", str(folder), "--set", *pairs]) == 0
    return folder


def read(file):
    return json.loads(file.read_text())


def lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def test_every_code_is_scored_beside_the_baselines(folder):
    scores = read(folder / "scores.json")
    refined = {f"{code}+refined" for code in CODES}
    assert set(scores["systems"]) == {"lead-3", "oracle-bertscore", "oracle-rouge", "reference", *CODES, *refined}
    means = {system: found["rouge1"]["mean"] for system, found in scores["systems"].items() if "rouge1" in found}
    assert means["oracle-rouge"] > max(means[system] for system in ("lead-3", *CODES))
    summaries = lines(folder / "summaries.jsonl")
    assert len(summaries) == scores["documents"] == 6
    assert {len(row["101"]) for row in summaries} == {3}
    assert "Lead-3" in (folder / "report.html").read_text()


def test_two_workers_trained_the_selector_with_validation_each_epoch(folder):
    [mark] = (folder / "stages" / "selector").glob("*.json")
    assert read(mark)["workers"] == 2
    assert [figures["epoch"] for figures in read(folder / "training.json")["selector"]] == [1, 2]


def test_running_again_does_no_work(folder, pairs, without_ray, capsys):
    assert main(["run", "--out", str(folder), "--set", *pairs]) == 0
    assert "scores mean nothing" in capsys.readouterr().out
    assert {stage["parts_redone"] for stage in read(folder / "run.json")["stages"].values()} == {0}
    assert main(["status", str(folder)]) == 0
    assert ["encode", "done", "3/3", "36", "0"] in [line.split()[:5] for line in capsys.readouterr().out.splitlines()]


def test_changing_lambda_encodes_nothing(folder, pairs, without_ray):
    job = Job(Location.of(folder), Settings.load(pairs=[*pairs, "relabel.lambda=0.9"]))
    assert Graph(job, read_corpus(job, SAMPLE.uri)).relabelled
    assert {stage for stage, _ in without_ray} == {"relabeler", "relabel"}


def test_the_experiments(folder, pairs, without_ray):
    wanted = (
        f"experiments={{shuffled: true, lengths: true, corpus: {SAMPLE / 'validation.jsonl'}, corpus_sentences: 2}}"
    )
    assert main(["run", "--out", str(folder), "--set", *pairs, wanted]) == 0
    found, scores = read(folder / "experiments.json"), read(folder / "scores.json")
    shuffled, ordered = (table["systems"]["lead-3"] for table in (found["shuffled"], scores))
    assert shuffled["rouge1"]["mean"] != ordered["rouge1"]["mean"]
    assert shuffled["mean_position"]["mean"] == ordered["mean_position"]["mean"]
    assert found["lengths"]["systems"]["lexrank@5"]["sentences"]["mean"] == 5
    assert found["lengths"]["systems"]["lexrank@5+editor"]["sentences"]["mean"] <= 5
    assert found["corpora"]["sample/validation.jsonl"]["systems"]["100"]["sentences"]["mean"] == 2


def test_the_runs_models_load(folder):
    summary = Summarizer.load(folder)("One is here. Two is there. Three went home. Four stayed.", sentences=2)
    assert len(summary.indices) == 2
    assert Refiner.load(folder)("It rained all day.").sentences == ["It rained all day."]


def test_label_gives_the_runs_own_labels(folder, tmp_path):
    assert (
        main(["label", str(SAMPLE / "train.jsonl"), "--model", str(folder), "--vectors", "--out", str(tmp_path)]) == 0
    )
    rows = pq.read_table(tmp_path).to_pylist()
    for column, counts in (("code", "codes"), ("relabelled_code", "relabelled_codes")):
        found = [row[column] for row in rows if row["oracle"]]
        assert {code: found.count(code) for code in CODES} == read(folder / "labels.json")[counts]
    assert all(len(row["vectors"]) == len(row["sentences"]) and len(row["vectors"][0]) == 32 for row in rows)


def test_ray_and_one_process_give_the_same_summaries(folder, tmp_path):
    for where in ("--ray", "--no-ray"):
        arguments = [TEST, "--model", str(folder), "--code", "1x0", "--denoiser", str(folder), "--keep", "highlights"]
        assert main(["summarize", *arguments, where, "--out", str(tmp_path / f"{where}.jsonl")]) == 0
    assert lines(tmp_path / "--ray.jsonl") == lines(tmp_path / "--no-ray.jsonl") != []


def test_the_encoder_decoder_and_its_paraphraser(folder, pairs, without_ray, tmp_path):
    """Only the trainers are on Ray here."""
    run = shutil.copytree(folder, tmp_path / "run")
    tiny = "denoiser={kind: seq2seq, seq2seq: {vocabulary: 400, hidden: 16, beam: 2, training: {epochs: 1}}}"
    others = ["limit.test=2", "noise={paraphraser: trained, kind: extra, copies: 1}"]
    assert main(["run", "--out", str(run), "--set", *pairs, *others, tiny]) == 0
    assert set(read(run / "training.json")) == {"selector", "paraphraser", "denoiser"}
    assert read(run / "model" / "denoiser" / "model.json")["kind"] == "seq2seq"
    assert main(["noise", TEST, "--model", str(run), "--limit", "1", "--out", str(tmp_path / "pairs.jsonl")]) == 0
    assert len(lines(tmp_path / "pairs.jsonl")) == 3
