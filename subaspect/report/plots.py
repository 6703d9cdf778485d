"""Three kinds of plot, as SVG."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator

from subaspect.report.layout import Plot

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#444444", "#999999")
_STYLE: Any = {
    "axes.prop_cycle": cycler(color=_COLOURS, marker=list("os^Dv<>p")),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "font.size": 9,
    "grid.color": "#e4e4e4",
    "lines.markersize": 4,
    "svg.fonttype": "none",
    "svg.hashsalt": "subaspect",
    "text.parse_math": False,
}


def lines(name: str, title: str, x: str, y: str, series: Mapping[str, Mapping[Any, float]]) -> Plot:
    """A line for each series, through its points in order of x."""

    def draw(axes: Axes) -> None:
        for label, points in series.items():
            axes.plot(*zip(*sorted(points.items()), strict=True), label=label)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))

    return _plot(name, title, x, y, draw)


def bars(name: str, title: str, x: str, y: str, groups: Sequence[str], series: Mapping[str, Sequence[float]]) -> Plot:
    """Groups side by side, with a bar in each for every series."""

    def draw(axes: Axes) -> None:
        width = 0.8 / len(series)
        for index, (label, values) in enumerate(series.items()):
            axes.bar(np.arange(len(groups)) + (index + 0.5) * width - 0.4, values, width, label=label)
        _name_ticks(axes, groups)

    return _plot(name, title, x, y, draw)


def dots(
    name: str,
    title: str,
    y: str,
    series: Mapping[str, Sequence[tuple[Any, float]]],
    marks: Mapping[str, Mapping[str, Any]],
) -> Plot:
    """Scores against a setting's values, which are all numbers or all names. `marks` styles each series."""
    values = {value for points in series.values() for value, _ in points}
    # Shorter names first, so that 10 follows 9.
    names = sorted((value for value in values if isinstance(value, str)), key=lambda name: (len(name), name))

    def draw(axes: Axes) -> None:
        for label, points in series.items():
            places = [names.index(value) if names else value for value, _ in points]
            style = {"linestyle": "", "markersize": 6, **marks[label]}
            axes.plot(places, [score for _, score in points], label=label, **style)
        axes.ticklabel_format(axis="y", useOffset=False)
        if names:
            axes.set_xlim(-0.5, len(names) - 0.5)
            _name_ticks(axes, names)
            return
        if 0 < 8 * min(values) <= max(values):
            axes.set_xscale("log")
            axes.tick_params(axis="x", which="minor", labelbottom=False)
        if len(values) <= 5:
            axes.set_xticks(sorted(values))
        elif axes.get_xscale() == "log" and max(values) < 1000 * min(values):
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:.5g}")

    return _plot(name, title, "", y, draw)


def _name_ticks(axes: Axes, names: Sequence[str]) -> None:
    names = [name if len(name) <= 32 else f"{name[:12]}…{name[-19:]}" for name in names]
    crowded = len(names) * max(map(len, names)) > 48
    axes.set_xticks(range(len(names)), names, rotation=30 * crowded, ha="right" if crowded else "center")


def _plot(name: str, title: str, x: str, y: str, draw: Callable[[Axes], None]) -> Plot:
    svg = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text, with fonts of its own.
        figure = Figure(figsize=(4.6, 3.4), layout="constrained")
        axes = figure.add_subplot(title=title, xlabel=x, ylabel=y)
        axes.grid(axis="y")
        draw(axes)
        if len(labels := axes.get_legend_handles_labels()[1]) > 1:
            in_one_row = sum(len(label) + 7 for label in labels) <= 68
            columns = len(labels) if in_one_row else max(1, min(4, 68 // (max(map(len, labels)) + 7)))
            figure.legend(loc="outside lower center", ncols=columns, frameon=False, columnspacing=1, handlelength=1.4)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return Plot(re.sub(r"[^\w.-]+", "-", name), title, svg.getvalue())
