"""The forms that a comparison or a ranking can take, and writing them by file suffix."""

from __future__ import annotations

import csv
import io
import json
import os
from abc import ABC, abstractmethod
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termweight._support.escaping import csv_cell
from termweight._support.files import StrPath, atomic_write
from termweight.evaluation.output.markup import as_latex, as_markdown
from termweight.reports.tables import Table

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


def check_format(path: StrPath) -> str:
    """The suffix, if `write` could make such a file. Call it before a long comparison."""
    suffix = Path(path).suffix.lower()
    if suffix in PLOT_FORMATS:
        import_module("termweight.evaluation.output.plots")
    elif suffix not in TABLE_FORMATS:
        raise ValueError(
            f"Cannot tell what to write to {os.fspath(path)}. End its name with "
            f"{', '.join(TABLE_FORMATS)} for a table, or {', '.join(PLOT_FORMATS)} for a plot."
        )
    return suffix


class Report(ABC):
    """Prints as a table in a terminal and in a notebook."""

    @abstractmethod
    def to_records(self) -> list[dict[str, Any]]:
        """The rows of the CSV file."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The content of the JSON file."""

    @abstractmethod
    def plot(self) -> Figure:
        """The plot, as a figure that pyplot knows nothing of."""

    @abstractmethod
    def _table(self) -> Table:
        """The table that people read."""

    def __repr__(self) -> str:
        return self._table().to_text()

    def _repr_html_(self) -> str:
        return self._table().to_html()

    def to_text(self) -> str:
        """The table as plain text."""
        return f"{self!r}\n"

    def to_html(self) -> str:
        """The table as a fragment of HTML, in ASCII so that it suits any page."""
        return self._repr_html_().encode("ascii", "xmlcharrefreplace").decode() + "\n"

    def to_markdown(self) -> str:
        """The table as GitHub's Markdown."""
        return as_markdown(self._table())

    def to_latex(self) -> str:
        """The table as a LaTeX float. It needs the packages booktabs and graphicx."""
        return as_latex(self._table())

    def to_json(self) -> str:
        """`to_dict` as JSON, with scores as unrounded shares."""
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def to_csv(self) -> str:
        """`to_records` as CSV, with scores as unrounded shares."""
        records, text = self.to_records(), io.StringIO()
        writer = csv.writer(text)
        writer.writerow(records[0])
        for record in records:
            writer.writerow(csv_cell(v) if isinstance(v, str) else v for v in record.values())
        return text.getvalue()

    def write(self, path: StrPath) -> None:
        """Write a table (.txt, .csv, .json, .md, .tex, .html) or the plot (.png, .svg, .pdf).

        An existing file is replaced only once the new one is whole.
        """
        suffix = check_format(path)
        with atomic_write(path) as file:
            if suffix in PLOT_FORMATS:
                self.plot().savefig(file, format=suffix[1:])
            else:
                file.write(getattr(self, TABLE_FORMATS[suffix])().encode())
