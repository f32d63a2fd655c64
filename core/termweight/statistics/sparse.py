"""A bare CSR matrix for the kernels, and the ways to rearrange one."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, read_only
from termweight._support.compiled import at, int64, kernel

_DIGIT_BITS, _POSITION_BITS = 11, 20
# So many rows, or cells, are sorted together, so that they stay in the processor's cache.
_SORTED_ROWS, _SORTED_CELLS = 1 << 10, 1 << 13
_NORM, _SUM, _MAX = range(3)


class SparseRows:
    """CSR arrays with no stored zero and no repeated cell. Rows are sorted only if `is_sorted`.

    The arrays are read-only views, which protects the caller's data and gives each kernel one
    signature to compile. Counts that come straight from text have `n_read`: how many terms each
    document has, with those that have no column.
    """

    __slots__ = ("data", "indices", "indptr", "is_sorted", "n_columns", "n_read")

    def __init__(
        self,
        indptr: Array,
        indices: Array,
        data: Array,
        n_columns: int,
        is_sorted: bool = False,
        n_read: Any = None,
    ) -> None:
        self.indptr = read_only(np.ascontiguousarray(indptr, np.int64))
        self.indices = read_only(np.ascontiguousarray(indices, np.int32))
        self.data = read_only(np.ascontiguousarray(data))
        self.n_columns = n_columns
        self.is_sorted = is_sorted
        self.n_read = n_read

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        SparseRows.__init__(self, **state)

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @staticmethod
    def stack(parts: Sequence[SparseRows], n_columns: int) -> SparseRows:
        if len(parts) == 1:
            only = parts[0]
            if only.n_columns == n_columns:
                return only
            return SparseRows(only.indptr, only.indices, only.data, n_columns, only.is_sorted)
        return SparseRows.collect(parts, sum(len(part.data) for part in parts), n_columns)

    @staticmethod
    def collect(parts: Iterable[SparseRows], room: int, n_columns: int) -> SparseRows:
        """Stack parts of about `room` cells in all, holding none longer than it takes to copy."""
        offsets, size = [np.zeros(1, np.int64)], 0
        indices, data = np.empty(room, np.int32), np.empty(0, np.int32)
        for part in parts:
            cells = slice(size, size + len(part.data))
            if cells.stop > room:
                room = cells.stop + size // 8
                for array in (indices, data):
                    array.resize(room, refcheck=False)
            data = _widened(data, size, room, part.data.dtype)
            indices[cells], data[cells] = part.indices, part.data
            offsets.append(part.indptr[1:] + size)
            size = cells.stop
        for array in (indices, data):
            array.resize(size, refcheck=False)
        return SparseRows(np.concatenate(offsets), indices, data, n_columns)

    def rows(self, start: int, stop: int) -> SparseRows:
        if start == 0 and stop == len(self):
            return self
        first, last = self.indptr[start], self.indptr[stop]
        indptr = self.indptr[start : stop + 1] - first
        return SparseRows(
            indptr, self.indices[first:last], self.data[first:last], self.n_columns, self.is_sorted
        )

    def take(self, rows: Array) -> SparseRows:
        taken = self.to_scipy()[np.asarray(rows)]
        return SparseRows(taken.indptr, taken.indices, taken.data, self.n_columns, self.is_sorted)

    def renumbered(self, columns: Array, n_columns: int) -> SparseRows:
        """Move column j to `columns[j]`, or drop it where that is negative."""
        indptr = np.zeros(len(self) + 1, np.int64)
        indices, data = np.empty_like(self.indices), np.empty_like(self.data)
        moves = read_only(np.ascontiguousarray(columns, np.int32))
        size = _renumber(self.indptr, self.indices, self.data, moves, indptr, indices, data)
        for array in (indices, data):
            array.resize(size, refcheck=False)
        return SparseRows(indptr, indices, data, n_columns)

    def select(self, columns: Array) -> SparseRows:
        """These columns alone, in this order."""
        return self.renumbered(positions_of(columns, self.n_columns), len(columns))

    def floats(self) -> SparseRows:
        """The same cells as float64."""
        if self.data.dtype == np.float64:
            return self
        data = self.data.astype(np.float64)
        return SparseRows(self.indptr, self.indices, data, self.n_columns, self.is_sorted)

    def sorted_floats(self) -> SparseRows:
        """The same cells as float64, in column order. Meant for blocks that fit the cache."""
        if self.is_sorted:
            return self.floats()
        size, bits = len(self.indices), max(1, (self.n_columns - 1).bit_length())
        passes = -(-bits // min(_DIGIT_BITS, max(4, size.bit_length())))
        digit = -(-bits // passes)
        indices, data = np.empty(size, np.int32), np.empty(size)
        scratch = np.empty(2 * size + (2 << digit) + _SORTED_ROWS, np.int64)
        _sort_rows(self.indptr, self.indices, self.data, passes, digit, scratch, indices, data)
        return SparseRows(self.indptr, indices, data, self.n_columns, is_sorted=True)

    def without_empty_rows(self) -> SparseRows:
        if len(self) == 1 and len(self.data):
            return self
        filled = self.indptr[1:] > self.indptr[:-1]
        if filled.all():
            return self
        indptr = np.append(0, self.indptr[1:][filled])
        return SparseRows(indptr, self.indices, self.data, self.n_columns, self.is_sorted)

    def row_norms(self, values: Array, order: float = 2) -> Array:
        """Each row's norm, of order 1, 2 or infinity, if it held `values`."""
        if order == 2:
            return self._per_row(values, _NORM)
        return self._per_row(np.abs(values), _SUM if order == 1 else _MAX)

    def row_sums(self, values: Array) -> Array:
        """Each row's sum, if it held `values`."""
        return self._per_row(values, _SUM)

    def row_maxima(self, values: Array) -> Array:
        """Each row's largest, if it held `values`."""
        return self._per_row(values, _MAX)

    def _per_row(self, values: Array, how: int) -> Array:
        if values.shape != self.data.shape:
            raise ValueError(f"expected values of shape {self.data.shape}, not {values.shape}")
        results = np.empty(len(self))
        _reduce_rows(self.indptr, read_only(np.ascontiguousarray(values, np.float64)), how, results)
        return results

    def to_scipy(self) -> Any:
        """A `csr_array` that shares these read-only arrays."""
        fits = len(self.indices) <= np.iinfo(np.int32).max
        indptr = self.indptr.astype(np.int32) if fits else self.indptr
        return sp.csr_array((self.data, self.indices, indptr), shape=(len(self), self.n_columns))


