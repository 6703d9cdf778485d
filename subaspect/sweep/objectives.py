"""What a trial is judged by, from its table of scores on the validation split."""

from statistics import fmean
from typing import Literal

from subaspect.labels.codes import ASPECTS, CODES
from subaspect.metrics.table import Table

Objective = Literal["rouge", "rouge1", "rouge2", "rougeL", "following", "repeat_rate"]
_ROUGE = ("rouge1", "rouge2", "rougeL")


def mode(objective: Objective) -> Literal["min", "max"]:
    return "min" if objective == "repeat_rate" else "max"


def measures(table: Table, system: str) -> dict[str, float]:
    """Every objective that the table allows, and the system's ROUGE-1 against the baseline's."""
    means = {name: {key: cell["mean"] for key, cell in cells.items()} for name, cells in table["systems"].items()}
    found = {key: means[system][key] for key in (*_ROUGE, "repeat_rate")}
    found["rouge"] = fmean(found[key] for key in _ROUGE)
    if means.keys() >= set(CODES):
        # For each aspect, the share of summaries that map to it with its bit on, less the share with its bit off.
        found["following"] = fmean(
            fmean(means[code][aspect] for code in CODES if code[bit] == "1")
            - fmean(means[code][aspect] for code in CODES if code[bit] == "0")
            for bit, aspect in enumerate(ASPECTS)
        )
    lead = means[str(table["baseline"])]["rouge1"]
    return found | {"lead3_rouge1": lead, "gain_rouge1": found["rouge1"] - lead}
