"""A table from rows of strings, as CSV and spreadsheets have: perhaps a title, perhaps a header."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

from termweight.io.readers.columns import Column, as_columns
from termweight.io.readers.header import Row, find_header, repeats_header
from termweight.io.readers.records import Request, take_sample
from termweight.io.readers.source import Source
from termweight.io.readers.tables import Rows, Table

type NumberedRows = Iterator[tuple[int, Row]]

# Orange writes each column's type, and then its part, in two more rows under the names.
_ORANGE_PARTS = re.compile(r"(class|meta|ignore|weight|[\w-]+=\S+|\s)*")


def usual_width(rows: list[Row]) -> int:
    return max(widths := Counter(map(len, rows)), key=widths.__getitem__, default=0)


def grid_table(
    source: Source,
    request: Request,
    sample: dict[int, Row],
    read: Callable[[], NumberedRows],
    kind: tuple[str, str, str],
) -> Table:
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

    def cells(used: list[Column]) -> Rows:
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
    return Table(format, f"{title}, {start}", columns, cells, unit)


def typed_grid(
    source: Source, request: Request, cells: list[Any], format: str, title: str
) -> Table:
    """A table from rows of any values, which are spelled as a CSV file would have them."""
    grid = [row if isinstance(row, list) else [row] for row in cells]

    def rows() -> NumberedRows:
        return enumerate((list(map(_spelled, row)) for row in grid), 1)

    def value(number: int, column: Column) -> Any:
        return next(iter(grid[number - 1][column.index :]), None)

    first = take_sample((each for each in rows() if any(map(str.strip, each[1]))), len)
    table = grid_table(source, request, dict(first), rows, (format, title, "row"))
    return table._replace(value=value)


def _spelled(cell: Any) -> str:
    if cell is None or cell != cell:
        return ""
    return str(cell).lower().removesuffix(".0") if isinstance(cell, bool | float) else str(cell)


def _width(header: Row, rows: list[Row]) -> int:
    """The header's width, unless it alone, or all but it, ends with a spare delimiter."""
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
