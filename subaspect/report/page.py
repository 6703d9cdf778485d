"""The report of a run: one HTML file, and its plots as SVG files."""

from typing import Any

from subaspect.errors import SubaspectError
from subaspect.metrics.table import FORMAT
from subaspect.report import experiments, records, scores, sweep
from subaspect.report.layout import Part, fill
from subaspect.storage import Location

FILES = ("run", "scores", "labels", "training", "experiments", "examples", "rejected", "sweep")


def write_report(folder: Location) -> Location:
    """Write report.html and plots/ in a run folder, from whichever of `FILES` it holds."""
    found = {name: _read(file) for name in FILES if (file := folder / f"{name}.json").exists()}
    if not found:
        raise SubaspectError(f"{folder} is not a run folder: it has no scores.json, sweep.json or run.json.")
    try:
        parts = _parts(found)
        run = found.get("run") or found.get("sweep", {})
        html = fill(
            "report.html",
            name=folder.name,
            run=run,
            parts=parts,
            examples=found.get("examples"),
            code=scores.headline(found["scores"]) if "scores" in found else None,
            signature=found.get("scores", {}).get("signature"),
            not_run=experiments.not_run(run.get("settings", {})),
            settings=list(records.settings(run.get("settings", {}))),
        )
    except (KeyError, TypeError, AttributeError) as error:
        raise SubaspectError(f"The JSON files in {folder} are not as a run writes them ({error!r}).") from error
    for plot in (plot for part in parts for plot in part.plots):
        (folder / "plots" / f"{plot.name}.svg").write_bytes(plot.svg)
    page = folder / "report.html"
    page.write_bytes(html.encode(errors="replace"))
    return page


def _read(file: Location) -> Any:
    try:
        return file.read_json()
    except ValueError as error:
        raise SubaspectError(f"{file} is not valid JSON: {error}") from error


def _parts(found: dict[str, Any]) -> list[Part]:
    if any(found[name].get("format", FORMAT) > FORMAT for name in ("scores", "sweep") if name in found):
        raise SubaspectError("This folder was written by a newer subaspect. Upgrade it to read the files.")
    parts = list(scores.parts(found["scores"])) if "scores" in found else []
    if "sweep" in found:
        parts[1:1] = (sweep.bare if "metric" in found["sweep"] else sweep.parts)(found["sweep"])
    if "labels" in found:
        parts.append(records.labels(found["labels"]))
    parts += experiments.parts(found.get("experiments", {}), found.get("scores"))
    if found.get("training"):
        parts.append(records.training(found["training"]))
    if "rejected" in found:
        parts.append(records.rejected(found["rejected"]))
    return parts
