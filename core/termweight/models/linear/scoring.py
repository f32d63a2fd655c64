"""Linear models of several classes, as plain arrays."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray, blocks, read_only
from termweight._support.caching import Caching
from termweight._support.compiled import LANES, at, int64, kernel, prefetch, sum_rows
from termweight._support.threads import run
from termweight.models.linear.class_weighting import ClassWeighting
from termweight.schemes.weighting import COUNTS_PER_BLOCK
from termweight.statistics.sparse import SparseRows, positions_of

# What is left of a coefficient when a document joins the support vectors and leaves again.
_ROUNDING = 1e-13
# A row is kept dense if it then takes at most this many bytes more than twice its sparse size.
_SHORT_ROW = 32
# A large model is not in the cache, so its terms are asked for this many early.
_AHEAD = 64
_INT32 = np.dtype(np.int32)
_UNWEIGHED = np.zeros(0), np.zeros((0, 0))
_NO_TABLES = read_only(np.zeros(0, _INT32)), np.zeros(0), np.zeros(0), False


class Hyperplane(NamedTuple):
    """One class's model. Its coefficients are `scale * values` in `columns`, and 0 elsewhere."""

    columns: Array
    values: Array
    scale: float
    intercept: float

    @staticmethod
    def from_dense(coefficients: FloatArray, intercept: float, levels: int | None) -> Hyperplane:
        """With `levels`, each is rounded to one of so many steps on either side of 0."""
        largest = float(np.abs(coefficients).max(initial=0))
        scale = largest / levels if levels and largest else 1.0
        columns = np.flatnonzero(
            np.abs(coefficients) > (scale / 2 if levels else _ROUNDING * largest)
        )
        values = coefficients[columns]
        if levels:
            values = np.rint(values / scale).astype(np.int8)
        return Hyperplane(columns.astype(np.int32), values, scale, float(intercept))


