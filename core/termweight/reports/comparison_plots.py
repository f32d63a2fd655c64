"""Plots that compare schemes: curves, differences from a baseline, and mean ranks."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from termweight.reports import figures
from termweight.reports.figures import AS_TEXT, INK, Axes, Figure
from termweight.reports.report import number as as_number
from termweight.reports.scores import Interval
from termweight.reports.tables import visible

# Colour, marker and dashes all change from line to line, so that lines differ in grey too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a")
_MARKERS = "s^DvPX*<>ph"
_DASHES = ("-", "--", "-.", ":")
_LEAST_TICK_GAP = 0.13
_LOG_RATIO = 8
# A curve with more points than this gets round ticks, and a marker on only some of them.
_MOST_POINTS = 12
_VERDICT_STYLES: dict[str, dict[str, Any]] = {
    "worse": {"color": "#b2182b", "marker": "<"},
    "not significant": {"color": "#777777", "marker": "o", "markerfacecolor": "white"},
    "better": {"color": "#2166ac", "marker": ">"},
}
_ROW_HEIGHT, _CELL_WIDTH = 0.19, 0.4
_SMALL_TEXT: dict[str, Any] = AS_TEXT | {"fontsize": figures.FONT_SIZE - 1}
_SLANTED: dict[str, Any] = _SMALL_TEXT | {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
# A critical-difference diagram's vertical unit is one line of names, of this many inches.
_LINE_HEIGHT = 0.16
_BAR_GAP, _FAN = 0.45, 0.4


class Point(NamedTuple):
    """With `x` None, the score holds for every x. With `y` None, there is a gap in the line."""

    panel: str
    line: str
    x: float | None
    y: float | None
    tick: str = ""
    spread: float = 0.0


def plot_curves(
    points: Sequence[Point], baseline: str, x_label: str, y_label: str, note: str
) -> Figure:
    """The line called `baseline` is black. One panel is a column wide, and several a page."""
    titles = list(dict.fromkeys(point.panel for point in points))
    names = sorted(dict.fromkeys(point.line for point in points), key=lambda name: name != baseline)
    styles = {name: _line_style(number) for number, name in enumerate(names)}
    width = figures.COLUMN_WIDTH if len(titles) == 1 else figures.PAGE_WIDTH
    key_width = 0.48 + figures.code_width(names)
    n_key_columns = max(1, min(len(names), int(width / key_width)))
    shape = figures.grid_shape(len(titles))
    height = 2.3 * shape[0] + 0.15 * math.ceil(len(names) / n_key_columns) + 0.2 + 0.15 * bool(note)
    figure = figures.new_figure(max(width, key_width), height)
    keys = {}
    for number, axes in enumerate(figures.add_panels(figure, len(titles), shape)):
        own = [point for point in points if point.panel == titles[number]]
        for turn, name in enumerate(names):
            if line := [point for point in own if point.line == name]:
                # The lines take turns, so that their markers don't cover one another.
                step = 1 if len(line) <= _MOST_POINTS else math.ceil(len(line) / 7)
                own_style = {"label": visible(name), "markevery": (step * turn // len(names), step)}
                drawn = _draw_line(axes, line, styles[name] | own_style)
                if name not in keys or line[0].x is not None:
                    keys[name] = drawn
        placed = [point for point in own if point.x is not None] or points
        _scale(axes, {point.x: point.tick for point in placed if point.x is not None})
        axes.grid(color=figures.GRID, linewidth=0.5)
        axes.set_title(visible(titles[number]), **AS_TEXT)
        axes.set_xlabel(visible(x_label), **AS_TEXT)
        if not number % shape[1]:
            axes.set_ylabel(y_label, **AS_TEXT)
    figures.add_legend(
        figure, {name: keys[name] for name in names}, n_key_columns, is_code=True, note=note
    )
    return figure


def _line_style(number: int) -> dict[str, Any]:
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
    xs, ys, spreads = np.array([(point.x, point.y, point.spread) for point in points], float).T
    band = {"color": style["color"], "alpha": 0.12, "linewidth": 0}
    if np.isnan(xs[0]):
        if spreads[0]:
            axes.axhspan(ys[0] - spreads[0], ys[0] + spreads[0], **band)
        plain: dict[str, Any] = {**style, "marker": "", "markevery": None}
        return axes.axhline(ys[0], **plain)
    order = np.argsort(xs)
    if spreads.any():
        axes.fill_between(xs[order], (ys - spreads)[order], (ys + spreads)[order], **band)
    return axes.plot(xs[order], ys[order], **style)[0]


def _scale(axes: Axes, ticks: Mapping[float, str]) -> None:
    """Logarithmic if that spreads the values more evenly. The ticks are the values that fit."""
    from matplotlib.ticker import LogLocator, MaxNLocator

    values = np.array(sorted(ticks), float)
    low, high = values[[0, -1]]
    is_wide = low > 0 and high >= _LOG_RATIO * low
    is_log = is_wide and _widest_gap(np.log(values)) < _widest_gap(values)
    if is_log:
        axes.set_xscale("log")
        axes.minorticks_off()
    if len(values) > _MOST_POINTS:
        steps = (1, 2, 5) if high < 300 * low else (1,)
        locator = LogLocator(subs=steps, numticks=99) if is_log else MaxNLocator(6, steps=[1, 2, 5])
        rounded = {x: as_number(x) for x in np.round(locator.tick_values(low, high), 12)}
        ticks = {x: text for x, text in rounded.items() if low <= x <= high} | {
            x: text for x, text in ticks.items() if text == "all"
        }
        values = np.array(sorted(ticks), float)
    positions = np.log(values) if is_log else values
    shown = [len(values) - 1]
    for index in reversed(range(len(values) - 1)):
        if positions[shown[-1]] - positions[index] >= _LEAST_TICK_GAP * np.ptp(positions):
            shown.append(index)
    axes.set_xticks(values[shown[::-1]], [ticks[value] for value in values[shown[::-1]]])


def _widest_gap(positions: Any) -> float:
    return float(np.diff(positions).max() / np.ptp(positions))


class Difference(NamedTuple):
    """In percentage points. Where there is no `value`, the `remark` is written."""

    value: float | None
    interval: Interval | None = None
    significant: bool = False
    remark: str = ""


def plot_intervals(
    panels: Mapping[str, Mapping[str, Difference]], x_label: str, note: str
) -> Figure:
    """`panels` maps each title to each scheme's difference. The note heads the legend."""
    from matplotlib.lines import Line2D

    schemes = list(next(iter(panels.values())))
    shape = figures.grid_shape(len(panels))
    least = figures.COLUMN_WIDTH if len(panels) == 1 else figures.PAGE_WIDTH
    width = max(least, figures.code_width(schemes) + 0.2 + 1.5 * shape[1])
    figure = figures.new_figure(width, 0.4 + shape[0] * (0.75 + _ROW_HEIGHT * len(schemes)))
    all_axes = figures.add_panels(figure, len(panels), shape)
    figures.name_rows(all_axes, shape[1], schemes)
    for axes, (title, differences) in zip(all_axes, panels.items(), strict=True):
        axes.sharex(all_axes[0])
        for row, scheme in enumerate(schemes):
            _draw_interval(axes, row, differences[scheme])
        axes.axvline(0, color=INK, linewidth=0.7, zorder=1)
        axes.grid(axis="x", color=figures.GRID, linewidth=0.5)
        axes.locator_params(axis="x", nbins=5)
        axes.set_title(visible(title), **AS_TEXT)
        axes.set_xlabel(x_label, **_SMALL_TEXT)
    keys = {name: Line2D([], [], markersize=4, **style) for name, style in _VERDICT_STYLES.items()}
    figures.add_legend(figure, keys, len(keys), is_code=False, note=note)
    for axes, differences in zip(all_axes, panels.values(), strict=True):
        _write_remarks(axes, [differences[scheme].remark for scheme in schemes])
    return figure


