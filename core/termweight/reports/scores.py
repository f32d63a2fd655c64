"""Accuracy, precision, recall, F1 and MCC, and Wilson's interval."""

import math
from collections.abc import Sequence
from itertools import compress
from statistics import NormalDist
from typing import Any, NamedTuple

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array

METRICS = {"accuracy": "accuracy", "micro_f1": "micro-F1", "macro_f1": "macro-F1"}
ALL_METRICS = METRICS | {"weighted_f1": "weighted F1", "mcc": "MCC"}


class Interval(NamedTuple):
    """The bounds of a confidence interval."""

    low: float
    high: float


class ClassScores(NamedTuple):
    """How well one class was found. `support` is the number of documents that have it."""

    precision: float
    recall: float
    f1: float
    support: int


def wilson(count: int, total: int, confidence: float = 0.95) -> Interval:
    """Wilson's score interval for the share `count / total`.

    Examples
    --------
    >>> [round(bound, 4) for bound in wilson(66, 400, 0.9)]
    [0.1367, 0.1978]
    """
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (count + z * z / 2) / (total + z * z)
    margin = z * math.sqrt(count * (total - count) / total + z * z / 4) / (total + z * z)
    return Interval(centre - margin if count else 0.0, centre + margin if count < total else 1.0)


def one_hot(class_indices: Array, n_classes: int) -> Any:
    """A boolean `csr_array` of shape (documents, classes), with one class for each document."""
    size = len(class_indices)
    cells = np.ones(size, bool), class_indices, np.arange(size + 1)
    return sp.csr_array(cells, shape=(size, n_classes))


@attrs.frozen(eq=False)
class ConfusionCounts:
    """The true and the predicted classes of some documents.

    Attributes
    ----------
    truth, predicted : boolean `csr_array`s of shape (documents, classes).
    multi_label : whether a document may have any number of classes.
    cells : sparse, of shape (documents, 3 × classes + 1). The classes that were rightly given to
        the document, those wrongly given, those withheld, and a 1 that counts the document.
    """

    truth: Any
    predicted: Any
    multi_label: bool
    cells: Any = attrs.field(init=False)

    @cells.default
    def _cells(self) -> Any:
        truth, predicted = self.truth, self.predicted
        ones = sp.csr_array(np.ones((truth.shape[0], 1), bool))
        parts = [truth.multiply(predicted), predicted > truth, truth > predicted, ones]
        return sp.csr_array(sp.hstack(parts, "csr", np.int32))

    @staticmethod
    def pooled(parts: Sequence[ConfusionCounts]) -> ConfusionCounts:
        """The documents of all the parts, such as folds."""
        truth = sp.vstack([each.truth for each in parts], "csr")
        predicted = sp.vstack([each.predicted for each in parts], "csr")
        return ConfusionCounts(truth, predicted, parts[0].multi_label)

    @property
    def is_right(self) -> Array:
        """Whether each document got exactly its labels."""
        return np.asarray((self.truth != self.predicted).sum(axis=1) == 0)

    def score(self, metric: str) -> float:
        """One of `ALL_METRICS`."""
        if metric == "accuracy":
            return float(self.is_right.mean())
        return float(self.of_totals(metric, self.cells.sum(axis=0)))

    def of_totals(self, metric: str, totals: Array) -> Array:
        """An F1 or MCC from column sums of the cells, which run along the last axis."""
        hits, wrong, withheld = np.split(totals[..., :-1], 3, axis=-1)
        misses, support = wrong + withheld, hits + withheld
        if metric == "mcc":
            counts = np.array([hits, hits + wrong, support], float)
            if self.multi_label:
                # Each pair of a document and a label is a case, and its class is yes or no.
                yes, cases = counts.sum(axis=-1), totals[..., -1] * hits.shape[-1]
                no = cases - np.array([yes[1] + yes[2] - yes[0], yes[1], yes[2]])
                counts = np.stack([yes, no], axis=-1)
            return _mcc(*counts)
        if metric == "micro_f1":
            return _f1(hits.sum(axis=-1), misses.sum(axis=-1))
        # A class that is neither present nor predicted has no F1, and is left out.
        weights = support if metric == "weighted_f1" else hits + misses > 0
        total = (weights * _f1(hits, misses)).sum(axis=-1)
        return np.asarray(total / np.maximum(weights.sum(axis=-1), 1))

    def by_class[T](self, classes: Sequence[T]) -> dict[T, ClassScores]:
        """For the classes that macro-F1 averages. A share of no documents is 0."""
        hits, wrong, withheld = np.split(self.cells.sum(axis=0)[:-1], 3)
        misses, given, support = wrong + withheld, hits + wrong, hits + withheld
        columns = hits / np.maximum(given, 1), hits / np.maximum(support, 1), _f1(hits, misses)
        scores = map(ClassScores, *(each.tolist() for each in (*columns, support)), strict=True)
        return dict(compress(zip(classes, scores, strict=True), hits + misses))


def cross_validated_score(folds: Sequence[ConfusionCounts], metric: str) -> float:
    """Accuracy is the mean of the folds'. The others come from their pooled predictions, since a
    mean would depend on how rare classes fall among the folds (Forman and Scholz 2010)."""
    if metric == "accuracy":
        return float(np.mean([each.score(metric) for each in folds]))
    totals = np.sum([each.cells.sum(axis=0) for each in folds], axis=0)
    return float(folds[0].of_totals(metric, totals))


def _mcc(hits: Array, given: Array, support: Array) -> Array:
    """Gorodkin's (2004) form for any number of classes. It is 0 if either side has one class."""
    size = support.sum(axis=-1)
    covariance = hits.sum(axis=-1) * size - np.vecdot(given, support)
    variances = (size**2 - np.vecdot(given, given)) * (size**2 - np.vecdot(support, support))
    return np.asarray(covariance / np.sqrt(np.maximum(variances, 1)))


def _f1(hits: Array, misses: Array) -> Array:
    return np.asarray(2 * hits / np.maximum(2 * hits + misses, 1))
