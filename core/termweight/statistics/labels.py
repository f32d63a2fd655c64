"""Reading labels, in whatever form they come, as the documents of each class."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from enum import StrEnum
from itertools import chain, islice
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, to_numpy

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


class LabelForm(StrEnum):
    """How the user gave the labels."""

    SINGLE = "single"
    COLLECTIONS = "collections"
    INDICATOR = "indicator"


@attrs.frozen(eq=False)
class Labels:
    """Which documents each class holds.

    Attributes
    ----------
    classes : the labels, sorted; for an indicator matrix, its column names or else numbers.
    membership : a boolean `csr_array` of shape (classes, documents).
    form : one label per document, collections of labels, or an indicator matrix.
    columns : the classes in the order of an indicator's columns, if those have names.
    """

    classes: tuple[Any, ...]
    membership: Any
    form: LabelForm = attrs.field(converter=LabelForm)
    columns: tuple[Any, ...] | None = None

    def __len__(self) -> int:
        return int(self.membership.shape[1])

    @property
    def is_multilabel(self) -> bool:
        """Whether a document may have several labels, or none."""
        return self.form is not LabelForm.SINGLE

    @property
    def is_indicator(self) -> bool:
        return self.form is LabelForm.INDICATOR

    @property
    def class_sizes(self) -> Array:
        """How many documents each class holds, of shape (classes,)."""
        return np.asarray(np.diff(self.membership.indptr), np.int64)

    @property
    def class_indices(self) -> Array:
        """Each document's index in `classes`, of shape (documents,). For single labels only."""
        indices = np.empty(len(self), np.int64)
        indices[self.membership.indices] = np.arange(len(self.classes)).repeat(self.class_sizes)
        return indices

    def in_class(self, k: int) -> Array:
        """Whether each document is in `classes[k]`, of shape (documents,)."""
        start, stop = self.membership.indptr[k : k + 2]
        mask = np.zeros(len(self), bool)
        mask[self.membership.indices[start:stop]] = True
        return mask

    def take(self, documents: Array | slice) -> Labels:
        """The labels of some documents. Every class is kept, if only as an empty one."""
        return attrs.evolve(self, membership=self.membership[:, documents])

    def named(self, columns: Sequence[Any]) -> Labels:
        """An indicator's labels, whose columns had only numbers, with these names for them."""
        if len(columns) != len(self.classes):
            raise ValueError(
                f"An indicator matrix without names needs the same columns: {len(columns)}, "
                f"not {len(self.classes)}."
            )
        index = {name: k for k, name in enumerate(columns)}
        if len(index) < len(columns):
            raise ValueError(
                f"Two columns of labels are called {max(columns, key=columns.count)!r}."
            )
        classes = sorted_classes(columns)
        membership = self.membership[[index[name] for name in classes]]
        return Labels(classes, membership, self.form, tuple(columns))

    def matched_to(self, columns: Sequence[Any]) -> Labels:
        """An indicator's labels under other columns: by name if both have names, else in order."""
        own = self.columns
        if own is None:
            return self.named(columns)
        may_be_positions = any(list(names) == list(range(len(names))) for names in (own, columns))
        if not may_be_positions or set(own) <= set(columns) or set(own) >= set(columns):
            return self
        in_order = self.membership[[self.classes.index(name) for name in own]]
        return Labels(self.classes, in_order, self.form).named(columns)

    def among(self, classes: Sequence[Any]) -> Any:
        """`membership` with a row for each of `classes`, which include its own."""
        number = {label: k for k, label in enumerate(classes)}
        cells = self.membership.tocoo()
        rows = np.array([number[label] for label in self.classes], np.int64)[cells.row]
        return sp.csr_array((cells.data, (rows, cells.col)), shape=(len(classes), len(self)))

    def followed_by(self, other: Labels) -> Labels:
        """The labels of these documents and then of the other's."""
        classes = sorted_classes(self.classes + other.classes)
        membership = sp.hstack([self.among(classes), other.among(classes)], "csr")
        columns = self.columns if self.classes == classes else None
        return Labels(classes, membership, self.form if self.is_multilabel else other.form, columns)

    def check_length(self, n_documents: int) -> None:
        if len(self) != n_documents:
            raise ValueError(
                f"Found inconsistent numbers of samples: {n_documents} documents "
                f"but {len(self)} labels."
            )


