import datetime
import io
import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from subaspect.cli import main
from subaspect.corpus.files import SAMPLE

TEST = str(SAMPLE / "test.jsonl")
ARTICLES = [json.loads(line)["article"] for line in (SAMPLE / "test.jsonl").read_bytes().splitlines()]
FAST = ["--model", "news-fast"]


def lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


@pytest.fixture
def article(tmp_path):
    (tmp_path / "article.txt").write_text(ARTICLES[0])
    return str(tmp_path / "article.txt")


def test_one_article_loads_no_heavy_library(article):
    program = "import sys; from subaspect.cli import main; main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", program, "summarize", article, *FAST], capture_output=True, text=True)
    assert done.stdout.strip()
    assert all(line in ARTICLES[0] for line in done.stdout.splitlines())
    assert not {"ray", "torch", "transformers", "sklearn", "pandas", "nltk"} & set(done.stderr.split())


def test_standard_input_gives_the_same_summary_as_a_file(article, capsys, monkeypatch):
    assert main(["summarize", article, "--sentences", "2"]) == 0
    expected = capsys.readouterr().out
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(ARTICLES[0].encode())))
    assert main(["summarize", "--sentences", "2"]) == 0
    assert capsys.readouterr().out == expected
    assert len(expected.splitlines()) == 2


def test_rows_point_into_the_text(tmp_path):
    assert (
        main(["summarize", TEST, *FAST, "--code", "xx0", "--sentences", "3", "--out", str(tmp_path / "o.jsonl")]) == 0
    )
    for row, text in zip(lines(tmp_path / "o.jsonl"), ARTICLES, strict=True):
        assert [text[start:end] for start, end in row["offsets"]] == row["summary"]
        assert (len(row["indices"]), row["code"][2]) == (3, "0")


def test_kept_columns_keep_their_types_and_lose_no_name(tmp_path):
    day = datetime.datetime(2020, 1, 2, 3, 4)
    kept = {"when": [day, None], "views": [None, 7], "summary": ["Mine.", "Yours."]}
    pq.write_table(pa.table({"id": ["007", "NA"], "text": ARTICLES[:2], **kept}), tmp_path / "in.parquet")
    arguments = ["summarize", str(tmp_path / "in.parquet"), *FAST, "--keep", "*", "--out", str(tmp_path / "out")]
    assert main([*arguments, "--set", "shard_rows=1"]) == 0
    found = pq.read_table(tmp_path / "out").to_pydict()
    assert (found["id"], found["when"], found["views"]) == (["007", "NA"], kept["when"], kept["views"])
    assert found["input_summary"] == kept["summary"]
    assert main(arguments) == 0
    assert pq.read_table(tmp_path / "out").to_pydict() == found


def test_kept_values_of_mixed_types_are_not_changed(tmp_path):
    kept = [{"a": 7, "b": 1, "c": {"x": 1}, "d": "\ud83d"}, {"a": "7", "b": 1.5, "c": {"y": {}}, "d": None}]
    (tmp_path / "in.json").write_text(json.dumps([{"text": "It rained.", **row} for row in kept]))
    assert main(["summarize", str(tmp_path / "in.json"), *FAST, "--keep", "*", "--out", str(tmp_path / "o.jsonl")]) == 0
    assert repr([{name: row[name] for name in "abcd"} for row in lines(tmp_path / "o.jsonl")]) == repr(kept)


def test_another_script_gets_a_warning(tmp_path, capsys):
    (tmp_path / "in.txt").write_text("Вчера шёл дождь. Сегодня светит солнце.", "utf-8")
    assert main(["summarize", str(tmp_path / "in.txt"), *FAST]) == 0
    assert "Cyrillic" in capsys.readouterr().err


