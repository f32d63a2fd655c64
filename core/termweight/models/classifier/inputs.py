"""Reading a classifier's input: documents, or a frame whose columns are read by their roles."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.caching import Caching
from termweight.models.classifier.roles import (
    Column,
    as_category,
    as_text,
    assign_roles,
    check_size,
    listed,
    read_numbers,
    read_texts,
    read_vectors,
)
from termweight.text.documents import as_documents, check_documents

# What pandas calls the column of a frame that is made from a list.
_UNNAMED = "0"


@attrs.frozen(eq=False)
class Frame:
    """Named columns of equal length, for callers that have neither pandas nor Polars."""

    cells: Mapping[Any, Sequence[Any]]

    @property
    def columns(self) -> list[Any]:
        return list(self.cells)

    def __getitem__(self, name: Any) -> Sequence[Any]:
        return self.cells[name]


@attrs.define(eq=False)
class Inputs:
    """The rows that a classifier is given.

    Attributes
    ----------
    documents : the whole texts.
    texts : each text column, if there are several.
    numbers : the columns of numbers and of vectors side by side, with NaN where one is missing.
    categories : for each column that has any, the row's number among all the columns'
        categories, or -1 for a value that the fit did not see.
    """

    documents: list[Any]
    texts: Mapping[str, list[str]] = attrs.field(factory=dict)
    numbers: FloatArray | None = None
    categories: Sequence[list[int]] = ()

    def __len__(self) -> int:
        return len(self.documents)

    def column(self, name: str | None) -> list[Any]:
        return self.documents if name is None else self.texts[name]

    def are_blank(self) -> Array:
        return np.array(
            [isinstance(text, str) and not text.strip() for text in self.documents], bool
        )

    def take(self, rows: Array | slice) -> Inputs:
        def some(values: list[Any]) -> list[Any]:
            return values[rows] if isinstance(rows, slice) else [values[i] for i in rows.tolist()]

        return Inputs(
            some(self.documents),
            {name: some(column) for name, column in self.texts.items()},
            None if self.numbers is None else self.numbers[rows],
            list(map(some, self.categories)),
        )


@attrs.frozen(eq=False, slots=False)
class Schema(Caching):
    """The columns that a classifier reads. Without any, it was fitted on plain documents.

    `whole_text` names the text columns that are joined, in order, to make each document.
    """

    columns: Sequence[Column] = ()
    whole_text: Sequence[str] = ()

    @staticmethod
    def from_input(X: Any, any_object: bool) -> Schema:
        """With `any_object`, the user's code reads the documents, so a dict may be one."""
        names, cells_of = open_frame(X, takes_records=not any_object)
        if len(names) < 2:
            return Schema([Column(name, "text") for name in names], list(names))
        columns = assign_roles({name: cells_of(name) for name in names})
        return Schema(columns, [each.name for each in columns if each.role == "text"])

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def text(self) -> list[str]:
        return [column.name for column in self.columns if column.role in ("text", "printed")]

    @cached_property
    def widths(self) -> dict[str, int]:
        """Of the columns of numbers and of vectors."""
        return {column.name: column.width for column in self.columns if column.width}

    def positions(self, names: Sequence[str]) -> Array:
        """Of these columns' numbers, among all of a row's."""
        are_named = [name in names for name in self.widths]
        return np.flatnonzero(np.repeat(are_named, list(self.widths.values())))

    @cached_property
    def categories(self) -> list[tuple[str, str]]:
        """The column and the value of each."""
        return [(column.name, value) for column in self.columns for value in column.categories]

    @cached_property
    def _category_numbers(self) -> dict[str, dict[str | None, int]]:
        numbers: dict[str, dict[str | None, int]] = {}
        for number, (name, value) in enumerate(self.categories):
            numbers.setdefault(name, {})[value] = number
        return numbers

    def read(self, X: Any, any_object: bool) -> Inputs:
        """With `any_object`, the user's code reads the documents, so they need not be strings."""
        own, X = self.names, list(X) if isinstance(X, Iterator) else X
        given, cells_of = open_frame(X, takes_records=bool(own) or not any_object)
        if len(own) < 2 and not given:
            if own and hasattr(type(X), "loc") and own[0] in X.index:
                raise TypeError("This is one row of a frame. Pass [dict(row)], or frame.iloc[[k]].")
            documents = X if type(X) is list else list(as_documents(X))
            check_documents(documents, 0, any_object)
            return Inputs(documents)
        if not own and len(given) > 1:
            raise ValueError(
                "The classifier was fitted on one column of text, not a table. "
                f"Choose one of {listed(given)}."
            )
        # One column stands for plain documents, unless both have a name and the names differ.
        if len(own) < 2 and len(given) == 1 and len({*own, *given} - {_UNNAMED}) < 2:
            (name,) = given
            if any_object:
                return self.read(cells_of(name), any_object)
            return Inputs(read_texts(name, cells_of(name)))
        if isinstance(X, list | tuple) and (given or all(isinstance(r, Mapping) for r in X)):
            keys = [given.get(name, name) for name in own]
            for row, record in enumerate(X):
                if not all(map(record.__contains__, keys)):
                    self._check_record(row, record)
        elif not given:
            raise TypeError(
                f"The classifier was fitted on the columns {listed(own)}, so it needs a frame or a "
                f"list of records that has them, not this {type(X).__name__}."
            )
        elif absent := [name for name in own if name not in given]:
            raise ValueError(_lacking("The frame", absent, given))
        return self._read_columns(cells_of)

    def _check_record(self, row: int, record: Mapping[Any, Any]) -> None:
        """Other keys in place of all the text are taken for a misspelling."""
        given = list(map(str, record))
        is_misspelt = not set(given) & set(self.text) and set(given) - set(self.names)
        absent = [
            name
            for name, *_, may_be_absent in self.columns
            if name not in given and (not may_be_absent or (is_misspelt and name in self.text))
        ]
        if absent:
            raise ValueError(_lacking(f"Record {row}", absent, given))

    def _read_columns(self, cells_of: Callable[[str], list[Any]]) -> Inputs:
        texts, numbers, categories = {}, [], []
        for name, role, width, own_categories, _ in self.columns:
            own = cells_of(name)
            if role == "text":
                texts[name] = read_texts(name, own)
            elif role == "printed":
                texts[name] = read_texts(name, own, _printed)
            elif role == "number":
                numbers.append(np.array(read_numbers(name, own), np.float64)[:, None])
            elif role == "vector":
                numbers.append(read_vectors(name, own, width))
            if own_categories:
                number_of = self._category_numbers[name].get
                values = read_texts(name, own, as_category)
                categories.append([number_of(value, -1) for value in values])
        inputs = Inputs(self.joined(texts), texts if len(texts) > 1 else {}, None, categories)
        if numbers:
            inputs.numbers = np.concatenate(numbers, axis=1)
            check_size(inputs.numbers, self.widths)
        return inputs

    def joined(self, texts: Mapping[str, list[str]]) -> list[str]:
        return list(map("\n".join, zip(*map(texts.__getitem__, self.whole_text), strict=True)))


