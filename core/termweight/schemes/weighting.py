"""From counts to a matrix of weights: local × global ÷ norm, a block of rows at a time."""

import sys
import warnings
from copy import copy
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray, blocks, read_only
from termweight._support.caching import Caching
from termweight._support.compiled import at, int64, kernel, prefetch
from termweight._support.threads import run
from termweight.schemes.global_weights import global_weights
from termweight.schemes.scheme import Part, Scheme
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.sparse import SparseRows, Stacked, parts_of, stacked_indptr
from termweight.statistics.views import Counts, Rows

COUNTS_PER_BLOCK = 1 << 16
_LOOK_AHEAD = 48
_TABULATED_COUNTS = 1024
_NO_TABLE = np.zeros(0)

_TOLERATED_SHARE_OF_EMPTIED_ROWS = 0.05


class Weighted(NamedTuple):
    """The arrays of a CSR matrix with sorted rows. They are new, and may hold zeros."""

    data: Array
    indices: Array
    indptr: Array
    has_zeros: bool


class Weighting(Caching):
    """A scheme, the corpus that it was fitted on, and each term's global weight."""

    def __init__(self, scheme: Scheme, corpus: CorpusStatistics, weights: FloatArray) -> None:
        self.scheme = scheme
        self.corpus = corpus
        self.global_weights = weights

    @staticmethod
    def fit(
        scheme: Scheme, corpus: CorpusStatistics, pos_label: Any = None, n_jobs: int | None = None
    ) -> Weighting:
        if not corpus.n_seen_terms:
            raise ValueError("The training data holds no count at all: every document is empty.")
        return Weighting(scheme, corpus, global_weights(scheme, corpus, pos_label, n_jobs))

    def apply(
        self, counts: Stacked, dtype: Any, n_jobs: int | None = None, with_indices: bool = True
    ) -> Weighted:
        """Weigh every row. `dtype` is float64 or float32. Sorted counts need no new indices."""
        parts, jobs, size = parts_of(counts), [], 0
        for part in parts:
            if part.n_columns != len(self.global_weights):
                raise ValueError(
                    f"Expected {len(self.global_weights)} columns, not {part.n_columns}."
                )
            jobs += [(part, span, size) for span in blocks(part.indptr, COUNTS_PER_BLOCK)]
            size += len(part.data)
        data, indices = np.empty(size, dtype), np.empty(size * with_indices, np.int32)
        largest = _LARGEST[data.itemsize]

        def weigh(job: tuple[SparseRows, tuple[int, int], int]) -> bool:
            part, (start, stop), offset = job
            block = part.rows(start, stop).without_empty_rows().sorted_floats()
            if not len(block):
                return False
            cells = slice(offset + part.indptr[start], offset + part.indptr[stop])
            weights = self.unnormalised(block)
            divisors = self.divisors(block, weights)
            zeros = _divide(block.indptr, weights, divisors, largest, data[cells])
            if zeros < 0:
                raise ValueError(
                    f"The weights of {str(self.scheme)!r} overflow {data.dtype} on these counts, "
                    f"or its normaliser, of {self.scheme.normaliser.entry.provider}, gives a "
                    "divisor that is not above 0."
                )
            if with_indices:
                indices[cells] = block.indices
            return bool(zeros)

        return Weighted(data, indices, stacked_indptr(parts), any(run(weigh, jobs, n_jobs)))

    def local_values(
        self, part: Part, block: SparseRows, whole: SparseRows | None = None
    ) -> FloatArray:
        """One local factor, for a block without empty rows, or for some cells of `whole` ones."""
        counts = Counts(self.corpus, part.traits, block.floats(), whole)
        # The check that `evaluate` adds takes a row out of the block, so it needs whole ones.
        evaluate = part.evaluate if whole is None else part.values
        return part.raised(evaluate(counts, block.data.shape))

    def local_weights(self, block: SparseRows, whole: SparseRows | None = None) -> FloatArray:
        """The product of the local factors."""
        first, *others = self.scheme.local_parts
        weights = self.local_values(first, block, whole)
        for part in others:
            values = self.local_values(part, block, whole)
            with np.errstate(all="ignore"):
                weights = weights * values
        return weights

    def divisors(self, block: SparseRows, weights: FloatArray) -> FloatArray:
        """What the normaliser divides each row by, for a block without empty rows."""
        part = self.scheme.normaliser
        if (order := part.traits.norm_order) is not None:
            return block.row_norms(weights, order) if order else np.ones(len(block))
        rows = Rows(self.corpus, part.traits, block.floats(), weights)
        return np.array(part.evaluate(rows, (len(block),)))

    def unnormalised(self, block: SparseRows, whole: SparseRows | None = None) -> FloatArray:
        """Local × global, for a block without empty rows, or for some cells of `whole` ones."""
        weights = np.empty(len(block.data))
        rest = block.indices, self.term_table, weights
        table = self.local_table
        finite = _multiply(block.data, table, *rest) if len(table) else -1
        if finite < 0:
            local = read_only(np.ascontiguousarray(self.local_weights(block, whole)))
            finite = _multiply(local, _NO_TABLE, *rest)
        if not finite:
            raise ValueError(f"The weights of {str(self.scheme)!r} overflow on these counts.")
        return weights

    @cached_property
    def term_table(self) -> FloatArray:
        """The global weights, or an empty array if all are 1, so that kernels skip the look-up."""
        weights = _NO_TABLE if (self.global_weights == 1).all() else self.global_weights
        return np.require(weights, np.float64, ["C", "W"])

    @cached_property
    def local_table(self) -> FloatArray:
        """The local weight of each small count, or empty if it depends on more."""
        if not all(part.traits.tf_only for part in self.scheme.local_parts):
            return _NO_TABLE
        counts = np.arange(1.0, _TABULATED_COUNTS)
        block = SparseRows(np.array([0, len(counts)]), np.zeros(len(counts)), counts, 1)
        return np.append(0.0, self.local_weights(block))


