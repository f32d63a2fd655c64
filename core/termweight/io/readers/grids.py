"""A table from rows of strings, as CSV and spreadsheets have.

The rows may start with a title, a header, both or neither, and the first rows show which.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

from termweight.io.readers.records import Request, take_sample
from termweight.io.readers.source import Source
from termweight.io.readers.tables import (
    PURPOSE_OF_WORD,
    FileColumn,
    FileTable,
    NumberedCells,
    as_columns,
    count_words,
    plain,
    purpose,
)

type NumberedRows = Iterator[tuple[int, Row]]

# Orange writes each column's type, and then its part, in two more rows under the names.
_ORANGE_PARTS = re.compile(r"(class|meta|ignore|weight|[\w-]+=\S+|\s)*")

type Row = list[str]

_MOST_TITLE_ROWS = 20
_UNCLEAR = "it is not obvious whether the first row is a header. Pass --header or --no-header."
_NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d+)?\s*")


def usual_width(rows: list[Row]) -> int:
    return max(widths := Counter(map(len, rows)), key=widths.__getitem__, default=0)


def grid_table(
    source: Source,
    request: Request,
    sample: dict[int, Row],
    read: Callable[[], NumberedRows],
    kind: tuple[str, str, str],
) -> FileTable:
    """`read` gives every row, `sample` the first filled ones, and `kind` is format, title, unit."""
    format, title, unit = kind
    numbers, rows = list(sample), list(sample.values())
    position = find_header(source, sample, request)
    header, skipped, width = [], 0, usual_width(rows)
    if position is not None:
        header, *rows = rows[position:]
        parts = " ".join(rows[1]) if len(rows) > 1 and "string" in rows[0] else "?"
        n_more = 2 if _ORANGE_PARTS.fullmatch(parts) else 0
        rows, skipped, width = rows[n_more:], numbers[position + n_more], _width(header, rows)
    regular = [row for row in rows if len(row) == width]
    if rows and not regular:
        raise source.error(_wrong_width(len(rows[0]), width), numbers[-len(rows)], unit)
    columns = as_columns(header[:width], regular)

    def cells(used: list[FileColumn]) -> NumberedCells:
        # A spreadsheet pads every row to the longest, so an extra field shows as a value in an
        # unnamed column. It shifts nothing if the text is the last field before it.
        last = max(c.index for c in columns if c.name or c.is_mostly_filled or c in used)
        n_filled = width if last == used[0].index else last + 1
        pick = itemgetter(*(c.index for c in used), *[used[0].index] * (len(used) == 1))
        last_name, n_blank = header[-1] if header else None, 0
        for number, row in read():
            if number <= skipped or (row and row[-1] == last_name and repeats_header(row, header)):
                continue
            if not (row and row[0].strip()) and not any(map(str.strip, row)):
                if width == 1 and not row:
                    n_blank += 1
                elif len(row) == width == 1 or (len(row) > 1 and request.keep_empty_rows):
                    yield number, [""] * len(used)
                continue
            if len(row) != width:
                raise source.error(_wrong_width(len(row), width), number, unit)
            if n_filled < width and any(map(str.strip, row[n_filled:])):
                raise source.error(_wrong_width(width, n_filled), number, unit)
            while n_blank:
                yield number - n_blank, [""] * len(used)
                n_blank -= 1
            yield number, pick(row)

    start = "no header" if position is None else f"header on {unit} {numbers[position]}"
    return FileTable(format, f"{title}, {start}", columns, cells, unit)


def typed_grid(
    source: Source, request: Request, cells: list[Any], format: str, title: str
) -> FileTable:
    """A table from rows of any values, which are spelled as a CSV file would have them."""
    grid = [row if isinstance(row, list) else [row] for row in cells]

    def rows() -> NumberedRows:
        return enumerate((list(map(_spelled, row)) for row in grid), 1)

    def value(number: int, column: FileColumn) -> Any:
        return next(iter(grid[number - 1][column.index :]), None)

    first = take_sample((each for each in rows() if any(map(str.strip, each[1]))), len)
    table = grid_table(source, request, dict(first), rows, (format, title, "row"))
    return table._replace(value=value)


def _spelled(cell: Any) -> str:
    if cell is None or cell != cell:
        return ""
    return str(cell).lower().removesuffix(".0") if isinstance(cell, bool | float) else str(cell)


def _width(header: Row, rows: list[Row]) -> int:
    """The number of fields in a row. The header or the rows may end with a spare delimiter."""
    if len(rows) > 1 and all(row[len(header) :] == [""] for row in rows):
        return len(header) + 1
    if rows and not any(header[len(rows[0]) :]):
        return min(len(header), len(rows[0]))
    return len(header)


def _wrong_width(found: int, expected: int) -> str:
    fix = "Add the missing field, put a text that has line breaks in quotes, or remove the row."
    if found > expected:
        fix = "Put a text that holds the delimiter in quotes."
    fix += " For one document a line, pass --format lines." * (expected == 1)
    return f"this row has {found} field{'s' * (found != 1)}, not {expected}. {fix}"


def find_header(source: Source, sample: dict[int, Row], request: Request) -> int | None:
    """The header's position in the sample, which maps row numbers to rows, or None."""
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
        purposes = set(map(PURPOSE_OF_WORD.get, cells))
        under_titles = all(_n_filled(above) < _n_filled(row) for above in rows[:position])
        if {"text", "label"} <= purposes or (asked and asked <= cells):
            return position
        # The name of the training file's column may be a class in a file without a header.
        names = [cell if plain(cell) in default else "" for cell in row]
        if default and default <= cells and under_titles and not _recurs(names, below):
            return position
        if _recurs(row, below):
            break
        if likely is None and ("text" in purposes or "label" in cells) and all(map(_is_short, row)):
            # A lone "text" or "label" may be a short document, so more evidence is needed.
            likely = position if under_titles or _stands_out(_columns(row, below)) else None
    return likely


