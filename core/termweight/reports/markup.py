"""A table as Markdown or LaTeX, in which every cell stays text."""

import re
from collections.abc import Iterable, Iterator

from termweight.reports.tables import ABOVE, BELOW, Table, visible

# An interval's bracket and an underscore within a word mean nothing, and stay readable.
_MARKDOWN_SPECIAL = re.compile(
    r"[\\`*<>|$&~^{]|\[(?![-+.\d]+, [-+.\d]+\]$)|(?<![^\W_])_|_(?![^\W_])"
)
_LATEX_COMMANDS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}
_LATEX_LIGATURE = re.compile(r"([-,'])(?=\1)")
_LATEX_ARROWS = str.maketrans({ABOVE: r"$\uparrow$", BELOW: r"$\downarrow$"})
_LATEX_MARKS = {ABOVE: r"\rlap{$^\uparrow$}", BELOW: r"\rlap{$^\downarrow$}"}
_LATEX_LABEL = re.compile(r"[\w:.-]+", re.ASCII)
# In characters. A wider table spans both columns of a paper, as it would shrink too far in one.
_WIDEST_IN_A_COLUMN = 72
# A float can't break across pages. This many rows fit on one, under a long caption.
_MOST_ROWS_IN_A_FLOAT = 32
_BREAKS_CODE = re.compile(r"[`\\]")
_MINUS = re.compile(r"(?:^|(?<=[\[ ]))-(?=\d+\.\d)")


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(lambda match: "\\" + match[0], visible(text))


def latex_text(text: str) -> str:
    return _LATEX_LIGATURE.sub(r"\1{}", visible(text).translate(str.maketrans(_LATEX_COMMANDS)))


def as_markdown(table: Table) -> str:
    """A GitHub table, between its title and its notes."""

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def cell(text: str, row: int, column: int) -> str:
        if table.is_code and not column and text and not _BREAKS_CODE.search(visible(text)):
            return "`" + text.replace("|", r"\|") + "`"
        return f"**{markdown_text(text)}**" if (row, column) in table.bold else markdown_text(text)

    grid = [
        line(map(markdown_text, table.header)),
        line(":--" if side == "left" else "--:" for side in table.sides),
        *(line(cell(t, r, c) for c, t in enumerate(row)) for r, row in enumerate(table.rows)),
    ]
    parts = [markdown_text(table.title), "\n".join(grid), *map(markdown_text, table.notes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def check_label(label: str | None) -> None:
    if label is not None and not _LATEX_LABEL.fullmatch(label):
        raise ValueError(f"A table's label takes letters, digits and : . _ - only, not {label!r}.")


def as_latex(table: Table, caption: str | None = None, label: str | None = None) -> str:
    """A float that shrinks to fit the line, with its notes in the caption.

    `caption` takes the title's place. Like the cells, it is text and not LaTeX. A table that is
    taller than a page goes on in further floats.
    """

    def cell(text: str, row: int, column: int) -> str:
        if table.is_code and not column:
            return rf"\texttt{{{latex_text(text)}}}"
        # A mark hangs to the right of its number, so that the digits stay in line.
        mark = _LATEX_MARKS.get(text[-1:], "") if table.sides[column] == "right" else ""
        written = _MINUS.sub("$-$", latex_text(text[:-1] if mark else text))
        return (rf"\textbf{{{written}}}" if (row, column) in table.bold else written) + mark

    def line(cells: Iterable[str]) -> str:
        # After a line break or a rule, LaTeX would read [ or * as that command's option.
        return re.sub(r"^(?=\s*[\[*])", "{}", " & ".join(cells)) + r" \\"

    check_label(label)
    title = table.title if caption is None else caption
    sentences = [title + "." * (title[-1:] not in ".?!"), *table.notes]
    words = latex_text(" ".join(filter(None, sentences)))
    width = sum(max(map(len, column)) + 2 for column in zip(table.header, *table.rows, strict=True))
    environment = "table*" if width > _WIDEST_IN_A_COLUMN else "table"

    def as_float(rows: range) -> str:
        text = latex_text(f"{title.rstrip('.')} (continued).") if rows.start else words
        body = [
            "\\midrule\n" * (r in table.rules and r > rows.start)
            + line(cell(t, r, c) for c, t in enumerate(table.rows[r]))
            for r in rows
        ]
        lines = [
            rf"\begin{{{environment}}}",
            r"\centering",
            rf"\caption{{{text.translate(_LATEX_ARROWS)}}}",
            *([rf"\label{{{label}}}"] if label and not rows.start else []),
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(side[0] for side in table.sides)}}}",
            r"\toprule",
            line(map(latex_text, table.header)),
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\end{{{environment}}}",
        ]
        return "\n".join(lines) + "\n"

    return "% Needs \\usepackage{booktabs,graphicx}\n" + "\n".join(map(as_float, _pages(table)))


def _pages(table: Table) -> Iterator[range]:
    """The rows of each float. Blocks stay whole where they fit."""
    start = 0
    while (end := start + _MOST_ROWS_IN_A_FLOAT) < len(table.rows):
        stop = max((row for row in table.rules if start < row <= end), default=end)
        yield range(start, stop)
        start = stop
    yield range(start, len(table.rows))
