"""Scores from returned sheets, with the agreement between raters."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

import numpy as np

from subaspect.errors import SubaspectError
from subaspect.human.export import FORMAT
from subaspect.human.sheets import read_table
from subaspect.metrics.export import aligned
from subaspect.metrics.table import RESAMPLES
from subaspect.storage import Location

_LETTER = re.compile(r"\W*(?:summary\W*)?([a-z])\W*")
_VERDICTS = dict.fromkeys(["1", "1.0", "yes", "y", "true"], 1) | dict.fromkeys(["0", "0.0", "no", "n", "false"], 0)
_TO_CHECK = "{} answer(s) differ from the accepted ones and were judged by their words. --out lists them, to check."

Key = dict[str, Any]
Answers = list[tuple[dict[str, Any], Any]]
"""What the key says about each answered item, and the answer."""


def score(folder: Location, sheets: Iterable[Location], encoding: str) -> dict[str, Any]:
    """The result of the study that was exported to `folder`, as plain data."""
    key = _key(folder / "key.json")
    if key["task"] == "best-worst":
        answers = _answers(key, sheets, encoding, ["item", "best", "worst"], _best_and_worst)
        found = _scaling(answers, key)
    else:
        to_check: dict[str, dict[str, Any]] = {}
        answers = _answers(key, sheets, encoding, ["item", "answer"], partial(_correct, to_check))
        found = _accuracy(answers, key) | {"to_check": [to_check[item] for item in sorted(to_check)]}
    return {
        "task": key["task"],
        "raters": len({item["rater"] for item, _ in answers}),
        "documents": len({item["id"] for item, _ in answers}),
        "answered": len(answers),
        "items": len(key["items"]),
        **found,
    }


def render(result: dict[str, Any]) -> str:
    """The result for a terminal."""
    rows = [["System", "Score" if result["task"] == "best-worst" else "Accuracy", "95% interval", "Judgments"]]
    for row in result["scores"]:
        name = row["system"] + (f" ({row['kind']})" if row.get("kind") else "")
        rows.append([name, f"{row['score']:.3f}", f"{row['low']:.3f} to {row['high']:.3f}", str(row["judgments"])])
    alphas = (f"{name} {'undefined' if a is None else f'{a:.2f}'}" for name, a in result["agreement"].items())
    return "\n".join(
        [
            *("  ".join(row) for row in aligned(rows)),
            "",
            f"{result['answered']} of {result['items']} rows answered, "
            f"by {result['raters']} rater(s) on {result['documents']} document(s).",
            f"Agreement between raters (Krippendorff's alpha): {', '.join(alphas)}.",
            *([_TO_CHECK.format(len(result["to_check"]))] if result.get("to_check") else []),
        ]
    )


def alpha(judgments: Iterable[tuple[Hashable, Hashable]]) -> float | None:
    """Krippendorff's alpha for nominal (unit, value) pairs; None if no unit was judged twice, or nothing varies."""
    units: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for unit, value in judgments:
        units[unit][value] += 1
    paired = [values for values in units.values() if values.total() > 1]
    overall = sum(paired, Counter())

    def disagreement(values: Counter[Hashable]) -> float:
        return (values.total() ** 2 - sum(count**2 for count in values.values())) / (values.total() - 1)

    return 1 - sum(map(disagreement, paired)) / disagreement(overall) if len(overall) > 1 else None


