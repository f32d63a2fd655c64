"""A scikit-learn classifier as a learner. If it is linear, it is read as plain arrays."""

import inspect
from collections.abc import Iterable
from functools import cache
from typing import Any, ClassVar

import attrs
import numpy as np
import scipy.sparse as sp
from scipy.special import logit
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import ThreadpoolController

from termweight._support.arrays import Array, FloatArray
from termweight.models.linear.base_model import LearnerError, Problem
from termweight.models.linear.class_weighting import ClassWeighting
from termweight.models.linear.loss_weights import LossWeights
from termweight.models.linear.scoring import LinearModels
from termweight.schemes.weighting import weighted_matrix
from termweight.statistics.labels import Labels, label_array
from termweight.statistics.sparse import SparseRows

_LEAST_PROBABILITY = 1e-6
_ROWS_TO_PROVE_LINEAR = 64

# A matrix, its target, the parameters to set, and the weight of each row or None.
type TrainingSet = tuple[Any, Array, dict[str, Any], FloatArray | None]


@attrs.frozen(eq=False)
class EstimatorModels:
    """Fitted estimators that are not linear: one for all the classes, or one for each model."""

    estimators: tuple[Any, ...]

    def __str__(self) -> str:
        return type(self.estimators[0]).__name__

    def scores(
        self, weighting: ClassWeighting, counts: SparseRows, n_jobs: int | None
    ) -> FloatArray:
        columns, matrix = [], None
        for model, estimator in enumerate(self.estimators):
            if matrix is None or weighting.table is not None:
                matrix = weighted_matrix(weighting.for_model(model), counts, n_jobs=n_jobs)
            columns.append(_scores(estimator, matrix))
        return np.hstack(columns)


@attrs.frozen(eq=False)
class EstimatorLearner:
    """The estimator is cloned, and is seeded wherever its `random_state` is None."""

    estimator: Any = attrs.field(validator=lambda self, field, value: check_estimator(value))

    # liblinear has one random generator for all threads.
    is_thread_safe: ClassVar[bool] = False

    @property
    def class_weight(self) -> object:
        return next(iter(self._class_weights().values()), None)

    def for_folds(self) -> EstimatorLearner:
        return self

    def fit(self, problem: Problem) -> LinearModels | EstimatorModels:
        weighting, labels, weights = problem.weighting, problem.labels, problem.weights

        def weigh(model: int) -> Any:
            return weighted_matrix(
                weighting.for_model(model), problem.counts, n_jobs=problem.n_jobs
            )

        shared = weigh(0) if weighting.table is None else None
        models = problem.models if shared is not None else range(len(problem.targets.learnt))
        if shared is not None and not labels.is_multilabel:
            fitted = self.fit_each([self.among_all(shared, labels, weights)], problem.seed, 1)
        else:
            sets = (
                self.against_rest(
                    weigh(m) if shared is None else shared,
                    labels,
                    problem.targets.learnt[m],
                    weights,
                )
                for m in models
            )
            fitted = self.fit_each(sets, problem.seed, problem.n_jobs)
        if any(planes is None for _, planes in fitted):
            return EstimatorModels(tuple(each for each, _ in fitted))
        dense = (plane for _, planes in fitted for plane in planes or ())
        planes = [problem.hyperplane(m, *plane) for m, plane in zip(models, dense, strict=True)]
        return LinearModels.from_hyperplanes(planes, problem.counts.n_columns)

    def among_all(
        self, matrix: Any, labels: Labels, weights: LossWeights | None = None
    ) -> TrainingSet:
        """For one estimator of all the classes. Its target holds `encoded_classes`."""
        classes, indices = encoded_classes(labels), labels.class_indices
        parameters = {
            name: dict(zip(classes.tolist(), costs.tolist(), strict=True))
            for name, costs in self._costs_by_class(labels).items()
        }
        row_weights = weights.documents if weights else None
        if weights and weights.inside is not None:
            row_weights = weights.of_documents(len(labels)) * weights.inside[indices]
        return matrix, classes[indices], parameters, row_weights

    def against_rest(
        self, matrix: Any, labels: Labels, class_index: int, weights: LossWeights
    ) -> TrainingSet:
        """For an estimator of 1 in this class and 0 elsewhere."""
        others = labels.class_sizes * (np.arange(len(labels.classes)) != class_index)
        parameters = {}
        for name, costs in self._costs_by_class(labels).items():
            rest = 1 if labels.is_multilabel else np.average(costs, weights=others)
            parameters[name] = {0: float(rest), 1: float(costs[class_index])}
        inside = labels.in_class(class_index)
        is_weighted = weights.documents is not None or weights.inside is not None
        row_weights = weights.costs(class_index, inside) if is_weighted else None
        return matrix, inside.astype(np.int64), parameters, row_weights

    def fit_each(
        self, sets: Iterable[TrainingSet], seed: int, n_jobs: int | None
    ) -> list[tuple[Any, list[tuple[FloatArray, float]] | None]]:
        """A fitted copy for each, in processes, with its coefficients and intercepts if linear."""
        estimator = seeded(self.estimator, seed)
        parallel = Parallel(n_jobs or 1, backend="loky", max_nbytes=None)
        return list(parallel(delayed(_fit)(estimator, *each) for each in sets))

    def _class_weights(self) -> dict[str, Any]:
        pairs = parameters_named(self.estimator, "class_weight")
        return {name: value for name, value in pairs if value is not None}

    def _costs_by_class(self, labels: Labels) -> dict[str, FloatArray]:
        """A dict of class weights names the user's classes, whatever labels the copies see."""
        return {
            name: costs
            for name, value in self._class_weights().items()
            if not isinstance(value, str)
            and (costs := LossWeights.from_class_weight(value, labels).inside) is not None
        }


