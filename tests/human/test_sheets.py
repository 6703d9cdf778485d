import argparse
import csv
import json
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from subaspect.cli import human
from subaspect.errors import SubaspectError
from subaspect.human.score import alpha

SYSTEMS = {"alpha": "Good one.", "beta": "=SUM(A1) is fair.", "gamma": "Poor, café one."}
EXPORT = "export all.jsonl --column alpha --column beta --column gamma"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus("Text {}. More.")


def write_corpus(text):
    rows = [{"id": f"00{n}", "article": text.format(n), "highlights": "The gist.", **SYSTEMS} for n in range(8)]
    Path("all.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def run(line):
    parser = argparse.ArgumentParser()
    human.add_arguments(parser)
    human.run(parser.parse_args(line.split()))


def score(sheets=""):
    run(f"score study {sheets} --out result.json")
    return json.loads(Path("result.json").read_text())


def load(rater, study="study"):
    with open(f"{study}/sheets/rater-{rater}.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(rows, name, encoding="utf-8", above="", **dialect):
    with open(name, "w", encoding=encoding, newline="") as file:
        file.write(above)
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)


def judge(rows, best="Good", worst="Poor"):
    def letter(row, word):
        return next(name[-1] for name, text in row.items() if word in text)

    return [row | {"best": letter(row, best), "worst": letter(row, worst)} for row in rows]


def test_sheets_are_blind_seeded_and_ordered_for_each_rater():
    for study, seed in [("study", 0), ("again", 0), ("other", 1)]:
        run(f"{EXPORT} --out {study} --seed {seed} --documents 6")
    first, second = load(1), load(2)
    assert first == load(1, "again") != load(1, "other")
    documents = [[row["document"] for row in rows] for rows in (first, second)]
    assert documents[0] != documents[1]
    assert sorted(documents[0]) == sorted(documents[1]) and len(documents[0]) == 6
    assert {row["summary A"] for row in first + second} == {"Good one.", "'=SUM(A1) is fair.", "Poor, café one."}
    assert not any(name in file.read_text() for name in SYSTEMS for file in Path("study/sheets").iterdir())


def test_a_study_is_never_overwritten():
    run(f"{EXPORT} --out study")
    with pytest.raises(SubaspectError, match="not empty"):
        run(f"{EXPORT} --out study")


def test_a_text_too_long_for_a_cell_gets_a_file():
    write_corpus("Another line of the meeting. " * 1200)
    run(f"{EXPORT} --out study --documents 1")
    name = load(1)[0]["document"].split()[-1].rstrip(".")
    assert Path("study/sheets", name).read_text().count("meeting") == 1200


def test_best_worst_scores_and_agreement(capsys):
    run(f"{EXPORT} --out study --raters 3")
    save(judge(load(1)), "study/sheets/rater-1.csv")
    save(judge(load(2), worst="fair"), "study/sheets/from the second.csv")
    result = score()
    assert [row["score"] for row in result["scores"]] == [1, -0.5, -0.5]
    assert (result["raters"], result["answered"], result["items"]) == (2, 16, 24)
    assert result["agreement"] == {"best": None, "worst": pytest.approx(1 - 15 / 8)}
    assert "16 of 24 rows answered" in capsys.readouterr().out


def test_sheets_as_people_save_them_score_alike():
    run(f"{EXPORT} --out study")
    rows = judge(load(1))
    save(rows, "clean.csv")
    save(rows[::-1], "semicolons.csv", "utf-8-sig", above="My ratings\r\n\r\n", delimiter=";")
    save(rows, "windows.csv", "cp1252")
    typed = [{"ITEM": r["item"], "Best ": f" {r['best'].lower()}.", "Worst": f"Summary {r['worst']}"} for r in rows]
    save(typed, "typed.tsv", delimiter="\t")
    workbook = openpyxl.Workbook()
    for cells in [["My ratings"], [], list(rows[0]), *(list(row.values()) for row in rows), [], [None, "Done!"]]:
        workbook.active.append(cells)
    workbook.save("excel.xlsx")
    clean = score("clean.csv")
    for sheets in [
        "semicolons.csv",
        "windows.csv --encoding cp1252",
        "typed.tsv",
        "excel.xlsx",
        "excel.xlsx clean.csv",
    ]:
        assert score(sheets) == clean


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"best": "A or B"}, "line 2: best must be one of A, B, C, not 'A or B'"),
        ({"best": "D"}, "best must be one of"),
        ({"worst": ""}, "worst must be one of"),
        ({"best": "a", "worst": "A"}, "both the best and the worst"),
        ({"item": "i0"}, "not in this study's key"),
    ],
)
def test_an_unclear_answer_is_named(change, message):
    run(f"{EXPORT} --out study")
    save([judge(load(1))[0] | change], "back.csv")
    with pytest.raises(SubaspectError, match=message):
        score("back.csv")


