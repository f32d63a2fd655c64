"""Results go to standard output. Notes, warnings, errors and progress go to standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import attrs
import typer

from termweight.reports.tables import Table, display_width, visible

if TYPE_CHECKING:
    from termweight.reports.report import Report

_NARROWEST_COLUMN = 20


def echo(line: str) -> None:
    typer.echo(visible(line))


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))


def note(text: str) -> None:
    print(visible(text), file=sys.stderr)


def report_warning(message: Warning | str, *_where: Any, **_how: Any) -> None:
    note("Warning: " + " ".join(str(message).split()))


def report_error(error: Exception) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}."
    elif isinstance(error, MemoryError):
        message = f"Out of memory. {message}"
    # Line by line, which keeps the caret under a scheme's mistake.
    for line in f"Error: {message}".split("\n"):
        note(line)


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int | None], None]]:
    """A bar, on a terminal only. Move it with `(done, total)`; until then it only pulses."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    name = TextColumn("{task.description}", markup=False)
    columns = name, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(visible(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_section(heading: str, rows: list[tuple[str, str]]) -> None:
    """Print a heading and two columns, or nothing if there are no rows."""
    import rich.table
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    if not rows:
        return
    table = rich.table.Table.grid(padding=(0, 2))
    table.add_column(style="cyan", overflow="fold", max_width=28)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*(Text(visible(cell)) for cell in row))
    console = Console()
    console.print(Text(visible(heading), style="bold"))
    console.print(Padding(table, (0, 0, 1, 2), expand=False))


def print_report(report: Report, as_json: bool, outputs: Iterable[str] = ()) -> None:
    """Write the files first, as a closed pipe ends the command. Print even if a write fails."""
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
