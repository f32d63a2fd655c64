"""A table as Markdown or LaTeX, in which every cell stays text. The first column is the scheme."""

from __future__ import annotations

import re
from collections.abc import Sequence

from termweight.reports.tables import Table, visible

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
_MINUS = re.compile(r"(?:^|(?<=[\[ ]))-(?=\d+\.\d)")


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(lambda match: "\\" + match[0], visible(text))


def latex_text(text: str) -> str:
    return _LATEX_LIGATURE.sub(r"\1{}", visible(text).translate(str.maketrans(_LATEX_COMMANDS)))


def as_markdown(table: Table) -> str:
    """A GitHub table, between its title and its notes."""

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def row(scheme: str, *cells: str) -> str:
        # The grammar lets no backtick or backslash into a scheme.
        code = scheme.replace("|", r"\|")
        return line([f"`{code}`", *map(markdown_text, cells)])

    rules = [":--" if side == "<" else "--:" for side in _sides(table)]
    grid = [line(list(map(markdown_text, table.header))), line(rules)]
    grid += [row(*cells) for cells in table.rows]
    parts = [markdown_text(table.title), "\n".join(grid), *map(markdown_text, table.notes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_latex(table: Table) -> str:
    """A `table` float that shrinks to fit the line. The title and notes are its caption."""

    def row(scheme: str, *cells: str) -> str:
        written = (_MINUS.sub("$-$", latex_text(cell)) for cell in cells)
        return " & ".join([rf"\texttt{{{latex_text(scheme)}}}", *written]) + r" \\"

    alignment = _sides(table).replace("<", "l").replace(">", "r")
    caption = " ".join(map(latex_text, [table.title + ".", *table.notes]))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(map(latex_text, table.header)) + r" \\",
        r"\midrule",
        *(row(*cells) for cells in table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _sides(table: Table) -> str:
    return table.align.ljust(len(table.header), ">")