def test_no_answers_and_clashing_copies_are_refused():
    run(f"{EXPORT} --out study")
    with pytest.raises(SubaspectError, match="No row has an answer"):
        score()
    save(judge(load(1)), "one.csv")
    save(judge(load(1), best="fair"), "two.csv")
    with pytest.raises(SubaspectError, match="answer one item differently"):
        score("one.csv two.csv")


def test_question_answering():
    questions = [{"id": f"00{n}", "question": f"How many, {n}?", "answer": "1,200|twelve hundred"} for n in range(4)]
    save(questions, "questions.csv")
    run(f"{EXPORT} --out study --questions questions.csv")
    typed = {"Good": "About 1200.", "'=SU": "12000", "Poor": "?", "The ": "Twelve Hundred"}
    seen = Counter()
    for rater in range(1, 9):
        rows = load(rater)
        assert len({row["question"] for row in rows}) == len(rows) == 4
        assert not any(row["answer"] for row in rows)
        seen.update((row["summary"], row["question"]) for row in rows)
        save([row | {"answer": typed[row["summary"][:4]]} for row in rows], f"study/sheets/rater-{rater}.csv")
    assert len(seen) == 16 and set(seen.values()) == {2}
    result = score()
    assert {row["system"]: row["score"] for row in result["scores"]} == {
        "alpha": 1,
        "beta": 0,
        "gamma": 0,
        "reference": 1,
    }
    assert result["agreement"] == {"correct": 1}
    assert {(row["answer"], row["correct"]) for row in result["to_check"]} == {("About 1200.", True), ("12000", False)}

    save([row | {"correct": "Yes"} for row in load(1)], "graded.csv")
    assert {row["score"] for row in score("graded.csv")["scores"]} == {1}


def test_a_workbook_is_read_as_it_was_typed():
    Path("questions.jsonl").write_text('{"id": "000", "question": "How much?", "answer": ["half", "50%"]}')
    run(f"{EXPORT} --out study --questions questions.jsonl")
    workbook = openpyxl.Workbook()
    workbook.active.append(["item", "answer"])
    workbook.active.append([load(1)[0]["item"], 0.5])
    workbook.active["B2"].number_format = "0%"
    workbook.active.calculate_dimension = lambda: "A1:A1"
    workbook.save("back.xlsx")
    assert [row["score"] for row in score("back.xlsx")["scores"]] == [1]
    workbook.active["C1"] = "answer"
    workbook.save("back.xlsx")
    with pytest.raises(SubaspectError, match="'answer' twice"):
        score("back.xlsx")


def test_flags_that_do_nothing_are_taken_but_not_shown(capsys):
    run(f"{EXPORT} --out study --device cpu --verbose")
    with pytest.raises(SystemExit):
        run("export --help")
    shown = capsys.readouterr().out
    assert "--raters" in shown and "--device" not in shown and "--verbose" not in shown


def test_alpha_equals_nltks():
    from nltk.metrics.agreement import AnnotationTask

    raters = ["12332141...", "1233224125.", ".333234225.", "12332441253"]
    data = [(rater, unit, v) for rater, values in enumerate(raters) for unit, v in enumerate(values) if v != "."]
    assert alpha((unit, value) for _, unit, value in data) == pytest.approx(AnnotationTask(data).alpha())
