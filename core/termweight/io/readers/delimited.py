"""CSV and TSV."""

from collections.abc import Iterator

import attrs

from termweight.io.readers.columns import Choice, Column, as_columns, choose_columns
from termweight.io.readers.dialects import DELIMITERS, Dialect, RowError, Sample
from termweight.io.readers.header import Row, UnclearHeaderError, find_header, repeats_header
from termweight.io.readers.records import Corpus, Record, Request
from termweight.io.readers.source import LiveSource, Source


@attrs.frozen
class _Table:
    """A table whose documents start at `first_line`, and have `width` fields each."""

    source: Source
    dialect: Dialect
    header: Row
    first_line: int
    width: int

    def rows(self, n_used: int) -> Iterator[tuple[int, Row]]:
        """Each document's line and fields. Those past `n_used` must be empty."""
        header, first_line, width = self.header, self.first_line, self.width
        last_name = header[-1] if header else None
        try:
            for line, row in self.dialect.rows(self.source.lines()):
                if line < first_line or (row[-1] == last_name and repeats_header(row, header)):
                    continue
                if len(row) != width:
                    if row == [""]:
                        continue
                    raise self.wrong_width(len(row), width, line)
                if n_used < width and any(map(str.strip, row[n_used:])):
                    raise self.wrong_width(width, n_used, line)
                yield line, row
        except RowError as error:
            raise self.source.error(*error.args) from None

    def wrong_width(self, found: int, expected: int, line: int) -> ValueError:
        fix = "Add the missing field, put a text that has line breaks in quotes, or remove the row."
        if found > expected:
            fix = f"Put a text that has a {DELIMITERS[self.dialect.delimiter]} in quotes."
        if expected == 1:
            fix += " For one document a line, pass --format lines."
        fields = "1 field" if found == 1 else f"{found} fields"
        return self.source.error(f"this row has {fields}, not {expected}. {fix}", line)


def open_delimited(source: Source, sample: Sample, request: Request) -> Corpus:
    # What has arrived of a pipe may end inside a quoted field.
    if sample.error and not isinstance(source, LiveSource):
        raise source.error(*sample.error.args)
    try:
        position = find_header(sample.rows, request)
    except UnclearHeaderError:
        raise source.error(
            "it is not obvious whether the first row is a header or a document. "
            "Say which with --header or --no-header."
        ) from None
    if position is None:
        rows, table = sample.rows, _Table(source, sample.dialect, [], 1, sample.width)
    else:
        header, *rows = sample.rows[position:]
        first_line = sample.lines[position] + 1
        table = _Table(source, sample.dialect, header, first_line, _width(header, rows))
    if not rows and request.labelled:
        raise source.no_documents()
    regular = [row for row in rows if len(row) == table.width]
    if rows and not regular:
        raise table.wrong_width(len(rows[0]), table.width, sample.lines[-len(rows)])
    columns = as_columns(table.header[: table.width], regular)
    choice = choose_columns(source, columns, request)
    n_used = _n_used(columns, choice)
    delimiter = sample.dialect.delimiter
    start = "no header" if position is None else f"header on line {sample.lines[position]}"
    return Corpus(
        lambda: _records(source, table.rows(n_used), choice),
        "tsv" if delimiter == "\t" else "csv",
        f"{DELIMITERS[delimiter]}-separated, {start}; {choice.description}",
        labelled=choice.label is not None,
    )


def _width(header: Row, rows: list[Row]) -> int:
    """The header's width, unless it alone, or all but it, ends with a spare delimiter."""
    if len(rows) > 1 and all(row[len(header) :] == [""] for row in rows):
        return len(header) + 1
    if rows and not any(header[len(rows[0]) :]):
        return min(len(header), len(rows[0]))
    return len(header)


def _n_used(columns: list[Column], choice: Choice) -> int:
    """How many fields may be filled.

    A spreadsheet pads every row to the longest, so an extra field shows as a value in an unnamed
    column that is otherwise empty. It shifts nothing if the text is the last field before it.
    """
    taken = choice.text, choice.label
    last = max(c.index for c in columns if c.name or c.is_mostly_filled or c in taken)
    return len(columns) if last == choice.text.index else last + 1


def _records(source: Source, rows: Iterator[tuple[int, Row]], choice: Choice) -> Iterator[Record]:
    text_at = choice.text.index
    if choice.label is None:
        yield from ((row[text_at], None) for _, row in rows)
        return
    label_at = choice.label.index
    labels_of_texts: set[str] = set()
    first = last = None
    n_records = 0
    for line, row in rows:
        text, label = row[text_at], row[label_at].strip()
        if not label:
            raise source.error(
                f"the label in {choice.label} is empty. Fill it in, or remove the row.", line
            )
        if text:
            labels_of_texts.add(label)
        last = line, label
        first = first or last
        n_records += 1
        yield text, label
    for line, label in filter(None, (first, last)):
        if n_records > 3 and label not in labels_of_texts:
            raise source.error(
                f"this row has no text, and no text has its label {label[:40]!r}, so it looks "
                "like a title or a total. Remove it.",
                line,
            )
