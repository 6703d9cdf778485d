import csv
import gzip
import io
import json
import sys
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pydantic import ValidationError

from subaspect.corpus import files, jsonrows, reader
from subaspect.corpus.document import Document, Rejected
from subaspect.corpus.settings import MAX_DOCUMENT, MAX_NESTING, MAX_ROW, CorpusSettings
from subaspect.errors import SubaspectError

ROWS = [
    {
        "id": "007",
        "article": 'Renée paid 3.5 million, a record.\n"Done," she said.',
        "highlights": "A sale .\nIt is done",
    },
    {"id": "NA", "article": "=SUM(A1) is <script>; so is [SEP]. It has {braces}.", "highlights": "Text stays text."},
]
EXPECTED = [
    ("007", ["Renée paid 3.5 million, a record.", '"Done," she said.'], ["A sale .", "It is done"]),
    ("NA", ["=SUM(A1) is <script>; so is [SEP].", "It has {braces}."], ["Text stays text."]),
]


def table(rows=ROWS, delimiter=","):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def lines(rows=ROWS):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def parquet(rows=ROWS):
    out = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), out)
    return out.getvalue()


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def essence(documents):
    return [(document.id, document.sentences, document.reference) for document in documents]


@pytest.fixture
def read(tmp_path):
    def read(name, content, references="optional", **settings):
        (tmp_path / name).write_bytes(encoded(content))
        return list(reader.read_all(files.find(tmp_path / name), CorpusSettings(**settings), references))

    return read


