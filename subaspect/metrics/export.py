"""A table of scores as text, JSON, CSV, Markdown or LaTeX."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from subaspect.errors import SubaspectError
from subaspect.labels.codes import ASPECTS
from subaspect.metrics.measures import MEASURES
from subaspect.metrics.table import Table

SIGNIFICANT = 0.05
QUALITY = ("rouge1", "rouge2", "rougeL", "bertscore")
"""The measures that are printed with their interval and their test."""
_BLOCKS = ((*QUALITY, "repeat_rate", "sentences", "tokens"), ("mean_position", *ASPECTS))
"""Printed one under the other, to fit a terminal or a page."""
_FIELDS = ("count", "mean", "low", "high", "difference", "difference_low", "difference_high", "p")
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "*": "$^*$", "[": "{[}"}
_TEX |= {mark: "\\" + mark for mark in "&%$#_{}"}


def render(table: Table, format: str = "text") -> str:
    """The table in one of `FORMATS`. JSON and CSV hold every measure; the others are for reading."""
    if format not in FORMATS:
        raise SubaspectError(f"Scores cannot be written as {format!r}. Choose from {', '.join(FORMATS)}.")
    return FORMATS[format](table)


def present(systems: Mapping[str, Mapping[str, object]], keys: Iterable[str]) -> list[str]:
    """Those of the measures that any system has."""
    return [key for key in keys if any(key in cells for cells in systems.values())]


def legend(table: Table, name: Callable[[str], str] = str) -> str:
    """What the marks in a printed table mean."""
    test = "" if table["baseline"] is None else f"; * differs from {name(table['baseline'])} at p < {SIGNIFICANT}"
    return f"Means over {table['documents']:,} documents; ± is half of the 95% interval{test}."


def aligned(rows: list[list[str]]) -> list[list[str]]:
    """Pad cells to their column's width: names to the left, figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows]


def inert(text: str) -> str:
    """A cell that a spreadsheet shows as text, where it would otherwise run it as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def cell_text(key: str, cell: Mapping[str, float] | None) -> str:
    """One mean as it is printed."""
    if cell is None:
        return ""
    if key in QUALITY:
        mark = "*" if cell.get("p", 1) < SIGNIFICANT else " "
        return f"{cell['mean']:.2f} ±{(cell['high'] - cell['low']) / 2:.2f}{mark}"
    return f"{cell['mean']:.{2 if key in ('rouge2_recall', 'repeat_rate', 'sentences') else 1}f}"


def _blocks(table: Table, escape: Callable[[str], str] = str) -> Iterator[list[list[str]]]:
    for block in _BLOCKS:
        if keys := present(table["systems"], block):
            rows = [
                [" ".join(name.split()), *(cell_text(key, cells.get(key)) for key in keys)]
                for name, cells in table["systems"].items()
            ]
            rows = [["System", *(MEASURES[key].label for key in keys)], *(row for row in rows if any(row[1:]))]
            yield aligned([list(map(escape, row)) for row in rows])


def _differences(table: Table) -> Iterator[list[list[str]]]:
    """The paired comparison, whose interval is far narrower than the two systems' own suggest."""

    def text(cell: Mapping[str, float]) -> str:
        margin = (cell["difference_high"] - cell["difference_low"]) / 2
        return f"{cell['difference']:+.2f} ±{margin:.2f} p={cell['p']:.3f}"

    systems = {name: cells for name, cells in table["systems"].items() if "p" in cells.get("rouge1", {})}
    if keys := present(systems, QUALITY):
        header = [f"Against {table['baseline']}", *(MEASURES[key].label for key in keys)]
        yield aligned([header, *([name, *(text(cells[key]) for key in keys)] for name, cells in systems.items())])


def _text(table: Table) -> str:
    blocks = ("\n".join("  ".join(row).rstrip() for row in rows) for rows in (*_blocks(table), *_differences(table)))
    return "\n\n".join([*blocks, f"{legend(table)}\n{table['signature']}\n"])


def _markdown(table: Table) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_|<>\[\]&~$]", r"\\\g<0>", text)

    lines = []
    for header, *rows in _blocks(table, escape):
        rule = ["-" * len(header[0]), *("-" * (len(cell) - 1) + ":" for cell in header[1:])]
        lines += [*(f"| {' | '.join(row)} |" for row in [header, rule, *rows]), ""]
    return "\n".join([*lines, escape(legend(table)), "", f"`{table['signature']}`", ""])


def _latex(table: Table) -> str:
    def escape(text: str) -> str:
        # A star at the end of a cell hangs outside it, so that the figures of a column stay in line.
        return re.sub(r"\$\^\*\$$", r"\\rlap{$^*$}", text.translate(str.maketrans(_TEX)))

    lines = [f"% {table['signature']}", r"\begin{table*}", r"\centering\small"]
    for block in _blocks(table, escape):
        header, *rows = (" & ".join(row) + r" \\" for row in block)
        lines += [rf"\begin{{tabular}}{{l{'r' * (len(block[0]) - 1)}}}", r"\hline", header, r"\hline"]
        lines += [*rows, r"\hline", r"\end{tabular}\par\medskip"]
    return "\n".join([*lines, rf"\caption{{{escape(legend(table))}}}", r"\end{table*}", ""])


def _csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["system", "measure", *_FIELDS, "signature"])
    for name, cells in table["systems"].items():
        writer.writerows([inert(name), key, *map(cell.get, _FIELDS), table["signature"]] for key, cell in cells.items())
    return text.getvalue()


FORMATS: dict[str, Callable[[Table], str]] = {
    "text": _text,
    "json": lambda table: json.dumps(table, indent=1) + "\n",
    "csv": _csv,
    "md": _markdown,
    "tex": _latex,
}
