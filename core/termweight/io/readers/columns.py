"""Choosing the text and label columns of a table, from their names and a sample of their cells."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from statistics import fmean
from typing import Any

import attrs

from termweight.io.readers.column_names import plain, role
from termweight.io.readers.records import Request
from termweight.io.readers.source import Source

# A run with a letter in it, or two characters of a script that is written without spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_][^\s\u0e00-\u0eff\u3040-\u9fff]*")
_FEW_ROWS = 20
_MOST_LISTED = 30


def count_words(text: str) -> int:
    """Roughly how many words a cell starts with: enough to tell a name from a sentence."""
    return len(_WORD.findall(text, 0, 200))


@attrs.frozen(eq=False, slots=False)
class Column:
    """A column, counted from 0, and the cells of the sample that are not empty."""

    index: int
    name: str
    cells: list[Any]
    n_rows: int

    def __str__(self) -> str:
        return f"column {self.index + 1}" + (f" {self.name[:40]!r}" if self.name else "")

    @property
    def is_mostly_filled(self) -> bool:
        return 2 * len(self.cells) >= self.n_rows

    @cached_property
    def words(self) -> float:
        """The mean number of words in a cell."""
        counts = [count_words(cell) if isinstance(cell, str) else 0 for cell in self.cells[:100]]
        return fmean(counts or [0])

    @cached_property
    def n_distinct(self) -> int:
        lists = (cell if isinstance(cell, list) else [cell] for cell in self.cells)
        return len({str(each) for cells in lists for each in cells})

    @property
    def repeats(self) -> bool:
        if len(self.cells) <= _FEW_ROWS:
            return self.n_distinct < len(self.cells)
        return 2 * self.n_distinct <= len(self.cells)

    @property
    def could_be_labels(self) -> bool:
        if not (self.cells and self.is_mostly_filled) or role(self.name) in ("text", "bookkeeping"):
            return False
        if self.repeats or isinstance(self.cells[0], list):
            return True
        # A few labels need not repeat, but then they must not look like ids or sentences.
        has_digits = any(re.search(r"\d", str(cell)) for cell in self.cells)
        return len(self.cells) <= _FEW_ROWS and not has_digits and self.words < 3


@attrs.frozen
class Choice:
    """The columns taken, and a phrase that reports them."""

    text: Column
    label: Column | None
    description: str


def as_columns(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Column]:
    cells = zip_longest(names, *rows, fillvalue="")
    return [
        Column(index, name.strip(), [cell for cell in column if cell not in (None, "")], len(rows))
        for index, (name, *column) in enumerate(cells)
    ]


def choose_columns(source: Source, columns: list[Column], request: Request) -> Choice:
    """Take the columns asked for, else the obvious ones, else raise an error that lists them."""
    try:
        label = None if request.label is None else _find(columns, request.label, "--label")
        if request.text is None:
            text = _only(_text_candidates([c for c in columns if c is not label]), "text")
        else:
            text = _find(columns, request.text, "--text")
        if text is label:
            raise LookupError(f"--text and --label both name {text}.")
        if not request.labelled:
            label = None
        elif label is None:
            candidates = _label_candidates([c for c in columns if c is not text])
            if request.labelled is True or any(column.cells for column in candidates):
                label = _only(candidates, "label")
    except LookupError as error:
        raise source.error(f"{error} The columns are: {_listing(columns)}.") from None
    description = f"text from {text}" + (f", labels from {label}" if label else "")
    if unread := [c for c in columns if c.cells and c not in (text, label)]:
        description += f"; not read: {', '.join(map(str, unread[:3]))}"
        description += f" and {len(unread) - 3} more" if len(unread) > 3 else ""
    return Choice(text, label, description)


def _find(columns: list[Column], wanted: str | int, option: str) -> Column:
    name = str(wanted)
    found = (
        [column for column in columns if str(column.index + 1) == name]
        or [column for column in columns if column.name == name]
        or [column for column in columns if plain(column.name) == plain(name)]
    )
    if not found:
        raise LookupError(f"{option} {name!r} is not a column's name, or its number from 1.")
    if len(found) > 1:
        raise LookupError(f"several columns are named {name!r}. Give {option} a number.")
    return found[0]


def _only(candidates: list[Column], what: str) -> Column:
    if len(candidates) != 1:
        raise LookupError(
            f"it is not obvious which column holds the {what}. Name or number it with --{what}."
        )
    return candidates[0]


def _text_candidates(columns: list[Column]) -> list[Column]:
    if exact := [column for column in columns if plain(column.name) == "text"]:
        return exact
    columns = [column for column in columns if role(column.name) in ("text", None)]
    named = [c for c in columns if role(c.name) == "text" and (c.words or not c.cells)]
    wordy = [c for c in columns if c.words and (c.name or c.is_mostly_filled)]
    # Labels may have several words too, but they vary less than texts do.
    most_distinct = max((column.n_distinct for column in wordy), default=0)
    varied = [c for c in wordy if not c.repeats or c.n_distinct == most_distinct]
    sentences = [column for column in varied if column.words >= 3]
    if named or sentences:
        return [column for column in columns if column in named or column in sentences]
    return [column for column in varied if column.words > 1] or varied


def _label_candidates(columns: list[Column]) -> list[Column]:
    return (
        [column for column in columns if plain(column.name) in ("label", "labels")]
        or [column for column in columns if role(column.name) == "label"]
        or [column for column in columns if column.could_be_labels]
    )


def _listing(columns: list[Column]) -> str:
    def entry(column: Column) -> str:
        name = f" {column.name[:40]!r}" if column.name else ""
        example = f"such as {str(column.cells[0])[:30]!r}" if column.cells else "empty"
        return f"{column.index + 1}{name} ({example})"

    more = f" and {len(columns) - _MOST_LISTED} more" if len(columns) > _MOST_LISTED else ""
    return ", ".join(map(entry, columns[:_MOST_LISTED])) + more
