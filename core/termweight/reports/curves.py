"""Scores against a quantity, with a line for each scheme."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from termweight.reports import figures
from termweight.reports.figures import AS_TEXT, INK
from termweight.reports.tables import visible

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Colour, marker and dashes all change from line to line, so that lines differ in grey too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a")
_MARKERS = "s^DvPX*<>ph"
_DASHES = ("-", "--", "-.", ":")
_LEAST_TICK_GAP = 0.13
_LOG_RATIO = 8


class Point(NamedTuple):
    """With `x` None, the score holds for every x. With `y` None, there is a gap in the line."""

    panel: str
    line: str
    x: float | None
    y: float | None
    tick: str = ""


def plot_curves(points: Sequence[Point], baseline: str, x_label: str, y_label: str) -> Figure:
    """The line called `baseline` is black. One panel fits a paper's column, and more its page."""
    titles = list(dict.fromkeys(point.panel for point in points))
    names = sorted(dict.fromkeys(point.line for point in points), key=lambda name: name != baseline)
    styles = {name: _style(number) for number, name in enumerate(names)}
    width = figures.COLUMN_WIDTH if len(titles) == 1 else figures.PAGE_WIDTH
    key_width = 0.48 + figures.code_width(names)
    n_key_columns = max(1, min(len(names), int(width / key_width)))
    shape = figures.grid_shape(len(titles))
    height = 2.3 * shape[0] + 0.15 * math.ceil(len(names) / n_key_columns) + 0.2
    figure = figures.new_figure(max(width, key_width), height)
    keys = {}
    for number, axes in enumerate(figures.add_panels(figure, len(titles), shape)):
        own = [point for point in points if point.panel == titles[number]]
        for name in names:
            if line := [point for point in own if point.line == name]:
                drawn = _draw_line(axes, line, styles[name] | {"label": visible(name)})
                if name not in keys or line[0].x is not None:
                    keys[name] = drawn
        placed = [point for point in own if point.x is not None] or points
        _scale(axes, {point.x: point.tick for point in placed if point.x is not None})
        axes.grid(color=figures.GRID, linewidth=0.5)
        axes.set_title(visible(titles[number]), **AS_TEXT)
        axes.set_xlabel(visible(x_label), **AS_TEXT)
        if not number % shape[1]:
            axes.set_ylabel(y_label, **AS_TEXT)
    figures.add_legend(figure, {name: keys[name] for name in names}, n_key_columns, is_code=True)
    return figure


def _style(number: int) -> dict[str, Any]:
    if not number:
        return {"color": INK, "marker": "o", "linewidth": 1.5, "markersize": 3.5, "zorder": 3}
    return {
        "color": _COLOURS[(number - 1) % len(_COLOURS)],
        "marker": _MARKERS[(number - 1) % len(_MARKERS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "linewidth": 1,
        "markersize": 4,
        "markerfacecolor": "white",
        "markeredgewidth": 0.8,
    }


def _draw_line(axes: Axes, points: Sequence[Point], style: Mapping[str, Any]) -> Any:
    xs, ys = np.array([(point.x, point.y) for point in points], float).T
    if np.isnan(xs[0]):
        return axes.axhline(ys[0], **{**style, "marker": ""})
    order = np.argsort(xs)
    return axes.plot(xs[order], ys[order], **style)[0]


def _scale(axes: Axes, ticks: Mapping[float, str]) -> None:
    """Logarithmic if that spreads the values more evenly. The ticks are the values that fit."""
    values = np.array(sorted(ticks), float)
    positions = values
    is_wide = values[0] > 0 and values[-1] >= _LOG_RATIO * values[0]
    if is_wide and _widest_gap(np.log(values)) < _widest_gap(values):
        axes.set_xscale("log")
        axes.minorticks_off()
        positions = np.log(values)
    shown = [len(values) - 1]
    for index in reversed(range(len(values) - 1)):
        if positions[shown[-1]] - positions[index] >= _LEAST_TICK_GAP * np.ptp(positions):
            shown.append(index)
    axes.set_xticks(values[shown[::-1]], [ticks[value] for value in values[shown[::-1]]])


def _widest_gap(positions: Any) -> float:
    return float(np.diff(positions).max() / np.ptp(positions))