def as_labels(y: Any, first_row: int = 0) -> Labels:
    """Read one label per document, collections of labels, or an indicator matrix."""
    if isinstance(y, Labels):
        return y
    columns, y = _column_names(y), plain_labels(y)
    is_sequence = isinstance(y, Iterable) and not isinstance(y, str | bytes | Mapping | Set)
    if not is_sequence:
        raise TypeError(f"Labels must be a sequence, one per document, not a {type(y).__name__}.")
    if getattr(y, "ndim", 1) not in (1, 2):
        raise ValueError(f"Labels must have one or two dimensions, not {y.ndim}.")
    if getattr(y, "ndim", 1) == 2 and y.shape[1] != 1:
        labels = _from_indicator(y, first_row)
        return labels.named(columns) if columns else labels
    if sp.issparse(y):
        y = y.toarray()
    values = y.ravel().tolist() if isinstance(y, np.ndarray) else list(y)
    if any(issubclass(kind, _COLLECTIONS) for kind in set(map(type, values))):
        return _from_collections(values, first_row)
    return _from_pairs(values, np.arange(len(values)), len(values), LabelForm.SINGLE, first_row)


def plain_labels(y: Any) -> Any:
    """Another library's column or frame as a NumPy array or a list. Others stay as they are."""
    if not hasattr(y, "__array__") or sp.issparse(y):
        return y
    array = np.asarray(to_numpy(y))
    # Polars gives a column of equally long collections a second dimension.
    holds_rows = array.ndim == 2 and len(getattr(y, "shape", ())) == 1 and array.shape[1] != 1
    return array.tolist() if holds_rows and not np.isin(array, (0, 1)).all() else array


def sorted_classes(classes: Iterable[Any]) -> tuple[Any, ...]:
    distinct = {label.item() if isinstance(label, np.generic) else label for label in classes}
    try:
        return tuple(sorted(distinct))
    except TypeError:
        kinds = sorted({type(label).__name__ for label in distinct})
        if len(kinds) == 1:
            raise TypeError(
                f"Labels must be sortable, and those of the type {kinds[0]} are not. "
                "Pass strings or whole numbers, such as an enum's names."
            ) from None
        mix = " and ".join(kinds)
        raise TypeError(f"Labels must be of one sortable type, not a mix of {mix}.") from None


def label_array(classes: Sequence[Any]) -> Array:
    """The labels as an array: of objects if NumPy would change one, like "a\\0" or 2**63 + 1."""
    if all(isinstance(label, str | bytes | Real) for label in classes):
        array = np.array(classes)
        made_floats = array.dtype.kind == "f" and all(isinstance(c, Integral) for c in classes)
        if array.tolist() == list(classes) and not made_floats:
            return array
    return np.fromiter(classes, object)


def is_missing(value: Any) -> bool:
    """None, NaN, NaT or pandas' NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:
        return True


def _column_names(y: Any) -> list[Any]:
    """A frame's column names if all are strings or all are whole numbers, or else none."""
    # The type is asked, since pandas gives any column or row as an attribute of its name.
    given = next(
        (getattr(y, key) for key in ("column_names", "columns") if hasattr(type(y), key)), ()
    )
    names = [n.item() if isinstance(n, np.generic) else n for n in given]
    are_labels = any(all(isinstance(name, kind) for name in names) for kind in (str, int))
    return names if are_labels else []


def _from_indicator(y: Any, first_row: int) -> Labels:
    try:
        cells = sp.csr_array(y, dtype=np.float64) if sp.issparse(y) else y.astype(np.float64)
    except TypeError, ValueError:
        raise ValueError(
            "Labels with several columns are an indicator matrix, which holds only 0 and 1. "
            "For several labels per document, pass a list of sets."
        ) from None
    cells = sp.coo_array(cells)
    cells.sum_duplicates()
    odd = (cells.data != 0) & (cells.data != 1)
    if odd.any():
        raise ValueError(
            "Labels with several columns are an indicator matrix, which holds only 0 and 1; "
            f"row {first_row + cells.row[odd][0]} holds {cells.data[odd][0]}."
        )
    return Labels(tuple(range(y.shape[1])), sp.csr_array(cells.T != 0), LabelForm.INDICATOR)


