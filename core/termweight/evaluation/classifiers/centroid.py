"""The class whose mean document is nearest by angle."""

from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.utils.extmath import row_norms

from termweight._support.arrays import Array
from termweight.estimators.base import LabelsLike, Matrix
from termweight.evaluation.classifiers.base import CosineClassifier, dense, in_blocks

# Up to here a dense table of terms by classes is small, and faster than a sparse one.
_MOST_DENSE_CLASSES = 24


class CosineCentroid(CosineClassifier):
    """Give each row the class whose mean training row has the largest cosine with it."""

    def fit(self, X: Matrix, y: LabelsLike) -> Self:
        """Add up each class's rows.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
        y : array of shape (n_samples,)

        Returns
        -------
        self
        """
        X, membership = self._training_set(X, y)
        rows, classes = sp.csr_array(X), membership.tocsc().indices.astype(np.int32)
        # SciPy adds up the cells that repeat. With a row for each term, predicting reads less.
        cells = rows.data, (rows.indices, np.repeat(classes, np.diff(rows.indptr)))
        sums = sp.coo_array(cells, shape=(X.shape[1], len(self.classes_)))
        self._sums = sums.toarray() if len(self.classes_) <= _MOST_DENSE_CLASSES else sums.tocsr()
        self._lengths = _lengths(self._sums.T)
        return self

    def decision_function(self, X: Matrix) -> Array:
        """Give each row's cosine with each class, or for two classes the difference.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes), or (n_samples,) for two classes
        """
        cosines = self._cosines(self._checked(X))
        return cosines[:, 1] - cosines[:, 0] if len(self.classes_) == 2 else cosines

    def predict(self, X: Matrix) -> Array:
        """Give the nearest class, or of equally near ones the first.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        X = self._checked(X)
        nearest = in_blocks(lambda rows: self._cosines(rows).argmax(axis=1), X, len(self.classes_))
        return np.asarray(self.classes_[nearest])

    def _cosines(self, rows: Any) -> Array:
        return np.asarray(dense(rows @ self._sums) / self._lengths / _lengths(rows)[:, None])


def _lengths(rows: Any) -> Array:
    """1 for an empty row, whose cosines are then 0."""
    lengths = row_norms(rows)
    return np.where(lengths, lengths, 1)
