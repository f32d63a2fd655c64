"""Tables of users' text, for a terminal and for a notebook."""

import html
from collections.abc import Collection, Sequence

import attrs

# They end a number that is significantly above or below a baseline.
ABOVE, BELOW = "↑", "↓"
# Joiners shape the letters of several scripts, and emoji.
_HARMLESS = "\u200c\u200d"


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
    is_code : whether the first column holds code, such as schemes.
    rules : the rows that begin a new block, which LaTeX sets off with a rule.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = "<"
    title: str = ""
    notes: Sequence[str] = ()
    bold: Collection[tuple[int, int]] = ()
    is_code: bool = False
    rules: Collection[int] = ()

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
        # The classes keep a notebook's MathJax from reading $x$ as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{title}<table>\n'
            f"<thead>{line(self.header, 'th')}</thead>\n<tbody>\n{body}\n</tbody></table>"
            f"{notes}</div>"
        )

    @property
    def sides(self) -> list[str]:
        """For each column, "left" or "right"."""
        return ["left" if c == "<" else "right" for c in self.align.ljust(len(self.header), ">")]


def _html_text(text: str) -> str:
    return html.escape(visible(text))
