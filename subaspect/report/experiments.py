"""The parts of a report for the papers' optional experiments."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from subaspect.metrics.measures import MEASURES
from subaspect.metrics.table import Table
from subaspect.report import plots
from subaspect.report.layout import Cell, Grid, Part
from subaspect.report.scores import ROUGE, change, grid, having, mean, title


def parts(experiments: dict[str, Any], scores: Table | None) -> Iterator[Part]:
    if "architectures" in experiments:
        yield _architectures(experiments["architectures"])
    if "shuffled" in experiments:
        yield _shuffled(experiments["shuffled"], scores)
    if "corpora" in experiments:
        yield _corpora(experiments["corpora"])
    if "lengths" in experiments:
        yield _lengths(experiments["lengths"])


def not_run(settings: dict[str, Any]) -> list[str]:
    """The settings of the experiments that a run left off."""
    return [f"experiments.{name}" for name, wanted in settings.get("experiments", {}).items() if not wanted]


def _architectures(tables: dict[str, Table]) -> Part:
    names = {"bilstm": "BiLSTM", "transformer": "Transformer"}
    systems = list(next(iter(tables.values()))["systems"])
    for table in tables.values():
        systems = having(table, "rouge1", systems)
    header = ["System", *(f"{MEASURES[key].label}, {names.get(name, name)}" for key in ROUGE for name in tables)]
    rows = [
        [title(system), *(f"{mean(table, system, key):.2f}" for key in ROUGE for table in tables.values())]
        for system in systems
    ]
    text = "The paper's selector, trained once with each network on the same labels and documents."
    caption = f"Means over {next(iter(tables.values()))['documents']:,} documents."
    return Part("Architectures", text, [Grid(caption, header, rows)], paper="Liu et al., section V")


def _shuffled(shuffled: Table, scores: Table | None) -> Part:
    text = "The test documents with their sentences in random order, to show how far each system relies on position."
    shown = grid(shuffled, list(shuffled["systems"]), ROUGE)
    if scores is not None:
        rows: list[list[str | Cell]] = [
            [title(system), *(change(mean(shuffled, system, key), mean(scores, system, key)) for key in ROUGE)]
            for system in having(scores, "rouge1", shuffled["systems"])
        ]
        shown = Grid("Scores after shuffling, each with its change.", shown.header, rows)
    return Part("Shuffled sentences", text, [shown], paper="Liu et al., Table IV")


def _corpora(tables: dict[str, Table]) -> Part:
    keys = (*ROUGE, "rouge2_recall", "sentences", "tokens")
    grids = [grid(table, list(table["systems"]), keys, f"{name}.") for name, table in tables.items()]
    return Part("Other corpora", "The same model, with no more training.", grids, paper="Liu et al., Table V")


def _lengths(table: Table) -> Part:
    """Systems here are named system@sentences, or system@sentences+denoiser."""
    curves: dict[str, dict[str, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    for name in table["systems"]:
        system, _, rest = name.rpartition("@")
        count, _, denoiser = rest.partition("+")
        if system:
            curves[system][denoiser or "not denoised"][int(count)] = name
    keys = (*ROUGE, "repeat_rate")
    columns = (*keys, "repetitions", "sentences", "tokens")
    part = Part(
        "Summary length", "Each denoiser on summaries of more and more sentences.", paper="Nikolov et al., Figure 2"
    )
    for system, denoisers in curves.items():
        rows = [
            [f"{count}, {denoiser}", *(f"{mean(table, names[count], key):.2f}" for key in columns)]
            for count in sorted({count for names in denoisers.values() for count in names})
            for denoiser, names in denoisers.items()
            if count in names
        ]
        header = ["Chosen, denoiser", *(MEASURES[key].label for key in columns)]
        part.grids.append(Grid(f"{title(system)}. Means over {table['documents']:,} documents.", header, rows))
        for key in keys:
            series = {
                denoiser: {count: mean(table, name, key) for count, name in names.items()}
                for denoiser, names in denoisers.items()
            }
            for fixed in having(table, key, ["reference" if key == "repeat_rate" else "lead-3"]):
                series[title(fixed)] = dict.fromkeys(next(iter(series.values())), mean(table, fixed, key))
            label = MEASURES[key].label
            heading = f"{title(system)}: {label}"
            part.plots.append(plots.lines(f"length-{system}-{key}", heading, "Sentences chosen", label, series))
    return part