def _draw_interval(axes: Axes, row: int, difference: Difference) -> None:
    if difference.value is None or difference.interval is None:
        return
    verdict = "better" if difference.value > 0 else "worse"
    style = _VERDICT_STYLES[verdict if difference.significant else "not significant"]
    axes.plot(difference.interval, [row, row], color=style["color"], linewidth=1)
    axes.plot(difference.value, row, markersize=4, **style)


def _write_remarks(axes: Axes, remarks: Sequence[str]) -> None:
    """On the wider side of the zero line, so that none reaches the names."""
    low, high = axes.get_xlim()
    side, offset = ("left", 3) if high >= -low else ("right", -3)
    for row, remark in enumerate(remarks):
        if remark:
            axes.annotate(
                remark,
                (0, row),
                (offset, 0),
                textcoords="offset points",
                ha=side,
                va="center",
                **_SMALL_TEXT,
            )


def plot_heat_map(
    panels: Mapping[str, Mapping[str, Sequence[Difference]]], corpora: Sequence[str], label: str
) -> Figure:
    """`panels` maps each title to each scheme's difference on each corpus."""
    from matplotlib.colors import SymLogNorm

    schemes = list(next(iter(panels.values())))
    n_rows, n_columns = figures.grid_shape(len(panels))
    is_slanted = max(map(len, corpora)) > 5
    panel_width = max(1.1, _CELL_WIDTH * len(corpora))
    margin = figures.code_width(schemes) + 0.2
    names_height = 0.7 * figures.code_width(corpora) * is_slanted
    figure = figures.new_figure(
        max(figures.COLUMN_WIDTH, margin + n_columns * (panel_width + 0.1)),
        0.8 + n_rows * (0.5 + names_height + _ROW_HEIGHT * len(schemes)),
    )
    all_axes = figures.add_panels(figure, len(panels), (n_rows, n_columns))
    grids = [[rows[scheme] for scheme in schemes] for rows in panels.values()]
    values = np.array([[[cell.value for cell in row] for row in grid] for grid in grids], float)
    limit = max(1.0, float(np.abs(np.nan_to_num(values)).max()))
    # Logarithmic past one point, so that a collapse shows, and washes out no small difference.
    norm = SymLogNorm(1, linscale=0.4, vmin=-limit, vmax=limit)
    for axes, title, grid, shown in zip(all_axes, panels, grids, values, strict=True):
        image = axes.imshow(shown, cmap="RdBu", norm=norm, aspect="auto")
        for (row, column), value in np.ndenumerate(shown):
            axes.text(
                column,
                row,
                "n/a" if np.isnan(value) else f"{value:+.1f}" if round(value, 1) else "0",
                color="white" if abs(norm(np.nan_to_num(value)) - 0.5) > 0.3 else INK,
                weight="bold" if grid[row][column].significant else "normal",
                ha="center",
                va="center",
                **_SMALL_TEXT,
            )
        axes.set_xticks(
            range(len(corpora)),
            list(map(visible, corpora)),
            **(_SLANTED if is_slanted else _SMALL_TEXT),
        )
        axes.set_title(visible(title), **AS_TEXT)
    figures.name_rows(all_axes, n_columns, schemes)
    steps = [step for step in (1, 3, 10, 30, 100) if step <= limit]
    ticks = sorted([0, *steps, *(-step for step in steps)])
    bar = figure.colorbar(
        image,
        ax=all_axes,
        location="bottom",
        ticks=ticks,
        format="%g",
        shrink=min(1, 2.5 / (n_columns * panel_width)),
        aspect=30,
        pad=0.03,
    )
    bar.ax.tick_params(labelsize=figures.FONT_SIZE - 1, length=2)
    bar.minorticks_off()
    bar.set_label(label, **_SMALL_TEXT)
    return figure