FORMATS = {
    "a.parquet": parquet(),
    "a.jsonl": lines(),
    "a.json": json.dumps(ROWS),
    "lines.json": lines(),
    "indented.json": json.dumps(ROWS, indent=2),
    "objects.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "a.csv": table(),
    "A.TSV": table(delimiter="\t"),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_documents(read, name):
    assert essence(read(name, FORMATS[name])) == EXPECTED
    assert essence(read(name + ".gz", gzip.compress(encoded(FORMATS[name])))) == EXPECTED


@pytest.mark.parametrize("name", ["a.txt", "a.md", "notes"])
def test_a_text_file_is_one_document(read, name):
    content = "\ufeff" + ROWS[0]["article"].replace("\n", "\r\n")
    [document] = read(name, content, text_column="body")
    assert essence([document]) == [(name, EXPECTED[0][1], None)]
    assert [ROWS[0]["article"][start:end] for start, end in document.offsets] == document.sentences


def test_a_story_has_highlights_and_is_named_by_its_file(read):
    story = ROWS[0]["article"] + "\n\n@highlight\n\nA sale .\n\n@highlight\n\nIt is done\n"
    assert essence(read("007.story.gz", gzip.compress(story.encode()), "required")) == EXPECTED[:1]


def test_standard_input(monkeypatch):
    def piped(content):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return list(reader.read_stdin(CorpusSettings()))

    assert essence(piped(ROWS[0]["article"].encode())) == [("stdin", EXPECTED[0][1], None)]
    assert piped(b"\n")[0].reason == "The text is empty."
    with pytest.raises(SubaspectError, match="standard input.*--encoding"):
        piped("Renée".encode("cp1252"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.csv", "\ufeff" + table()),
        ("crlf.csv", table().replace("\n", "\r\n")),
        ("semicolons.csv", table(delimiter=";")),
        ("hint.csv", "sep=;\n" + table(delimiter=";")),
        ("blank.csv", "\n" + table().replace("NA,", "\n,,\nNA,") + "\n\n"),
        ("title.csv", "Exported articles,,\n\n" + table()),
        ("commas-in-title.csv", "Articles, March, final\n" + table()),
        ("spaces.csv", table().replace("id,article,highlights", " ID , Article, HIGHLIGHTS ,,")),
        ("joined.csv", table(ROWS[:1]) + "\ufeff" + table(ROWS[1:])),
        ("bom.jsonl", "\ufeff" + lines().replace("\n", "\r\n\r\n")),
        ("commas.jsonl", lines().replace("\n", ",\n")),
        ("bom.json", "\ufeff\n" + json.dumps(ROWS)),
    ],
)
def test_files_as_people_save_them(read, name, content):
    assert essence(read(name, content)) == EXPECTED


@pytest.mark.parametrize("content", [",type,body\n0,text,Hello.\n", "n, type, body\n0, text, Hello.\n"])
def test_a_data_row_is_not_taken_for_the_header(read, content):
    with pytest.raises(SubaspectError, match="'type', 'body'"):
        read("a.csv", content)


def test_an_unquoted_tsv_may_open_with_a_quotation(read):
    documents = read("a.tsv", 'id\ttext\n1\t"Go," she said.\n2\t"Left open.\n3\tPlain.\n')
    assert [document.sentences for document in documents] == [['"Go," she said.'], ['"Left open.'], ["Plain."]]


def test_a_json_array_is_read_across_chunks(read, monkeypatch):
    for size in range(1, 40):
        monkeypatch.setattr(jsonrows, "_CHUNK", size)
        assert essence(read("a.json", json.dumps(ROWS, indent=1))) == EXPECTED


@pytest.mark.parametrize(("text", "reference"), [("Document", "SUMMARY"), ("text", "Abstract"), ("TEXT", "summary")])
def test_usual_columns_are_found_unaided(read, text, reference):
    assert essence(read("a.jsonl", lines([{"Id": 7, text: "One.", reference: "Two."}]))) == [("7", ["One."], ["Two."])]


def test_other_columns_by_name(read):
    content = "key,Body,gist,year,id\nk,One.,Two.,0042,x\n"
    names = {"text_column": "body", "reference_column": "gist", "id_column": "key"}
    [document] = read("a.csv", content, **names, keep="Year")
    assert (essence([document]), document.extra) == ([("k", ["One."], ["Two."])], {"year": "0042"})
    assert read("a.csv", content, "ignored", **names, keep="*")[0].extra == {"gist": "Two.", "year": "0042", "id": "x"}


def test_lists_are_not_split_again(read):
    rows = [{"id": "a", "text": ["One. Two.", "", "three"], "summary": ["Four. Five.", ""]}]
    expected = [("a", ["One. Two.", "", "three"], ["Four. Five."])]
    assert essence(read("a.parquet", parquet(rows))) == essence(read("a.jsonl", lines(rows))) == expected


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "key,body\n1,One.\n", {}, "a.csv.*'key', 'body'.*--text-column"),
        ("a.jsonl", '{"body": "One."}', {}, "'body'.*--text-column"),
        ("a.csv", "text\nOne.\n", {"references": "required"}, "'text'.*--reference-column"),
        ("a.txt", "One.", {"references": "required"}, "no reference"),
        ("a.csv", table(), {"id_column": "key"}, "no column 'key'.*--id-column"),
        ("a.csv", table(), {"keep": ["year"]}, "no column 'year'.*--keep"),
        ("a.csv", "document,text\na.pdf,One.\n", {}, "Both 'document' and 'text'"),
        ("a.csv", "text,text\nOne.,Two.\n", {}, "'text' twice"),
        ("a.csv", "id,text\n7,One.\n8,Two.\n7,Three.\n", {}, "id '7'.*a.csv, line 2 and .*a.csv, line 4"),
        ("a.csv", table().encode("cp1252"), {}, "a.csv is not UTF-8.*--encoding"),
        ("a.jsonl", lines().encode("utf-16"), {}, "a.jsonl is not UTF-8.*--encoding"),
        ("a.csv", "id,text\n", {}, "no rows"),
        ("a.json", "[]", {}, "no rows"),
        ("a.json", json.dumps(ROWS)[:-9], {}, "a.json: item 2 is broken"),
        ("a.json", json.dumps(ROWS)[:-1], {}, "cut short"),
        ("a.csv.gz", gzip.compress(table().encode(), mtime=0)[:-12], {}, "Cannot read .*a.csv.gz"),
        ("a.parquet", "id,text\n1,One.\n", {}, "Cannot read .*a.parquet"),
        ("a.pdf", "%PDF", {}, ".pdf files are not supported"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, name, content, options, message):
    with pytest.raises(SubaspectError, match=message):
        read(name, content, **options)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(read, encoding):
    assert essence(read("a.csv", table().encode(encoding), encoding=encoding)) == EXPECTED


def test_an_unknown_encoding_is_refused_before_reading():
    with pytest.raises(ValidationError, match="not a text encoding"):
        CorpusSettings(encoding="utf-9")


