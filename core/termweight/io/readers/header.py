"""Telling a table's header from a title above it, and from a first document."""

import re
from collections import Counter

from termweight.io.readers.column_names import exact_role, plain, role
from termweight.io.readers.columns import Column, as_columns, count_words
from termweight.io.readers.records import Request

Row = list[str]

_MOST_TITLE_ROWS = 20
_MOST_WORDS_IN_A_NAME = 12
_NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d+)?\s*")


class UnclearHeaderError(Exception):
    """The first row could be a header or a document."""


def find_header(rows: list[Row], request: Request) -> int | None:
    """The position of the header among the first rows, or None if there is none."""
    if request.header is False or not rows:
        return None
    if (position := find_named_header(rows, request)) is not None:
        return position
    if names_one_column(rows[0], request):
        return 0
    first = enumerate(rows[:_MOST_TITLE_ROWS])
    position = next((k for k, row in first if not _is_title(row, rows[k + 1 :])), 0)
    return position if request.header or _is_header(rows[position], rows[position + 1 :]) else None


def find_named_header(rows: list[Row], request: Request) -> int | None:
    """The position of a row that has the names asked for, or well-known ones."""
    asked = {plain(str(name)) for name in (request.text, request.label) if name is not None}
    asked = {name for name in asked if not name.isdecimal()}
    first = [(k, row) for k, row in enumerate(rows[:_MOST_TITLE_ROWS]) if _n_filled(row) > 1]
    likely = None
    for position, row in first:
        names, roles, below = set(map(plain, row)), set(map(exact_role, row)), rows[position + 1 :]
        if {"text", "label"} <= roles or (asked and asked <= names):
            return position
        if _recurs(row, below):
            break
        if likely is None and ("text" in roles or "label" in names) and _are_short(row):
            # One such word could be a short document, with other documents above it.
            under_titles = all(_n_filled(above) < _n_filled(row) for above in rows[:position])
            likely = position if under_titles or _stands_out(_columns(row, below)) else None
    return likely


def names_one_column(row: Row, request: Request) -> bool:
    return len(row) == 1 and plain(row[0]) in ("text", plain(str(request.text or "text")))


def repeats_header(row: Row, header: Row) -> bool:
    """Files joined end to end have their header again, perhaps with its byte-order mark."""
    return len(row) > 1 and row[1:] == header[1:] and plain(row[0]) == plain(header[0])


def _is_header(row: Row, below: list[Row]) -> bool:
    if row == [str(k) for k in range(len(row))]:  # pandas' names for unnamed columns
        return True
    if _recurs(row, below) or max(map(count_words, row)) > _MOST_WORDS_IN_A_NAME:
        return False
    short = _are_short(row)
    if not (columns := _columns(row, below)):
        return short and any(map(exact_role, row))
    numeric = [c for c in columns if c.name and all(map(_NUMBER.fullmatch, c.cells))]
    if any(_NUMBER.fullmatch(column.name) for column in numeric):
        return False
    text = max(columns, key=lambda column: column.words)
    if short and (numeric or role(text.name) == "text"):
        return True
    stands_out = _stands_out(columns)
    shorter_than_documents = 5 * sum(map(_is_short, text.cells)) < len(text.cells)
    if short and count_words(text.name) <= 1:
        if stands_out or (len(row) > 1 and text.words >= 2):
            return True
    elif short and shorter_than_documents and stands_out:
        return True
    elif not stands_out and not (short and shorter_than_documents and len(below) > 1):
        return False
    raise UnclearHeaderError


def _columns(row: Row, below: list[Row]) -> list[Column]:
    columns = as_columns(row, [each for each in below if len(each) == len(row)])
    return [column for column in columns if column.cells and column.is_mostly_filled]


def _is_title(row: Row, below: list[Row]) -> bool:
    """One cell, or far fewer than the rows below have. A pandas index has no name."""
    if _n_filled(row) <= 1 and (len(row) != 2 or bool(row[0])):
        return True
    return bool(below) and len(row) < min(map(len, below[:_MOST_TITLE_ROWS])) - 1


def _recurs(row: Row, below: list[Row]) -> bool:
    """Whether a cell comes again in its column, as a label does and a name does not."""
    others = [each for each in below if not repeats_header(each, row)]
    if len(others) < len(below) and (4 * len(others) < 3 * len(below) or not _are_short(row)):
        return True
    cells = [cell.strip() for cell in row]
    return any(
        cell and cell == other.strip()
        for each in others
        if len(each) == len(row)
        for cell, other in zip(cells, each, strict=True)
    )


def _stands_out(columns: list[Column]) -> bool:
    """Whether a value seen only once, as the first row's is, would be a surprise in some column."""
    return any(
        10 * (list(Counter(column.cells).values()).count(1) + 1) <= len(column.cells)
        for column in columns
    )


def _are_short(row: Row) -> bool:
    return all(map(_is_short, row))


def _is_short(cell: str) -> bool:
    return count_words(cell) <= 3 and not cell.rstrip().endswith((".", "?", "!"))


def _n_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)
