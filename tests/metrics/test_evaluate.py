import argparse
import csv
import json

import pytest
from rouge_score.rouge_scorer import RougeScorer

from subaspect.cli import evaluate as command
from subaspect.corpus.reader import read
from subaspect.corpus.settings import CorpusSettings
from subaspect.denoiser.edits import Edit, Refined
from subaspect.errors import SubaspectError
from subaspect.metrics.evaluate import evaluate
from subaspect.storage import Location
from subaspect.summarizer import Summary

ARTICLES = {
    "007": ["The ferry stopped on Monday.", "Ice blocked the harbour.", "Tickets will be refunded.", "It is cold."],
    "NA": ["A library opened downtown.", "It holds maps.", "Children read there.", "The mayor cut the ribbon."],
    "x": ["Bees swarmed the market.", "Stalls closed early.", "A keeper took them home.", "Nobody was stung."],
}
REFERENCES = {
    "007": "Ice stopped the ferry\ntickets are refunded",
    "NA": "The mayor opened a library.",
    "x": "Bees closed the market.\nNobody was stung.",
}
LAST = {id: sentences[-1:] for id, sentences in ARTICLES.items()}
CORPUS = [{"id": id, "article": ARTICLES[id], "highlights": REFERENCES[id]} for id in ARTICLES]
OUTPUTS = [{"id": id, "summary": LAST[id]} for id in reversed(LAST)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("corpus.jsonl", CORPUS)
    write("last.jsonl", OUTPUTS)
    return tmp_path


def write(name, rows):
    with open(name, "w", newline="") as file:
        if name.endswith(".csv"):
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    return name


def run(line):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_args([*line.split(), "--out", "scores.json"]))
    return Location.of("scores.json").read_json()


def means(scores, system="system"):
    return {key: cell["mean"] for key, cell in scores["systems"][system].items()}


def test_files_dicts_and_lists_give_rouge_scores_means():
    scorer = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)
    each = [scorer.score(REFERENCES[id], LAST[id][0]).values() for id in LAST]
    expected = [sum(100 * score.fmeasure for score in column) / 3 for column in zip(*each, strict=True)]
    for outputs, references in [
        ("last.jsonl", "corpus.jsonl"),
        (LAST, REFERENCES),
        ([summary[0] for summary in LAST.values()], list(REFERENCES.values())),
    ]:
        found = means(evaluate(outputs, references))
        assert [found["rouge1"], found["rouge2"], found["rougeL"]] == pytest.approx(expected)


def test_several_systems_are_tested_against_the_first():
    scores = evaluate({"last": LAST, "perfect": REFERENCES}, REFERENCES)
    assert scores["baseline"] == "last"
    assert scores["systems"]["perfect"]["rouge1"]["difference"] == pytest.approx(100 - means(scores, "last")["rouge1"])
    assert list(evaluate({"a": "last.jsonl", "b": LAST}, "corpus.jsonl")["systems"]) == ["a", "b"]
    assert str(scores) == scores.export("text")


def test_the_command_prints_and_exports(capsys, folder):
    scores = run("mine=last.jsonl --references corpus.jsonl --baseline lead-3 --out a.tex --out a.md --out a.csv")
    assert [means(scores, name)["mean_position"] for name in ("lead-3", "mine")] == [25, 75]
    for text in [capsys.readouterr().out, *((folder / f"a.{end}").read_text() for end in ("tex", "md", "csv"))]:
        assert scores["signature"] in text


def test_one_table_needs_no_ids_and_may_hold_several_systems():
    write("all.csv", [{"Summary": REFERENCES[id], "a": LAST[id][0], "b": REFERENCES[id]} for id in LAST])
    scores = run("all.csv --column a --column b")
    assert means(scores, "a") == means(evaluate(LAST, REFERENCES))
    assert means(scores, "b")["rougeL"] == 100


def test_ids_made_by_the_reader_join():
    write("bare.jsonl", [{"text": " ".join(ARTICLES[id]), "abstract": REFERENCES[id]} for id in ARTICLES])
    documents = read(Location.of("bare.jsonl"), CorpusSettings(), "ignored")
    outputs = {document.id: document.sentences[-1:] for document in documents}
    assert means(evaluate(outputs, "bare.jsonl")) == means(evaluate("last.jsonl", "corpus.jsonl"))


@pytest.mark.parametrize(
    ("outputs", "corpus", "message"),
    [
        (OUTPUTS[1:], CORPUS, "no output for 1 of 3 references, such as 'x'"),
        (OUTPUTS, CORPUS[1:], "output for the id '007' .*line 3.*no reference"),
        (OUTPUTS + OUTPUTS[:1], CORPUS, "two outputs for the id 'x'.*line 1.*line 4"),
        (OUTPUTS, CORPUS + CORPUS[:1], "Two references have the id '007'"),
        ([{"summary": "Text."}], CORPUS, "no id"),
        ([{"id": "x", "output": "Text."}], CORPUS, "no column 'summary'. The columns are: 'id', 'output'"),
        (OUTPUTS, [{"id": "x", "gold": "Text."}], "The columns are: 'id', 'gold'.*--reference-column"),
        ([{"id": "x", "summary": [1]}], CORPUS, "line 1: a summary must be a string"),
        ([{"id": "x", "summary": "word " * 50_000}], CORPUS, "the limit for a summary"),
        ([row | {"indices": [4]} for row in OUTPUTS], CORPUS, r"indices \[4\]"),
    ],
)
def test_bad_input_is_named(outputs, corpus, message):
    with pytest.raises(SubaspectError, match=message):
        evaluate(write("outputs.jsonl", outputs), write("corpus.jsonl", corpus))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("last.jsonl", "--references"),
        ("last.jsonl last.jsonl --references corpus.jsonl", "Two systems are called 'last'"),
        ("last.jsonl --references corpus.jsonl --baseline best", "lead-3 or one of last"),
        ("last.jsonl --references corpus.jsonl --out a.xlsx", "ends in .json"),
        ("a=all.csv --out all.csv", "overwrite"),
    ],
)
def test_bad_arguments_are_named(line, message):
    with pytest.raises(SubaspectError, match=message):
        run(line)


