"""The critical-difference diagram of Demšar (2006)."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from termweight.reports import figures
from termweight.reports.figures import AS_CODE, AS_TEXT, INK
from termweight.reports.tables import visible

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The vertical unit is one line of names, of this many inches.
_LINE_HEIGHT = 0.16
_BAR_GAP = 0.45


class Diagram(NamedTuple):
    """`mean_ranks` has the best first. Each of `cliques` is the first and last rank of a bar."""

    mean_ranks: Mapping[str, float]
    cliques: Sequence[tuple[float, float]]
    critical_difference: float | None


def plot_critical_difference(diagrams: Mapping[str, Diagram]) -> Figure:
    """From each panel's title to its diagram. The best rank is on the left."""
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
        _draw(axes, diagram)
        middle = (top + height - 1.2) / sum(heights)
        figure.text(0.5, middle, visible(title), ha="center", **AS_TEXT)
    return figure


def _sides(diagram: Diagram) -> tuple[list[tuple[str, float]], list[tuple[str, float]]]:
    """The names on the left and on the right, from the top, so that no two lines cross."""
    named = [(f"{name} ({rank:.2f})", rank) for name, rank in diagram.mean_ranks.items()]
    half = (len(named) + 1) // 2
    return named[:half], named[half:][::-1]


def _headroom(diagram: Diagram) -> float:
    return 3 if diagram.critical_difference is None else 4.8


def _depth(diagram: Diagram) -> float:
    return _BAR_GAP * len(diagram.cliques) + (len(diagram.mean_ranks) + 1) // 2


def _draw(axes: Axes, diagram: Diagram) -> None:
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
    for number, (low, high) in enumerate(diagram.cliques, 1):
        line([low - pad, high + pad], [_BAR_GAP * number] * 2, 2.2)
    for names, edge, side in zip(_sides(diagram), (1, end), (-1, 1), strict=True):
        for row, (name, x) in enumerate(names):
            y = _BAR_GAP * len(diagram.cliques) + 0.8 + row
            line([x, x, edge + side * pad], [0, y, y])
            align = "right" if side < 0 else "left"
            axes.text(edge + 3 * side * pad, y, visible(name), ha=align, va="center", **AS_CODE)
