import re
from xml.etree import ElementTree

import pytest

from subaspect.errors import SubaspectError
from subaspect.metrics.evaluate import evaluate
from subaspect.report.page import write_report
from subaspect.storage import Location


def page(tmp_path, **files):
    folder = Location.of(tmp_path)
    for name, content in files.items():
        (folder / f"{name}.json").write_json(content)
    return write_report(folder).read_bytes().decode()


def test_it_leads_with_the_result_against_lead_3(report, files):
    html = report.read_text()
    assert re.findall("<h2>(.*)</h2>", html) == [
        *("Result", "Documents", "Best trial", "Trials", "Score against each setting"),
        *("Codes", "Oracles", "Denoising", "Labels", "Architectures"),
        *("Shuffled sentences", "Other corpora", "Summary length", "Training", "Rejected rows"),
    ]
    gain = files["scores"]["systems"]["xxx"]["rouge1"]["difference"]
    assert f"{abs(gain):.2f} ROUGE-1 {'above' if gain > 0 else 'below'} Lead-3 on 12 documents" in html


def test_a_sweep_leads_with_its_best_trial(tmp_path, files):
    html = page(tmp_path, sweep=files["sweep"])
    assert "Corpus: news.csv" in html
    assert "Trial high scores 1.50 ROUGE-1 above Lead-3" in html
    assert "30.75 to 31.00 over 2 seeds" in html
    assert re.findall("<tr><td>(high|low|cut|broken)</td>", html) == ["high", "low", "cut", "broken", "broken"]
    assert "<td>2</td><td>30.50</td><td>0.71</td><td>30.00</td><td>31.00</td>" in html
    assert {plot.name for plot in (tmp_path / "plots").iterdir()} == {
        f"sweep-{key}.svg" for key in ("seed", "..-kind", "rate")
    }
    assert all(word in (tmp_path / "plots/sweep-rate.svg").read_text() for word in ("stopped early", "ran to the end"))


def test_a_sweep_may_seek_the_lowest_score_or_have_none(tmp_path, files):
    trials = [trial | {"settings": {}} for trial in files["sweep"]["trials"]]
    html = page(tmp_path, sweep=files["sweep"] | {"mode": "min", "best": "low", "trials": trials})
    assert html.index("<td>low") < html.index("<td>high") < html.index("<td>cut")
    assert "there is no best" in page(tmp_path, sweep=files["sweep"] | {"best": None, "trials": trials[1:2]})


def test_every_plot_is_saved_as_svg(report):
    plots = list((report.parent / "plots").iterdir())
    assert len(plots) == report.read_text().count('<img src="data:image/svg+xml') > 10
    assert all(ElementTree.parse(plot).getroot().tag.endswith("svg") for plot in plots)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("run", "Settings"),
        ("labels", "75.0"),
        ("examples", 'id="viewer"'),
        ("rejected", "the first 1"),
    ],
)
def test_any_file_is_enough(tmp_path, files, name, expected):
    assert expected in page(tmp_path, **{name: files[name]})


def test_scores_from_evaluate_make_a_report(tmp_path):
    scores = evaluate({"old": ["A dog."], "new": ["A cat."]}, ["A cat."])
    html = page(tmp_path, scores=scores)
    assert "new scores 50.00 ROUGE-1 above old" in html and "not significant" in html


def test_experiments_left_off_are_named(tmp_path):
    html = page(tmp_path, run={"settings": {"experiments": {"shuffled": False, "lengths": True}}})
    assert re.findall("<code>(.*?)</code>", html) == ["experiments.shuffled"]


def test_what_is_not_a_run_is_named(tmp_path, files):
    with pytest.raises(SubaspectError, match="not a run folder"):
        page(tmp_path)
    with pytest.raises(SubaspectError, match="newer subaspect"):
        page(tmp_path, scores=files["scores"] | {"format": 99})
    with pytest.raises(SubaspectError, match="not as a run writes them"):
        page(tmp_path, scores=[])
    (tmp_path / "scores.json").write_text("{")
    with pytest.raises(SubaspectError, match="scores.json is not valid JSON"):
        page(tmp_path)


def test_a_bare_list_of_trials_makes_a_report(tmp_path):
    trials = [
        {"name": "low", "settings": {"rate": 1e-4}, "score": 30.0},
        {"name": "broken", "settings": {"rate": 1e-1}, "score": None, "status": "error"},
        {"name": "high", "settings": {"rate": 1e-2}, "score": 31.0},
    ]
    html = page(tmp_path, sweep={"metric": "my score", "trials": trials})
    assert html.index(">high<") < html.index(">low<") < html.index(">broken<")
    assert "my score" in (tmp_path / "plots/sweep-rate.svg").read_text()