def _key(file: Location) -> Key:
    try:
        key = file.read_json()
        newer = key["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SubaspectError(f"{file} is missing or damaged. Name the folder that `human export` wrote.") from error
    if newer:
        raise SubaspectError(f"{file} was written by a newer subaspect. Upgrade it to read this.")
    return key


def _answers(
    key: Key,
    sheets: Iterable[Location],
    encoding: str,
    columns: list[str],
    read: Callable[[dict[str, str], dict[str, Any], str], Any],
) -> Answers:
    """Each item's answer. A copy of a sheet counts once, and a blank one not at all."""
    answers: dict[str, tuple[Any, str]] = {}
    for sheet in sheets:
        for place, row in read_table(sheet, encoding, columns):
            name = row["item"].casefold()
            if name not in key["items"]:
                if not any(row[column] for column in columns[1:]):
                    continue  # A note or a total under the table.
                raise SubaspectError(f"{place}: the item {row['item']!r} is not in this study's key.")
            if (answer := read(row, key["items"][name], place)) is None:
                continue
            earlier, where = answers.setdefault(name, (answer, place))
            if earlier != answer:
                raise SubaspectError(f"{where} and {place} answer one item differently. Keep one copy of each sheet.")
    if not answers:
        raise SubaspectError("No row has an answer yet. Put the returned sheets in the study's folder, or name them.")
    return [(key["items"][name], answer) for name, (answer, _) in sorted(answers.items())]


def _best_and_worst(row: dict[str, str], item: dict[str, Any], place: str) -> tuple[str, str] | None:
    if not row["best"] and not row["worst"]:
        return None
    chosen = []
    for column in ("best", "worst"):
        letter = _LETTER.fullmatch(unicodedata.normalize("NFKC", row[column]).casefold())
        if not letter or letter[1].upper() not in item["systems"]:
            raise SubaspectError(f"{place}: {column} must be one of {', '.join(item['systems'])}, not {row[column]!r}.")
        chosen.append(item["systems"][letter[1].upper()])
    if chosen[0] == chosen[1]:
        raise SubaspectError(f"{place}: {row['best']!r} is both the best and the worst.")
    return chosen[0], chosen[1]


def _correct(to_check: dict[str, Any], row: dict[str, str], item: dict[str, Any], place: str) -> int | None:
    """1 if the answer holds an accepted one, unless a `correct` column that the experimenter added says otherwise.

    Words cannot tell that "03-Mar" is right or "not Paris" wrong, so an answer that is not exact goes in `to_check`.
    """
    if verdict := row.get("correct"):
        if verdict.casefold() not in _VERDICTS:
            raise SubaspectError(f"{place}: correct must be yes, no or blank, not {verdict!r}.")
        return _VERDICTS[verdict.casefold()]
    if not row["answer"]:
        return None
    typed, accepted = _plain(row["answer"]), set(filter(None, map(_plain, item["answer"].split("|"))))
    correct = any(f" {answer} " in f" {typed} " for answer in accepted)
    if typed and typed not in accepted:
        shown = {"question": item["question"], "accepted": item["answer"], "answer": row["answer"]}
        to_check[row["item"].casefold()] = {"place": place, **shown, "correct": correct}
    return int(correct)


def _plain(answer: str) -> str:
    """Without case, accents, punctuation, articles or the marks between thousands."""
    text = "".join(c for c in unicodedata.normalize("NFKD", answer).casefold() if not unicodedata.combining(c))
    words = re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", re.sub(r"(?<=\d)[, ](?=\d{3}\b)|(?<=\b[a-z])\.", "", text))
    return " ".join([word for word in words if word not in ("a", "an", "the")] or words)


def _scaling(answers: Answers, key: Key) -> dict[str, Any]:
    """The share of judgments in which a system was best, less the share in which it was worst."""
    scores = [
        {"system": system}
        | _estimate([(item["id"], (best == system) - (worst == system)) for item, (best, worst) in answers], key)
        for system in key["systems"]
    ]
    agreement = {
        name: alpha((item["id"], pair[place]) for item, pair in answers) for place, name in enumerate(["best", "worst"])
    }
    return {"scores": scores, "agreement": agreement}


def _accuracy(answers: Answers, key: Key) -> dict[str, Any]:
    groups = defaultdict(list)
    for item, correct in answers:
        groups[item["kind"], key["systems"].index(item["system"])].append((item["id"], correct))
    scores = [
        {"system": key["systems"][system], "kind": kind} | _estimate(judgments, key)
        for (kind, system), judgments in sorted(groups.items())
    ]
    units = (((item["id"], item["system"], item["question"]), correct) for item, correct in answers)
    return {"scores": scores, "agreement": {"correct": alpha(units)}}


def _estimate(judgments: list[tuple[str, int]], key: Key) -> dict[str, Any]:
    """The mean, with an interval that resamples documents, since judgments of one document are not independent."""
    ids, values = zip(*judgments, strict=True)
    documents = np.unique(ids, return_inverse=True)[1]
    sums, counts = np.bincount(documents, values), np.bincount(documents)
    draws = np.random.default_rng(key["seed"]).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.percentile(sums[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5]).tolist()
    return {"score": sum(values) / len(values), "low": low, "high": high, "judgments": len(values)}
