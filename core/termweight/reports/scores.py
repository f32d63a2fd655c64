"""Accuracy, precision, recall and F1, and Wilson's interval."""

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
    cells : sparse, of shape (documents, 2 × classes). First the classes that were rightly given
        to the document, then those that were wrongly given or withheld.
    """

    truth: Any
    predicted: Any
    multi_label: bool
    cells: Any = attrs.field(init=False)

    @cells.default
    def _cells(self) -> Any:
        halves = [self.truth.multiply(self.predicted), self.truth != self.predicted]
        return sp.csr_array(sp.hstack(halves, "csr", np.int32))

    @staticmethod
    def pooled(parts: Sequence[ConfusionCounts]) -> ConfusionCounts:
        """The documents of all the parts, such as folds."""
        truth = sp.vstack([each.truth for each in parts], "csr")
        predicted = sp.vstack([each.predicted for each in parts], "csr")
        return ConfusionCounts(truth, predicted, parts[0].multi_label)

    @property
    def is_right(self) -> Array:
        """Whether each document got exactly its labels."""
        is_error = np.arange(self.cells.shape[1]) >= self.truth.shape[1]
        return np.asarray(self.cells @ is_error == 0)

    def score(self, metric: str) -> float:
        """One of `METRICS`."""
        if metric == "accuracy":
            return float(self.is_right.mean())
        return float(self.f1(metric, self.cells.sum(axis=0)))

    def f1(self, metric: str, totals: Array) -> Array:
        """The F1 of column sums of the cells, which run along the last axis."""
        hits, misses = np.split(totals, 2, axis=-1)
        if metric == "micro_f1":
            return _f1(hits.sum(axis=-1), misses.sum(axis=-1))
        # A class that is neither present nor predicted has no F1, and is left out.
        classes = np.count_nonzero(hits + misses, axis=-1)
        return np.asarray(_f1(hits, misses).sum(axis=-1) / np.maximum(classes, 1))

    def by_class[T](self, classes: Sequence[T]) -> dict[T, ClassScores]:
        """For the classes that macro-F1 averages. A share of no documents is 0."""
        hits, misses = np.split(self.cells.sum(axis=0), 2)
        given, support = self.predicted.sum(axis=0), self.truth.sum(axis=0)
        columns = hits / np.maximum(given, 1), hits / np.maximum(support, 1), _f1(hits, misses)
        scores = map(ClassScores, *(each.tolist() for each in (*columns, support)), strict=True)
        return dict(compress(zip(classes, scores, strict=True), hits + misses))


def cross_validated_score(folds: Sequence[ConfusionCounts], metric: str) -> float:
    """Accuracy is the mean of the folds'. F1 comes from their pooled predictions, since a mean
    would depend on how rare classes fall among the folds (Forman and Scholz 2010)."""
    if metric == "accuracy":
        return float(np.mean([each.score(metric) for each in folds]))
    return float(folds[0].f1(metric, np.sum([each.cells.sum(axis=0) for each in folds], axis=0)))


def _f1(hits: Array, misses: Array) -> Array:
    return np.asarray(2 * hits / np.maximum(2 * hits + misses, 1))
