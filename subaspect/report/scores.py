"""The parts of a report that come from its table of scores."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from statistics import fmean

from subaspect.labels.codes import ASPECTS, CODES
from subaspect.metrics.export import QUALITY, SIGNIFICANT, cell_text, legend, present
from subaspect.metrics.measures import ACTIONS, MEASURES, TENTHS
from subaspect.metrics.table import Table
from subaspect.report import plots
from subaspect.report.layout import Cell, Grid, Part, Plot

ROUGE = ("rouge1", "rouge2", "rougeL")
_NAMES = {
    "oracle-bertscore": "BERTScore oracle",
    "oracle-rouge": "ROUGE oracle",
    "lexrank": "LexRank",
    "xxx": "Selector, no code",
    "reference": "References",
    **{code: f"Code {code}" for code in CODES},
}


def parts(table: Table) -> Iterator[Part]:
    """The result, then whatever else the table's systems allow."""
    systems = table["systems"]
    yield _result(table)
    if codes := [code for code in CODES if code in systems]:
        yield _codes(table, codes)
    if oracles := [name for name in systems if name.startswith("oracle-") and "+" not in name]:
        yield _oracles(table, oracles)
    if refined := [name for name in systems if "+" in name and name.rpartition("+")[0] in systems]:
        yield _denoising(table, refined)


def title(system: str) -> str:
    return " + ".join(_NAMES.get(name) or re.sub(r"^lead\b", "Lead", name) for name in system.split("+"))


def mean(table: Table, system: str, key: str) -> float:
    return float(table["systems"][system][key]["mean"])


def having(table: Table, key: str, systems: Iterable[str]) -> list[str]:
    """Those of the systems that the table holds this measure for."""
    return [name for name in systems if key in table["systems"].get(name, {})]


def aspects_of(code: str) -> str:
    return " + ".join(aspect for aspect, bit in zip(ASPECTS, code, strict=True) if bit == "1") or "none"


def grid(table: Table, systems: Sequence[str], keys: Iterable[str], caption: str = "") -> Grid:
    """Some of a table's rows and columns."""
    rows = {name: table["systems"][name] for name in systems}
    keys = present(rows, keys)
    return Grid(
        f"{caption} {legend(table, title) if set(keys) & set(QUALITY) else ''}".strip(),
        ["System", *(MEASURES[key].label for key in keys)],
        [
            [title(name), *(Cell(*cell_text(key, cells.get(key)).split(" ", 1)) for key in keys)]
            for name, cells in rows.items()
        ],
    )


def change(after: float, before: float) -> Cell:
    return Cell(f"{after:.2f}", f"{after - before:+.2f}")


def headline(table: Table) -> str | None:
    """The system that a report leads with: the selector left to itself, or else the best code, or the best system."""
    others = having(table, "rouge1", (name for name in table["systems"] if name != table["baseline"]))
    if "xxx" in others:
        return "xxx"
    plain = [name for name in others if not name.startswith("oracle-") and name.rpartition("+")[0] not in others]
    return max(having(table, "rouge1", CODES) or plain, key=lambda name: mean(table, name, "rouge1"), default=None)


def _result(table: Table) -> Part:
    system = headline(table)
    shown = [name for name in table["systems"] if (base := name.partition("+")[0]) == system or base not in CODES]
    shown.sort(key=lambda name: (name.partition("+")[0] != system, name == "reference", name != table["baseline"]))
    grids = [grid(table, shown, (*QUALITY, "repeat_rate", "sentences", "tokens"))]
    if system is None or table["baseline"] is None:
        return Part("Result", "", grids)
    cells, baseline = table["systems"][system], title(table["baseline"])
    first = cells["rouge1"]
    subject = title(system)
    if system == "xxx":
        subject = "With no code given, the selector"
    elif len(table["systems"]) > 2:
        subject += f", the best {'code' if system in CODES else 'system'} here,"
    chance = "p\u00a0<\u00a00.001" if first["p"] < 0.001 else f"p\u00a0=\u00a0{first['p']:.3f}"
    text = (
        f"{subject} scores {abs(first['difference']):.2f} ROUGE-1 {'below' if first['difference'] < 0 else 'above'} "
        f"{baseline} on {table['documents']:,} documents "
        f"(95% interval {first['difference_low']:+.2f} to {first['difference_high']:+.2f}, {chance})."
    )
    if first["p"] >= SIGNIFICANT:
        text += " That difference is not significant."
    if refined := having(table, "rouge1", [f"{system}+refined"]):
        text += f" After the denoiser, the difference is {table['systems'][refined[0]]['rouge1']['difference']:+.2f}."
    cards = [
        (MEASURES[key].label, Cell(f"{cells[key]['mean']:.2f}", f"{cells[key]['difference']:+.2f} against {baseline}"))
        for key in ROUGE
    ]
    return Part("Result", text, grids, cards=cards)


