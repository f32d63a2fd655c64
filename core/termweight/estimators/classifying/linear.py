"""Linear models of several classes, as plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray, blocks, read_only
from termweight._support.compiled import at, kernel
from termweight._support.intrinsics import prefetch
from termweight._support.threads import run
from termweight.estimators.classifying.class_weighting import ClassWeighting, shared_part
from termweight.estimators.classifying.svm import Hyperplane
from termweight.schemes.weighting import COUNTS_PER_BLOCK, Weighting
from termweight.statistics.sparse import SparseRows

# A large model is not in the cache, so its rows are asked for this many terms early.
_AHEAD = 8


@attrs.frozen(eq=False)
class LinearModels:
    """`coefficients` has a sparse row for each term and a column for each model.

    Under a `ClassWeighting` they include its `table`, so that one pass over a document's shared
    weights serves every class. With `places`, terms share rows: term t has the row `places[t]`.
    """

    coefficients: SparseRows
    intercepts: FloatArray
    places: Array | None = None

    @staticmethod
    def of(planes: Sequence[Hyperplane], weighting: Weighting | ClassWeighting) -> LinearModels:
        values = [plane.values for plane in planes]
        if isinstance(weighting, ClassWeighting):
            for model, plane in enumerate(planes):
                values[model] = (
                    plane.values * weighting.table[model, weighting.places[plane.columns]]
                )
        indptr = np.cumsum([0, *map(len, values)])
        cells = np.concatenate(values), np.concatenate([plane.columns for plane in planes]), indptr
        by_term = sp.csc_matrix(cells, (weighting.corpus.statistics.n_terms, len(planes))).tocsr()
        return LinearModels(_rows(by_term), np.array([plane.intercept for plane in planes]))

    @staticmethod
    def of_table(table: FloatArray, places: Array) -> LinearModels:
        """Model k's coefficient of term t is `table[k, places[t]]`. There are no intercepts."""
        return LinearModels(_rows(sp.csr_matrix(table.T)), np.zeros(len(table)), places)

    def of_terms(self, columns: Array) -> Any:
        """A `csr_array` of shape (columns, models)."""
        return self.coefficients.to_scipy()[
            columns if self.places is None else self.places[columns]
        ]

    def scores(
        self, weighting: Weighting | ClassWeighting, counts: SparseRows, n_jobs: int | None
    ) -> FloatArray:
        """Of shape (rows, models)."""
        scores = np.zeros((len(counts), len(self.intercepts)))
        if len(counts) == 1:
            self._score_block(weighting, counts, scores)
        else:
            copies = len(self.intercepts) if isinstance(weighting, ClassWeighting) else 1
            spans = blocks(counts.indptr, max(1, COUNTS_PER_BLOCK // copies))

            def score(span: tuple[int, int]) -> None:
                self._score_block(weighting, counts.rows(*span), scores[span[0] : span[1]])

            run(score, spans, n_jobs)
        scores += self.intercepts
        return scores

    def _score_block(
        self, weighting: Weighting | ClassWeighting, block: SparseRows, out: FloatArray
    ) -> None:
        """A sum over terms needs no order, so the rows are not sorted as they are for a matrix."""
        if not len(block.data):
            return
        filled = block.without_empty_rows()
        filled = SparseRows(
            filled.indptr, filled.indices, filled.data.astype(float), block.n_columns
        )
        weights = shared_part(weighting).unnormalised(filled)
        divisors = weighting.divisors(filled, weights).reshape(-1, len(filled))
        rows = block.indices if self.places is None else read_only(self.places.take(block.indices))
        table = self.coefficients
        _products(
            block.indptr, rows, weights, divisors, table.indptr, table.indices, table.data, out
        )


def _rows(matrix: Any) -> SparseRows:
    return SparseRows(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1], is_sorted=True)


@kernel
def _products(
    indptr: Array,
    terms: Array,
    weights: Array,
    divisors: Array,
    starts: Array,
    models: Array,
    coefficients: Array,
    out: Array,
) -> None:
    """`divisors` has a column for each row that is not empty, and one row or one for each model."""
    filled = 0
    for row in range(len(out)):
        if indptr[row] == indptr[row + 1]:
            continue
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
        for model in range(out.shape[1]):
            divisor = divisors[model if len(divisors) > 1 else 0, filled]
            out[row, model] = out[row, model] / divisor if divisor > 0 else 0.0
        filled += 1
