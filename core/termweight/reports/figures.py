"""What all plots share. Importing this module imports matplotlib, but never pyplot."""

from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

from termweight.reports.tables import display_width, visible

try:
    from matplotlib import rc_context
    from matplotlib.axes import Axes as Axes
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure as Figure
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
AS_CODE: dict[str, Any] = AS_TEXT | {"family": "monospace", "fontsize": FONT_SIZE - 1}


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


def name_rows(panels: Sequence[Axes], n_columns: int, names: Sequence[str]) -> None:
    """Write the names down the side of each row of panels."""
    for number, axes in enumerate(panels):
        axes.set_yticks(range(len(names)), list(map(visible, names)), **AS_CODE)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.tick_params(length=0, labelleft=not number % n_columns)
        axes.spines[:].set_visible(False)


def code_width(names: Sequence[str]) -> float:
    """How many inches the longest takes, when it is written `AS_CODE`."""
    return (
        CHARACTER_WIDTH
        * (FONT_SIZE - 1)
        / FONT_SIZE
        * max(display_width(visible(name)) for name in names)
    )


def add_legend(figure: Figure, keys: Mapping[str, Any], n_columns: int, is_code: bool) -> None:
    """Below the panels, where it covers nothing."""
    legend = figure.legend(
        list(keys.values()),
        [visible(name) for name in keys],
        loc="outside lower center",
        ncols=n_columns,
        frameon=False,
        handlelength=2.8 if is_code else 1.5,
        columnspacing=1.2,
        labelspacing=0.3,
        fontsize=FONT_SIZE - 1,
    )
    if is_code:
        for text in legend.get_texts():
            text.set(**AS_CODE)


def save_figure(figure: Figure, file: BinaryIO, kind: str) -> None:
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(file, format=kind)
