"""Records from a table of any format."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple

from termweight.io.readers.columns import Column, choose_columns, matches
from termweight.io.readers.labels import MOST_REMEMBERED, as_label, decode, find_problem, is_not
from termweight.io.readers.records import CorpusFile, Label, Record, Request
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, NO_DOCUMENTS, TOO_LONG, Source

type Rows = Iterator[tuple[int, Sequence[Any]]]

_INDICATORS = "equal-length lists of 0 and 1, which look like indicators. List the labels instead."
_TOTAL = "this row has no text, and no other has its label. It looks like a title or a total."


class Table(NamedTuple):
    """`rows(columns)` gives each record's line or row number, and its cells in those columns.

    If `rows` spells every cell as a string, `value(number, column)` gives one with its own type.
    """

    format: str
    description: str
    columns: list[Column]
    rows: Callable[[list[Column]], Rows]
    unit: str = "line"
    value: Callable[[int, Column], Any] | None = None


def open_table(source: Source, table: Table, request: Request) -> CorpusFile:
    if not table.columns or (request.labelled and not any(c.cells for c in table.columns)):
        raise source.error(NO_DOCUMENTS)
    try:
        texts, labels, extra = choose_columns(table.columns, request)
    except LookupError as error:
        listing = _phrase(table.columns, 30, _with_example)
        raise source.error(f"{error} The columns are: {listing}.") from None
    used, separator = texts + extra + labels, request.label_separator
    label_at, classes = len(texts + extra), [c.name or str(c.index + 1) for c in labels]

    def records(multilabel: bool) -> Iterator[Record]:
        read_label = partial(as_label, separator, multilabel, _phrase(labels))
        read_string = lru_cache(MOST_REMEMBERED)(read_label)
        sizes: dict[Label | None, int] = defaultdict(int)
        textless: list[tuple[int, int, Label | None]] = []
        label, n_records = None, 0
        for n_records, (number, cells) in enumerate(table.rows(used), 1):
            text, cell = cells[0], cells[-1]
            try:
                if len(labels) > 1:
                    label = read_label(dict(zip(classes, cells[label_at:], strict=True)))
                elif labels:
                    label = read_string(cell) if type(cell) is str else read_label(cell)
                if extra and table.value:
                    cells = [*cells[: len(texts)], *(table.value(number, c) for c in extra)]
                if label_at > 1 or type(text) is not str or len(text) > MAX_RECORD_CHARACTERS:
                    text, cells = _join_texts(texts, cells[:label_at])
            except ValueError as error:
                raise source.error(str(error), number, table.unit) from None
            if not multilabel or len(sizes) < MOST_REMEMBERED:
                sizes[label] += 1
            if not text.strip() and not multilabel:
                textless[1:] = [(n_records, number, label)]  # The first and the latest.
            yield text, label, cells
        for position, number, label in textless if table.format in ("csv", "tsv", "excel") else ():
            if n_records > 3 and position in (1, n_records) and sizes[label] == 1:
                raise source.error(_TOTAL, number, table.unit)
        if len(labels) == 1 and (problem := find_problem(sizes, separator)):
            raise source.error(problem)

    sample = [decode(cell, separator) for column in labels[:1] for cell in column.cells]
    lengths = {len(cell) if isinstance(cell, list) else 0 for cell in sample}
    if len(lengths) == 1 and min(lengths) > 1 and all(x in (0, 1) for c in sample for x in c):
        raise source.error(f"{labels[0]} holds {_INDICATORS}")
    may_have_several = len(labels) > 1 or any(isinstance(cell, list | dict) for cell in sample)
    multilabel = may_have_several and any(len(each[1] or ()) != 1 for each in records(True))
    description = f"{table.description}; text from {_phrase(texts)}"
    description += f", labels from {_phrase(labels)}" if labels else ""
    if unread := [c for c in table.columns if c not in used and (c.name or c.cells)]:
        description += f"; not read: {_phrase(unread)}"
    taken = _names(texts, table.columns), _names(labels, table.columns), request.extra
    read = partial(records, multilabel)
    return CorpusFile(read, table.format, description, bool(labels), multilabel, *taken)


def choose_sheet(source: Source, names: list[str], wanted: str | None) -> str:
    """One of the tables in a file: by its name or its number from 1, or else the only one."""
    numbered = {str(k): name for k, name in enumerate(names, 1)} | {name: name for name in names}
    if wanted in numbered or (wanted is None and len(names) == 1):
        return numbered[wanted] if wanted else names[0]
    raise source.error(f"choose one of its tables with --sheet: {', '.join(map(repr, names))}.")


def _names(columns: list[Column], among: list[Column]) -> tuple[str, ...]:
    """A column goes by its number if its name is empty, shared, or would be taken for a number."""
    own = [c for c in columns if matches(among, c.name) == [c] and c.name]
    return tuple(c.name if c in own else str(c.index + 1) for c in columns)


def _join_texts(texts: list[Column], cells: Sequence[Any]) -> tuple[str, list[Any]]:
    """The document, and the text cells followed by the extra ones. One of several may be null."""
    parts = ["" if cell is None and len(texts) > 1 else cell for cell in cells[: len(texts)]]
    for column, part in zip(texts, parts, strict=True):
        if not isinstance(part, str):
            raise ValueError(f"the text in {column} {is_not('a string', part)}")
    if len(text := "\n".join(parts)) > MAX_RECORD_CHARACTERS:
        raise ValueError(TOO_LONG)
    return text, parts + list(map(_plain, cells[len(texts) :]))


def _plain(cell: Any) -> Any:
    """The cell in JSON's types."""
    if cell is None or isinstance(cell, str | int | float):
        return cell
    return json.loads(json.dumps(cell, default=_number_or_string))


def _number_or_string(value: object) -> Any:
    if isinstance(value, Decimal):
        return json.loads(str(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _phrase(columns: list[Column], most: int = 3, show: Callable[[Column], str] = str) -> str:
    more = f" and {len(columns) - most} more" if len(columns) > most else ""
    return ", ".join(map(show, columns[:most])) + more


def _with_example(column: Column) -> str:
    example = f"such as {str(column.cells[0])[:30]!r}" if column.cells else "empty"
    return f"{column} ({example})".removeprefix("column ")
