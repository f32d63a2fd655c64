"""What every result that people read shares: it prints as tables, and is written by file suffix."""

import csv
import io
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termweight._support.files import StrPath, atomic_write, csv_cell
from termweight.reports.tables import Table, as_latex, as_markdown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE_FORMATS = {
    ".txt": "to_text",
    ".csv": "to_csv",
    ".json": "to_json",
    ".md": "to_markdown",
    ".tex": "to_latex",
    ".html": "to_html",
}
PLOT_FORMATS = (".png", ".svg", ".pdf")


def check_format(path: StrPath, plot_only: bool = False) -> str:
    """The suffix, if `Report.write` could make such a file. Call it before long work."""
    suffix = Path(path).suffix.lower()
    if suffix in PLOT_FORMATS:
        import_module("termweight.reports.figures")
    elif plot_only:
        raise ValueError(f"Cannot draw {path}. End its name with {', '.join(PLOT_FORMATS)}.")
    elif suffix not in TABLE_FORMATS:
        raise ValueError(
            f"Cannot tell what to write to {os.fspath(path)}. End its name with "
            f"{', '.join(TABLE_FORMATS)} for a table, or {', '.join(PLOT_FORMATS)} for a plot."
        )
    return suffix


class Report(ABC):
    """Prints as text in a terminal and as HTML in a notebook."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The tables that are printed."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Everything, unrounded, as lists, dicts, strings and numbers."""

    def to_records(self) -> list[dict[str, Any]]:
        """A flat dict for each row of the tables, as `pandas.DataFrame` takes them."""
        return [
            dict(zip(table.header, row, strict=True))
            for table in self.tables()
            for row in table.rows
        ]

    def plot(self) -> Figure:
        """A matplotlib figure that pyplot knows nothing of, if this kind of report has one."""
        raise ValueError(f"A {type(self).__name__} has no plot. Write it as a table.")

    def __repr__(self) -> str:
        return "\n\n".join(table.to_text() for table in self.tables())

    def _repr_html_(self) -> str:
        return "\n".join(table.to_html() for table in self.tables())

    def to_text(self) -> str:
        """The tables as plain text."""
        return f"{self!r}\n"

    def to_html(self) -> str:
        """The tables as a fragment of HTML, in ASCII so that it suits any page."""
        return self._repr_html_().encode("ascii", "xmlcharrefreplace").decode() + "\n"

    def to_markdown(self) -> str:
        """The tables as GitHub's Markdown."""
        return "\n".join(map(as_markdown, self.tables()))

    def to_latex(self, *, caption: str | None = None, label: str | None = None) -> str:
        """The tables as LaTeX floats, which need the packages booktabs and graphicx.

        Parameters
        ----------
        caption : str, default=None
            Plain text that takes the place of the first table's title.
        label : str, default=None
            The name by which the paper refers to the first table.

        Returns
        -------
        str
        """
        first, *others = self.tables()
        return "\n".join([as_latex(first, caption, label), *map(as_latex, others)])

    def to_json(self) -> str:
        """`to_dict` as JSON."""
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def to_csv(self) -> str:
        """`to_records` as CSV."""
        return as_csv(self.to_records())

    def write(self, path: StrPath, **options: str | bool | None) -> None:
        """Write a table or the plot. An existing file is replaced only once the new one is whole.

        Parameters
        ----------
        path : str or path
            Ends in .txt, .csv, .json, .md, .tex or .html, or for the plot in .png, .svg or .pdf.
        **options : str or bool
            Passed to `plot` for a plot, and to `to_latex` for .tex.
        """
        suffix = check_format(path)
        if options and suffix not in (".tex", *PLOT_FORMATS):
            raise ValueError(f"Only .tex and plots take options such as {next(iter(options))!r}.")
        with atomic_write(path) as file:
            if suffix in PLOT_FORMATS:
                from termweight.reports.figures import save_figure

                save_figure(self.plot(**options), file, suffix[1:])
            else:
                file.write(getattr(self, TABLE_FORMATS[suffix])(**options).encode())


class TableReport(Report):
    """One finished table, which can be printed and written in every format."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def tables(self) -> list[Table]:
        """The table."""
        return [self._table]

    def to_dict(self) -> dict[str, Any]:
        """The table's title, header, rows and notes, as they are printed."""
        table = self._table
        rows = {"header": list(table.header), "rows": list(map(list, table.rows))}
        return {"title": table.title, **rows, "notes": list(table.notes)}


def as_csv(records: Iterable[Mapping[str, object]]) -> str:
    """With a column for every key. No cell is one that a spreadsheet would run."""
    records, text = list(records), io.StringIO()
    header = list(dict.fromkeys(key for record in records for key in record))
    writer = csv.writer(text)
    writer.writerow(map(csv_cell, header))
    for record in records:
        writer.writerow(csv_cell(v) if isinstance(v, str) else v for v in map(record.get, header))
    return text.getvalue()


def number(value: float) -> str:
    return f"{value:.0f}" if float(value).is_integer() and abs(value) < 1e15 else f"{value:.4g}"


def signed(value: float) -> str:
    return f"{value + 0.0:+.4f}"


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{100 * share:z.2f}"


def points(difference: float | None) -> str:
    return "" if difference is None else f"{100 * difference:+z.2f}"


def p_text(p_value: float | None) -> str:
    return "" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def quoted_if_padded(term: str) -> str:
    """The spaces around a character n-gram are part of it."""
    return term if term and term == term.strip() else f'"{term}"'
