"""The `classifiers` of a comparison: reading them, and one interface for training them all."""

import ast
import inspect
import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from importlib import import_module
from numbers import Real
from typing import Any, ClassVar, Self

import attrs
import numpy as np
from sklearn.base import clone
from sklearn.utils import check_array

from termweight._support.arrays import Array
from termweight._support.errors import check_whole
from termweight.estimators.adapter import (
    EstimatorLearner,
    EstimatorModels,
    check_estimator,
    encoded_classes,
)
from termweight.evaluation.classifiers import (
    CosineCentroid,
    CosineNeighbours,
    LsiNeighbour,
    NeighbourVote,
    RankSweep,
)
from termweight.evaluation.splitting import target_of
from termweight.evaluation.sweeps import ALIASES
from termweight.models.linear.base_model import BaseModel, Problem
from termweight.models.linear.loss_weights import LossWeights
from termweight.models.linear.svm import MatrixModel, Svm
from termweight.models.linear.targets import Targets
from termweight.schemes.weighting import warn_if_emptied, weighted_matrix
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows

# scikit-learn's classifiers are imported only by the runs that use them.
CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "svm": Svm,
    "logistic": lambda: import_module("sklearn.linear_model").LogisticRegression(max_iter=1000),
    "knn": CosineNeighbours,
    "centroid": CosineCentroid,
    "naive_bayes": lambda: import_module("sklearn.naive_bayes").MultinomialNB(alpha=0.1),
    "lsi": LsiNeighbour,
}
# liblinear's own default. It moves the inner scores by about 0.1 point, in a third of the time.
_TUNING_TOLERANCE = 0.1


# Sets of parameters to try.
type Variants = Sequence[Mapping[str, Any]]
# The fitted estimators, and a function that gives their predictions.
type Fitted = tuple[Sequence[Any], Callable[[], Array]]


@attrs.frozen(eq=False)
class Matrices:
    """The training and test matrices of one split, and how to train on them."""

    train: Any
    test: Any
    labels: Labels
    seed: int
    n_jobs: int | None


