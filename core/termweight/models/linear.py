"""Linear models of several classes, as plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray, blocks
from termweight._support.compiled import at, kernel, prefetch
from termweight._support.threads import run
from termweight.models.class_weighting import ClassWeighting
from termweight.schemes.weighting import COUNTS_PER_BLOCK
from termweight.statistics.sparse import SparseRows

# What is left of a coefficient when a document joins the support vectors and leaves again.
_ROUNDING = 1e-13
# A large model is not in the cache, so its rows are asked for this many terms early.
_AHEAD = 8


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


@attrs.frozen(eq=False)
class LinearModels:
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
        scores = np.zeros((len(counts), len(self.intercepts)))

        def score(span: tuple[int, int]) -> None:
            self._score_block(weighting, counts.rows(*span), scores[span[0] : span[1]])

        size = max(1, COUNTS_PER_BLOCK // weighting.n_divisors)
        run(score, [(0, 1)] if len(counts) == 1 else blocks(counts.indptr, size), n_jobs)
        scores += self.intercepts
        return scores

    def _score_block(self, weighting: ClassWeighting, block: SparseRows, out: FloatArray) -> None:
        """A sum over terms needs no order, so the rows are not sorted as they are for a matrix."""
        if not len(block.data):
            return
        filled = block.without_empty_rows()
        filled = SparseRows(
            filled.indptr, filled.indices, filled.data.astype(float), block.n_columns
        )
        weights = weighting.shared.unnormalised(filled)
        document = block.indptr, block.indices, weights, weighting.divisors(filled, weights)
        table = self.coefficients.indptr, self.coefficients.indices, self.coefficients.data
        _products(*document, *table, self.scales, self.term_offsets, self.model_offsets, out)


@kernel
def _products(
    indptr: Array,
    terms: Array,
    weights: Array,
    divisors: Array,
    starts: Array,
    models: Array,
    coefficients: Array,
    scales: Array,
    term_offsets: Array,
    model_offsets: Array,
    out: Array,
) -> None:
    """`divisors` has a column for each row that is not empty, and one row or one for each model."""
    filled = 0
    for row in range(len(out)):
        if indptr[row] == indptr[row + 1]:
            continue
        total = offset = 0.0
        for i in range(indptr[row], indptr[row + 1]):
            if i + 2 * _AHEAD < len(terms):
                prefetch(starts, np.int64(terms[at(i + 2 * _AHEAD)]))
                soon = starts[at(terms[at(i + _AHEAD)])]
                prefetch(models, soon)
                prefetch(coefficients, soon)
            term, weight = terms[at(i)], weights[at(i)]
            j, last = starts[at(term)], starts[at(term + 1)]
            while j < last:
                out[at(row), at(models[at(j)])] += weight * coefficients[at(j)]
                j += 1
            if len(term_offsets):
                total += weight
                offset += weight * term_offsets[at(term)]
        for model in range(out.shape[1]):
            score = out[row, model] * scales[model]
            if len(term_offsets):
                score += offset + total * model_offsets[model]
            divisor = divisors[model if len(divisors) > 1 else 0, filled]
            out[row, model] = score / divisor if divisor > 0 else 0.0
        filled += 1
