import csv
import io
import json

import numpy as np
import pytest
from scipy import stats

from subaspect.errors import SubaspectError
from subaspect.metrics.export import render
from subaspect.metrics.measures import KEYS, measure
from subaspect.metrics.table import Tally


def rows(**systems):
    return [
        (f"d{index}", {name: {"rouge1": value} for name, value in zip(systems, values, strict=True)})
        for index, values in enumerate(zip(*systems.values(), strict=True))
    ]


def table(rows, baseline=None, seed=0):
    tally = Tally(seed)
    tally.add(rows)
    return tally.table(baseline)


@pytest.fixture
def scores():
    random = np.random.default_rng(0)
    base = random.normal(35, 10, 600)
    return base, base + random.normal(0.2, 3, 600)


def test_measure_gives_what_its_arguments_allow():
    assert set(measure(["A cat sat."], None)) == {"repeat_rate", "repetitions", "sentences", "tokens"}
    found = measure(
        ["A cat sat.", "It slept."],
        ["A cat sat down."],
        indices=[0, 15],
        document_length=20,
        subsets=([3], [15, 19], [0, 1, 2, 3]),
        edits=["unchanged", "deleted", "unchanged"],
    )
    assert set(found) == set(KEYS) - {"bertscore"}
    expected = {"tokens": 7, "rouge2_recall": 200 / 3, "mean_position": 37.5, "tenth_1": 1, "tenth_2": 0, "tenth_8": 1}
    expected |= {"importance": 0, "diversity": 100, "position": 100}
    expected |= {"summaries_unchanged": 0, "summaries_deleted": 100, "summaries_modified": 0}
    assert {key: found[key] for key in expected} == pytest.approx(expected)


def test_edits_are_counted_by_sentence_and_by_summary():
    edits = [["unchanged"], ["deleted", "modified", "unchanged"]]
    cells = table([(str(e), {"s": measure(["x"], None, edits=e)}) for e in edits])["systems"]["s"]
    assert (cells["sentences_deleted"]["mean"], cells["summaries_deleted"]["mean"]) == (25, 50)


def test_intervals_and_tests_agree_with_scipy(scores):
    base, better = scores
    cell = table(rows(base=base, better=better), "base")["systems"]["better"]["rouge1"]
    assert cell["mean"] == pytest.approx(better.mean())
    assert (cell["low"], cell["high"]) == pytest.approx(stats.ttest_1samp(better, 0).confidence_interval(), abs=0.1)
    paired = stats.ttest_rel(better, base)
    assert (cell["difference_low"], cell["difference_high"]) == pytest.approx(paired.confidence_interval(), abs=0.03)
    assert cell["p"] == pytest.approx(paired.pvalue, abs=0.04)


def test_order_and_sharding_change_nothing_but_the_seed_does(scores):
    documents = rows(base=scores[0], better=scores[1])
    first, second = Tally(), Tally()
    first.add(documents[:99:-1])
    second.add(documents[:100])
    first.merge(second)
    assert first.table("base") == table(documents, "base")
    assert table(documents, seed=1)["systems"] != table(documents)["systems"]


def test_neither_a_tie_nor_a_few_documents_is_significant():
    systems = table(rows(base=[1, 2, 3], same=[1, 2, 3], far=[51, 52, 53]), "base")["systems"]
    assert systems["same"]["rouge1"]["p"] == 1
    assert systems["far"]["rouge1"]["p"] == pytest.approx(2 / 8, abs=0.05)


def test_absent_statistics_stay_out_of_the_mean():
    cells = table(rows(s=[10, None, 20]))["systems"]["s"]
    assert list(cells) == ["rouge1"]
    assert cells["rouge1"]["mean"] == 15


def test_an_unknown_baseline_and_no_documents_are_refused():
    with pytest.raises(SubaspectError, match="'lead' is not among the systems: a"):
        table(rows(a=[1]), "lead")
    with pytest.raises(SubaspectError, match="no documents"):
        table([])


def test_every_format_holds_the_scores_and_the_signature(scores):
    result = table(rows(**{"base": scores[0], "=a|b_c&d": scores[0] + 1}), "base")
    for format in ("text", "md", "tex"):
        assert f"{scores[0].mean() + 1:.2f}" in render(result, format)
        assert result["signature"] in render(result, format)
    assert json.loads(render(result, "json")) == result
    assert r"| =a\|b\_c\&d |" in render(result, "md")
    assert r"=a\textbar{}b\_c\&d &" in render(result, "tex")
    assert render(result, "tex").count(r"\rlap{$^*$}") == 1
    last = list(csv.DictReader(io.StringIO(render(result, "csv"))))[-1]
    assert (last["system"], last["measure"], float(last["difference"])) == ("'=a|b_c&d", "rouge1", 1)
    assert [line.count("*") for line in render(result).splitlines()[1:3]] == [0, 1]
    assert "+1.00 ±0.00 p=0.001" in render(result)


def test_a_name_stays_in_its_cell():
    assert r"| \$a\$ b |" in render(table(rows(**{"$a$\nb": [1]})), "md")
