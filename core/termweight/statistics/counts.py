"""Checking a user's count matrix and putting it in the engine's form."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, blocks
from termweight._support.compiled import at, kernel
from termweight._support.threads import run
from termweight.statistics.sparse import SparseRows

SMALLEST_COUNT, LARGEST_COUNT = 1e-100, 1e100
_KERNEL_TYPES = (np.dtype(np.float64), np.dtype(np.int64), np.dtype(np.int32), np.dtype("f4"))
_BLOCK = 1 << 19
_ODD_VALUE, _ODD_COLUMN, _UNSORTED = 1, 2, 4


def as_counts(matrix: Any, n_jobs: int | None = None) -> SparseRows:
    """Check a numeric 2-D array or sparse matrix. Its arrays are shared but never written to."""
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"Counts must be real numbers, not {matrix.dtype}.")
    if matrix.shape[1] > np.iinfo(np.int32).max:
        raise ValueError(f"A count matrix has at most 2**31 - 1 columns, not {matrix.shape[1]}.")
    csr = _as_csr(matrix)
    counts = _unchecked(csr)
    findings = _inspect(counts, n_jobs)
    if findings & _ODD_COLUMN:
        raise _damaged()
    if findings & _ODD_VALUE:
        _refuse_bad_values(counts)
    if findings & _ODD_VALUE or (findings & _UNSORTED and _has_repeats(counts, n_jobs)):
        csr = counts.to_scipy().astype(np.float64, copy=False).copy()
        csr.sum_duplicates()
        csr.eliminate_zeros()
        counts = _unchecked(csr)
        _refuse_bad_values(counts)
        findings = 0
    counts.is_sorted = not findings
    return counts


def _damaged() -> ValueError:
    return ValueError("The sparse matrix is damaged: its indices don't fit its shape.")


def _as_csr(matrix: Any) -> Any:
    if not sp.issparse(matrix):
        return sp.csr_array(matrix if matrix.dtype in _KERNEL_TYPES else matrix.astype(np.float64))
    if matrix.format == "coo":
        # Conversion adds up repeated cells, which would wrap around in a small integer type.
        values = matrix.data.astype(np.float64)
        return sp.coo_array((values, (matrix.row, matrix.col)), shape=matrix.shape).tocsr()
    return matrix.tocsr()


def _unchecked(csr: Any) -> SparseRows:
    indptr, size = csr.indptr, csr.indptr[-1]
    indices, data = csr.indices[:size], csr.data[:size]
    if indptr[0] or min(len(indices), len(data)) != size or (indptr[1:] < indptr[:-1]).any():
        raise _damaged()
    if data.dtype not in _KERNEL_TYPES:
        data = data.astype(np.float64)
    if indices.dtype != np.int32:
        indices = indices.clip(-1, csr.shape[1])
    return SparseRows(indptr, indices, data, csr.shape[1])


def _inspect(counts: SparseRows, n_jobs: int | None) -> int:
    def inspect(span: tuple[int, int]) -> int:
        indptr = counts.indptr[span[0] : span[1] + 1]
        return int(_findings(indptr, counts.indices, counts.data, counts.n_columns))

    return int(np.bitwise_or.reduce(run(inspect, blocks(counts.indptr, _BLOCK), n_jobs)))


def _has_repeats(counts: SparseRows, n_jobs: int | None) -> bool:
    def search(span: tuple[int, int]) -> bool:
        indptr = counts.indptr[span[0] : span[1] + 1]
        return bool(_repeats(indptr, counts.indices, np.zeros(counts.n_columns, np.int32)))

    return any(run(search, blocks(counts.indptr, max(_BLOCK, counts.n_columns)), n_jobs))


def _refuse_bad_values(counts: SparseRows) -> None:
    values = counts.data.astype(np.float64, copy=False)
    good = (values == 0) | ((values >= SMALLEST_COUNT) & (values <= LARGEST_COUNT))
    if good.all():
        return
    first = int(good.argmin())
    value = values[first]
    row = np.searchsorted(counts.indptr, first, side="right") - 1
    where = f"row {row}, column {counts.indices[first]}"
    if not np.isfinite(value):
        raise ValueError(f"The counts contain {'NaN' if np.isnan(value) else 'infinity'}: {where}.")
    if value < 0:
        raise ValueError(f"Negative values in data: counts can't be negative; {where} is {value}.")
    raise ValueError(
        f"A count must be 0 or in the range {SMALLEST_COUNT} to {LARGEST_COUNT}; "
        f"{where} is {value}."
    )


@kernel
def _findings(indptr: Array, indices: Array, data: Array, n_columns: int) -> int:
    first, last = indptr[0], indptr[-1]
    odd_values = odd_columns = descents = 0
    for i in range(first, last):
        value, column = np.float64(data[at(i)]), indices[at(i)]
        odd_values += not ((value >= SMALLEST_COUNT) & (value <= LARGEST_COUNT))
        odd_columns += (column < 0) | (column >= n_columns)
    for i in range(first + 1, last):
        descents += indices[at(i)] <= indices[at(i - 1)]
    for row in range(len(indptr) - 1):
        start = indptr[row]
        if first < start < indptr[row + 1]:
            descents -= indices[start] <= indices[start - 1]
    return (
        _ODD_VALUE * (odd_values > 0) + _ODD_COLUMN * (odd_columns > 0) + _UNSORTED * (descents > 0)
    )


@kernel
def _repeats(indptr: Array, indices: Array, last_row: Array) -> bool:
    for row in range(1, len(indptr)):
        for i in range(indptr[row - 1], indptr[row]):
            column = at(indices[at(i)])
            if last_row[column] == row:
                return True
            last_row[column] = row
    return False