def _codes(table: Table, codes: list[str]) -> Part:
    part = Part(
        "Codes",
        "A code's three bits ask for importance, diversity and position, in that order. An aspect's column is the "
        "share of summaries that map to it, by having enough of their sentences in its subset. Mean position runs "
        "from 0 at the top of a document to 100 at its end.",
        [grid(table, having(table, "rouge1", ["lead-3", "xxx", *codes]), (*ROUGE, "mean_position", *ASPECTS))],
        paper="Liu et al., Table II and Figures 7 to 9",
    )
    if having(table, "importance", codes) == list(CODES):
        rows = []
        for place, aspect in enumerate(ASPECTS):
            off, on = (fmean(mean(table, code, aspect) for code in CODES if code[place] == bit) for bit in "01")
            rows.append([aspect.capitalize(), f"{off:.1f}", f"{on:.1f}", f"{on - off:+.1f}"])
        caption = "What each bit does: the share of summaries that map to its aspect, averaged over four codes."
        part.grids.append(Grid(caption, ["Aspect", "Bit off %", "Bit on %", "Change"], rows))
        shares = {aspect: [mean(table, code, aspect) for code in CODES] for aspect in ASPECTS}
        part.plots.append(plots.bars("code-aspects", "Aspects under each code", "Code", "Summaries %", CODES, shares))
    part.plots.extend(_positions(table, codes, "code-positions", "Position under each code"))
    return part


def _oracles(table: Table, oracles: list[str]) -> Part:
    return Part(
        "Oracles",
        "An oracle picks its sentences knowing the reference. It gives the training labels, and shows how far "
        "extraction can go.",
        [grid(table, oracles, (*ROUGE, "sentences", "mean_position", *ASPECTS))],
        list(_positions(table, oracles, "oracle-positions", "Where the oracles' sentences stand")),
        paper="Liu et al., Table I and Figure 2",
    )


def _positions(table: Table, systems: list[str], name: str, heading: str) -> Iterator[Plot]:
    series = {
        title(system).removeprefix("Code "): dict(
            zip(range(0, 101, 10), accumulate((mean(table, system, key) for key in TENTHS), initial=0.0), strict=True)
        )
        for system in having(table, TENTHS[0], systems)
    }
    if series:
        yield plots.lines(name, heading, "Way through the document %", "Chosen sentences so far %", series)


def _denoising(table: Table, refined: list[str]) -> Part:
    keys = (*ROUGE, "repeat_rate", "repetitions", "sentences", "tokens")
    source = {name: name.rpartition("+")[0] for name in refined}
    rows: list[list[str | Cell]] = [
        [title(name), *(change(mean(table, name, key), mean(table, source[name], key)) for key in keys)]
        for name in refined
    ]
    part = Part(
        "Denoising",
        "The repeat rate is the share of a sentence's tokens that the rest of its summary holds too. Repetitions "
        "are the sentences, per summary, with over 80% of their words in one other sentence.",
        [Grid("Scores after denoising, each with its change.", ["System", *(MEASURES[k].label for k in keys)], rows)],
        paper="Nikolov et al., Table 1 and Figures 3 and 4",
    )
    counts = {
        "before": [100 * mean(table, source[name], "repetitions") for name in refined],
        "after": [100 * mean(table, name, "repetitions") for name in refined],
    }
    if any(counts["before"] + counts["after"]):
        part.plots.append(
            plots.bars("repetitions", "Repeated sentences", "", "Per 100 summaries", _ticks(refined), counts)
        )
    if edited := having(table, "sentences_unchanged", refined):
        edits = [f"{unit}_{action}" for unit in ("sentences", "summaries") for action in ACTIONS]
        caption = "Edits, by sentence and by summary. One summary can have both a modification and a deletion."
        part.grids.append(grid(table, edited, edits, caption))
        shares = {action: [mean(table, name, f"summaries_{action}") for name in edited] for action in ACTIONS}
        part.plots.append(plots.bars("edits", "Kinds of edit", "", "Summaries %", _ticks(edited), shares))
    return part


def _ticks(refined: list[str]) -> list[str]:
    """Short names for a plot: without the denoiser, where there is only one."""
    sources, _, denoisers = zip(*(name.rpartition("+") for name in refined), strict=True)
    return [name.replace("xxx", "no code") for name in (sources if len(set(denoisers)) == 1 else refined)]
