"""The parts of a report that tell how a run went: its labels, training, rejected rows and settings."""

import json
from collections.abc import Iterator
from typing import Any

from subaspect.labels.codes import ASPECTS, CODES
from subaspect.report import plots
from subaspect.report.layout import Grid, Part
from subaspect.report.scores import aspects_of

_EXCERPT = 200


def labels(found: dict[str, Any]) -> Part:
    text = (
        f"The aspects that the oracle summaries of {sum(found['codes'].values()):,} training documents map to. "
        "Relabelling gives an unmapped sentence the aspect that stands out in its cluster."
    )
    if found.get("empty_oracles"):
        text += f" Left out for an empty oracle: {found['empty_oracles']:,}."
    shares = {
        name: [_share(found[key].get(code, 0), sum(found[key].values())) for code in CODES]
        for key, name in (("codes", "At first"), ("relabelled_codes", "Relabelled"))
        if key in found
    }
    rows = [
        [f"{code}: {aspects_of(code)}", *(f"{column[index]:.1f}" for column in shares.values())]
        for index, code in enumerate(CODES)
    ]
    part = Part(
        "Labels",
        text,
        [Grid("How the aspects overlap.", ["Code", *(f"{name} %" for name in shares)], rows)],
        [plots.bars("aspect-overlap", "Overlap of the aspects", "Code", "Oracle summaries %", CODES, shares)],
        paper="Liu et al., Figures 3 and 5",
    )
    if clusters := found.get("clusters"):
        names = [str(number) for number in range(1, len(clusters) + 1)]
        makeup = {key: [_share(each[key], each["sentences"]) for each in clusters] for key in (*ASPECTS, "unmapped")}
        rows = [
            [name, f"{each['sentences']:,}", *(f"{m[index]:.1f}" for m in makeup.values()), each["aspect"] or "nothing"]
            for index, (name, each) in enumerate(zip(names, clusters, strict=True))
        ]
        header = ["Cluster", "Sentences", *(f"{key.capitalize()} %" for key in makeup), "Relabels as"]
        part.grids.append(Grid("Each cluster's makeup. A sentence can have several aspects.", header, rows))
        part.plots.append(plots.bars("clusters", "Makeup of the clusters", "Cluster", "Sentences %", names, makeup))
    return part


def training(histories: dict[str, list[dict[str, float]]]) -> Part:
    part = Part("Training", "Each model is kept as it was at its best epoch on the validation documents.")
    for model, epochs in histories.items():
        curves: dict[str, dict[float, float]] = {}
        for epoch in epochs:
            for key in (key for key in epoch if key == "score" or key.endswith("loss")):
                curves.setdefault("training loss" if key == "loss" else key.replace("_", " "), {})[epoch["epoch"]] = (
                    epoch[key]
                )
        score = curves.pop("score", {})
        if curves:
            part.plots.append(plots.lines(f"{model}-loss", f"{model.capitalize()}: loss", "Epoch", "Loss", curves))
        # Most models are scored by their validation loss, which the first plot has shown.
        if score and score != {epoch: -loss for epoch, loss in curves.get("validation loss", {}).items()}:
            heading = f"{model.capitalize()}: validation score"
            part.plots.append(plots.lines(f"{model}-score", heading, "Epoch", "Score", {"score": score}))
    return part


def rejected(found: dict[str, Any]) -> Part:
    if not found["count"]:
        return Part("Rejected rows", "No row was rejected.")
    rows = [
        [row["reason"], f"{row['file']}, {row['place']}", row.get("id") or "", (row.get("content") or "")[:_EXCERPT]]
        for row in found["rows"]
    ]
    text = f"Rows that could not be used: {found['count']:,}."
    if len(rows) < found["count"]:
        text += f" These are the first {len(rows):,}."
    return Part("Rejected rows", text, [Grid("", ["Reason", "Place", "Id", "Content"], rows, prose=True)])


def settings(found: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Nested settings under the dotted names that `--set` takes."""
    for name, value in found.items():
        if isinstance(value, dict) and value:
            yield from settings(value, f"{prefix}{name}.")
        else:
            yield prefix + name, setting_text(value)


def setting_text(value: object) -> str:
    """A setting's value as `--set` takes it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _share(count: int, total: int) -> float:
    return 100 * count / max(total, 1)
