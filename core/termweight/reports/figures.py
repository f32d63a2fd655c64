"""What all plots share. Importing this module imports matplotlib, but never pyplot."""

from __future__ import annotations

from typing import Any, BinaryIO

try:
    from matplotlib import rc_context
    from matplotlib.axes import Axes
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError("Plots need the plot extra: pip install matplotlib.") from error

# The widths of a paper's column and page, in inches. At these, no text is scaled when printed.
COLUMN_WIDTH, PAGE_WIDTH = 3.4, 7.0
FONT_SIZE = 8
# The width of a character of that size, in inches.
CHARACTER_WIDTH = 0.067
INK, GRID = "#222222", "#e3e3e3"
# For users' text: it keeps `$x$`, `_` and `^` as they are, whatever the settings.
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": FONT_SIZE}


def new_figure(width: float, height: float) -> Figure:
    figure = Figure((width, height), dpi=200, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def grid_shape(n_panels: int) -> tuple[int, int]:
    """The rows and columns: up to three panels stand side by side, and four make a square."""
    columns = 2 if n_panels == 4 else min(n_panels, 3)
    return -(-n_panels // columns), columns


def add_panels(figure: Figure, n_panels: int, shape: tuple[int, int]) -> list[Axes]:
    panels = [figure.add_subplot(*shape, number + 1) for number in range(n_panels)]
    for axes in panels:
        axes.tick_params(labelsize=FONT_SIZE - 1, length=2)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
    return panels


def save_figure(figure: Figure, file: BinaryIO, kind: str) -> None:
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(file, format=kind)
