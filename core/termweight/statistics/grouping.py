"""Reducing groups of sparse rows to one row each: the step behind gathering and merging alike."""

import math
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from termweight._support.arrays import Array, blocks
from termweight._support.compiled import at, kernel, prefetch
from termweight._support.threads import run
from termweight.statistics.sparse import SparseRows

_CELLS_PER_JOB = 1 << 19
_LOOK_AHEAD = 32


class Reduction(IntEnum):
    COUNT = 0
    SUM = 1
    MAX = 2


def reduce_groups(
    matrix: SparseRows, bounds: Array, members: Array, how: Reduction, n_jobs: int | None
) -> SparseRows:
    """Row g of the result reduces the rows `members[bounds[g]:bounds[g + 1]]`.

    The result's layout depends on the matrix's layout alone, not on its values or on `how`.
    """
    bounds, members = np.array(bounds, np.int64), np.array(members, np.int64)
    cells_before = np.concatenate([[0], np.diff(matrix.indptr)[members].cumsum()])[bounds]

    # Whole numbers take a third less memory as int32, for as long as they fit.
    is_whole = how is Reduction.COUNT or matrix.data.dtype.kind == "i"

    def reduce(span: tuple[int, int]) -> SparseRows:
        start, stop = span
        room = np.minimum(np.diff(cells_before[start : stop + 1]), matrix.n_columns).sum() + 1
        source = matrix.indptr, matrix.indices, matrix.data, bounds[start : stop + 1], members
        indptr, totals = np.zeros(stop - start + 1, np.int64), np.zeros(matrix.n_columns)
        indices, data = np.empty(room, np.int32), np.empty(room, np.int32)
        if not is_whole or _reduce(*source, int(how), totals, indptr, indices, data) >= 2**31:
            data = np.empty(room, np.float64)
            _reduce(*source, int(how), totals, indptr, indices, data)
        for array in (indices, data):
            array.resize(indptr[-1], refcheck=False)
        return SparseRows(indptr, indices, data, matrix.n_columns)

    jobs = blocks(cells_before, max(_CELLS_PER_JOB, matrix.n_columns))
    return SparseRows.stack(run(reduce, jobs, n_jobs), matrix.n_columns)


def reduce_all(matrix: SparseRows, how: Reduction, n_jobs: int | None) -> SparseRows:
    """Reduce every row to one, through partial results so that threads can share the work."""
    spans = blocks(matrix.indptr, max(_CELLS_PER_JOB, 8 * matrix.n_columns))
    bounds = np.array([0, *(stop for _, stop in spans)])
    parts = reduce_groups(matrix, bounds, np.arange(len(matrix)), how, n_jobs)
    if len(parts) == 1:
        return parts
    everything = np.array([0, len(parts)]), np.arange(len(parts))
    return reduce_groups(parts, *everything, merging(how), n_jobs)


def merge_rows(tables: Sequence[SparseRows], groups: Sequence[Array], how: Reduction) -> SparseRows:
    """Reduce the rows of several tables. Each table's `groups` ascend, and name each row's group.

    A few groups are copied together at a time, so that memory holds little but input and result.
    """
    n_columns = max(table.n_columns for table in tables)
    every_group = np.concatenate(groups)
    cells = np.bincount(every_group, np.concatenate([np.diff(table.indptr) for table in tables]))

    def merge(span: tuple[int, int]) -> SparseRows:
        ranges = (each.searchsorted(span) for each in groups)
        stacked = SparseRows.stack(
            [table.rows(*rows) for table, rows in zip(tables, ranges, strict=True)], n_columns
        )
        numbers = every_group[(every_group >= span[0]) & (every_group < span[1])] - span[0]
        bounds = np.concatenate([[0], np.bincount(numbers).cumsum()])
        return reduce_groups(stacked, bounds, np.argsort(numbers, kind="stable"), how, 1)

    spans = blocks(np.concatenate([[0], cells.cumsum()]), max(_CELLS_PER_JOB, n_columns // 2))
    if len(spans) == 1:
        return merge(spans[0])
    return SparseRows.collect(map(merge, spans), int(np.minimum(cells, n_columns).sum()), n_columns)


def merging(how: Reduction) -> Reduction:
    """How the partial results of a reduction are combined."""
    return Reduction.SUM if how is Reduction.COUNT else how


@kernel
def _reduce(
    indptr: Array,
    indices: Array,
    data: Array,
    bounds: Array,
    members: Array,
    how: int,
    totals: Array,
    new_indptr: Array,
    new_indices: Array,
    new_data: Array,
) -> float:
    """Returns the largest total."""
    # A total of exactly +0.0 marks a column that the group has not met; a real zero is -0.0.
    size, largest = 0, 0.0
    for group in range(len(bounds) - 1):
        for member in range(bounds[group], bounds[group + 1]):
            row = members[member]
            for i in range(indptr[row], indptr[row + 1]):
                if i + _LOOK_AHEAD < len(indices):
                    prefetch(totals, indices[at(i + _LOOK_AHEAD)])
                column = indices[at(i)]
                total = totals[at(column)]
                new_indices[at(size)] = column
                size += (total == 0) & (math.copysign(1.0, total) > 0)
                if how == 0:
                    total += 1.0
                else:
                    value = np.float64(data[at(i)])
                    if how == 1 or total == 0:
                        total += value
                    elif value > total:
                        total = value
                    total = total if total != 0 else -0.0
                totals[at(column)] = total
        for i in range(new_indptr[group], size):
            column = at(new_indices[at(i)])
            new_data[at(i)] = totals[column] + 0.0
            largest = totals[column] if totals[column] > largest else largest
            totals[column] = 0.0
        new_indptr[group + 1] = size
    return largest
