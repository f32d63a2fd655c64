"""Results go to standard output. Notes, warnings, errors and progress go to standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import attrs
import typer

from termweight._support.tables import Table, display_width, visible


def echo(line: str) -> None:
    typer.echo(visible(line))


def print_table(table: Table) -> None:
    """On a terminal too narrow for it, the columns go into several tables, one below another."""
    width = shutil.get_terminal_size(fallback=(sys.maxsize, 0)).columns
    n_names = table.align.count("<")
    n_values = len(table.header) - n_names

    def part(start: int, stop: int) -> str:
        header, *rows = (
            [*row[:n_names], *row[n_names:][start:stop]] for row in (table.header, *table.rows)
        )
        return attrs.evolve(table, header=header, rows=rows, title="", notes=()).to_text()

    def in_parts(count: int) -> str:
        bounds = (n_values * k // count for k in range(count + 1))
        return "\n\n".join(part(start, stop) for start, stop in pairwise(bounds))

    fitting = (
        text
        for text in map(in_parts, range(1, n_values + 1))
        if max(map(display_width, text.splitlines())) <= width
    )
    for line in textwrap.wrap(table.title, width):
        echo(line)
    typer.echo(next(fitting, in_parts(1)))
    for each in table.notes:
        for line in textwrap.wrap(each, width, subsequent_indent="  ", break_on_hyphens=False):
            echo(line)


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
