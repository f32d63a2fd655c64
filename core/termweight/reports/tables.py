"""Tables of users' text, for a terminal and for a notebook."""

from __future__ import annotations

import html
import unicodedata
from collections.abc import Sequence

import attrs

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
    spacing = [c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf")]
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)


@attrs.frozen
class Table:
    """Cells are strings, and stay text in either form.

    Attributes
    ----------
    align : "<" or ">" for each column. Columns past its end are aligned right.
    title, notes : a line above the table, and lines below it.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = "<"
    title: str = ""
    notes: Sequence[str] = ()

    def to_text(self) -> str:
        grid = [list(map(visible, row)) for row in (self.header, *self.rows)]
        widths = [max(map(display_width, column)) for column in zip(*grid, strict=True)]
        grid.insert(1, ["-" * width for width in widths])

        def line(row: list[str]) -> str:
            cells = []
            for cell, width, side in zip(row, widths, self._sides, strict=True):
                padding = " " * (width - display_width(cell))
                cells.append(cell + padding if side == "left" else padding + cell)
            return "  ".join(cells).rstrip()

        title = [visible(self.title)] if self.title else []
        return "\n".join([*title, *map(line, grid), *map(visible, self.notes)])

    def to_html(self) -> str:
        def line(row: Sequence[str], tag: str) -> str:
            cells = (
                f'<{tag} style="text-align:{side}">{_html_text(cell)}</{tag}>'
                for cell, side in zip(row, self._sides, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        title = f"<p><strong>{_html_text(self.title)}</strong></p>" if self.title else ""
        body = "\n".join(line(row, "td") for row in self.rows)
        notes = "".join(f"<p>{_html_text(note)}</p>" for note in self.notes)
        # The classes keep a notebook's MathJax from reading $x$ as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{title}<table>\n'
            f"<thead>{line(self.header, 'th')}</thead>\n<tbody>\n{body}\n</tbody></table>"
            f"{notes}</div>"
        )

    @property
    def _sides(self) -> list[str]:
        return ["left" if c == "<" else "right" for c in self.align.ljust(len(self.header), ">")]


def _html_text(text: str) -> str:
    return html.escape(visible(text))
