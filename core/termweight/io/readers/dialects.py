"""Finding which delimiter and quoting a table has, by reading it with each."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator

import attrs

from termweight.io.readers.column_names import exact_role
from termweight.io.readers.columns import as_columns
from termweight.io.readers.header import Row, find_named_header, names_one_column
from termweight.io.readers.records import Request, take_sample
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, TOO_LONG, Source

DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}


class RowError(Exception):
    """A record that the dialect cannot read; its arguments are the problem and the line."""


@attrs.frozen
class Dialect:
    delimiter: str
    quoted: bool = True
    padded: bool = False

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
        """Each row that is not empty, with the line on which it starts."""
        # The csv module has only this process-wide limit, so it is raised and never lowered.
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=True,
        )
        line = 1
        try:
            for row in reader:
                # `""` alone is how a table of one column spells an empty document.
                if any(map(str.strip, row)) or row == [""]:
                    yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            limit = f", or the field is too long ({TOO_LONG})" if "limit" in str(error) else ""
            raise RowError(
                f"a quote is not closed where its field ends{limit}. Put the whole field in "
                'quotes, and write a quote inside it as "".',
                line,
            ) from None


@attrs.frozen
class Sample:
    """The first rows under one dialect, and the error that cut them short, if any."""

    dialect: Dialect
    lines: list[int]
    rows: list[Row]
    error: RowError | None

    @property
    def width(self) -> int:
        """The most common number of fields."""
        return max(widths := Counter(map(len, self.rows)), key=widths.__getitem__, default=0)

    @property
    def regular_rows(self) -> list[Row]:
        width = self.width
        return [row for row in self.rows if len(row) == width]

    @property
    def regularity(self) -> float:
        """The share of the rows that have the most common number of fields, if that is over 1."""
        n_rows = len(self.rows) + bool(self.error)
        return len(self.regular_rows) / n_rows if self.width > 1 else 0.0


def sample_table(
    source: Source, request: Request, format: str | None, delimiters: Iterable[str]
) -> Sample:
    """The first rows, under the delimiter that gives a known header or the most regular table."""
    usual = "," if format == "csv" else "\t"

    def merit(sample: Sample) -> tuple[float, ...]:
        is_usual, regularity = sample.dialect.delimiter == usual, sample.regularity
        return (
            find_named_header(sample.rows, request) is not None,
            # A few stray marks in a table of one column are not its delimiter.
            regularity if is_usual or regularity >= 0.5 else -1,
            regularity > 0 and _has_column_of_names(sample),
            is_usual,
            sample.dialect.padded,
        )

    dialects = [Dialect(delimiter) for delimiter in delimiters]
    dialects += [attrs.evolve(each, padded=True) for each in dialects if _pads(source, each)]
    dialects.append(Dialect("\t", quoted=False))
    best = max((_sample(source, dialect) for dialect in dialects), key=merit)
    if best.rows and names_one_column(best.rows[0], request) and not merit(best)[0]:
        best = _sample(source, Dialect("\t" if format == "tsv" else ","))
    if best.dialect.delimiter == "\t":
        best = _sample(source, Dialect("\t", quoted=_tabs_are_quoted(source, best.width)))
    return best


def is_table(sample: Sample, request: Request) -> bool:
    """Whether a file of unknown format is a table, and not lines of prose with some commas."""
    if sample.rows and names_one_column(sample.rows[0], request):
        return True
    if (position := find_named_header(sample.rows, request)) is not None:
        header = sample.rows[position]
        return not header[1].startswith(" ") or all(map(exact_role, header))
    rows = sample.regular_rows
    if sample.regularity < 0.8 or (sample.dialect.delimiter != "\t" and len(rows) < 2):
        return False
    if sample.dialect.padded or 2 * sum(row[1].startswith(" ") for row in rows) > len(rows):
        return False
    return _has_column_of_names(sample)


def _has_column_of_names(sample: Sample) -> bool:
    """Whether some column looks like labels or ids, as no part of a cut sentence does."""
    columns = as_columns([], sample.regular_rows[:100])
    return any(column.repeats or column.words <= 1 for column in columns)


def _sample(source: Source, dialect: Dialect) -> Sample:
    errors: list[RowError] = []

    def until_error() -> Iterator[tuple[int, Row]]:
        try:
            yield from dialect.rows(source.preview())
        except RowError as error:
            errors.append(error)

    taken = take_sample(until_error(), lambda numbered: sum(map(len, numbered[1])))
    lines, rows = [line for line, _ in taken], [row for _, row in taken]
    return Sample(dialect, lines, rows, errors[0] if errors else None)


def _pads(source: Source, dialect: Dialect) -> bool:
    """Whether a space follows every delimiter in the first line."""
    first = next(filter(str.strip, source.preview()), "")
    return 0 < first.count(dialect.delimiter) == first.count(dialect.delimiter + " ")


def _tabs_are_quoted(source: Source, width: int) -> bool:
    """Spreadsheets quote tab-separated fields; most corpora don't, and have stray quotes.

    Only the whole file can tell. The reading that gets further wins, then the one that finds more
    rows, so that two stray quotes never swallow the rows between them.
    """
    if not any(line.startswith('"') or '\t"' in line for line in source.preview()):
        return False

    def progress(quoted: bool) -> tuple[float, int]:
        n_rows = 0
        try:
            for line, row in Dialect("\t", quoted).rows(source.preview()):
                if len(row) != width and n_rows:
                    return line, n_rows
                n_rows += len(row) == width
        except RowError as error:
            return error.args[1], n_rows
        return float("inf"), n_rows

    return progress(quoted=True) >= progress(quoted=False)