_LARGEST = {4: float(np.finfo(np.float32).max), 8: float(np.finfo(np.float64).max)}


@kernel
def _multiply(local: Array, table: Array, columns: Array, by_column: Array, out: Array) -> int:
    """Returns whether all is finite, or -1 if `local` holds a count that the table lacks."""
    finite = 1
    for i in range(len(local)):
        value = np.float64(local[at(i)])
        if len(table):
            if not (value < len(table) and int64(value) == value):
                return -1
            value = table[at(int64(value))]
        if len(by_column):
            if i + _LOOK_AHEAD < len(columns):
                prefetch(by_column, int64(columns[at(i + _LOOK_AHEAD)]))
            value *= by_column[at(columns[at(i)])]
        finite &= int64(abs(value) < np.inf)
        out[at(i)] = value
    return finite


@kernel
def _divide(indptr: Array, weights: Array, divisors: Array, largest: float, out: Array) -> int:
    """Returns how many results are zero, or -1 if any is out of range."""
    zeros = faults = 0
    for row in range(len(divisors)):
        divisor = divisors[row]
        for i in range(indptr[row], indptr[row + 1]):
            weight = weights[at(i)]
            value = weight / divisor if weight != 0 else 0.0
            out[at(i)] = value
            zeros += out[at(i)] == 0
            faults += not abs(value) <= largest
        faults += not 0 <= divisor < np.inf
    return -1 if faults else zeros


def csr_type() -> Any:
    """The class that scikit-learn's `sparse_interface` asks for."""
    # The setting can only have been changed if scikit-learn is loaded.
    settings = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}
    return sp.csr_array if settings.get("sparse_interface") == "sparray" else sp.csr_matrix


def weighted_matrix(
    weighting: Weighting, counts: Stacked, dtype: Any = np.float64, n_jobs: int | None = None
) -> Any:
    """CSR with sorted rows and no stored zeros, of the type that scikit-learn is set to give."""
    data, indices, indptr, has_zeros = weighting.apply(counts, dtype, n_jobs)
    kind = csr_type()
    index_type = np.int32 if len(data) < 2**31 else np.int64
    n_rows, n_columns = len(indptr) - 1, len(weighting.global_weights)
    # SciPy's constructor takes longer than all our work on one short document.
    matrix = copy(_empty_row(kind, n_columns)) if n_rows == 1 else kind((n_rows, n_columns))
    matrix.data = data
    matrix.indices = indices.astype(index_type, copy=False)
    matrix.indptr = indptr.astype(index_type)
    if has_zeros:
        matrix.eliminate_zeros()
    matrix.has_canonical_format = True
    return matrix


@lru_cache(maxsize=64)
def _empty_row(kind: type, n_columns: int) -> Any:
    return kind((1, n_columns))


def warn_if_emptied(
    weighting: Weighting, counts: Stacked, matrix: Any, stacklevel: int = 3
) -> None:
    parts = parts_of(counts)
    if matrix.nnz == sum(len(part.data) for part in parts):
        return
    filled = np.count_nonzero(np.diff(stacked_indptr(parts)))
    emptied = filled - np.count_nonzero(np.diff(matrix.indptr))
    if emptied > _TOLERATED_SHARE_OF_EMPTIED_ROWS * filled:
        warnings.warn(
            f"The scheme {str(weighting.scheme)!r} empties {emptied} of {filled} non-empty rows "
            f"({emptied / filled:.0%}): it gives all their terms the weight 0.",
            UserWarning,
            stacklevel=stacklevel,
        )