@attrs.frozen(eq=False)
class ClassifierSpec:
    """A classifier of a comparison. This class trains any scikit-learn estimator, and its
    subclasses those that have a faster way.

    `on_counts` and `on_matrices` train and predict, once for each variant. A prediction holds class
    indices of shape (rows,), or for multi-label data a matrix of shape (rows, classes).

    Attributes
    ----------
    kind : its name in `CLASSIFIERS`, or else the name of its class.
    variants : the name and parameters of each row that it gives: one, or one for each swept rank.
    given : the parameters that the user set.
    tuned : the keys of `tune` that apply to it.
    """

    kind: str
    estimator: Any
    variants: Mapping[str, Mapping[str, Any]]
    given: frozenset[str] = frozenset()
    tuned: tuple[str, ...] = ()

    # Whether one fit predicts all the labels of multi-label data.
    fits_labels_together: ClassVar[bool] = False

    @property
    def parameters(self) -> dict[str, Any]:
        return estimator_parameters(self.estimator)

    def with_parameters(self, parameters: Mapping[str, Any]) -> Any:
        """A changed copy of the estimator."""
        return with_parameters(self.estimator, parameters)

    def for_tuning(self) -> Self:
        """The classifier for inner folds, whose scores serve only to choose."""
        return self

    def on_counts(
        self, problem: Problem, test: SparseRows, dtype: Any, variants: Variants
    ) -> list[Array]:
        """Weigh the counts by the problem's scheme, then train and predict."""
        labels, n_jobs = problem.labels, problem.n_jobs
        per_label = labels.is_multilabel and not self.fits_labels_together
        if problem.weighting.table is None and not per_label:
            weighting = problem.weighting.shared
            train = weighted_matrix(weighting, problem.counts, dtype, n_jobs)
            tested = weighted_matrix(weighting, test, dtype, n_jobs)
            warn_if_emptied(weighting, problem.counts, train)
            return self.on_matrices(Matrices(train, tested, labels, problem.seed, n_jobs), variants)

        def fit(estimator: Any) -> Fitted:
            model = BaseModel.fit(problem, EstimatorLearner(estimator))
            fitted = model.scorer.estimators if isinstance(model.scorer, EstimatorModels) else ()
            return fitted, lambda: model.predict(test, n_jobs)

        problem.warn_if_emptied()
        return self._each_variant(variants, fit, n_jobs)

    def on_matrices(self, data: Matrices, variants: Variants) -> list[Array]:
        """Train and predict as a `Pipeline`'s last step, one against the rest if multi-label."""
        return self._each_variant(variants, partial(self._fit, data), data.n_jobs)

    def _each_variant(
        self, variants: Variants, fit: Callable[[Any], Fitted], n_jobs: int | None
    ) -> list[Array]:
        return [fit(self._variant(each, n_jobs))[1]() for each in variants]

    def _variant(self, parameters: Mapping[str, Any], n_jobs: int | None) -> Any:
        return self.with_parameters(parameters)

    def _fit(self, data: Matrices, estimator: Any) -> Fitted:
        learner, labels = EstimatorLearner(estimator), data.labels
        if not labels.is_multilabel:
            ((one, _),) = learner.fit_each([learner.among_all(data.train, labels)], data.seed, 1)
            return [one], lambda: np.searchsorted(encoded_classes(labels), one.predict(data.test))
        if self.fits_labels_together:
            return [estimator.fit(data.train, target_of(labels))], lambda: estimator.predict(
                data.test
            )
        targets = Targets.from_labels(labels)
        sets = (learner.against_rest(data.train, labels, k, LossWeights()) for k in targets.learnt)
        fitted = [each for each, _ in learner.fit_each(sets, data.seed, 1)]
        return fitted, lambda: targets.decide(
            targets.class_scores(np.column_stack([each.predict(data.test) for each in fitted]))
        )


class NeighboursSpec(ClassifierSpec):
    """kNN and LSI, where one fit at the largest k or rank serves all the smaller ones."""

    fits_labels_together = True

    def on_matrices(self, data: Matrices, variants: Variants) -> list[Array]:
        varies_k = all(each.keys() == {"n_neighbors"} for each in variants)
        if not (varies_k and type(self.estimator) is CosineNeighbours):
            return super().on_matrices(data, variants)
        y = target_of(data.labels) if data.labels.is_multilabel else data.labels.class_indices
        fitted: CosineNeighbours = self._variant({}, data.n_jobs).fit(data.train, y)
        return fitted.staged_predict(data.test, [each["n_neighbors"] for each in variants])

    def _each_variant(
        self, variants: Variants, fit: Callable[[Any], Fitted], n_jobs: int | None
    ) -> list[Array]:
        keys = {key for each in variants for key in each}
        if keys not in ({"n_neighbors"}, {"rank"}):
            return super()._each_variant(variants, fit, n_jobs)
        (key,) = keys
        for each in variants:
            check_whole(key, each[key])
        estimators, predict = fit(self._variant(max(variants, key=lambda v: v[key]), n_jobs))
        predictions = []
        for each in variants:
            for fitted in estimators:
                fitted.set_params(**each)
            predictions.append(predict())
        return predictions

    def _variant(self, parameters: Mapping[str, Any], n_jobs: int | None) -> Any:
        if isinstance(self.estimator, CosineNeighbours) and self.estimator.n_jobs is None:
            parameters = {"n_jobs": n_jobs, **parameters}
        return self.with_parameters(parameters)


