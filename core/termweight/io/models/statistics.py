"""Corpus statistics and the layout of sparse tables, each in one canonical order."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from termweight._support.arrays import Array, blocks
from termweight._support.threads import run
from termweight.io.models.container import Field, Unreadable
from termweight.io.models.values import read_values, write_values
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.weighting import COUNTS_PER_BLOCK
from termweight.statistics.gathering import Statistics
from termweight.statistics.labels import is_missing, sorted_classes
from termweight.statistics.sparse import SparseRows
from termweight.statistics.traits import OPTIONAL_STATISTICS

_NUMBERS = ("<i4", "<f8")
# Far above any sum of allowed counts, and far enough below infinity for any merging.
_LARGEST_STATISTIC = 1e250
_MOST_COLUMNS = 2**31 - 1


def write_layout(table: SparseRows) -> dict[str, Array]:
    """Where a table's cells lie. The columns of each row must be sorted."""
    return {"indptr": table.indptr, "indices": table.indices}


def read_layout(field: Field, n_rows: int | None, n_columns: int) -> tuple[Array, Array]:
    indices = field["indices"].indices(None, n_columns)
    indptr = field["indptr"].array(["<i8"], None if n_rows is None else n_rows + 1)
    covers = len(indptr) and indptr[0] == 0 and indptr[-1] == len(indices)
    field.require(covers and (indptr[:-1] <= indptr[1:]).all(), "has rows out of place")
    is_in_order = np.empty(len(indices) + 1, bool)
    np.less(indices[:-1], indices[1:], out=is_in_order[1:-1])
    is_in_order[indptr] = True
    field.require(is_in_order.all(), "has a row whose columns do not ascend")
    return indptr, indices


def write_statistics(statistics: Statistics) -> dict[str, Any]:
    by_class = None
    if statistics.by_class:
        tables = {name: sorted_rows(table) for name, table in sorted(statistics.by_class.items())}
        by_class = {
            "classes": write_values(statistics.classes, "the labels"),
            "sizes": statistics.class_sizes,
            **write_layout(tables["documents"]),
            "values": {name: table.data for name, table in tables.items()},
        }
    overall = {name: _dense(row) for name, row in sorted(statistics.overall.items())}
    return {"n_documents": statistics.n_documents, "overall": overall, "by_class": by_class}


def _dense(row: SparseRows) -> Array:
    values = np.zeros(row.n_columns, row.data.dtype)
    values[row.indices] = row.data
    return values


def sorted_rows(table: SparseRows) -> SparseRows:
    if table.is_sorted:
        return table
    indices, data = np.empty_like(table.indices), np.empty_like(table.data)

    def sort(span: tuple[int, int]) -> None:
        block = table.rows(*span).sorted_floats()
        cells = slice(table.indptr[span[0]], table.indptr[span[1]])
        indices[cells], data[cells] = block.indices, block.data

    run(sort, blocks(table.indptr, COUNTS_PER_BLOCK), None)
    return SparseRows(table.indptr, indices, data, table.n_columns, is_sorted=True)


def read_statistics(field: Field, required: RequiredStatistics) -> Statistics:
    """Read statistics, and refuse them if they lack any that is required."""
    n_documents = field["n_documents"].whole_number()
    df = field["overall"]["documents"].bounded(_NUMBERS, None, 0, n_documents)
    field.require(len(df) <= _MOST_COLUMNS, "has too many terms")
    held = set(field["overall"].members({"documents", *OPTIONAL_STATISTICS}))
    names, by_class, n_columns = sorted(held - {"documents"}), field["by_class"], len(df)
    lacking = sorted(required.reads - held)
    if required.needs_labels and by_class.is_null:
        lacking.append("labels")
    if lacking:
        raise Unreadable(
            f"its scheme reads statistics that it does not hold ({', '.join(lacking)}). "
            "A plugin has changed since the model was saved."
        )
    seen = (df > 0).nonzero()[0].astype(np.int32)
    dense = {"documents": df} | _read_optional(field["overall"], names, n_columns)
    if len(seen) < n_columns:
        dense = {name: values[seen] for name, values in dense.items()}
    overall = _tables((np.array([0, len(seen)]), seen), dense, n_columns)
    if by_class.is_null:
        return Statistics(n_documents, overall, {}, (), np.zeros(0, np.int64))
    classes = tuple(read_values(by_class["classes"]))
    are_labels = not any(map(is_missing, classes)) and classes == sorted_classes(classes)
    by_class.require(are_labels, "has classes that are not distinct and in order")
    sizes = by_class["sizes"].bounded(["<i8"], len(classes), 0, n_documents)
    layout = read_layout(by_class, len(classes), n_columns)
    n_cells = len(layout[1])
    cells = {
        "documents": by_class["values"]["documents"].bounded(_NUMBERS, n_cells, 1, n_documents)
    }
    cells |= _read_optional(by_class["values"], names, n_cells)
    return Statistics(n_documents, overall, _tables(layout, cells, n_columns), classes, sizes)


def _read_optional(field: Field, names: list[str], length: int) -> dict[str, Array]:
    def read(name: str) -> Array:
        least = -_LARGEST_STATISTIC if name == "tf_log_tf" else 0
        return field[name].bounded(_NUMBERS, length, least, _LARGEST_STATISTIC)

    return {name: read(name) for name in names}


def _tables(
    layout: tuple[Array, Array], values: Mapping[str, Array], n_columns: int
) -> dict[str, SparseRows]:
    return {
        name: SparseRows(*layout, data, n_columns, is_sorted=True) for name, data in values.items()
    }
