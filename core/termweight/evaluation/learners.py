"""Reading the `classifiers` of a comparison."""

import ast
from collections.abc import Callable, Iterable, Mapping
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
    """

    kind: str
    estimator: Any
    variants: Mapping[str, Mapping[str, Any]]

    @property
    def parameters(self) -> dict[str, Any]:
        return _parameters_of(self.estimator)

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
    if not isinstance(estimator, Svm):
        return clone(estimator).set_params(**parameters)
    cost = parameters.get("C", estimator.C)
    if not (isinstance(cost, int | float) and 0 < cost < float("inf")):
        raise ValueError(f"C must be a number above 0, not {cost!r}.")
    return attrs.evolve(estimator, C=float(cost))


def _parameters_of(estimator: Any) -> dict[str, Any]:
    return {"C": estimator.C} if isinstance(estimator, Svm) else dict(estimator.get_params())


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
        return ClassifierSpec("lsi", LsiNeighbour(), {name: {}} if tunes_rank else variants)
    if isinstance(classifier, str):
        return ClassifierSpec(*_from_string(classifier), {name: {}})
    check_estimator(classifier)
    return ClassifierSpec(type(classifier).__name__, classifier, {name: {}})


def _from_string(text: str) -> tuple[str, Any]:
    """The name and the estimator of such as "svm" or "knn(k=5)"."""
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
        _parameters_of(estimator),
    )
    if unknown := parameters.keys() - known.keys():
        raise ValueError(f"{name} has no {min(unknown)!r}. It takes {', '.join(known) or 'none'}.")
    return name, with_parameters(estimator, parameters)
