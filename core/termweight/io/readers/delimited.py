"""CSV and TSV. The delimiter and the quoting are found by reading the first rows with each."""

import csv
import re
from collections.abc import Iterable
from typing import Any

from termweight.io.readers.grids import (
    NumberedRows,
    find_named_header,
    grid_table,
    names_one_column,
    usual_width,
)
from termweight.io.readers.records import Request, take_sample
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, TOO_LONG, LiveSource, Source
from termweight.io.readers.tables import PURPOSE_OF_WORD, FileTable, as_columns, plain

_DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
_ALL_QUOTED = re.compile(r'"[^"\t]*"(\t"[^"\t]*")+\s*')
_UNCLOSED = 'a quote is not closed where its field ends. Quote the field, and write " in it as "".'


class _Dialect:
    """A delimiter and a way of quoting, and the first rows that they give."""

    def __init__(self, source: Source, delimiter: str, quoted: bool = True) -> None:
        self.source, self.delimiter, first = source, delimiter, source.first_line()
        self.padded = quoted and 0 < first.count(delimiter) == first.count(delimiter + " ")
        self.options: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": self.padded}
        self.options["quoting"] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        self.error: tuple[str, int] | None = None
        self.sample = dict(take_sample(self.preview(), lambda row: sum(map(len, row[1]))))
        self.rows = list(self.sample.values())
        self.width = usual_width(self.rows)
        self.regular = [row for row in self.rows if len(row) == self.width > 1]
        self.regularity = len(self.regular) / (len(self.rows) + bool(self.error) or 1)
        # A table has a column of labels or ids, and prose that is cut at its commas has none.
        self.has_labels_or_ids = any(
            c.repeats or c.words <= 1 for c in as_columns([], self.regular[:100])
        )

    def numbered(self, lines: Iterable[str], *, strict: bool = True) -> NumberedRows:
        """Each row, with the line on which it starts."""
        reader, line = csv.reader(lines, strict=True, **self.options), 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            self.error = _UNCLOSED + f" If it is, {TOO_LONG}" * ("limit" in str(error)), line
            if strict:
                raise self.source.error(*self.error) from None

    def preview(self) -> NumberedRows:
        rows = self.numbered(self.source.preview(), strict=False)
        return ((line, row) for line, row in rows if any(map(str.strip, row)))

    def progress(self, width: int) -> tuple[float, int]:
        """The line at which the file stops being a table, and the number of rows before it."""
        n_rows = 0
        for line, row in self.preview():
            if len(row) != width and n_rows:
                return line, n_rows
            n_rows += len(row) == width
        return self.error[1] if self.error else float("inf"), n_rows


def delimited_table(
    source: Source, request: Request, given: str | None, format: str | None
) -> FileTable | None:
    """The table, or None if a file of unknown format is only lines of prose."""
    # The csv module has only this process-wide limit, so it is raised and never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    best = _best_dialect(source, request, format, "\t" if given == "tsv" else _DELIMITERS)
    has_labels = request.labelled is True and best.regularity > 0
    if not (format or request.describes_table or has_labels or _is_table(best, request)):
        return None
    # What has arrived of a pipe may end inside a quoted field.
    if best.error and not isinstance(source, LiveSource):
        raise source.error(*best.error)
    title = f"{_DELIMITERS[best.delimiter]}-separated"
    kind = "tsv" if best.delimiter == "\t" else "csv", title, "line"
    return grid_table(source, request, best.sample, lambda: best.numbered(source.lines()), kind)


def _best_dialect(
    source: Source, request: Request, format: str | None, marks: Iterable[str]
) -> _Dialect:
    """The dialect that gives a known header, or else the most regular table."""

    def merit(each: _Dialect) -> tuple[float, ...]:
        is_usual = each.delimiter == ("," if format == "csv" else "\t")
        has_header = find_named_header(each.rows, request) is not None
        # A few stray marks in a table of one column are not its delimiter.
        regularity = each.regularity if is_usual or each.regularity >= 0.5 else -1
        return has_header, regularity, each.has_labels_or_ids, is_usual

    dialects = [_Dialect(source, mark) for mark in marks]
    unquoted = _Dialect(source, "\t", quoted=False)
    best = max([*dialects, unquoted], key=merit)
    if best.rows and names_one_column(best.rows[0], request) and not merit(best)[0]:
        best = _Dialect(source, "\t" if format == "tsv" else ",")
    if best.delimiter != "\t":
        return best
    if _ALL_QUOTED.fullmatch(source.first_line()):
        return dialects[0]
    if not any(line.startswith('"') or '\t"' in line for line in source.preview()):
        return unquoted
    # Spreadsheets quote between tabs; most corpora don't, and have stray quotes. The dialect that
    # reads further wins. In a table of several columns a tie goes to the one with more rows, so
    # that the rows between two stray quotes are not taken as one field.
    n_measures = min(best.width, 2)
    return max(dialects[0], unquoted, key=lambda each: each.progress(best.width)[:n_measures])


def _is_table(best: _Dialect, request: Request) -> bool:
    if best.rows and names_one_column(best.rows[0], request):
        return True
    if (position := find_named_header(best.rows, request)) is not None:
        header = best.rows[position]
        return not header[1].startswith(" ") or all(plain(c) in PURPOSE_OF_WORD for c in header)
    rows = best.regular
    if best.regularity < 0.8 or best.padded or (best.delimiter != "\t" and len(rows) < 2):
        return False
    return 2 * sum(row[1][:1] == " " for row in rows) <= len(rows) and best.has_labels_or_ids
