"""Training the user's scikit-learn estimator, and reading it as plain arrays if it is linear."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp
from scipy.special import logit
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from termweight._support.arrays import Array, FloatArray
from termweight.estimators.classifying.class_weighting import ClassWeighting, weighting_of
from termweight.estimators.classifying.svm import Hyperplane
from termweight.fitting.matrix import weighted_matrix
from termweight.schemes.weighting import Weighting
from termweight.statistics.sparse import SparseRows

_LEAST_PROBABILITY = 1e-6
_ROWS_TO_PROVE_LINEAR = 64


@attrs.frozen(eq=False)
class ForeignModels:
    """Fitted estimators that are not linear: one for all the classes, or one for each model."""

    estimators: tuple[Any, ...]

    def scores(
        self, weighting: Weighting | ClassWeighting, counts: SparseRows, n_jobs: int | None
    ) -> FloatArray:
        """Of shape (rows, models)."""
        columns, matrix = [], None
        for model, estimator in enumerate(self.estimators):
            if matrix is None or isinstance(weighting, ClassWeighting):
                matrix = weighted_matrix(weighting_of(weighting, model), counts, n_jobs=n_jobs)
            columns.append(_scores(estimator, matrix))
        return np.hstack(columns)


def check_estimator(estimator: Any) -> None:
    is_instance = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if not (is_instance and is_classifier(estimator)):
        raise TypeError(
            f"estimator must be a scikit-learn classifier, such as LinearSVC(), not {estimator!r}."
        )
    for part in (estimator, *estimator.get_params().values()):
        takes = get_tags(part).input_tags if isinstance(part, BaseEstimator) else None
        if takes and takes.string and not takes.two_d_array:
            raise TypeError(
                f"{type(part).__name__} reads text, but here a classifier is given a matrix of "
                "weights. Pass one such as LinearSVC()."
            )


def fit_each(
    estimator: Any,
    problems: Iterable[tuple[Any, Array, dict[str, Any]]],
    seed: int,
    n_jobs: int | None,
) -> list[tuple[Any, list[Hyperplane] | None]]:
    """A copy fitted on each matrix, target and parameters, with its hyperplanes if it is linear.

    They train in processes, since liblinear has one random generator for all threads.
    """
    estimator = clone(estimator)
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    estimator.set_params(**dict.fromkeys(unseeded, seed))
    parallel = Parallel(n_jobs or 1, backend="loky", max_nbytes=None)
    return list(parallel(delayed(_fit)(estimator, *problem) for problem in problems))


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


def _fit(
    estimator: Any, matrix: Any, target: Array, parameters: dict[str, Any]
) -> tuple[Any, list[Hyperplane] | None]:
    # The last bits of BLAS's sums vary with its threads, which joblib sets by `n_jobs`.
    with _thread_pools().limit(limits=1, user_api="blas"):
        fitted = clone(estimator).set_params(**parameters).fit(matrix, target)
    return fitted, _hyperplanes(fitted, matrix[:_ROWS_TO_PROVE_LINEAR])


def _hyperplanes(estimator: Any, sample: Any) -> list[Hyperplane] | None:
    """Its coefficients, if they give its scores on the sample. Naive Bayes has them too."""
    coefficients = getattr(estimator, "coef_", getattr(estimator, "feature_log_prob_", None))
    if coefficients is None:
        return None
    coefficients = coefficients.toarray() if sp.issparse(coefficients) else coefficients
    coefficients = np.atleast_2d(np.asarray(coefficients, np.float64))
    intercepts = _scores(estimator, sp.csr_matrix((1, sample.shape[1])))[0]
    if len(coefficients) == 2 and len(intercepts) == 1:
        coefficients = coefficients[1:] - coefficients[:1]
    if coefficients.shape != (len(intercepts), sample.shape[1]):
        return None
    if not np.allclose(
        sample @ coefficients.T + intercepts, _scores(estimator, sample), 1e-9, 1e-9
    ):
        return None
    return list(map(Hyperplane.of, coefficients, intercepts))


def _scores(estimator: Any, matrix: Any) -> FloatArray:
    """A column for each class; for two classes one column, above 0 for the second."""
    n_classes = len(estimator.classes_)
    if not matrix.shape[0]:
        return np.zeros((0, 1 if n_classes == 2 else n_classes))
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(matrix).reshape(matrix.shape[0], -1)
    elif hasattr(estimator, "predict_joint_log_proba"):
        scores = estimator.predict_joint_log_proba(matrix)
    elif hasattr(estimator, "predict_proba"):
        shares = estimator.predict_proba(matrix).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        scores = logit(shares[:, 1:]) if n_classes == 2 else np.log(shares)
    else:
        scores = 1.0 * (estimator.predict(matrix)[:, None] == estimator.classes_)
    if scores.shape[1] not in (n_classes, 1):
        raise ValueError(
            f"{type(estimator).__name__} gives {scores.shape[1]} scores for {n_classes} classes, "
            "where one for each class is needed."
        )
    return np.asarray(scores[:, 1:] - scores[:, :1] if scores.shape[1] == 2 else scores, np.float64)
