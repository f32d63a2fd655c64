"""Reading the `classifiers` of a comparison."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from termweight.estimators.classifying.foreign import check_estimator
from termweight.evaluation.classifiers import (
    CosineCentroid,
    CosineNeighbours,
    LsiNeighbour,
    RankSweep,
)

CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "svm": lambda: None,
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "knn": CosineNeighbours,
    "centroid": CosineCentroid,
    "naive_bayes": lambda: MultinomialNB(alpha=0.1),
    "lsi": RankSweep,
}


@attrs.frozen(eq=False)
class Learner:
    """An estimator that is trained once, and then predicts as each of its variants.

    Attributes
    ----------
    estimator : None for the SVM of `TermClassifier`.
    variants : each one's name, and the parameters to set before it predicts.
    """

    estimator: Any
    variants: Mapping[str, Mapping[str, Any]]


def learners_of(classifiers: Any) -> list[Learner]:
    if isinstance(classifiers, Mapping):
        named = {str(name): classifier for name, classifier in classifiers.items()}
    else:
        is_one = isinstance(classifiers, str) or hasattr(classifiers, "fit")
        named = _named(
            [classifiers] if is_one or not isinstance(classifiers, Iterable) else classifiers
        )
    if not named:
        raise ValueError("classifiers is empty.")
    learners = [_learner(name, classifier) for name, classifier in named.items()]
    names = [name for learner in learners for name in learner.variants]
    if len(set(names)) < len(names):
        raise ValueError(f"Two classifiers are called {max(names, key=names.count)!r}.")
    return learners


def _named(classifiers: Iterable[Any]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for each in classifiers:
        name = "lsi" if isinstance(each, RankSweep) else " ".join(str(each).split())
        if name in named and named[name] != each:
            name += f" #{len(named) + 1}"
        named[name] = each
    return named


def _learner(name: str, classifier: Any) -> Learner:
    if isinstance(classifier, str):
        if classifier not in CLASSIFIERS:
            raise ValueError(
                f"Unknown classifier {classifier!r}. Choose from {', '.join(CLASSIFIERS)}."
            )
        classifier = CLASSIFIERS[classifier]()
    elif not isinstance(classifier, RankSweep):
        check_estimator(classifier)
    if isinstance(classifier, RankSweep):
        variants = {f"{name}(rank={rank})": {"rank": rank} for rank in classifier.ranks}
        return Learner(LsiNeighbour(max(classifier.ranks)), variants)
    return Learner(classifier, {name: {}})
