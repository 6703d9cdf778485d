"""The record of a sweep's trials. It is all that a killed sweep needs, besides its cache, to go on."""

import csv
import io
import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import yaml

from subaspect.config import Settings
from subaspect.errors import SubaspectError
from subaspect.hashing import digest
from subaspect.metrics.export import inert
from subaspect.storage import Location
from subaspect.sweep import objectives
from subaspect.sweep.space import Changes, Space

FORMAT = 1


@dataclass
class Trial:
    name: str
    settings: Changes
    status: Literal["unfinished", "stopped", "done", "failed"] = "unfinished"
    rung: int = 0
    """The highest that it has been scored on, from 1."""
    share: float | None = None
    score: float | None = None
    measures: dict[str, float] = field(default_factory=dict)
    seconds: float = 0
    error: str | None = None


def trial_name(changes: Changes) -> str:
    return digest(changes)[:8]


class Ledger:
    def __init__(self, folder: Location, space: Space, key: str, **facts: Any) -> None:
        """Takes up the trials in `folder` if they have this `key`, a hash of all that decides their scores."""
        self.folder, self.space = folder, space
        self.facts = {"format": FORMAT, "key": key, **facts, "objective": space.objective, "search": space.search}
        file = folder / "sweep.json"
        earlier = file.read_json() if file.exists() else {}
        if earlier.get("format", FORMAT) > FORMAT:
            raise SubaspectError(f"{file} has format {earlier['format']}. Upgrade subaspect to use it.")
        found = earlier["trials"] if earlier.get("key") == key else []
        self.trials = {trial["name"]: Trial(**trial) for trial in found}
        self.repeats: dict[str, Trial] = {}

    @property
    def ranked(self) -> list[Trial]:
        """Those that ran to the end first, and among equals in that, the best first."""
        sign = 1 if objectives.mode(self.space.objective) == "min" else -1
        return sorted(self.trials.values(), key=lambda t: (t.score is None, -t.rung, sign * (t.score or 0)))

    @property
    def best(self) -> Trial | None:
        return next((trial for trial in self.ranked if trial.status == "done"), None)

    def save(self) -> None:
        best = self.best
        (self.folder / "sweep.json").write_json(
            self.facts
            | {"mode": objectives.mode(self.space.objective), "best": best and best.name}
            | {"trials": list(map(asdict, self.trials.values())), "repeats": list(map(asdict, self.repeats.values()))}
        )

    def export(self, settings: Settings) -> None:
        """Write trials.csv and, if a trial ran to the end, best.yaml."""
        trials = [*self.ranked, *self.repeats.values()]
        keys = list(dict.fromkeys(key for trial in trials for key in trial.settings))
        measures = list(dict.fromkeys(key for trial in trials for key in trial.measures))
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["trial", "status", "share", "score", *keys, *measures, "seconds", "error"])
        for trial in trials:
            varied = [_cell(trial.settings[key]) if key in trial.settings else "" for key in keys]
            figures = [*map(trial.measures.get, measures), round(trial.seconds), inert(trial.error or "")]
            status = "repeat" if trial.name in self.repeats and trial.status == "done" else trial.status
            writer.writerow([trial.name, status, trial.share, trial.score, *varied, *figures])
        (self.folder / "trials.csv").write_bytes(text.getvalue().encode())

        file = self.folder / "best.yaml"
        if best := self.best:
            # All the settings, so that the file means the same under any preset.
            values = settings.updated(best.settings).model_dump(mode="json", exclude={"resources"})
            heading = f"# Trial {best.name}: {json.dumps(best.settings)}\n"
            file.write_bytes((heading + yaml.safe_dump(values, sort_keys=False, default_flow_style=None)).encode())
        else:
            file.delete()


def described(changes: Changes) -> str:
    """As `--set` takes them."""
    shown = {key: f"{value:.4g}" if isinstance(value, float) else _cell(value) for key, value in changes.items()}
    return " ".join(f"{key}={value}" for key, value in shown.items())


def _cell(value: object) -> str:
    return inert(value) if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
