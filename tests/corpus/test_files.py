import subprocess
import sys
from collections import Counter

import huggingface_hub
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import fs

from subaspect import storage
from subaspect.corpus import files, reader
from subaspect.corpus.settings import CorpusSettings
from subaspect.errors import SubaspectError


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text('{"text": "One."}\n')


def relative(found):
    return [file.uri.rpartition("/corpus/")[2] for file in found]


@pytest.fixture(params=["local", "s3"])
def home(request, tmp_path, monkeypatch):
    """How a user names tmp_path/corpus: as a path, or as a URI served from that folder."""
    monkeypatch.setattr(storage, "_s3", lambda bucket: fs.SubTreeFileSystem(str(tmp_path), fs.LocalFileSystem()))
    return str(tmp_path / "corpus") if request.param == "local" else "s3://corpus"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", ["a.jsonl", "b[1].txt", "deep/c.jsonl", "deep/er/d.jsonl"]),
        ("/b[1].txt", ["b[1].txt"]),
        ("/*.jsonl", ["a.jsonl"]),
        ("/*/*.jsonl", ["deep/c.jsonl"]),
        ("/**/*.jsonl", ["a.jsonl", "deep/c.jsonl", "deep/er/d.jsonl"]),
        ("/de?p", ["deep/c.jsonl", "deep/er/d.jsonl"]),
        ("/README.md", ["README.md"]),
    ],
)
def test_a_file_a_folder_or_a_glob(tmp_path, home, source, expected):
    make(tmp_path / "corpus", "a.jsonl", "b[1].txt", "deep/c.jsonl", "deep/er/d.jsonl")
    make(tmp_path / "corpus", "README.md", "_SUCCESS", ".a.jsonl", "_tmp/e.jsonl", ".git/f.json", "dataset_info.json")
    found = files.find(home + source)
    assert relative(found) == expected
    assert len(list(reader.read_all(found, CorpusSettings(), "ignored"))) == len(expected)


def test_nothing_found_is_said(tmp_path, home):
    make(tmp_path / "corpus", "a.pdf")
    with pytest.raises(SubaspectError, match="b.csv does not exist"):
        files.find(home + "/b.csv")
    with pytest.raises(SubaspectError, match="no data files"):
        files.find(home)
    make(tmp_path / "corpus", "a.jsonl")
    with pytest.warns(UserWarning, match="a.pdf"):
        assert relative(files.find(home)) == ["a.jsonl"]


@pytest.mark.parametrize(
    "names",
    [
        ["train.jsonl.gz", "dev.jsonl", "Test.csv"],
        ["data/train-00000-of-00003.parquet", "data/validation-00000-of-00001.parquet", "data/test-00000.parquet"],
        ["train/test-1.txt", "val/a.story", "test/train.jsonl"],
        ["news_train.csv", "news.valid.csv", "news-test.csv"],
    ],
)
def test_splits_by_folder_or_name(tmp_path, home, names):
    make(tmp_path / "corpus", *names)
    found = {split: relative(part) for split, part in files.find_splits(home).items()}
    assert found == {"train": names[:1], "validation": names[1:2], "test": names[2:]}


@pytest.mark.parametrize(
    "names", [["a.jsonl"], ["train.csv"], ["night-train.txt", "test.txt"], ["contest.csv", "trainers.csv", "dev.csv"]]
)
def test_one_set_has_no_splits(tmp_path, names):
    make(tmp_path / "test", *names)
    assert files.find_splits(tmp_path / "test") is None


def test_incomplete_splits_are_refused(tmp_path):
    make(tmp_path, "train.csv", "test.csv")
    with pytest.raises(SubaspectError, match="no validation part"):
        files.find_splits(tmp_path)
    make(tmp_path, "dev.csv", "more.csv")
    with pytest.raises(SubaspectError, match="more.csv is in none"):
        files.find_splits(tmp_path)


def test_one_set_is_split_90_5_5():
    counts = Counter(files.split_of(str(number)) for number in range(10_000))
    assert counts == pytest.approx({"train": 9000, "validation": 500, "test": 500}, abs=80)


def test_cnn_dailymail_comes_from_the_hub(tmp_path, monkeypatch):
    def download(repo_id, repo_type, allow_patterns):
        assert (repo_id, repo_type, allow_patterns) == ("abisee/cnn_dailymail", "dataset", "3.0.0/*.parquet")
        snapshot = tmp_path / ".cache" / "snapshot"
        (snapshot / "3.0.0").mkdir(parents=True)
        for split in files.SPLITS:  # The hub's cache holds links to files without a suffix.
            pq.write_table(pa.table({"id": [split], "article": ["One."], "highlights": ["A .\nB ."]}), tmp_path / split)
            (snapshot / "3.0.0" / f"{split}-00000-of-00001.parquet").symlink_to(tmp_path / split)
        return str(snapshot)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    splits = files.find_splits("cnn_dailymail")
    for split in files.SPLITS:
        [document] = reader.read_all(splits[split], CorpusSettings(), "required")
        assert (document.id, document.reference) == (split, ["A .", "B ."])


def test_an_unreachable_hub_is_said(monkeypatch):
    def download(*args, **options):
        raise huggingface_hub.errors.LocalEntryNotFoundError("offline")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(SubaspectError, match="Cannot fetch abisee/cnn_dailymail.*offline"):
        files.find("cnn_dailymail")


def test_the_sample_corpus_reads_cleanly():
    splits = files.find_splits(files.SAMPLE)
    parts = [list(reader.read_all(splits[name], CorpusSettings(max_rejected=0), "required")) for name in files.SPLITS]
    assert [len(part) for part in parts] == [24, 6, 6]
    assert all(10 <= len(row.sentences) <= 18 and len(row.reference) == 3 for part in parts for row in part)


def test_reading_text_loads_nothing_heavy():
    code = (
        "import sys; from subaspect.corpus import files, reader, settings;"
        "list(reader.read_all(files.find(files.SAMPLE), settings.CorpusSettings(), 'optional'));"
        "print(*sorted({'torch', 'ray', 'pandas', 'nltk', 'huggingface_hub', 'boto3'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
