"""Telling a table's header from a title above it, and from a first document."""

import re
from collections import Counter

from termweight.io.readers.columns import ROLE_OF_WORD, Column, as_columns, count_words, plain, role
from termweight.io.readers.records import Request
from termweight.io.readers.source import Source

type Row = list[str]

_MOST_TITLE_ROWS = 20
_UNCLEAR = "it is not obvious whether the first row is a header. Pass --header or --no-header."
_NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d+)?\s*")


def find_header(source: Source, sample: dict[int, Row], request: Request) -> int | None:
    """The header's position among these rows, by number, or None."""
    numbers, rows = list(sample), list(sample.values())
    if request.header is False or not rows:
        return None
    if (position := find_named_header(rows, request)) is not None:
        return position
    if names_one_column(rows[0], request):
        return 0
    first = enumerate(rows[:_MOST_TITLE_ROWS])
    position = next((k for k, row in first if not _is_title(row, rows[k + 1 :])), 0)
    # A note such as `Source,web` has an empty line between it and the table.
    n0, n1, n2, *_ = *numbers[position : position + 3], 0, 0
    if n1 > n0 + 1 and n2 == n1 + 1 and _is_header(rows[position + 1], rows[position + 2 :]):
        return position + 1
    is_header = request.header or _is_header(rows[position], rows[position + 1 :])
    if is_header is None:
        raise source.error(_UNCLEAR)
    return position if is_header else None


def find_named_header(rows: list[Row], request: Request) -> int | None:
    """The position of a row that has the names asked for, or well-known ones."""
    asked, default = (
        {plain(name) for name in names if not name.isdecimal()}
        for names in (request.text + request.label + request.extra, request.default_text)
    )
    likely = None
    for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if _n_filled(row) < 2:
            continue
        cells, below = set(map(plain, row)), rows[position + 1 :]
        roles = set(map(ROLE_OF_WORD.get, cells))
        under_titles = all(_n_filled(above) < _n_filled(row) for above in rows[:position])
        if {"text", "label"} <= roles or (asked and asked <= cells):
            return position
        # The name of the training file's column may be a class in a file without a header.
        names = [cell if plain(cell) in default else "" for cell in row]
        if default and default <= cells and under_titles and not _recurs(names, below):
            return position
        if _recurs(row, below):
            break
        if likely is None and ("text" in roles or "label" in cells) and all(map(_is_short, row)):
            # One such word could be a short document, with other documents above it.
            likely = position if under_titles or _stands_out(_columns(row, below)) else None
    return likely


def names_one_column(row: Row, request: Request) -> bool:
    names = "text", *request.text, *request.default_text
    return len(row) == 1 and plain(row[0]) in map(plain, names)


def repeats_header(row: Row, header: Row) -> bool:
    """Files joined end to end have their header again, perhaps with its byte-order mark."""
    return len(row) > 1 and row[1:] == header[1:] and plain(row[0]) == plain(header[0])


def _is_header(row: Row, below: list[Row]) -> bool | None:
    """None if it is not clear."""
    filled = list(filter(None, row))
    if row == ["0"] or (filled[1:] and filled == [str(k) for k in range(len(filled))]):
        return True  # These are pandas' names for unnamed columns.
    short, columns = all(map(_is_short, row)), _columns(row, below)
    if not columns:
        return short and any(plain(cell) in ROLE_OF_WORD for cell in row)
    text = max(columns, key=lambda column: column.words)
    numeric = [c for c in columns if c.name and all(map(_NUMBER.fullmatch, c.cells))]
    if count_words(text.name) > 12 or any(_NUMBER.fullmatch(c.name) for c in numeric):
        return False
    is_named = short and (bool(numeric) or role(text.name) == "text")
    is_one_word = short and count_words(text.name) <= 1
    is_shorter = short and 5 * sum(map(_is_short, text.cells)) < len(text.cells)
    if _recurs(row, below):  # A label column may be named after one of its classes.
        is_sure = is_named and is_shorter
        is_possible = is_one_word and len(below) > 5 and not any(map(_is_short, text.cells))
    else:
        is_new, has_sentences = _stands_out(columns), len(row) > 1 and text.words >= 2
        is_sure = is_named or (is_new and is_shorter) or (is_one_word and (is_new or has_sentences))
        is_possible = is_one_word or is_new or (is_shorter and len(below) > 1)
    return None if is_possible and not is_sure else is_sure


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
    if 4 * len(others) < 3 * len(below) or (others != below and not all(map(_is_short, row))):
        return True
    columns = as_columns(row, [each for each in others if len(each) == len(row)])
    return any(c.name and c.name in map(str.strip, c.cells) for c in columns)


def _stands_out(columns: list[Column]) -> bool:
    """Whether a value seen only once, as the first row's is, would be a surprise in some column."""
    n_single = (list(Counter(column.cells).values()).count(1) for column in columns)
    return any(10 * (n + 1) <= len(c.cells) for n, c in zip(n_single, columns, strict=True))


def _is_short(cell: str) -> bool:
    return count_words(cell) <= 3 and not cell.rstrip().endswith((".", "?", "!"))


def _n_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)