class Diagram(NamedTuple):
    """`mean_ranks` has the best first. Each of `cliques` is the first and last name of a bar."""

    mean_ranks: Mapping[str, float]
    cliques: Sequence[tuple[str, str]]
    critical_difference: float | None


def plot_critical_difference(diagrams: Mapping[str, Diagram]) -> Figure:
    """Demšar's (2006) diagrams, by their titles. The best rank is on the left."""
    heights = [_headroom(each) + _depth(each) + 0.6 for each in diagrams.values()]
    sides = [_sides(each) for each in diagrams.values()]
    left, right = (
        0.15 + figures.code_width([name for pair in sides for name, _ in pair[side]] or [""])
        for side in (0, 1)
    )
    width = max(figures.COLUMN_WIDTH, left + right + 1.8)
    figure = figures.new_figure(width, _LINE_HEIGHT * sum(heights))
    figure.set_layout_engine("none")
    top = sum(heights)
    for (title, diagram), height in zip(diagrams.items(), heights, strict=True):
        top -= height
        box = left / width, top / sum(heights), 1 - (left + right) / width, height / sum(heights)
        axes = figure.add_axes(box)
        axes.set_ylim(height - _headroom(diagram), -_headroom(diagram))
        axes.set_axis_off()
        _draw_diagram(axes, diagram)
        middle = (top + height - 1.2) / sum(heights)
        figure.text(0.5, middle, visible(title), ha="center", **AS_TEXT)
    return figure