def _lacking(what: str, absent: list[str], given: Any) -> str:
    return f"{what} lacks {listed(absent)}, which the fit had. It has {listed(given)}."


def _printed(cell: Any) -> str | None:
    text = as_text(cell)
    return text and str(cell)


def open_frame(X: Any, takes_records: bool) -> tuple[dict[str, Any], Callable[[str], list[Any]]]:
    """A frame's keys by their names as strings, and a function from a name to its cells.

    Documents have no keys.
    """
    keys: Any = ()
    if are_rows := isinstance(X, list | tuple):
        if takes_records and X and type(X[0]) is not str and isinstance(X[0], dict | Mapping):
            keys = X[0] if len(X) == 1 else _keys_of_records(X)
    elif isinstance(X, Mapping):
        raise TypeError("Pass a list of records, such as [record], or a frame, and not a dict.")
    elif hasattr(type(X), "collect_schema") and hasattr(type(X), "collect"):
        raise TypeError("A lazy frame can't be read. Call collect() on it first.")
    else:
        # Asked of the type, since pandas makes an attribute of each column and of each index.
        names = next((n for n in ("column_names", "columns") if hasattr(type(X), n)), None)
        keys = list(getattr(X, names)) if names else ()
    by_name = {str(key): key for key in keys}
    if len(by_name) < len(keys):
        repeated = max(by_name, key=list(map(str, keys)).count)
        raise ValueError(f"Two columns of the frame are called {repeated!r}.")

    def cells_of(name: str) -> list[Any]:
        key = by_name.get(name, name)
        return [record.get(key) for record in X] if are_rows else _as_list(X[key])

    return by_name, cells_of


def _keys_of_records(records: Sequence[Any]) -> dict[Any, None]:
    for row, record in enumerate(records):
        if not isinstance(record, dict | Mapping):
            raise TypeError(f"Row 0 is a record, but row {row} is a {type(record).__name__}.")
    return dict.fromkeys(chain.from_iterable(records))


def _as_list(column: Any) -> list[Any]:
    """Vectors stay arrays, which take a quarter of the memory of lists."""
    kind = str(getattr(column, "dtype", None) or getattr(column, "type", "")).lower()
    if kind.startswith(("list", "array", "fixed_size_list", "large_list")):
        return list(np.asarray(column))
    for method in ("to_pylist", "to_list"):
        if hasattr(type(column), method):
            return list(getattr(column, method)())
    return list(column)
