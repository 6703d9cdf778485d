"""The parts of a sweep's report: its best trial, every trial, and the score against each setting."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from statistics import fmean, stdev
from typing import Any

from subaspect.metrics.measures import MEASURES
from subaspect.report import plots
from subaspect.report.layout import Cell, Grid, Part
from subaspect.report.records import setting_text
from subaspect.report.scores import title

Trial = dict[str, Any]

_LABELS = {key: measure.label for key, measure in MEASURES.items()} | {"rouge": "Mean ROUGE", "following": "Following"}
_MEANINGS = {
    "rouge": " Mean ROUGE is the mean of ROUGE-1, ROUGE-2 and ROUGE-L.",
    "following": " Following is the mean rise, in points, of each aspect's share when its bit is on.",
}
_SEARCHES = {"grid": "a grid search", "random": "a random search", "optuna": "an Optuna search"}
_STATUSES = {"done": "ran to the end", "stopped": "stopped early", "unfinished": "unfinished", "failed": "failed"}
_MARKS: dict[str, dict[str, Any]] = {
    "best": {"marker": "*", "color": "#d55e00", "markersize": 12, "zorder": 4},
    "ran to the end": {"marker": "o", "color": "#0072b2", "alpha": 0.8, "zorder": 3},
    "stopped early": {"marker": "o", "color": "#777777", "fillstyle": "none"},
    "unfinished": {"marker": "x", "color": "#777777"},
    "failed": {"marker": "+", "color": "#777777"},
}


def parts(sweep: dict[str, Any]) -> Iterator[Part]:
    sign = -1 if sweep["mode"] == "max" else 1

    def rank(trial: Trial) -> tuple[float, ...]:
        # Scores reached on different shares of the data cannot be compared.
        score = float("inf") if trial["score"] is None else sign * trial["score"]
        return list(_STATUSES).index(trial["status"]), -(trial["share"] or 0), score

    trials = sorted(sweep["trials"], key=rank)
    keys = list(dict.fromkeys(key for trial in sweep["trials"] for key in trial["settings"]))
    yield _best(sweep, next((trial for trial in trials if trial["name"] == sweep["best"]), None))
    if trials:
        yield _trials(sweep, trials, keys)
    if keys and (scored := [trial for trial in trials if trial["score"] is not None]):
        yield _settings(sweep, scored, keys)


def bare(sweep: dict[str, Any]) -> Iterator[Part]:
    """For a file with only a `metric`, to be maximized, and each trial's `name`, `settings`, `score` and `status`."""
    scored = sorted(
        (t | {"status": "done"} for t in sweep["trials"] if t["score"] is not None), key=lambda t: -t["score"]
    )
    keys = list(dict.fromkeys(key for trial in sweep["trials"] for key in trial["settings"]))
    rows = [
        [
            t["name"],
            _figure(t["score"], ".3f"),
            *(_short(t["settings"].get(key, "")) for key in keys),
            t.get("status", ""),
        ]
        for t in sorted(sweep["trials"], key=lambda t: (t["score"] is None, -(t["score"] or 0)))
    ]
    yield Part("Trials", "Best first.", [Grid("", ["Trial", sweep["metric"], *keys, "Status"], rows)])
    yield _settings({"objective": sweep["metric"], "best": scored and scored[0]["name"]}, scored, keys)