def encoded_classes(labels: Labels) -> Array:
    """The classes for scikit-learn: themselves, or their indices if they are arbitrary objects."""
    classes = label_array(labels.classes)
    return np.arange(len(classes)) if classes.dtype == object else classes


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


def one_blas_thread() -> Any:
    """A context. The last bits of BLAS's sums vary with its threads, which joblib sets."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


def seeded(estimator: Any, seed: int) -> Any:
    """A clone that has this seed wherever its `random_state` is None."""
    unseeded = [
        name for name, value in parameters_named(estimator, "random_state") if value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


def parameters_named(estimator: Any, parameter: str) -> list[tuple[str, Any]]:
    """Its own parameter of this name, and those of the estimators that it wraps."""
    return [pair for pair in estimator.get_params().items() if pair[0].split("__")[-1] == parameter]


def _fit(
    estimator: Any,
    matrix: Any,
    target: Array,
    parameters: dict[str, Any],
    weights: FloatArray | None,
) -> tuple[Any, list[tuple[FloatArray, float]] | None]:
    estimator = clone(estimator).set_params(**parameters)
    options = {} if weights is None else {_weight_parameter(estimator): weights}
    # Some wrappers pass weights on only by routing.
    is_routed = "sample_weight" in options and not has_fit_parameter(estimator, "sample_weight")
    with one_blas_thread(), config_context(enable_metadata_routing=is_routed or None):
        try:
            estimator.fit(matrix, target, **options)
        except ValueError as error:
            raise LearnerError(f"{type(estimator).__name__} can't be fitted: {error}") from error
    return estimator, _hyperplanes(estimator, matrix[:_ROWS_TO_PROVE_LINEAR])


def _weight_parameter(estimator: Any) -> str:
    """The name under which its `fit` takes the weights."""
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    if inspect.getfullargspec(inspect.unwrap(estimator.fit)).varkw is None:
        raise TypeError(
            f"{type(estimator).__name__} takes no sample_weight, so it can't be given "
            "sample_weight or class_weight."
        )
    if get_config()["enable_metadata_routing"]:
        return "sample_weight"
    # Without routing, a pipeline wants the step's name, and a wrapper passes on what it is given.
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_parameter(last)}"
    wrapped = getattr(estimator, "estimator", None)
    return "sample_weight" if wrapped is None else _weight_parameter(wrapped)


def _hyperplanes(estimator: Any, sample: Any) -> list[tuple[FloatArray, float]] | None:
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
    products = sample @ coefficients.T + intercepts
    if not np.allclose(products, _scores(estimator, sample), 1e-9, 1e-9):
        return None
    return list(zip(coefficients, intercepts.tolist(), strict=True))


def _scores(estimator: Any, matrix: Any) -> FloatArray:
    """A column for each class; for two classes one column, above 0 for the second."""
    n_classes = len(estimator.classes_)
    if not matrix.shape[0]:
        return np.zeros((0, 1 if n_classes == 2 else n_classes))
    try:
        scores = _raw_scores(estimator, matrix)
    except ValueError as error:
        raise LearnerError(f"{type(estimator).__name__} can't predict: {error}") from error
    if scores.shape[1] not in (n_classes, 1):
        raise ValueError(
            f"{type(estimator).__name__} gives {scores.shape[1]} scores for {n_classes} classes, "
            "where one for each class is needed."
        )
    return np.asarray(scores[:, 1:] - scores[:, :1] if scores.shape[1] == 2 else scores, np.float64)


def _raw_scores(estimator: Any, matrix: Any) -> Any:
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(matrix).reshape(matrix.shape[0], -1)
    if hasattr(estimator, "predict_joint_log_proba"):
        return estimator.predict_joint_log_proba(matrix)
    if hasattr(estimator, "predict_proba"):
        shares = estimator.predict_proba(matrix).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return logit(shares[:, 1:]) if len(estimator.classes_) == 2 else np.log(shares)
    return 1.0 * (estimator.predict(matrix)[:, None] == estimator.classes_)