def names_one_column(row: Row, request: Request) -> bool:
    names = "text", *request.text, *request.default_text
    return len(row) == 1 and plain(row[0]) in map(plain, names)


def repeats_header(row: Row, header: Row) -> bool:
    """Files joined end to end have their header again, perhaps with its byte-order mark."""
    return len(row) > 1 and row[1:] == header[1:] and plain(row[0]) == plain(header[0])


def _is_header(row: Row, below: list[Row]) -> bool | None:
    """Whether the row names the columns below it, or None if that is not clear."""
    filled = list(filter(None, row))
    if row == ["0"] or (filled[1:] and filled == [str(k) for k in range(len(filled))]):
        return True  # These are pandas' names for unnamed columns.
    short, columns = all(map(_is_short, row)), _columns(row, below)
    if not columns:
        return short and any(plain(cell) in PURPOSE_OF_WORD for cell in row)
    text = max(columns, key=lambda column: column.words)
    numeric = [c for c in columns if c.name and all(map(_NUMBER.fullmatch, c.cells))]
    if count_words(text.name) > 12 or any(_NUMBER.fullmatch(c.name) for c in numeric):
        return False
    is_named = short and (bool(numeric) or purpose(text.name) == "text")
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


def _columns(row: Row, below: list[Row]) -> list[FileColumn]:
    columns = as_columns(row, [each for each in below if len(each) == len(row)])
    return [column for column in columns if column.cells and column.is_mostly_filled]


def _is_title(row: Row, below: list[Row]) -> bool:
    """A title has one cell, or far fewer than the rows below. `,name` is a header of pandas'."""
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


def _stands_out(columns: list[FileColumn]) -> bool:
    """Whether some column's values nearly all repeat, so that a unique first cell is its name."""
    n_single = (list(Counter(column.cells).values()).count(1) for column in columns)
    return any(10 * (n + 1) <= len(c.cells) for n, c in zip(n_single, columns, strict=True))


def _is_short(cell: str) -> bool:
    return count_words(cell) <= 3 and not cell.rstrip().endswith((".", "?", "!"))


def _n_filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)
