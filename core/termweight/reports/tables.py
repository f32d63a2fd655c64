"""A table of users' text, and its forms: plain text, HTML, Markdown and LaTeX."""

import html
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import attrs

# They end a number that is significantly above or below a baseline.
ABOVE, BELOW = "↑", "↓"
# A formula in a competitor's name. Dollars would not do, since ordinary names have them.
FORMULA = re.compile(r"(\\\(.+?\\\))")
# Joiners shape the letters of several scripts, and emoji.
_HARMLESS = "\u200c\u200d"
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
_LATEX_SIGNS = str.maketrans({"±": r"$\pm$", ABOVE: r"$\uparrow$", BELOW: r"$\downarrow$"})
_LATEX_MARKS = {ABOVE: r"\rlap{$^\uparrow$}", BELOW: r"\rlap{$^\downarrow$}"}
_LATEX_LABEL = re.compile(r"[\w:.-]+", re.ASCII)
# In characters. A wider table spans both columns of a paper, as it would shrink too far in one.
_WIDEST_IN_A_COLUMN = 72
# A float can't break across pages. This many rows fit on one, under a long caption.
_MOST_ROWS_IN_A_FLOAT = 32
_BREAKS_CODE = re.compile(r"[`\\]")
_MINUS = re.compile(r"(?:^|(?<=[\[ ]))-(?=\d+\.\d)")


def visible(text: str) -> str:
    """The text with control characters, line breaks and direction marks written as escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _HARMLESS else ascii(c)[1:-1] for c in text)


def display_width(text: str) -> int:
    """How many cells of a terminal the text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


@attrs.frozen
class Table:
    """A report's table, whose cells are strings that stay text in every form.

    Attributes
    ----------
    header, rows : the headings, and each row's cells.
    align : "<" or ">" for each column. Columns past its end are aligned right.
    title, notes : a line above the table, and lines below it.
    bold : the (row, column) of each cell to stress, in the forms that can.
    is_code : whether the first column holds code, such as schemes. LaTeX sets what
        stands between ``\\(`` and ``\\)`` there as maths.
    rules : the rows that begin a new block, which LaTeX sets off with a rule.
    spanner : a heading over all the columns that are aligned right, in the forms that can.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = "<"
    title: str = ""
    notes: Sequence[str] = ()
    bold: Collection[tuple[int, int]] = ()
    is_code: bool = False
    rules: Collection[int] = ()
    spanner: str = ""

    def to_text(self) -> str:
        """The table as plain text, with its columns in line."""
        grid = [list(map(visible, row)) for row in (self.header, *self.rows)]
        for column in range(len(self.header)):
            if any(row[column].endswith((ABOVE, BELOW)) for row in grid):
                for row in grid:  # keeps the digits in line
                    row[column] += " " * (not row[column].endswith((ABOVE, BELOW)))
        widths = [max(map(display_width, column)) for column in zip(*grid, strict=True)]
        grid.insert(1, ["-" * width for width in widths])

        def line(row: list[str]) -> str:
            cells = []
            for cell, width, side in zip(row, widths, self.sides, strict=True):
                padding = " " * (width - display_width(cell))
                cells.append(cell + padding if side == "left" else padding + cell)
            return "  ".join(cells).rstrip()

        title = [visible(self.title)] if self.title else []
        if self.spanner:
            start = sum(width + 2 for width in widths[: self.sides.count("left")])
            span = sum(widths) + 2 * (len(widths) - 1) - start
            title.append(" " * start + visible(self.spanner).center(span).rstrip())
        return "\n".join([*title, *map(line, grid), *map(visible, self.notes)])

    def to_html(self) -> str:
        """The table as a fragment of HTML."""

        def line(row: Sequence[str], tag: str, number: int = -1) -> str:
            cells = []
            for column, (cell, side) in enumerate(zip(row, self.sides, strict=True)):
                style = f"text-align:{side}" + ";font-weight:bold" * ((number, column) in self.bold)
                cells.append(f'<{tag} style="{style}">{_html_text(cell)}</{tag}>')
            return f"<tr>{''.join(cells)}</tr>"

        title = f"<p><strong>{_html_text(self.title)}</strong></p>" if self.title else ""
        body = "\n".join(line(row, "td", number) for number, row in enumerate(self.rows))
        notes = "".join(f"<p>{_html_text(note)}</p>" for note in self.notes)
        spanner = (
            f'<tr><td colspan="{self.sides.count("left")}"></td><th style="text-align:center" '
            f'colspan="{self.sides.count("right")}">{_html_text(self.spanner)}</th></tr>'
        ) * bool(self.spanner)
        # The classes keep a notebook's MathJax from reading $x$ as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{title}<table>\n'
            f"<thead>{spanner}{line(self.header, 'th')}</thead>\n<tbody>\n{body}\n</tbody></table>"
            f"{notes}</div>"
        )

    @property
    def sides(self) -> list[str]:
        """For each column, "left" or "right"."""
        return ["left" if c == "<" else "right" for c in self.align.ljust(len(self.header), ">")]


def _html_text(text: str) -> str:
    return html.escape(visible(text))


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

    formulas = {each for row in table.rows if table.is_code for each in FORMULA.findall(row[0])}

    def with_maths(text: str) -> str:
        return "".join(
            each if each in formulas else latex_text(each) for each in FORMULA.split(text)
        )

    def cell(text: str, row: int, column: int) -> str:
        if table.is_code and not column:
            return with_maths(text) if FORMULA.search(text) else rf"\texttt{{{latex_text(text)}}}"
        # A mark hangs to the right of its number, so that the digits stay in line.
        mark = _LATEX_MARKS.get(text[-1:], "") if table.sides[column] == "right" else ""
        written = _MINUS.sub("$-$", latex_text(text[:-1] if mark else text))
        written = written.replace(" ±  ", r" ± \phantom{0}").replace(" ± ", r"\,$\pm$\,")
        return (rf"\textbf{{{written}}}" if (row, column) in table.bold else written) + mark

    def line(cells: Iterable[str]) -> str:
        # After a line break or a rule, LaTeX would read [ or * as that command's option.
        return re.sub(r"^(?=\s*[\[*])", "{}", " & ".join(cells)) + r" \\"

    check_label(label)
    title = table.title if caption is None else caption
    sentences = [title + "." * (title[-1:] not in ".?!"), *table.notes]
    words = with_maths(" ".join(filter(None, sentences)))
    width = sum(max(map(len, column)) + 2 for column in zip(table.header, *table.rows, strict=True))
    environment = "table*" if width > _WIDEST_IN_A_COLUMN else "table"

    first, last = table.sides.count("left") + 1, len(table.header)
    spanner = [
        "& " * (first - 1)
        + rf"\multicolumn{{{last - first + 1}}}{{c}}{{{latex_text(table.spanner)}}} \\",
        rf"\cmidrule(l){{{first}-{last}}}",
    ] * bool(table.spanner)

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
            rf"\caption{{{text.translate(_LATEX_SIGNS)}}}",
            *([rf"\label{{{label}}}"] if label and not rows.start else []),
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(side[0] for side in table.sides)}}}",
            r"\toprule",
            *spanner,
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
