"""What all plots share. Importing this module imports matplotlib, but never pyplot."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

from termweight.reports.tables import FORMULA, display_width, visible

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


def styled_name(name: str) -> tuple[str, dict[str, Any]]:
    """A row's name as matplotlib takes it, and its style: code, unless it has a formula."""
    pieces = FORMULA.split(visible(name))
    if len(pieces) == 1:
        return pieces[0], AS_CODE
    text = "".join(f"${p[2:-2]}$" if k % 2 else p.replace("$", r"\$") for k, p in enumerate(pieces))
    return text, AS_CODE | {"parse_math": True, "family": "sans-serif"}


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
    texts, styles = zip(*map(styled_name, names), strict=True)
    for number, axes in enumerate(panels):
        axes.set_yticks(range(len(names)), texts)
        for label, style in zip(axes.get_yticklabels(), styles, strict=True):
            label.set(**style)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.tick_params(length=0, labelleft=not number % n_columns)
        axes.spines[:].set_visible(False)


def code_width(names: Sequence[str]) -> float:
    """How many inches the longest takes, when it is written `AS_CODE`."""
    # In a formula, a command makes about one character.
    shown = (FORMULA.sub(lambda m: re.sub(r"\\[a-zA-Z]+", "x", m[0][2:-2]), name) for name in names)
    longest = max(display_width(visible(name)) for name in shown)
    return CHARACTER_WIDTH * (FONT_SIZE - 1) / FONT_SIZE * longest


def add_legend(
    figure: Figure, keys: Mapping[str, Any], n_columns: int, is_code: bool, note: str
) -> None:
    """Below the panels, where it covers nothing. The note heads it."""
    legend = figure.legend(
        list(keys.values()),
        [styled_name(name)[0] for name in keys],
        title=note,
        loc="outside lower center",
        ncols=n_columns,
        frameon=False,
        handlelength=2.8 if is_code else 1.5,
        columnspacing=1.2,
        labelspacing=0.3,
        fontsize=FONT_SIZE - 1,
    )
    legend.get_title().set(**AS_TEXT | {"fontsize": FONT_SIZE - 1})
    if is_code:
        for text, name in zip(legend.get_texts(), keys, strict=True):
            text.set(**styled_name(name)[1])


def save_figure(figure: Figure, file: BinaryIO, kind: str) -> None:
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(file, format=kind)
