"""What all explanations share: they print as tables."""

from abc import ABC, abstractmethod
from typing import Any

from termweight.reports.tables import Table


class Report(ABC):
    """Prints as text in a terminal and as HTML in a notebook."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """What is printed."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Everything, unrounded, as lists, dicts, strings and numbers."""

    def __repr__(self) -> str:
        return "\n\n".join(table.to_text() for table in self.tables())

    def _repr_html_(self) -> str:
        return "\n".join(table.to_html() for table in self.tables())


def number(value: float) -> str:
    return f"{value:.0f}" if float(value).is_integer() and abs(value) < 1e15 else f"{value:.4g}"


def signed(value: float) -> str:
    return f"{value + 0.0:+.4f}"


def quoted_if_padded(term: str) -> str:
    """The spaces around a character n-gram are part of it."""
    return term if term and term == term.strip() else f'"{term}"'
