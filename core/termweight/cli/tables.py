"""Fitting a table to the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import attrs
import typer

from termweight.cli.printing import note, print_json
from termweight.reports.tables import Table, display_width, visible

if TYPE_CHECKING:
    from termweight.reports.report import Report

_NARROWEST_COLUMN = 20


def print_report(report: Report, as_json: bool, outputs: Iterable[str] = ()) -> None:
    """The files come first, as a closed pipe ends the command. A failed write loses no result."""
    try:
        for path in outputs:
            report.write(path)
            note(f"Wrote {path}")
    finally:
        if as_json:
            print_json(report.to_dict())
        for number, table in enumerate(() if as_json else report.tables()):
            typer.echo(nl=bool(number))
            print_table(table)


def print_table(table: Table) -> None:
    """A table that is too wide is split by columns, or failing that has its longest cells wrapped.

    Output that goes to a file or a pipe keeps its full width, unless COLUMNS is set.
    """
    width = shutil.get_terminal_size(fallback=(sys.maxsize, 0)).columns
    body = attrs.evolve(table, title="", notes=())
    n_values = len(table.header) - table.align.count("<")
    splits = (_in_parts(body, count) for count in range(1, n_values + 1))
    fitting = (parts for parts in splits if max(map(_width, parts)) <= width)
    parts = next(fitting, None) or [_wrapped(body, width)]
    grid = "\n\n".join(part.to_text() for part in parts)
    notes = chain.from_iterable(_wrap(each, width) for each in table.notes)
    typer.echo("\n".join([*_wrap(table.title, width), grid, *notes]))


def _in_parts(table: Table, count: int) -> list[Table]:
    """The left-aligned columns name the rows, so each part repeats them."""
    n_names = table.align.count("<")
    bounds = (n_names + (len(table.header) - n_names) * k // count for k in range(count + 1))
    parts = []
    for start, stop in pairwise(bounds):
        header, *rows = ([*row[:n_names], *row[start:stop]] for row in (table.header, *table.rows))
        parts.append(attrs.evolve(table, header=header, rows=rows))
    return parts


def _wrapped(table: Table, width: int) -> Table:
    columns = zip(table.header, *table.rows, strict=True)
    widths = [max(display_width(visible(cell)) for cell in column) for column in columns]
    widest = widths.index(max(widths))
    room = widths[widest] + width - _width(table)
    if not _NARROWEST_COLUMN <= room < widths[widest]:
        return table
    blank = [""] * len(widths)
    rows = [
        [*(blank if number else row)[:widest], line, *(blank if number else row)[widest + 1 :]]
        for row in table.rows
        for number, line in enumerate(_wrap(row[widest], room) or [""])
    ]
    return attrs.evolve(table, rows=rows)


def _width(table: Table) -> int:
    return max(map(display_width, table.to_text().splitlines()))


def _wrap(text: str, width: int) -> list[str]:
    width = max(width, _NARROWEST_COLUMN)
    return textwrap.wrap(visible(text), width, subsequent_indent="  ", break_on_hyphens=False)
