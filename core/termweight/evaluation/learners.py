"""Reading the `classifiers` of a comparison."""

import ast
import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

import attrs
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from termweight.estimators.adapter import check_estimator
from termweight.evaluation.classifiers import (
    CosineCentroid,
    CosineNeighbours,
    LsiNeighbour,
    RankSweep,
)
from termweight.models.svm import Svm

CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "svm": Svm,
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "knn": CosineNeighbours,
    "centroid": CosineCentroid,
    "naive_bayes": lambda: MultinomialNB(alpha=0.1),
    "lsi": LsiNeighbour,
}
ALIASES = {"k": "n_neighbors"}
# liblinear's own default. It moves the inner scores by about 0.1 point, in a third of the time.
_TUNING_TOLERANCE = 0.1


@attrs.frozen(eq=False)
class ClassifierSpec:
    """An estimator, and the rows that it gives: usually one, but one for each rank of a sweep.

    Attributes
    ----------
    kind : its name in `CLASSIFIERS`, or else the name of its class.
    variants : each row's name, and the parameters to set for it.
    given : the parameters that the user set.
    tuned : the keys of `tune` that apply to it.
    """

    kind: str
    estimator: Any
    variants: Mapping[str, Mapping[str, Any]]
    given: frozenset[str] = frozenset()
    tuned: tuple[str, ...] = ()

    @property
    def parameters(self) -> dict[str, Any]:
        return estimator_parameters(self.estimator)

    @property
    def for_tuning(self) -> Any:
        """The estimator on inner folds, whose scores serve only to choose."""
        is_svm = isinstance(self.estimator, Svm)
        return Svm(self.estimator.C, _TUNING_TOLERANCE) if is_svm else self.estimator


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
    """A changed copy."""
    if isinstance(estimator, Svm):
        return attrs.evolve(estimator, C=_checked_cost(parameters.get("C", estimator.C)))
    parameters = dict(parameters)
    for cost, alpha in logistic_penalties(estimator).items():
        if cost in parameters:
            if alpha in parameters:
                raise ValueError("Logistic regression takes C or alpha, which is 1 / C, not both.")
            value = parameters.pop(cost)
            parameters[alpha] = 0.0 if value == math.inf else 1 / _checked_cost(value)
    return clone(estimator).set_params(**parameters)


def estimator_parameters(estimator: Any) -> dict[str, Any]:
    if isinstance(estimator, Svm):
        return {"C": estimator.C}
    parameters = dict(estimator.get_params())
    for cost, alpha in logistic_penalties(estimator).items():
        strength = parameters[alpha]
        if isinstance(strength, Real) and not isinstance(parameters.get(cost), Real):
            parameters[cost] = float(f"{1 / float(strength):.12g}") if strength else math.inf
    return parameters


def logistic_penalties(estimator: Any) -> dict[str, str]:
    """From the name of each logistic regression's C to that of its alpha, which is 1 / C.

    scikit-learn is dropping C, but papers give it, and it lets one grid serve the SVM too.
    """
    return {
        f"{prefix}C": f"{prefix}alpha"
        for prefix, step in _steps(estimator).items()
        if isinstance(step, LogisticRegression) and "alpha" in step.get_params()
    }


def changed_parameters(estimator: Any) -> frozenset[str]:
    """Those that are not at their default."""
    return frozenset(
        prefix + name
        for prefix, step in _steps(estimator).items()
        for name, each in inspect.signature(type(step)).parameters.items()
        if each.default is not each.empty
        and _differ(getattr(step, name, each.default), each.default)
    )


def _differ(one: object, other: object) -> bool:
    return one != other if isinstance(one, Real) else repr(one) != repr(other)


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
        return ClassifierSpec("lsi", LsiNeighbour(), {name: {}} if tunes_rank else variants, given)
    if isinstance(classifier, str):
        kind, estimator, given = _from_string(classifier)
        return ClassifierSpec(kind, estimator, {name: {}}, given)
    check_estimator(classifier)
    return ClassifierSpec(
        type(classifier).__name__, classifier, {name: {}}, changed_parameters(classifier)
    )


def _from_string(text: str) -> tuple[str, Any, frozenset[str]]:
    """The name, the estimator and the given parameters of such as "svm" or "knn(k=5)"."""
    name, bracket, rest = text.partition("(")
    if name not in CLASSIFIERS:
        raise ValueError(f"Unknown classifier {text!r}. Choose from {', '.join(CLASSIFIERS)}.")
    estimator = CLASSIFIERS[name]()
    try:
        call = ast.parse(f"{name}({rest if bracket else ')'}", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
            raise SyntaxError
        given = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except SyntaxError, ValueError:
        raise ValueError(f"Cannot read {text!r}. Give parameters as in 'knn(k=5)'.") from None
    parameters, known = (
        {ALIASES.get(key, key): given[key] for key in given},
        estimator_parameters(estimator),
    )
    if unknown := parameters.keys() - known.keys():
        raise ValueError(f"{name} has no {min(unknown)!r}. It takes {', '.join(known) or 'none'}.")
    return name, with_parameters(estimator, parameters), frozenset(parameters)