def _from_collections(values: list[Any], first_row: int) -> Labels:
    for row, labels in enumerate(values, first_row):
        if not isinstance(labels, _COLLECTIONS):
            raise ValueError(
                f"Some documents have collections of labels, but row {row} has {labels!r}. "
                "Give each a collection, an empty one for no label."
            )
    lengths = np.fromiter(map(len, values), np.int64, len(values))
    documents = np.repeat(np.arange(len(values)), lengths)
    flat = list(chain.from_iterable(values))
    labels = _from_pairs(flat, documents, len(values), LabelForm.COLLECTIONS, first_row)
    ordered = not any(isinstance(each, Set) for each in values)
    if ordered and flat and set(labels.classes) <= {0, 1} and lengths.min() == lengths.max():
        raise ValueError(
            "Equal-length lists of 0 and 1 are ambiguous. For an indicator matrix, pass "
            "np.array(y); for collections of the labels 0 and 1, pass [set(row) for row in y]."
        )
    return labels


def _from_pairs(
    values: list[Any], documents: Array, n_documents: int, form: LabelForm, first_row: int
) -> Labels:
    try:
        distinct = set(values)
    except TypeError as error:
        raise TypeError(f"A label must be a string, whole number or boolean: {error}.") from None
    _refuse_odd_labels(distinct, values, documents + first_row)
    classes = sorted_classes(distinct)
    number = {label: k for k, label in enumerate(classes)}
    codes = np.fromiter(map(number.__getitem__, values), np.int64, len(values))
    cells: Any = np.ones(len(values), bool), (codes, documents)
    if form is LabelForm.SINGLE:  # no pair repeats, so build CSR directly, which is quicker
        bounds = np.concatenate([[0], np.bincount(codes).cumsum()])
        by_class = codes.astype(np.min_scalar_type(len(classes))).argsort(kind="stable")
        cells = cells[0], by_class, bounds
    return Labels(classes, sp.csr_array(cells, shape=(len(classes), n_documents)), form)


def _refuse_odd_labels(distinct: Collection[Any], values: list[Any], rows: Array) -> None:
    def is_odd(label: Any) -> bool:
        may_be_fraction = isinstance(label, Real) and not isinstance(label, Integral)
        return is_missing(label) or (may_be_fraction and not float(label).is_integer())

    if not any(map(is_odd, distinct)):
        return
    row, label = next(pair for pair in zip(rows, values, strict=True) if is_odd(pair[1]))
    if is_missing(label):
        raise ValueError(f"The label of row {row} is missing (None or NaN): {label!r}.")
    raise ValueError(
        f"Unknown label type: continuous. Labels must be classes, but row {row} has {label}."
    )


class LabelStream:
    """An iterator of labels is read only as far as needed; anything else is checked at once."""

    def __init__(self, y: Any) -> None:
        self._source: Iterator[Any] | Labels = y if isinstance(y, Iterator) else as_labels(y)
        self._by_document: Any = None
        self._given = 0

    def take(self, count: int) -> Labels:
        start, stop = self._given, self._given + count
        if isinstance(self._source, Labels):
            labels = self._slice(self._source, start, stop)
        else:
            labels = as_labels(list(islice(self._source, count)), start)
        if len(labels) < count:
            raise _mismatch(f"{start + len(labels)} labels but more documents")
        self._given = stop
        return labels

    def check_length(self, n_documents: int) -> None:
        if isinstance(self._source, Labels):
            self._source.check_length(n_documents)

    def check_exhausted(self) -> None:
        self.check_length(self._given)
        if isinstance(self._source, Iterator) and list(islice(self._source, 1)):
            raise _mismatch(f"{self._given} documents but more labels")

    def _slice(self, labels: Labels, start: int, stop: int) -> Labels:
        if start == 0 and stop == len(labels):
            return labels
        if self._by_document is None:
            self._by_document = labels.membership.tocsc()
        return Labels(labels.classes, self._by_document[:, start:stop].tocsr(), labels.form)


def _mismatch(found: str) -> ValueError:
    return ValueError(f"Found inconsistent numbers of samples: {found}.")
