"""Linear models of several classes, as plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray, blocks, read_only
from termweight._support.compiled import at, kernel
from termweight._support.threads import run
from termweight.estimators.classifying.class_weighting import ClassWeighting
from termweight.estimators.classifying.svm import Hyperplane
from termweight.schemes.weighting import COUNTS_PER_BLOCK, Weighting
from termweight.statistics.sparse import SparseRows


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
        copies = len(self.intercepts) if isinstance(weighting, ClassWeighting) else 1

        def score(span: tuple[int, int]) -> None:
            block, out = counts.rows(*span), scores[span[0] : span[1]]
            if isinstance(weighting, Weighting):
                data, indices, indptr, _ = weighting.apply(block, np.float64, 1)
                self._multiply(indptr, indices, data, out)
            elif len(block.data):
                self._score_by_class(weighting, block, out)

        run(score, blocks(counts.indptr, max(1, COUNTS_PER_BLOCK // copies)), n_jobs)
        scores += self.intercepts
        return scores

    def _score_by_class(
        self, weighting: ClassWeighting, block: SparseRows, out: FloatArray
    ) -> None:
        filled = block.without_empty_rows().sorted_floats()
        shared = weighting.shared.unnormalised(filled)
        self._multiply(block.indptr, filled.indices, shared, out)
        divisors = weighting.divisors(filled, shared).T
        rows = slice(None) if len(filled) == len(block) else np.diff(block.indptr) > 0
        out[rows] /= np.where(divisors > 0, divisors, np.inf)

    def _multiply(self, indptr: Array, indices: Array, data: FloatArray, out: FloatArray) -> None:
        table = self.coefficients
        rows = read_only(indices if self.places is None else self.places.take(indices))
        _add_products(indptr, rows, data, table.indptr, table.indices, table.data, out)


def _rows(matrix: Any) -> SparseRows:
    return SparseRows(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1], is_sorted=True)


@kernel
def _add_products(
    indptr: Array,
    terms: Array,
    weights: Array,
    starts: Array,
    models: Array,
    coefficients: Array,
    out: Array,
) -> None:
    for row in range(len(out)):
        for i in range(indptr[row], indptr[row + 1]):
            term, weight = terms[at(i)], weights[at(i)]
            j, last = starts[at(term)], starts[at(term + 1)]
            while j < last:
                out[at(row), at(models[at(j)])] += weight * coefficients[at(j)]
                j += 1