def _sides(diagram: Diagram) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The labels and names on the left and on the right, from the top, so that no lines cross."""
    ranks = diagram.mean_ranks
    named = [(f"{name} ({rank:.2f})", name) for name, rank in ranks.items()]
    half = (len(named) + 1) // 2
    return named[:half], named[half:][::-1]


def _headroom(diagram: Diagram) -> float:
    return 3 if diagram.critical_difference is None else 4.8


def _depth(diagram: Diagram) -> float:
    return _FAN + _BAR_GAP * len(diagram.cliques) + (len(diagram.mean_ranks) + 1) // 2


def _draw_diagram(axes: Axes, diagram: Diagram) -> None:
    last, difference = max(2, len(diagram.mean_ranks)), diagram.critical_difference
    # With few corpora, the critical difference is longer than the axis.
    axes.set_xlim(1, max(last, 1 + (difference or 0)))
    end = axes.get_xlim()[1]

    def line(xs: Sequence[float], ys: Sequence[float], width: float = 0.7) -> None:
        axes.plot(xs, ys, color=INK, linewidth=width, clip_on=False, solid_capstyle="round")

    line([1, last], [0, 0])
    for rank in range(1, last + 1):
        line([rank, rank], [0, -0.3])
        if not (rank - 1) % (1 + last // 13):
            axes.text(rank, -0.5, str(rank), ha="center", fontsize=figures.FONT_SIZE - 1)
    if difference is not None:
        line([1, 1 + difference], [-1.8, -1.8])
        for x in (1, 1 + difference):
            line([x, x], [-1.6, -2])
        axes.text(1, -2.25, f"CD = {difference:.2f}", fontsize=figures.FONT_SIZE - 1)
    pad = 0.015 * (end - 1)
    # Lines from equal or close ranks fan out below the axis, until they are a gap apart.
    ranks = diagram.mean_ranks
    gaps = 2 * pad * np.arange(len(ranks))
    shifted = np.array(list(ranks.values())) - gaps
    rising = (np.maximum.accumulate(shifted) + np.minimum.accumulate(shifted[::-1])[::-1]) / 2
    apart = dict(zip(ranks, rising + gaps, strict=True))
    for number, (low, high) in enumerate(diagram.cliques, 1):
        line([apart[low] - pad / 2, apart[high] + pad / 2], [_FAN + _BAR_GAP * number] * 2, 2.2)
    for names, edge, side in zip(_sides(diagram), (1, end), (-1, 1), strict=True):
        for row, (label, name) in enumerate(names):
            y = _FAN + _BAR_GAP * len(diagram.cliques) + 0.8 + row
            line([ranks[name], apart[name], apart[name], edge + side * pad], [0, _FAN, y, y])
            text, style = figures.styled_name(label)
            align = "right" if side < 0 else "left"
            axes.text(edge + 3 * side * pad, y, text, ha=align, va="center", **style)