class SvmSpec(ClassifierSpec):
    """The built-in SVM, which solves for each value of C starting from the solution before."""

    @property
    def parameters(self) -> dict[str, Any]:
        return {"C": self.estimator.C}

    def with_parameters(self, parameters: Mapping[str, Any]) -> Any:
        return attrs.evolve(self.estimator, C=_checked_cost(parameters.get("C", self.estimator.C)))

    def for_tuning(self) -> Self:
        return attrs.evolve(self, estimator=Svm(self.estimator.C, _TUNING_TOLERANCE))

    def on_counts(
        self, problem: Problem, test: SparseRows, dtype: Any, variants: Variants
    ) -> list[Array]:
        problem.warn_if_emptied()
        path, positions = self._path(variants)
        models = [BaseModel.from_scorer(problem, s) for s in self.estimator.fit_path(problem, path)]
        return [models[k].predict(test, problem.n_jobs) for k in positions]

    def on_matrices(self, data: Matrices, variants: Variants) -> list[Array]:
        train, test = (check_array(each, accept_sparse="csr") for each in (data.train, data.test))
        if train.shape[0] != len(data.labels):
            raise ValueError(f"It gave {train.shape[0]} rows for {len(data.labels)} texts.")
        path, positions = self._path(variants)
        models = MatrixModel.fit_path(
            train, data.labels, self.estimator, path, data.seed, data.n_jobs
        )
        return [models[k].targets.decide(models[k].scores(test)) for k in positions]

    def _path(self, variants: Variants) -> tuple[list[float], list[int]]:
        """The distinct values of C in ascending order, and each variant's position among them."""
        costs = [float(each.get("C", self.estimator.C)) for each in variants]
        path, positions = np.unique(costs, return_inverse=True)
        return path.tolist(), positions.tolist()


def learners_of(classifiers: Any, tunes_rank: bool = False) -> list[ClassifierSpec]:
    """With `tunes_rank`, "lsi" is one row and not a sweep."""
    if isinstance(classifiers, Mapping):
        named = {str(name): classifier for name, classifier in classifiers.items()}
    else:
        is_one = isinstance(classifiers, str) or hasattr(classifiers, "fit")
        named = _named(
            [classifiers] if is_one or not isinstance(classifiers, Iterable) else classifiers
        )
    if not named:
        raise ValueError("classifiers is empty.")
    learners = [_learner(name, classifier, tunes_rank) for name, classifier in named.items()]
    names = [name for learner in learners for name in learner.variants]
    if len(set(names)) < len(names):
        raise ValueError(f"Two classifiers are called {max(names, key=names.count)!r}.")
    return learners


def with_parameters(estimator: Any, parameters: Mapping[str, Any]) -> Any:
    """A changed copy of a scikit-learn estimator."""
    parameters = dict(parameters)
    for cost, alpha in logistic_penalties(estimator).items():
        if cost in parameters:
            if alpha in parameters:
                raise ValueError("Logistic regression takes C or alpha, which is 1 / C, not both.")
            value = parameters.pop(cost)
            parameters[alpha] = 0.0 if value == math.inf else 1 / _checked_cost(value)
    return clone(estimator).set_params(**parameters)


def estimator_parameters(estimator: Any) -> dict[str, Any]:
    parameters = dict(estimator.get_params())
    for cost, alpha in logistic_penalties(estimator).items():
        strength = parameters[alpha]
        if isinstance(strength, Real) and not isinstance(parameters.get(cost), Real):
            parameters[cost] = float(f"{1 / float(strength):.12g}") if strength else math.inf
    return parameters


def logistic_penalties(estimator: Any) -> dict[str, str]:
    """Maps the name of each logistic regression's C to the name of its alpha, which is 1 / C.

    scikit-learn is dropping C, but papers give it, and it lets one grid serve the SVM too.
    """
    if (linear := sys.modules.get("sklearn.linear_model")) is None:
        return {}  # None can exist before its module is imported.
    return {
        f"{prefix}C": f"{prefix}alpha"
        for prefix, step in _steps(estimator).items()
        if isinstance(step, linear.LogisticRegression) and "alpha" in step.get_params()
    }


def changed_parameters(estimator: Any) -> frozenset[str]:
    """The names of the parameters that are not at their default."""
    return frozenset(
        prefix + name
        for prefix, step in _steps(estimator).items()
        for name, each in inspect.signature(type(step)).parameters.items()
        if each.default is not each.empty
        and _differ(getattr(step, name, each.default), each.default)
    )