# One matrix, or its rows in parts that need not be copied together.
type Stacked = SparseRows | Sequence[SparseRows]


def parts_of(matrix: Stacked) -> Sequence[SparseRows]:
    return [matrix] if isinstance(matrix, SparseRows) else matrix


def stacked_indptr(parts: Sequence[SparseRows]) -> Array:
    if len(parts) == 1:
        return parts[0].indptr
    return read_only(np.concatenate([[0], *(np.diff(part.indptr) for part in parts)]).cumsum())


def positions_of(chosen: Array, size: int) -> Array:
    """For each of `size` items, its position in `chosen`, or -1."""
    positions = np.full(size, -1, np.int32)
    positions[chosen] = np.arange(len(chosen), dtype=np.int32)
    return positions


def _widened(data: Array, used: int, room: int, other: np.dtype[Any]) -> Array:
    """`data` if it has the room and can hold the other type, or else a copy that does."""
    dtype = np.result_type(data.dtype, other) if used else other
    if len(data) == room and dtype == data.dtype:
        return data
    wider = np.empty(room, dtype)
    wider[:used] = data[:used]
    return wider


@kernel
def _renumber(
    indptr: Array,
    indices: Array,
    data: Array,
    columns: Array,
    new_indptr: Array,
    new_indices: Array,
    new_data: Array,
) -> int:
    size = 0
    for row in range(len(indptr) - 1):
        for i in range(indptr[row], indptr[row + 1]):
            column = columns[at(indices[at(i)])]
            new_indices[at(size)] = column
            new_data[at(size)] = data[at(i)]
            size += column >= 0
        new_indptr[row + 1] = size
    return size


@kernel
def _sort_rows(
    indptr: Array,
    indices: Array,
    data: Array,
    passes: int,
    digit: int,
    scratch: Array,
    new_indices: Array,
    new_data: Array,
) -> None:
    """Radix-sort a few rows' cells by column, then deal them back to their rows.

    Unlike a comparison sort of each row, this has no branch for the processor to guess at. A key
    holds a cell's column, its row among the few, and its position among their cells.
    """
    n_buckets, low, row = 1 << digit, _POSITION_BITS, 0
    mask, cursors = n_buckets - 1, 2 * n_buckets
    while row < len(indptr) - 1:
        first, first_row = indptr[at(row)], row
        row += 1
        while row < len(indptr) - 1 and row - first_row < _SORTED_ROWS:
            if indptr[at(row + 1)] - first > _SORTED_CELLS:
                break
            row += 1
        size, row_mask = indptr[at(row)] - first, (_SORTED_ROWS - 1) * (row - first_row > 1)
        source = cursors + _SORTED_ROWS
        target, buckets, counted = source + size, 0, n_buckets
        for bucket in range(n_buckets):
            scratch[at(bucket)] = 0
        for member in range(row - first_row):
            scratch[at(cursors + member)] = indptr[at(first_row + member)]
            for i in range(indptr[at(first_row + member)], indptr[at(first_row + member + 1)]):
                column = int64(indices[at(i)])
                scratch[at(source + i - first)] = column << 32 | member << low | i - first
                scratch[at(column & mask)] += 1
        for step in range(passes):
            position = target
            for bucket in range(n_buckets):
                count, scratch[at(counted + bucket)] = scratch[at(buckets + bucket)], 0
                scratch[at(buckets + bucket)], position = position, position + count
            for i in range(source, source + size):
                key = scratch[at(i)]
                rest = key >> 32 + step * digit
                position = scratch[at(buckets + (rest & mask))]
                scratch[at(buckets + (rest & mask))] = position + 1
                scratch[at(position)] = key
                if step + 1 < passes:
                    scratch[at(counted + (rest >> digit & mask))] += 1
            source, target, buckets, counted = target, source, counted, buckets
        for i in range(source, source + size):
            key = scratch[at(i)]
            member = key >> low & row_mask
            position = scratch[at(cursors + member)]
            scratch[at(cursors + member)] = position + 1
            new_indices[at(position)] = key >> 32
            new_data[at(position)] = data[at(first + (key & 0xFFFFFFFF ^ member << low))]


@kernel
def _reduce_rows(indptr: Array, values: Array, how: int, results: Array) -> None:
    for row in range(len(results)):
        total, scale, largest = 0.0, 1.0, -np.inf
        for i in range(indptr[row], indptr[row + 1]):
            value = values[at(i)]
            total += value * value if how == _NORM else value
            largest = value if value > largest else largest
        if how != _NORM:
            # A NaN among the values shows in their sum, and must show in their largest too.
            results[row] = largest if how == _MAX and total == total else total
            continue
        if not 1e-280 < total < 1e280:
            total, scale = 0.0, 2.0**600 if total < 1 else 2.0**-600
            for i in range(indptr[row], indptr[row + 1]):
                total += (values[at(i)] * scale) * (values[at(i)] * scale)
        results[row] = math.sqrt(total) / scale