def test_a_row_that_cannot_be_summarized_is_kept_aside(tmp_path):
    rows = [{"id": "long", "text": ["word " * 50]}, {"id": "short", "text": "It rained."}]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    assert (
        main(["summarize", str(tmp_path / "in.json"), *FAST, "--words", "5", "--out", str(tmp_path / "o.jsonl")]) == 0
    )
    assert [row["id"] for row in lines(tmp_path / "o.jsonl")] == ["short"]
    assert [row["id"] for row in lines(tmp_path / "_o.rejected.jsonl")] == ["long"]


def test_the_viewer_page(article, tmp_path):
    assert main(["summarize", article, *FAST, "--html", str(tmp_path / "page.html")]) == 0
    assert ARTICLES[0][:30] in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("denoiser", ["editor", "overlap"])
def test_refine(denoiser, tmp_path):
    first, second = "The dam broke on Friday after a week of rain.", "Nobody in the valley was hurt."
    rows = [{"id": 1, "mine": f"{first} {second} {first}"}, {"id": 2, "mine": [first, second]}]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    arguments = [str(tmp_path / "in.json"), "--column", "mine", "--denoiser", denoiser]
    assert main(["refine", *arguments, "--out", str(tmp_path / "o.jsonl")]) == 0
    noisy, clean = lines(tmp_path / "o.jsonl")
    assert sorted(noisy["summary"]) == sorted(clean["summary"]) == [second, first]
    assert sorted(edit["action"] for edit in noisy["edits"]) == ["deleted", "unchanged", "unchanged"]


def test_refine_rejects_a_summary_past_the_limit(tmp_path):
    rows = [{"id": "long", "summary": ["It rained."] * 2001}, {"id": "short", "summary": "It rained."}]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    assert main(["refine", str(tmp_path / "in.json"), "--out", str(tmp_path / "o.jsonl")]) == 0
    assert [row["id"] for row in lines(tmp_path / "o.jsonl")] == ["short"]
    [rejected] = lines(tmp_path / "_o.rejected.jsonl")
    assert (rejected["id"], "2,000" in rejected["reason"]) == ("long", True)


def test_noise(tmp_path):
    pairs = ["noise.kind=repeat", "noise.distribution=[0, 0, 1]"]
    assert main(["noise", TEST, "--out", str(tmp_path / "o.jsonl"), "--set", *pairs]) == 0
    rows = lines(tmp_path / "o.jsonl")
    assert len(rows) == 3 * len(ARTICLES)
    assert all(row["noisy"][:-2] == row["clean"] and set(row["noisy"]) == set(row["clean"]) for row in rows)


def test_label_without_references_gives_subsets_only(article, tiny_encoder, tmp_path):
    pairs = [f"encoder.model={tiny_encoder}", "encoder.layer=1"]
    assert main(["label", article, "--out", str(tmp_path / "o.jsonl"), "--set", *pairs]) == 0
    [row] = lines(tmp_path / "o.jsonl")
    assert (row["oracle"], row["code"], row["position"], len(row["importance"])) == (None, None, [0, 1, 2, 3], 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["summarize", "missing.txt"], "does not exist"),
        (["summarize", "in.jsonl", "--code", "12"], "code"),
        (["summarize", "in.jsonl", "--model", "nowhere"], "news-fast"),
        (["summarize", "in.jsonl", "--out", "in.jsonl"], "part of the input"),
        (["summarize", "in.jsonl", "--out", "out.csv"], "FILE.jsonl"),
        (["summarize", "in.jsonl", "--out", "."], "already holds other files"),
        (["label", "in.jsonl", "--out", "o.jsonl", "--set", "encoder.lyer=3"], "encoder.layer"),
        (["run", "--corpus", "missing", "--out", "run"], "does not exist"),
        (["run", "--corpus", "."], "inside the corpus"),
        (["run", "--out", "."], "holds other files"),
        (["summarize", "in.jsonl", "--html", "in.jsonl"], "ends in .html"),
        (["status", "."], "no run"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.jsonl").write_text(text := '{"text": "It rained."}\n')
    assert main(arguments) == 1
    assert message in capsys.readouterr().err
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"in.jsonl": text}
