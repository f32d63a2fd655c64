"""Reading a classifier's input: documents, or a frame of text columns and numeric ones."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.statistics.labels import is_missing
from termweight.text.documents import as_documents, check_documents

_LARGEST_NUMBER = 1e100
# What pandas calls the column of a frame that is made from a list.
_UNNAMED = "0"


@attrs.frozen(eq=False)
class Frame:
    """Named columns of equal length, for callers that have neither pandas nor Polars."""

    cells: Mapping[Any, Sequence[Any]]

    @property
    def columns(self) -> list[Any]:
        return list(self.cells)

    def __getitem__(self, name: Any) -> Array:
        return np.fromiter(self.cells[name], object)


@attrs.frozen(eq=False)
class Inputs:
    """`documents` are the whole texts. `texts` has each text column, if there are several."""

    documents: list[Any]
    texts: Mapping[str, list[str]] = attrs.field(factory=dict)
    numbers: FloatArray | None = None

    def __len__(self) -> int:
        return len(self.documents)

    def column(self, name: str | None) -> list[Any]:
        return self.documents if name is None else self.texts[name]

    def take(self, rows: Array | slice) -> Inputs:
        def some(values: list[Any]) -> list[Any]:
            return values[rows] if isinstance(rows, slice) else [values[i] for i in rows.tolist()]

        texts = {name: some(column) for name, column in self.texts.items()}
        return Inputs(
            some(self.documents), texts, None if self.numbers is None else self.numbers[rows]
        )


@attrs.frozen(eq=False)
class Columns:
    """The columns that a classifier reads. Without any, it was fitted on plain documents.

    Attributes
    ----------
    text : their names, in the order in which they make the whole text.
    numeric : how many numbers each holds in a row. That is 1, but for a column of vectors.
    """

    text: tuple[str, ...] = ()
    numeric: Mapping[str, int] = attrs.field(factory=dict)

    @staticmethod
    def from_input(X: Any) -> Columns:
        names = _names(X)
        if len(names) < 2:
            return Columns(tuple(names))
        widths = {name: _width(name, _cells(X, key)) for name, key in names.items()}
        text = tuple(name for name, width in widths.items() if width == 0)
        if not text:
            raise ValueError(f"The frame has no column of text among {_listed(names)}.")
        return Columns(text, {name: width for name, width in widths.items() if width})

    @property
    def names(self) -> list[str]:
        return [*self.text, *self.numeric]

    def read(self, X: Any, any_object: bool) -> Inputs:
        """With `any_object`, the user's code reads the documents, so they need not be strings."""
        given = {} if type(X) is list else _names(X)
        is_plain = len(self.text) + len(self.numeric) < 2 and (len(given) < 2 or not self.text)
        if is_plain and (not self.text or len({*self.text, *given} - {_UNNAMED}) < 2):
            only = X[X.columns[0]] if isinstance(X, Frame) and len(given) == 1 else X
            documents = only if type(only) is list else list(as_documents(only))
            check_documents(documents, 0, any_object)
            return Inputs(documents)
        if not given:
            raise TypeError(
                f"The classifier was fitted on the columns {_listed(self.names)}, so it needs a "
                f"frame that has them, not a {type(X).__name__}."
            )
        if missing := [name for name in self.names if name not in given]:
            raise ValueError(
                f"The frame lacks {_listed(missing)}, which the classifier was fitted on. "
                f"Its columns are {_listed(given)}."
            )
        texts = {name: _texts(name, _cells(X, given[name])) for name in self.text}
        documents = list(map("\n".join, zip(*texts.values(), strict=True)))
        numbers = [_numbers(name, _cells(X, given[name]), n) for name, n in self.numeric.items()]
        return Inputs(
            documents, texts if len(texts) > 1 else {}, np.hstack(numbers) if numbers else None
        )


def _names(X: Any) -> dict[str, Any]:
    """Each column's name as a string, and as the frame has it."""
    if hasattr(X, "collect_schema") and hasattr(X, "collect"):
        raise TypeError("A lazy frame can't be read. Call collect() on it first.")
    keys = list(getattr(X, "column_names", None) or ()) if hasattr(X, "num_rows") else None
    keys = list(getattr(X, "columns", ())) if keys is None else keys
    names = [str(key) for key in keys]
    if len(set(names)) < len(names):
        raise ValueError(f"Two columns of the frame are called {max(names, key=names.count)!r}.")
    return dict(zip(names, keys, strict=True))


def _cells(X: Any, key: Any) -> Array:
    column = X[key]
    if str(getattr(column, "dtype", "")) == "category":  # numbers as categories have no order
        return np.array([each if is_missing(each) else str(each) for each in column], object)
    return np.asarray(column)


def _width(name: str, cells: Array) -> int | None:
    """0 for text, and None for a column without any value, which tells nothing."""
    if cells.dtype.kind in "biuf":
        return None if np.isnan(cells).all() else int(np.prod(cells.shape[1:]))
    known = (each for each in cells if _is_vector(each) or not is_missing(each))
    if (first := next(known, None)) is None:
        return None
    if isinstance(first, str):
        return 0
    if _is_vector(first) and len(first):
        return len(first)
    if isinstance(first, Real | Decimal | np.bool_) and cells.dtype == object:
        # A spreadsheet makes a number of a text such as 404, which must not turn a whole column.
        return int(not any(isinstance(each, str) for each in known))
    raise TypeError(
        f"The column {name!r} holds {type(first).__name__}, which is not text, a number or a "
        "vector of numbers. Convert it, or leave it out."
    )


def _is_vector(cell: object) -> bool:
    return isinstance(cell, list | tuple | np.ndarray)


def _texts(name: str, cells: Array) -> list[str]:
    texts: list[Any] = cells.tolist()
    if set(map(type, texts)) <= {str}:
        return texts
    for row, cell in enumerate(texts):
        if not isinstance(cell, str):
            if _is_vector(cell) or not is_missing(cell):
                raise TypeError(
                    f"The column {name!r} is text, but row {row} has the {type(cell).__name__} "
                    f"{cell!r:.40}. Convert the column to strings."
                )
            texts[row] = ""
    return texts


def _numbers(name: str, cells: Array, width: int) -> FloatArray:
    """Of shape (rows, width), with NaN where a cell is missing."""
    if cells.dtype.kind in "biuf" and np.prod(cells.shape[1:]) == width:
        numbers = cells.astype(np.float64).reshape(len(cells), width)
    else:
        numbers = np.full((len(cells), width), np.nan)
        for row, cell in enumerate(cells):
            if _is_vector(cell) or not is_missing(cell):
                values = np.asarray(float(cell) if isinstance(cell, Decimal) else cell)
                if values.dtype.kind not in "biuf" or values.size != width:
                    wanted = "a number" if width == 1 else f"a vector of {width} numbers"
                    found = f"{values.size} values" if values.size != width else f"{cell!r:.40}"
                    raise ValueError(
                        f"The column {name!r} needs {wanted} a row, but row {row} has {found}."
                    )
                numbers[row] = values.ravel()
    if len(rows := np.flatnonzero((np.abs(numbers) > _LARGEST_NUMBER).any(axis=1))):
        raise ValueError(
            f"The column {name!r} has an infinite or too large number in row {rows[0]}."
        )
    return numbers


def _listed(names: Any) -> str:
    shown = list(names)
    return ", ".join(map(repr, shown[:12])) + (", ..." if len(shown) > 12 else "")
