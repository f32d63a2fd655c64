"""Results go to standard output. Notes, warnings, errors and progress go to standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import typer

from termweight.reports.tables import visible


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
