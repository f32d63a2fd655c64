"""What the cosine classifiers share: checking their input, and working in blocks of rows."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from termweight._support.arrays import Array
from termweight.statistics.labels import as_labels

CELLS_PER_BLOCK = 1 << 21


class CosineClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of sparse or dense rows."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.poor_score = True  # Angles ignore how far apart points are.
        return tags

    def _training_set(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The checked rows, and which of them each class holds. Sets `classes_`."""
        takes_many = self.__sklearn_tags__().classifier_tags.multi_label
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, multi_output=takes_many
        )
        self.multi_label_ = y.ndim == 2 and y.shape[1] > 1
        labels = as_labels(y if self.multi_label_ else column_or_1d(y, warn=True))
        self.classes_ = np.array(labels.classes, None if self.multi_label_ else y.dtype)
        return X, labels.membership.astype(np.float64)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)


def in_blocks(work: Callable[[Any], Array], X: Any, cells_per_row: int) -> Array:
    """`work` of the rows, so few at a time that memory stays bounded."""
    step = max(1, CELLS_PER_BLOCK // cells_per_row)
    if step >= X.shape[0]:
        return work(X)
    return np.concatenate([work(X[start : start + step]) for start in range(0, X.shape[0], step)])


def dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if sp.issparse(matrix) else matrix)


def check_count(name: str, value: object) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number from 1, not {value!r}.")
