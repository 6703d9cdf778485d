import csv
import json
from statistics import fmean

import pytest

from subaspect.cli import main
from subaspect.config import Settings
from subaspect.labels.codes import ASPECTS, CODES
from subaspect.pipeline.trial import idle_keys
from subaspect.storage import Location
from subaspect.sweep.ledger import Ledger, Trial
from subaspect.sweep.objectives import measures
from subaspect.sweep.space import SPACES, Space


def space(tmp_path, text):
    (tmp_path / "space.yaml").write_text(text)
    return str(tmp_path / "space.yaml")


@pytest.mark.parametrize("name", SPACES)
def test_the_ready_made_spaces_fit_the_settings(name):
    found = Space.load(name)
    found.check(Settings.load(defaults=found.settings))
    assert found.size >= 7


def test_keys_may_be_nested_and_a_range_is_whole_if_its_setting_is(tmp_path):
    text = "search: random\nspace:\n  relabel: {lambda: {low: 0, high: 1}, clusters: {low: 2, high: 9}}\n"
    found = Space.load(space(tmp_path, text + "  relabel.learning_rate: {low: 1e-4, high: 1e-2, log: true}"))
    whole = {key: found.is_whole(key, Settings()) for key in found.space}
    assert whole == {"relabel.lambda": False, "relabel.clusters": True, "relabel.learning_rate": False}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("space: {relabel.lamda: [1]}", "Did you mean 'relabel.lambda'"),
        ("space: {relabel.clusters: [3, -1]}", "relabel.clusters"),
        ("space: {sentences: 3}", "should be a valid list"),
        ("space: {sentences: []}", "at least 1 item"),
        ("space: {sentences: {low: 1, high: 3}}", "a grid needs a list of values for sentences"),
        ("search: random\nspace: {sentences: {low: 3, high: 1}}", "low must be below high"),
        ("system: 010\nspace: {sentences: [1]}", "put the code in quotes"),
        ("system: 1x0\nsettings: {selector.kind: paper}\nspace: {sentences: [1]}", "needs all three bits"),
        ("system: lead\nobjective: following\nspace: {sentences: [1]}", "needs a code"),
        ("sentences: [1, 2]", "space: Field required"),
    ],
)
def test_a_bad_space_is_refused_before_anything_is_written(text, cause, tmp_path, capsys):
    assert main(["sweep", space(tmp_path, text), "--out", str(tmp_path / "out")]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_following_is_the_mean_rise_of_each_aspects_share():
    def cells(**means):
        return {
            key: {"mean": mean} for key, mean in (dict.fromkeys(("rouge2", "rougeL", "repeat_rate"), 9) | means).items()
        }

    rises = dict(zip(ASPECTS, (10, 0, 80), strict=True))
    systems = {
        code: cells(
            rouge1=42, **{aspect: 5 + rises[aspect] * int(bit) for aspect, bit in zip(ASPECTS, code, strict=True)}
        )
        for code in CODES
    }
    found = measures({"baseline": "lead-3", "systems": systems | {"lead-3": cells(rouge1=40)}}, "111")
    assert (found["following"], found["rouge"], found["gain_rouge1"]) == (fmean(rises.values()), 20, 2)


def test_the_best_trial_ran_to_the_end_and_its_file_means_the_same_under_any_preset(tmp_path):
    found = Space.load(space(tmp_path, "objective: repeat_rate\nspace: {noise.paraphraser: ['=1+1', a, b]}"))
    ledger = Ledger(Location.of(tmp_path), found, "key")
    for name, status, rung, score in (("=1+1", "stopped", 1, 1.0), ("a", "done", 2, 3.0), ("b", "done", 2, 2.0)):
        ledger.trials[name] = Trial(f"trial {name}", {"noise.paraphraser": name}, status, rung, 1, score)
    settings = Settings.load("news", pairs=["relabel.lambda=0.7"])
    ledger.export(settings)
    assert Settings.load("paper", tmp_path / "best.yaml") == settings.updated({"noise.paraphraser": "b"})
    with (tmp_path / "trials.csv").open() as file:
        assert [row["noise.paraphraser"] for row in csv.DictReader(file)] == ["b", "a", "'=1+1"]
    ledger.save()
    assert json.loads((tmp_path / "sweep.json").read_text())["best"] == "trial b"
    assert len(Ledger(Location.of(tmp_path), found, "key").trials) == 3
    assert not Ledger(Location.of(tmp_path), found, "another key").trials


def test_keys_that_cannot_change_the_score_are_found(tmp_path):
    keys = "space: {relabel.lambda: [0], noise.copies: [1], selector.set.width: [8], sentences: [2]}"
    for system, idle in (
        ("xxx", ["relabel.lambda", "noise.copies"]),
        ("lead+refined", ["relabel.lambda", "selector.set.width"]),
    ):
        assert idle_keys(Space.load(space(tmp_path, f"system: {system}\n{keys}")), Settings()) == idle
    assert not any(idle_keys(found, Settings.load(defaults=found.settings)) for found in map(Space.load, SPACES))