def test_lead_3_needs_documents():
    with pytest.raises(SubaspectError, match="Lead-3 needs the documents"):
        evaluate(LAST, REFERENCES, baseline="lead-3")


def test_an_empty_output_scores_zero_and_an_empty_reference_is_left_out():
    with pytest.warns(UserWarning, match="1 empty output"):
        assert means(evaluate(["A cat.", None], ["A cat.", "A dog."]))["rouge1"] == 50
    write("corpus.jsonl", [*CORPUS[:2], CORPUS[2] | {"highlights": ""}])
    with pytest.warns(UserWarning, match="1 reference row.*line 3"):
        assert evaluate("last.jsonl", "corpus.jsonl")["documents"] == 2


def test_an_abstractive_system_has_no_position():
    assert "mean_position" not in means(evaluate(LAST | {"x": "Bees were about."}, "corpus.jsonl"))


def test_edits_beside_a_summary_are_counted():
    write("refined.jsonl", [row | {"edits": [{"action": "unchanged"}, {"action": "deleted"}]} for row in OUTPUTS])
    assert means(evaluate("refined.jsonl", "corpus.jsonl"))["sentences_deleted"] == 50


def test_a_deleted_sentence_has_no_position():
    edits = {id: [Edit.keep(text[0]), Edit.delete(text[3])] for id, text in ARTICLES.items()}
    summaries = {id: Summary(indices=[0, 3], refined=Refined(each)) for id, each in edits.items()}
    beside = {"summary": "Cut short.", "indices": [0, 3], "edits": ["modified", "deleted"]}
    write("refined.jsonl", [row | beside for row in OUTPUTS])
    for outputs in (summaries, "refined.jsonl"):
        assert means(evaluate(outputs, "corpus.jsonl"))["mean_position"] == 0


def test_position_is_not_compared_with_an_abstractive_baseline():
    scores = evaluate({"abstractive": LAST | {"x": "Bees were about."}, "last": LAST}, "corpus.jsonl")
    assert set(scores["systems"]["last"]["mean_position"]) == {"mean", "low", "high", "count"}


def test_a_corpus_may_have_another_id_column_and_encoding_than_its_outputs(folder):
    (folder / "corpus.csv").write_text("key,text,abstract\ncafé,It shut.,It shut.\n", encoding="utf-16")
    write("last.jsonl", [{"id": "café", "summary": "It shut."}])
    line = "last.jsonl --references corpus.csv --id-column key --encoding utf-16"
    assert means(run(f"{line} --output-encoding utf-8"), "last")["rouge1"] == 100
    with pytest.warns(UserWarning, match="--output-encoding"), pytest.raises(SubaspectError, match="not UTF-16"):
        run(line)


@pytest.mark.filterwarnings("ignore:.*empty output")
def test_columns_of_a_data_frame_are_systems():
    import pandas

    frame = pandas.DataFrame({"gold": ["A cat.", "A dog."], "old": ["A cat.", None]}, dtype="string")
    scores = evaluate({"old": frame["old"], "new": frame["gold"]}, frame["gold"])
    assert scores["systems"]["new"]["rouge1"]["difference"] == 50


def test_odd_characters_are_scored():
    assert means(evaluate(["A cat. It sat \ud83d"], ["A cat. It sat."]))["rougeL"] == 100
    with pytest.warns(UserWarning, match="NFC"):
        evaluate(["A cafe\u0301."], ["A caf\u00e9."])


@pytest.mark.filterwarnings("ignore:.*empty output")
def test_bertscore_equals_the_packages(tiny_encoder):
    import bert_score

    _, _, f1 = bert_score.score(["A cat sat."], ["The cat slept."], model_type=tiny_encoder, num_layers=2)
    scores = evaluate(["A cat sat.", ""], ["The cat slept.", "A dog."], bertscore=f"{tiny_encoder}:2")
    assert means(scores)["bertscore"] == pytest.approx(100 * f1.item() / 2, abs=1e-3)
    assert ",L2," in scores["signature"]
    with pytest.raises(SubaspectError, match="no tuned layer"):
        evaluate(["A."], ["B."], bertscore=tiny_encoder)


def test_aspect_shares(tiny_encoder):
    write("corpus.jsonl", [row | {"article": [*row["article"], "The end."]} for row in CORPUS])
    scores = evaluate(dict.fromkeys(ARTICLES, "The end."), "corpus.jsonl", baseline="lead-3", aspects=tiny_encoder)
    assert (means(scores, "lead-3")["position"], means(scores)["position"]) == (100, 0)
    assert {"importance", "diversity"} <= means(scores).keys()


def test_ray_gives_the_same_table(local_ray):
    references = [f"Boat {number} left at {number % 7}." for number in range(300)]
    systems = {"short": ["A boat left."] * 300, "late": [f"Boat {number} left at 3." for number in range(300)]}
    assert evaluate(systems, references, ray=True) == evaluate(systems, references, ray=False)