@attrs.frozen(eq=False, slots=False)
class LinearModels(Caching):
    """Model k's coefficient of term t is `scales[k] * coefficients[t, k]`.

    The coefficients include the table of a `ClassWeighting`, so that one pass over a document's
    shared weights serves every class. Naive Bayes has none that is 0, but most are the sum of
    `term_offsets[t]` and `model_offsets[k]`, so it keeps only what is added to those.
    """

    coefficients: SparseRows
    scales: FloatArray
    intercepts: FloatArray
    term_offsets: FloatArray = attrs.field(factory=lambda: np.zeros(0))
    model_offsets: FloatArray = attrs.field(factory=lambda: np.zeros(0))

    @staticmethod
    def from_hyperplanes(planes: Sequence[Hyperplane], n_terms: int) -> LinearModels:
        columns, values, scales, intercepts = zip(*planes, strict=True)
        cells = np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, values)])
        rows = sp.csc_matrix(cells, (n_terms, len(planes))).tocsr()
        coefficients = SparseRows(rows.indptr, rows.indices, rows.data, len(planes), True)
        return LinearModels(coefficients, np.array(scales), np.array(intercepts))

    @property
    def is_naive_bayes(self) -> bool:
        return bool(len(self.model_offsets))

    def cells(self) -> Any:
        """A `coo_array` of shape (terms, models), without the offsets."""
        cells = self.coefficients.to_scipy().tocoo()
        return sp.coo_array((cells.data * self.scales[cells.col], cells.coords), cells.shape)

    def of_terms(self, terms: Array) -> FloatArray:
        """The coefficients, of shape (terms, models)."""
        dense: FloatArray = self.coefficients.to_scipy()[terms].toarray() * self.scales
        if self.is_naive_bayes:
            dense += self.term_offsets[terms, None] + self.model_offsets
        return dense

    def scores(
        self, weighting: ClassWeighting, counts: SparseRows, n_jobs: int | None
    ) -> FloatArray:
        """Of shape (rows, models)."""
        scores = np.empty((len(counts.indptr) - 1, len(self.intercepts)))
        if len(scores) == 1:
            self._score_block(weighting, counts, scores)
            return scores

        def score(span: tuple[int, int]) -> None:
            self._score_block(weighting, counts.rows(*span), scores[span[0] : span[1]])

        run(score, blocks(counts.indptr, max(1, COUNTS_PER_BLOCK // weighting.n_divisors)), n_jobs)
        return scores

    def _score_block(self, weighting: ClassWeighting, block: SparseRows, out: FloatArray) -> None:
        """A sum over terms needs no order, so the rows are not sorted as they are for a matrix."""
        counts, tables = block.data, weighting.tables
        size = len(counts) + 1
        scratch = np.empty(size, np.int64), np.empty(size + out.shape[1] + LANES)
        arguments = block.indptr, block.indices, *self._layout, *scratch, out
        if (
            tables
            and counts.dtype == _INT32
            and _products(counts, *tables, *_UNWEIGHED, *arguments)
        ):
            return
        if not len(counts):
            out[:] = self.intercepts
            return
        filled = block.without_empty_rows()
        weights = weighting.shared.unnormalised(filled)
        if not _products(*_NO_TABLES, weights, weighting.divisors(filled, weights), *arguments):
            raise ValueError(f"The weights of {str(weighting.scheme)!r} overflow on these counts.")

    @cached_property
    def _layout(self) -> tuple[Array, ...]:
        """The kernel's arguments. Fuller rows are spelt out, as that is far quicker to add up."""
        table, n_models = self.coefficients, len(self.intercepts)
        item = table.data.itemsize
        is_dense = n_models * item <= 2 * (item + 4) * np.diff(table.indptr) + _SHORT_ROW
        rows, matrix = np.flatnonzero(is_dense), table.to_scipy()
        dense = np.zeros(len(rows) * n_models + LANES, table.data.dtype)
        chosen = matrix if is_dense.all() else matrix[rows]
        chosen.toarray(out=dense[:-LANES].reshape(len(rows), n_models))
        dense_rows = np.zeros(0, np.int32) if is_dense.all() else positions_of(rows, len(table))
        by_model = np.zeros((3, n_models))
        by_model[0], by_model[1] = self.scales, self.intercepts
        by_model[2, : len(self.model_offsets)] = self.model_offsets
        term_offsets = np.require(self.term_offsets, np.float64, ["C", "W"])
        return dense_rows, dense, table.indptr, table.indices, table.data, by_model, term_offsets


@kernel
def _products(
    counts: Array,
    by_count: Array,
    by_term: Array,
    is_normalised: bool,
    weights: Array,
    divisors: Array,
    indptr: Array,
    terms: Array,
    dense_rows: Array,
    dense: Array,
    starts: Array,
    models: Array,
    coefficients: Array,
    by_model: Array,
    term_offsets: Array,
    listed: Array,
    factors: Array,
    out: Array,
) -> bool:
    """Reads the counts and a weighting's tables, or else `weights` and `divisors`.

    `divisors` has a column for each row that is not empty, and one row or one for each model.
    `dense_rows` has each term's row in `dense`, or -1; it is empty if every term has its own.
    Returns False on a count beyond the table, or a norm that is out of range.
    """
    n_models, filled, back, totals = out.shape[1], 0, len(terms), factors[len(listed) :]
    for row in range(len(out)):
        # Terms with dense rows are listed from the front, and the others from the back.
        n_dense, n_sparse, total, offset, squares = 0, 0, 0.0, 0.0, 0.0
        for i in range(indptr[row], indptr[row + 1]):
            if i + _AHEAD < len(terms):
                soon = int64(terms[at(i + _AHEAD)])
                prefetch(by_term, soon * (len(by_term) > 0))
                prefetch(term_offsets, soon * (len(term_offsets) > 0))
                prefetch(dense_rows, soon * (len(dense_rows) > 0))
            term = int64(terms[at(i)])
            position = int64(dense_rows[at(term)]) if len(dense_rows) else term
            prefetch(dense, position * n_models)
            prefetch(dense, position * n_models + (n_models - 1 | LANES - 1))
            if len(weights):
                weight = weights[at(i)]
            elif at(counts[at(i)]) < at(len(by_count)):
                weight = by_count[at(counts[at(i)])] * (by_term[at(term)] if len(by_term) else 1.0)
            else:
                return False
            listed[at(n_dense)], factors[at(n_dense)] = position * n_models, weight
            listed[at(back - n_sparse)], factors[at(back - n_sparse)] = term, weight
            n_dense, n_sparse = n_dense + (position >= 0), n_sparse + (position < 0)
            squares += weight * weight
            if len(term_offsets):
                total += weight
                offset += weight * term_offsets[at(term)]
        for k in range(back - n_sparse + 1, back + 1):
            prefetch(models, starts[at(listed[at(k)])])
            prefetch(coefficients, starts[at(listed[at(k)])])
        for lane in range(0, n_models, LANES):
            sum_rows(dense, listed, factors, n_dense, lane, totals)
        for k in range(back - n_sparse + 1, back + 1):
            j, last = starts[at(listed[at(k)])], starts[at(listed[at(k)] + 1)]
            while j < last:
                totals[at(models[at(j)])] += factors[at(k)] * coefficients[at(j)]
                j += 1
        is_filled, divisor = n_dense + n_sparse > 0, math.sqrt(squares) if is_normalised else 1.0
        if is_filled and not (len(weights) or 1e-280 < squares < 1e280):
            return False
        for model in range(n_models):
            if is_filled and len(weights):
                divisor = divisors[model if len(divisors) > 1 else 0, filled]
                if divisor == np.inf:
                    return False
            score = totals[at(model)] * by_model[0, model] + (offset + total * by_model[2, model])
            out[row, model] = (score / divisor if divisor > 0 else 0.0) + by_model[1, model]
        filled += is_filled
    return True