def _best(sweep: dict[str, Any], best: Trial | None) -> Part:
    if best is None:
        return Part("Best trial", "No trial ran to the end, so there is no best one.")
    objective, measures = sweep["objective"], best["measures"]
    gain, baseline = measures["gain_rouge1"], measures["lead3_rouge1"]
    text = (
        f"Trial {best['name']} scores {abs(gain):.2f} ROUGE-1 {'below' if gain < 0 else 'above'} Lead-3's "
        f"{baseline:.2f} on {sweep['documents']['validation']:,} validation documents. It was chosen on these same "
        f"documents, for its {'highest' if sweep['mode'] == 'max' else 'lowest'} {_LABELS[objective]}, so report its "
        f"score on test data instead. Summaries scored: {title(sweep['system'])}.{_MEANINGS.get(objective, '')}"
    )
    remarks = {"rouge1": f"{gain:+.2f} against Lead-3"}
    remarks.setdefault(objective, "the objective")
    rows = [[key, setting_text(value)] for key, value in best["settings"].items()]
    cards = [(_LABELS[key], Cell(f"{measures[key]:.2f}", remark)) for key, remark in remarks.items()]
    repeats = [trial["score"] for trial in sweep.get("repeats", ()) if _finished(trial)]
    if repeats:
        least, most = min(best["score"], *repeats), max(best["score"], *repeats)
        remark = f"{least:.2f} to {most:.2f} over {len(repeats) + 1} seeds"
        cards.append(("Spread between seeds", Cell(f"{most - least:.2f}", remark)))
        text += f" The seed alone moves its score by {most - least:.2f}, so a smaller gap between trials means little."
    grid = Grid("Its settings, which best.yaml holds.", ["Setting", "Value"], rows, prose=True)
    return Part("Best trial", text, [grid], cards=cards)


def _finished(trial: Trial) -> bool:
    return trial["status"] == "done" and trial["score"] is not None


def _trials(sweep: dict[str, Any], trials: list[Trial], keys: list[str]) -> Part:
    counts = {word: sum(trial["status"] == status for trial in trials) for status, word in _STATUSES.items()}
    tally = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    text = f"The trials of {_SEARCHES[sweep['search']]}, best first: {tally}."
    if counts[_STATUSES["stopped"]]:
        text += " A stopped trial saw only a part of the training data, so compare it with others of that share."
    rows = [
        [
            trial["name"],
            _figure(trial["score"], ".2f"),
            _figure(trial["measures"].get("gain_rouge1"), "+.2f"),
            *(_short(trial["settings"][key]) if key in trial["settings"] else "" for key in keys),
            _STATUSES[trial["status"]],
            _figure(trial["share"], ".0%"),
            str(timedelta(seconds=round(trial["seconds"]))),
        ]
        for trial in trials
    ]
    header = ["Trial", _LABELS[sweep["objective"]], "ROUGE-1 over Lead-3", *keys, "Status", "Training data", "Time"]
    part = Part("Trials", text, [Grid("", header, rows)])
    if "seed" in keys and (rows := _seeds(trials, others := [key for key in keys if key != "seed"])):
        caption = f"{_LABELS[sweep['objective']]} between seeds, for the trials that ran to the end."
        part.grids.append(Grid(caption, [*others, "Seeds", "Mean", "Standard deviation", "Lowest", "Highest"], rows))
    if errors := [[each["name"], each["error"]] for each in (*trials, *sweep.get("repeats", ())) if each["error"]]:
        part.grids.append(Grid("Why trials failed.", ["Trial", "Error"], errors, prose=True))
    return part


def _seeds(trials: list[Trial], keys: list[str]) -> list[list[str]]:
    """A row for each choice of these settings that was run with several seeds."""
    groups = defaultdict(list)
    for trial in trials:
        if _finished(trial):
            groups[tuple(setting_text(trial["settings"].get(key)) for key in keys)].append(trial["score"])
    return [
        [*values, str(len(scores)), *(f"{figure(scores):.2f}" for figure in (fmean, stdev, min, max))]
        for values, scores in groups.items()
        if len(scores) > 1
    ]


def _settings(sweep: dict[str, Any], scored: list[Trial], keys: list[str]) -> Part:
    others = " The other settings vary from point to point too." if len(keys) > 1 else ""
    part = Part("Score against each setting", f"A point is a trial.{others}")
    for key in keys:
        tried = [trial for trial in scored if key in trial["settings"]]
        numeric = key != "seed" and all(type(trial["settings"][key]) in (int, float) for trial in tried)
        series = defaultdict(list)
        for trial in tried:
            value = trial["settings"][key]
            label = "best" if trial["name"] == sweep["best"] else _STATUSES[trial["status"]]
            series[label].append((value if numeric else _short(value), trial["score"]))
        if series:
            objective = _LABELS.get(sweep["objective"], sweep["objective"])
            part.plots.append(plots.dots(f"sweep-{key}", key, objective, series, _MARKS))
    return part


def _short(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else setting_text(value)


def _figure(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)
