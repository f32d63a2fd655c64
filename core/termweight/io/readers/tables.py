"""Records from a table of any format."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from termweight.io.readers.columns import Column, choose_columns, matches
from termweight.io.readers.labels import class_names, decode, find_problem, is_not
from termweight.io.readers.records import CorpusFile, Label, Record, Request
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, NO_DOCUMENTS, TOO_LONG, Source

Rows = Iterator[tuple[int, Sequence[Any]]]

_LATE_LIST = "this record has a list of labels, but the first ones have none. Give them all lists."
_TOTAL = "this row has no text, and no other has its label. It looks like a title or a total."


class Table(NamedTuple):
    """`rows(columns)` gives each record's line or row number, and its cells in those columns."""

    format: str
    description: str
    columns: list[Column]
    rows: Callable[[list[Column]], Rows]
    unit: str = "line"


def open_table(source: Source, table: Table, request: Request) -> CorpusFile:
    if not table.columns:
        raise source.error(NO_DOCUMENTS)
    try:
        texts, labels, extra = choose_columns(table.columns, request)
    except LookupError as error:
        listing = _phrase(table.columns, 30, _with_example)
        raise source.error(f"{error} The columns are: {listing}.") from None
    used, separator = texts + extra + labels, request.label_separator
    n_texts, label_at = len(texts), len(texts + extra)
    text_names, label_names = _names(texts, table.columns), _names(labels, table.columns)
    classes_of_columns = [column.name or str(column.index + 1) for column in labels]

    def classes(number: int, cells: Sequence[Any]) -> frozenset[str]:
        cell = decode(cells[label_at], separator)
        if len(labels) > 1:
            cell = dict(zip(classes_of_columns, cells[label_at:], strict=True))
        try:
            return class_names(cell, labels[0])
        except ValueError as error:
            raise source.error(str(error), number, table.unit) from None

    sample = [decode(cell, separator) for column in labels[:1] for cell in column.cells]
    lengths = {len(cell) if isinstance(cell, list) else 0 for cell in sample}
    if len(lengths) == 1 and min(lengths) > 1 and all(x in (0, 1) for c in sample for x in c):
        raise source.error(
            f"{labels[0]} holds equal-length lists of 0 and 1, which look like indicators. "
            "List the names or numbers of each document's labels instead."
        )
    may_have_several = len(labels) > 1 or any(isinstance(cell, list | dict) for cell in sample)
    multilabel = may_have_several and any(len(classes(*row)) != 1 for row in table.rows(used))
    is_cached = len(labels) == 1 and not multilabel

    def tidy(number: int, cells: Sequence[Any]) -> tuple[str, list[Any]]:
        parts = ["" if cell is None and n_texts > 1 else cell for cell in cells[:n_texts]]
        for column, part in zip(texts, parts, strict=True):
            if not isinstance(part, str):
                problem = f"the text in {column} {is_not('a string', part)}"
                raise source.error(problem, number, table.unit)
        if len(text := "\n".join(parts)) > MAX_RECORD_CHARACTERS:
            raise source.error(TOO_LONG, number, table.unit)
        return text, parts + list(map(_scalar, cells[n_texts:label_at]))

    def records() -> Iterator[Record]:
        known: dict[object, Label] = {}
        seen: set[str] = set()
        textless: dict[Label | None, int] = {}
        label, first, n_records = None, 0, 0
        for number, cells in table.rows(used):
            text, kept, n_records = cells[0], cells, n_records + 1
            if label_at > 1 or type(text) is not str or len(text) > MAX_RECORD_CHARACTERS:
                text, kept = tidy(number, cells)
            key = cells[-1] if is_cached and type(cells[-1]) is str else None
            if labels and (label := known.get(key)) is None:
                names = classes(number, cells)
                if len(names) != 1 and not multilabel:
                    raise source.error(_LATE_LIST, number, table.unit)
                label = names if multilabel else min(names)
                if not text.strip() and not names <= seen:
                    textless[label] = number
                seen |= names
                first = first or number
                if key is not None:
                    known[key] = label
            elif textless:
                textless.pop(label, None)
            yield text, label, kept
        ends = [each for each in textless.values() if each in (first, number)]
        if ends and n_records > 3 and is_cached and table.format in ("csv", "tsv", "excel"):
            raise source.error(_TOTAL, ends[0], table.unit)
        if len(labels) == 1 and (problem := find_problem(seen, separator)):
            raise source.error(problem)

    parts = [table.description, f"text from {_phrase(texts)}"]
    parts[1] += f", labels from {_phrase(labels)}" if labels else ""
    if unread := [c for c in table.columns if c not in used and (c.name or c.cells)]:
        parts.append(f"not read: {_phrase(unread)}")
    names = text_names, label_names, request.extra
    return CorpusFile(records, table.format, "; ".join(parts), bool(labels), multilabel, *names)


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


def _scalar(cell: Any) -> str | float:
    if cell is None or cell != cell:
        return ""
    return cell if isinstance(cell, str | int | float) else str(cell)


def _phrase(columns: list[Column], most: int = 3, show: Callable[[Column], str] = str) -> str:
    more = f" and {len(columns) - most} more" if len(columns) > most else ""
    return ", ".join(map(show, columns[:most])) + more


def _with_example(column: Column) -> str:
    example = f"such as {str(column.cells[0])[:30]!r}" if column.cells else "empty"
    return f"{column} ({example})".removeprefix("column ")
