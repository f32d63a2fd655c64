"""An SVM on a given matrix, and on a frame's numeric columns once they are standardised."""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import FloatArray
from termweight.models.loss_weights import LossWeights
from termweight.models.svm import Svm
from termweight.models.targets import Targets
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows

_FURTHEST = 4.0
# In standard deviations of a normal distribution.
_QUARTILES_APART = 1.35
_NUMERIC_SVM = Svm(C=0.5, tolerance=0.1)


@attrs.frozen(eq=False)
class MatrixModel:
    """`coefficients` has the shape (features, models)."""

    coefficients: FloatArray
    intercepts: FloatArray
    targets: Targets

    @staticmethod
    def fit_path(
        matrix: Any,
        labels: Labels,
        svm: Svm,
        Cs: Sequence[float],
        seed: int = 0,
        n_jobs: int | None = None,
        weights: LossWeights | None = None,
    ) -> list[MatrixModel]:
        """A model for each C, from a dense or sparse matrix of finite numbers."""
        csr, targets = sp.csr_array(matrix, dtype=np.float64), Targets.from_labels(labels)
        csr.check_format()
        rows = SparseRows(csr.indptr, csr.indices, csr.data, csr.shape[1])
        classes = dict(enumerate(targets.learnt[int(targets.is_binary) :].tolist()))
        paths = svm.one_against_rest(
            lambda model: rows,
            classes,
            labels,
            weights or LossWeights(),
            Cs,
            lambda model, coefficients, intercept: np.append(coefficients, intercept),
            seed,
            n_jobs,
        )
        tables = (np.column_stack(planes) for planes in zip(*paths, strict=True))
        return [MatrixModel(table[:-1], table[-1], targets) for table in tables]

    def scores(self, matrix: Any) -> FloatArray:
        """Of shape (rows, classes)."""
        if sp.issparse(matrix):
            products = matrix @ self.coefficients
        else:  # BLAS would round a row in a batch differently from the row alone
            products = np.einsum("ij,jk->ik", matrix, self.coefficients)
        return self.targets.class_scores(products + self.intercepts)


@attrs.frozen(eq=False)
class NumericModel:
    """It reads `asinh((value - centres) * scales)`, which tames long tails; 0 if missing."""

    centres: FloatArray
    scales: FloatArray
    model: MatrixModel

    @staticmethod
    def fit(
        values: FloatArray, labels: Labels, weights: LossWeights, seed: int, n_jobs: int | None
    ) -> NumericModel:
        centres, scales = np.array([_centre_and_scale(column) for column in values.T]).T.copy()
        matrix, svm = _standardised(values, centres, scales), _NUMERIC_SVM
        (model,) = MatrixModel.fit_path(matrix, labels, svm, [svm.C], seed, n_jobs, weights)
        # Half the bytes, for a change in the fourth digit.
        rounded = model.coefficients.astype(np.float16).astype(np.float64)
        return NumericModel(centres, scales, attrs.evolve(model, coefficients=rounded))

    def features(self, values: FloatArray) -> FloatArray:
        return _standardised(values, self.centres, self.scales)

    def scores(self, values: FloatArray) -> FloatArray:
        return self.model.scores(self.features(values))


def _centre_and_scale(column: FloatArray) -> tuple[float, float]:
    """From the quartiles, so that no single value can squash the others together."""
    known = column[~np.isnan(column)]
    if not len(known) or known.min() == known.max():
        return 0.0, 0.0
    low, median, high = np.quantile(known, [0.25, 0.5, 0.75])
    # A column of mostly one value, such as a flag, is measured by how far the others lie from it.
    spread = (high - low) / _QUARTILES_APART or np.median(np.abs(known[known != median] - median))
    return float(median), 1 / max(float(spread), 1e-100)


def _standardised(values: FloatArray, centres: FloatArray, scales: FloatArray) -> FloatArray:
    """Rows have a length of about 1, as those of term weights do."""
    deviations = np.arcsinh(np.nan_to_num((values - centres) * scales)).clip(-_FURTHEST, _FURTHEST)
    return np.asarray(deviations / math.sqrt(len(centres)))
