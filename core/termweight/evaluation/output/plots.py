"""The two plots. Importing this module imports matplotlib, but never pyplot."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from termweight.evaluation.metrics import METRICS
from termweight.evaluation.output.layout import level
from termweight.reports.tables import visible

try:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
except ImportError as error:
    raise ImportError("Plots need the plot extra: pip install matplotlib.") from error

if TYPE_CHECKING:
    from termweight.evaluation.comparison import Comparison
    from termweight.evaluation.ranking import Ranking, Standing
    from termweight.evaluation.result import Result

_BETTER: dict[str, Any] = {"color": "#2166ac", "marker": ">", "label": "better"}
_WORSE: dict[str, Any] = {"color": "#b2182b", "marker": "<", "label": "worse"}
_UNSURE: dict[str, Any] = {
    "color": "#8c8c8c",
    "marker": "o",
    "label": "not significant after Holm's correction",
}
_INK = "#222222"
# Keeps `$x$`, `_` and `^` as they are, whatever the user's settings.
_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_ROW_INCHES, _CHARACTER_INCHES = 0.28, 0.075


def plot_differences(comparison: Comparison) -> Figure:
    """A panel for each setting, with a dot and an interval for each scheme."""
    results = comparison.results
    settings = list(dict.fromkeys(each.setting for each in results))
    schemes = list(dict.fromkeys(each.scheme for each in results))
    figure, panels = _panels(len(settings), schemes, 5.0 if len(settings) == 1 else 3.6, 3)
    for axes, setting in zip(panels, settings, strict=True):
        for result in (each for each in results if each.setting == setting):
            _draw_difference(axes, schemes.index(result.scheme), result)
        axes.axvline(0, color=_INK, linewidth=0.8, zorder=1)
        axes.grid(axis="x", color="#e6e6e6")
        axes.set_axisbelow(True)
        axes.set_title(visible(str(setting)), fontsize=10, **_AS_TEXT)
        axes.set_xlabel(f"{METRICS[comparison.metric]} minus baseline (points)", **_AS_TEXT)
    title = f"Schemes against {comparison.baseline}, with {level(comparison.confidence)} intervals"
    figure.suptitle(title, **_AS_TEXT)
    keys = [Line2D([], [], **style) for style in (_WORSE, _UNSURE, _BETTER)]
    figure.legend(handles=keys, loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def _draw_difference(axes: Any, row: int, result: Result) -> None:
    if result.difference is None or result.difference_interval is None:
        remark = "could not run" if result.score is None else f"{result.score:.2%}"
        remark = f"baseline: {remark}" if result.is_baseline else remark
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        axes.text(0, row, remark, ha="center", va="center", fontsize=8, bbox=box, **_AS_TEXT)
        return
    style = (_BETTER if result.difference > 0 else _WORSE) if result.significant else _UNSURE
    axes.plot(100 * np.array(result.difference_interval), [row, row], color=style["color"])
    axes.plot(100 * result.difference, row, **style)


def plot_heat_map(ranking: Ranking) -> Figure:
    """A panel for each setting: schemes by corpora, coloured by the difference from baseline."""
    standings = ranking.standings
    settings = list(dict.fromkeys(each.setting for each in standings))
    schemes = list(dict.fromkeys(each.scheme for each in standings))
    corpora = [visible(name) for name in ranking.comparisons]
    slant_inches = 0.7 * _CHARACTER_INCHES * max(map(len, corpora))
    width = max(2.5, 0.5 * len(corpora) + 1)
    figure, panels = _panels(len(settings), schemes, width, 2, slant_inches)
    tables = [
        _points([each for each in standings if each.setting == setting], schemes)
        for setting in settings
    ]
    # A few collapses would otherwise wash out every other cell.
    sizes = np.abs(np.nan_to_num(tables))
    limit = max(1.0, float(np.ceil(np.quantile(sizes, 0.75))))
    for axes, setting, points in zip(panels, settings, tables, strict=True):
        image = axes.imshow(points, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
        for (row, column), value in np.ndenumerate(points):
            label = "n/a" if np.isnan(value) else f"{value:+.1f}" if round(value, 1) else "0"
            colour = "white" if abs(value) > 0.6 * limit else _INK
            axes.text(column, row, label, ha="center", va="center", fontsize=8, color=colour)
        slanted = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(corpora)), corpora, fontsize=9, **slanted, **_AS_TEXT)
        axes.set_title(visible(str(setting)), fontsize=10, **_AS_TEXT)
    bar = figure.colorbar(image, ax=panels, extend="both", aspect=max(15, len(schemes)))
    bar.set_label("points")
    figure.suptitle(f"{ranking.metric_names} minus that of {ranking.baseline}", **_AS_TEXT)
    return figure


def _points(standings: Iterable[Standing], schemes: Sequence[str]) -> Any:
    differences = {each.scheme: list(each.differences.values()) for each in standings}
    return 100 * np.array([differences[scheme] for scheme in schemes], np.float64)


def _panels(
    count: int, schemes: Sequence[str], inches: float, per_line: int, extra_height: float = 0
) -> tuple[Figure, list[Any]]:
    """Axes that share their scales, with the schemes down the side."""
    columns = min(count, per_line)
    lines = -(-count // columns)
    width = 0.6 + _CHARACTER_INCHES * max(map(len, schemes)) + inches * columns
    height = 0.7 + lines * (0.8 + extra_height + _ROW_INCHES * len(schemes))
    figure = Figure((max(width, 6.5), height), dpi=120, layout="constrained")
    FigureCanvasAgg(figure)
    panels: list[Any] = []
    for place in range(count):
        axes = figure.add_subplot(lines, columns, place + 1, sharex=panels[0] if panels else None)
        axes.set_yticks(range(len(schemes)), schemes, family="monospace", fontsize=9, **_AS_TEXT)
        axes.set_ylim(len(schemes) - 0.5, -0.5)
        axes.tick_params(length=0, labelleft=place % columns == 0)
        axes.spines[:].set_visible(False)
        panels.append(axes)
    return figure, panels
