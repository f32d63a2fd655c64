"""Each scheme's difference from a baseline: as dots with intervals, and as a heat map."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from termweight.reports import figures
from termweight.reports.figures import AS_TEXT, INK
from termweight.reports.scores import Interval
from termweight.reports.tables import visible

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_STYLES: dict[str, dict[str, Any]] = {
    "worse": {"color": "#b2182b", "marker": "<"},
    "not significant": {"color": "#777777", "marker": "o", "markerfacecolor": "white"},
    "better": {"color": "#2166ac", "marker": ">"},
}
_ROW_HEIGHT, _CELL_WIDTH = 0.19, 0.4
_SMALL_TEXT: dict[str, Any] = AS_TEXT | {"fontsize": figures.FONT_SIZE - 1}
_SLANTED: dict[str, Any] = _SMALL_TEXT | {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}


class Difference(NamedTuple):
    """In percentage points. Where there is no `value`, the `remark` is written."""

    value: float | None
    interval: Interval | None = None
    significant: bool = False
    remark: str = ""


def plot_intervals(
    panels: Mapping[str, Mapping[str, Difference]], x_label: str, note: str
) -> Figure:
    """From each panel's title to each scheme's difference. The note heads the legend."""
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
    keys = {name: Line2D([], [], markersize=4, **style) for name, style in _STYLES.items()}
    figures.add_legend(figure, keys, len(keys), is_code=False)
    figure.legends[0].set_title(note)
    figure.legends[0].get_title().set(**_SMALL_TEXT)
    for axes, differences in zip(all_axes, panels.values(), strict=True):
        _write_remarks(axes, [differences[scheme].remark for scheme in schemes])
    return figure


def _draw_interval(axes: Axes, row: int, difference: Difference) -> None:
    if difference.value is None or difference.interval is None:
        return
    verdict = "better" if difference.value > 0 else "worse"
    style = _STYLES[verdict if difference.significant else "not significant"]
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
    """From each panel's title to each scheme's difference on each corpus."""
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