def _differ(one: object, other: object) -> bool:
    return one != other if isinstance(one, Real) else not same_value(one, other)


def same_value(one: Any, other: Any) -> bool:
    """Whether two values of a parameter are alike. Estimators and splitters have no `==`."""
    if one is other or type(one) is not type(other):
        return one is other
    if hasattr(one, "get_params") and not isinstance(one, type):
        return same_value(one.get_params(deep=False), other.get_params(deep=False))
    if hasattr(one, "get_n_splits"):
        return same_value(vars(one), vars(other))
    if isinstance(one, Mapping):
        return one.keys() == other.keys() and all(same_value(one[k], other[k]) for k in one)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(same_value, one, other, strict=True))
    if isinstance(one, Real):
        return bool(one == other) or (math.isnan(one) and math.isnan(other))
    return np.array_equal(one, other) if hasattr(one, "__array__") else (one == other) is True


def _steps(estimator: Any) -> dict[str, Any]:
    """The estimator and those inside it, by the prefix of their parameters' names."""
    if not hasattr(estimator, "get_params"):
        return {}
    inside = estimator.get_params().items()
    return {"": estimator} | {
        f"{name}__": each
        for name, each in inside
        if hasattr(each, "get_params") and not isinstance(each, type)
    }


def _checked_cost(cost: object) -> float:
    if not (isinstance(cost, int | float) and 0 < cost < math.inf):
        raise ValueError(f"C must be a number above 0, not {cost!r}.")
    return float(cost)


def _named(classifiers: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for each in classifiers:
        name = "lsi" if isinstance(each, RankSweep) else " ".join(str(each).split())
        if name in named and named[name] != each:
            name += f" #{len(named) + 1}"
        named[name] = each
    return named


def _learner(name: str, classifier: Any, tunes_rank: bool) -> ClassifierSpec:
    if isinstance(classifier, str) and classifier == "lsi":
        classifier = RankSweep()
    if isinstance(classifier, RankSweep):
        variants = {f"{name}(rank={rank})": {"rank": rank} for rank in classifier.ranks}
        given = frozenset(["rank"] * (tuple(classifier.ranks) != tuple(RankSweep().ranks)))
        return NeighboursSpec("lsi", LsiNeighbour(), {name: {}} if tunes_rank else variants, given)
    if isinstance(classifier, str):
        return _from_string(classifier, name)
    check_estimator(classifier)
    return _spec(type(classifier).__name__, classifier, name, changed_parameters(classifier))


def _spec(kind: str, estimator: Any, name: str, given: Iterable[str] = ()) -> ClassifierSpec:
    special = {Svm: SvmSpec, NeighbourVote: NeighboursSpec}
    spec = next((special[c] for c in type(estimator).__mro__ if c in special), ClassifierSpec)
    return spec(kind, estimator, {name: {}}, frozenset(given))


def _from_string(text: str, row_name: str) -> ClassifierSpec:
    """Read a classifier such as "svm" or "knn(k=5)"."""
    name, bracket, rest = text.partition("(")
    if name not in CLASSIFIERS:
        raise ValueError(f"Unknown classifier {text!r}. Choose from {', '.join(CLASSIFIERS)}.")
    default = _spec(name, CLASSIFIERS[name](), row_name)
    try:
        call = ast.parse(f"{name}({rest if bracket else ')'}", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
            raise SyntaxError
        given = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except SyntaxError, ValueError:
        raise ValueError(f"Cannot read {text!r}. Give parameters as in 'knn(k=5)'.") from None
    parameters, known = {ALIASES.get(key, key): given[key] for key in given}, default.parameters
    if unknown := parameters.keys() - known.keys():
        raise ValueError(f"{name} has no {min(unknown)!r}. It takes {', '.join(known) or 'none'}.")
    return _spec(name, default.with_parameters(parameters), row_name, parameters)
