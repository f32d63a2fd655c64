"""Linear models of several classes, as plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray, blocks
from termweight._support.caching import Caching
from termweight._support.compiled import LANES, at, int64, kernel, prefetch, sum_rows
from termweight._support.threads import run
from termweight.models.class_weighting import ClassWeighting
from termweight.schemes.weighting import COUNTS_PER_BLOCK
from termweight.statistics.sparse import SparseRows, positions_of

# What is left of a coefficient when a document joins the support vectors and leaves again.
_ROUNDING = 1e-13
# A row is kept dense if it then takes at most this many bytes more than twice its sparse size.
_SHORT_ROW = 32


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
        scores = np.empty((len(counts), len(self.intercepts)))
        if len(scores) == 1:
            self._score_block(weighting, counts, scores)
            return scores

        def score(span: tuple[int, int]) -> None:
            self._score_block(weighting, counts.rows(*span), scores[span[0] : span[1]])

        run(score, blocks(counts.indptr, max(1, COUNTS_PER_BLOCK // weighting.n_divisors)), n_jobs)
        return scores

    def _score_block(self, weighting: ClassWeighting, block: SparseRows, out: FloatArray) -> None:
        """A sum over terms needs no order, so the rows are not sorted as they are for a matrix."""
        if not len(block.data):
            out[:] = self.intercepts
            return
        filled = block.without_empty_rows()
        weights = weighting.shared.unnormalised(filled)
        divisors = weighting.divisors(filled, weights)
        size = len(weights) + 1
        scratch = np.empty(size, np.int64), np.empty(size), np.empty(out.shape[1] + LANES)
        if not _products(
            block.indptr, block.indices, weights, divisors, *self._layout, *scratch, out
        ):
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
        term_offsets = np.require(self.term_offsets, np.float64, "CW")
        return dense_rows, dense, table.indptr, table.indices, table.data, by_model, term_offsets


@kernel
def _products(
    indptr: Array,
    terms: Array,
    weights: Array,
    divisors: Array,
    dense_rows: Array,
    dense: Array,
    starts: Array,
    models: Array,
    coefficients: Array,
    by_model: Array,
    term_offsets: Array,
    listed: Array,
    factors: Array,
    totals: Array,
    out: Array,
) -> bool:
    """Returns whether the divisors are finite.

    `divisors` has a column for each row that is not empty, and one row or one for each model.
    `dense_rows` has each term's row in `dense`, or -1; it is empty if every term has its own.
    """
    n_models, filled, is_finite = out.shape[1], 0, True
    sparse = len(listed) - 1
    for row in range(len(out)):
        # Dense rows are listed from the front, and sparse ones from the back, without a branch.
        n_dense, n_sparse, total, offset = 0, 0, 0.0, 0.0
        for i in range(indptr[row], indptr[row + 1]):
            term, weight = int64(terms[at(i)]), weights[at(i)]
            position = int64(dense_rows[at(term)]) if len(dense_rows) else term
            prefetch(dense, position * n_models)
            prefetch(dense, position * n_models + n_models - 1)
            listed[at(n_dense)], factors[at(n_dense)] = position * n_models, weight
            listed[at(sparse - n_sparse)] = i
            n_dense, n_sparse = n_dense + (position >= 0), n_sparse + (position < 0)
            if len(term_offsets):
                total += weight
                offset += weight * term_offsets[at(term)]
        for k in range(n_sparse):
            j = starts[at(terms[at(listed[at(sparse - k)])])]
            prefetch(models, j)
            prefetch(coefficients, j)
        for lane in range(0, n_models, LANES):
            sum_rows(dense, listed, factors, n_dense, lane, totals)
        for k in range(n_sparse):
            i = listed[at(sparse - k)]
            j, last = starts[at(terms[at(i)])], starts[at(terms[at(i)] + 1)]
            while j < last:
                totals[at(models[at(j)])] += weights[at(i)] * coefficients[at(j)]
                j += 1
        is_filled = indptr[row] < indptr[row + 1]
        for model in range(n_models):
            divisor = divisors[model if len(divisors) > 1 else 0, filled] if is_filled else 0.0
            score = totals[at(model)] * by_model[0, model] + (offset + total * by_model[2, model])
            out[row, model] = (score / divisor if divisor > 0 else 0.0) + by_model[1, model]
            is_finite &= divisor < np.inf
        filled += is_filled
    return is_finite