def test_made_ids_are_distinct_and_do_not_depend_on_where_the_corpus_lies(tmp_path):
    def ids(home, content):
        for folder in ("a", "b"):
            (home / folder).mkdir(parents=True)
            (home / folder / "news.csv").write_text(content)
            (home / folder / "news.txt").write_text("Same.")
        return [document.id for document in reader.read_all(files.find(home), CorpusSettings(), "ignored")]

    here = ids(tmp_path / "here", "text\nSame.\nSame.\n")
    assert here == ids(tmp_path / "far" / "away", "A title\ntext\n\nSame.\n\nSame.\n")
    assert len(set(here)) == 6
    assert here[:3] == ["a/news.csv:1:0c381927", "a/news.csv:2:0c381927", "a/news.txt"]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ('{"text": " ", "summary": "S."}', "text is empty"),
        ('{"text": null, "summary": "S."}', "text is null"),
        ('{"text": 5, "summary": "S."}', "not int"),
        ('{"text": "\\ud83d", "summary": "S."}', "surrogate"),
        ('{"text": "T.", "summary": NaN}', "reference is empty"),
        ('{"text": "T.", "summary": [1]}', "In the reference"),
        ('{"summary": "S."}', "no text column"),
        ('{"text": "cut sh', "not valid JSON"),
        ("{", "not valid JSON"),
        ("null", "row is null"),
        ('["T.", "S."]', "not a JSON object"),
        ('{"text": ' + "[" * 40 + "]" * 40 + "}", f"limit of {MAX_NESTING}"),
        pytest.param("[" * 200_000, f"limit of {MAX_NESTING}", id="endless nesting"),
    ],
)
def test_a_bad_json_row_is_rejected_and_the_rest_go_on(read, tmp_path, bad, reason):
    rejected, *rest = read("a.jsonl", bad + "\n" + lines(), "required")
    assert essence(rest) == EXPECTED
    assert (rejected.file, rejected.place) == (str(tmp_path / "a.jsonl"), "line 1")
    assert reason in rejected.reason
    assert rejected.content.encode()[:1] == bad.encode()[:1]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [("x,,S.", "text is empty"), ("x,T.", "2 cell"), ("x,One, two.,S.", "4 cell"), ('x,"Left open,S.', "quote")],
)
def test_a_bad_csv_row_is_rejected_and_the_rest_go_on(read, bad, reason):
    rejected, *rest = read("a.csv", table().replace("\n", f"\n{bad}\n", 1))
    assert essence(rest) == EXPECTED
    assert rejected.place == "line 2"
    assert reason in rejected.reason


def test_past_the_stated_share_the_job_fails(read):
    content = lines([{"text": "Good."}] * 7 + [{"text": None}] * 3)
    assert [type(row) for row in read("a.jsonl", content, max_rejected=0.3)] == [Document] * 7 + [Rejected] * 3
    with pytest.raises(SubaspectError, match="3 of 10 rows.*20%.*line 8: The text is null"):
        read("a.jsonl", content)
    with pytest.raises(SubaspectError, match="1 of 3 rows"):
        read("a.jsonl", lines() + "null", max_rejected=0)
    with pytest.raises(SubaspectError, match="All 2 rows"):
        read("a.jsonl", "null\nnull", max_rejected=1)


def test_oversized_input_names_its_limit(read):
    with pytest.raises(SubaspectError, match=f"a.txt.*{MAX_DOCUMENT:,}"):
        read("a.txt", "a " * MAX_DOCUMENT)
    huge = "a" * (MAX_ROW + 10) + "\n"
    for name, content in [("a.jsonl", huge + lines()), ("a.csv", table().replace("\n", "\n" + huge, 1))]:
        rejected, *rest = read(name, content)
        assert f"{MAX_ROW:,}" in rejected.reason
        assert essence(rest) == EXPECTED


@pytest.mark.parametrize(("name", "write"), [("a.jsonl", lines), ("a.csv", table), ("a.json", json.dumps)])
def test_a_large_file_is_never_held_whole(tmp_path, name, write):
    (tmp_path / name).write_text(write([{"text": "Short.", "padding": "x" * 10_000}] * 1500))
    tracemalloc.start()
    try:
        count = sum(1 for _ in reader.read(files.find(tmp_path)[0], CorpusSettings(), "ignored"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 1500
    assert peak < (tmp_path / name).stat().st_size / 3


def test_a_list_printed_into_a_csv_cell_gets_a_warning(tmp_path):
    (tmp_path / "lists.csv").write_text("id,text\n1,\"['It rained.', 'We left.']\"\n")
    with pytest.warns(UserWarning, match="CSV has no lists"):
        list(reader.read_all(files.find(tmp_path / "lists.csv"), CorpusSettings(), "ignored"))
