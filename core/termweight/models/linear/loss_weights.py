"""`sample_weight` and `class_weight`: checked, and turned into each document's cost."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray, to_numpy
from termweight.models.linear.targets import ClassSizes
from termweight.statistics.labels import Labels

_LEAST_WEIGHT, _LARGEST_WEIGHT = 1e-12, 1e100


@attrs.frozen(eq=False)
class LossWeights:
    """In class k's model, a document weighs `documents[i]` times `inside[k]` or `outside[k]`.

    Either pair may be None, which stands for ones.
    """

    documents: FloatArray | None = None
    inside: FloatArray | None = None
    outside: FloatArray | None = None

    @staticmethod
    def from_class_weight(
        class_weight: object, labels: ClassSizes, sample_weight: FloatArray | None = None
    ) -> LossWeights:
        """As `LinearSVC` reads them; for several labels, as it does for each label in turn."""
        if class_weight is None:
            return LossWeights(sample_weight)
        totals, total = labels.class_sizes, float(len(labels))
        if sample_weight is not None and isinstance(labels, Labels):
            totals, total = labels.membership @ sample_weight, sample_weight.sum()
        outside = np.ones(len(labels.classes))
        if not (isinstance(class_weight, str) and class_weight == "balanced"):
            inside = _by_class(class_weight, labels)
        elif labels.is_multilabel:
            sides = np.array([totals, total - totals])
            inside, outside = total / (2 * np.where(sides > 0, sides, total))
        else:
            inside = total / (len(totals) * np.where(totals > 0, totals, total))
        if len(inside) == 2 and not labels.is_multilabel:
            outside = inside[::-1]
        return LossWeights(sample_weight, inside, outside)

    def take(self, rows: Array) -> LossWeights:
        return (
            self if self.documents is None else attrs.evolve(self, documents=self.documents[rows])
        )

    def of_documents(self, size: int) -> FloatArray:
        return np.ones(size) if self.documents is None else self.documents

    def costs(self, class_index: int, is_inside: Array) -> FloatArray:
        costs = self.of_documents(len(is_inside))
        if self.inside is None or self.outside is None:
            return costs
        sides: FloatArray = np.where(is_inside, self.inside[class_index], self.outside[class_index])
        return costs * sides

    def log_odds(self, labels: ClassSizes) -> FloatArray:
        """What the class weights add to each class's."""
        if self.inside is None or self.outside is None:
            return np.zeros(len(labels.classes))
        logs: FloatArray = np.log(np.maximum(self.inside, _LEAST_WEIGHT))
        logs -= np.log(self.outside) if labels.is_multilabel else logs.mean()
        return logs


def to_effective_size(weights: FloatArray) -> FloatArray:
    """Scaled to add up to the number of equal documents that would tell as much (Kish 1965)."""
    shares = weights / (weights.max(initial=0) or 1)
    return np.asarray(shares * shares.sum() / (np.square(shares).sum() or 1))


def check_sample_weight(sample_weight: Any, n_documents: int) -> FloatArray | None:
    if sample_weight is None:
        return None
    given = np.asarray(to_numpy(sample_weight))
    if given.ndim == 0:
        given = np.full(n_documents, given)
    if given.shape != (n_documents,):
        raise ValueError(
            f"sample_weight must have one number for each of the {n_documents} documents, "
            f"not the shape {given.shape}."
        )
    if given.dtype.kind not in "biuf":
        for row, value in enumerate(given.tolist()):
            if not isinstance(value, Real):
                raise ValueError(f"sample_weight must hold numbers, but row {row} has {value!r}.")
    weights: FloatArray = given.astype(np.float64)
    if len(bad := np.flatnonzero(~((weights >= 0) & (weights <= _LARGEST_WEIGHT)))):
        raise ValueError(
            f"sample_weight must be finite and not negative, but row {bad[0]} has "
            f"{weights[bad[0]]}."
        )
    if n_documents and not weights.any():
        raise ValueError("Every sample_weight is zero, so no document is left.")
    return weights


def check_class_weight(class_weight: object) -> None:
    is_balanced = isinstance(class_weight, str) and class_weight == "balanced"
    if not (is_balanced or isinstance(class_weight, Mapping | None)):
        kind = ValueError if isinstance(class_weight, str) else TypeError
        raise kind(f'class_weight must be "balanced", one dict or None, not {class_weight!r}.')


def _by_class(class_weight: object, labels: ClassSizes) -> FloatArray:
    check_class_weight(class_weight)
    assert isinstance(class_weight, Mapping)
    unknown = class_weight.keys() - set(labels.classes)
    # As in scikit-learn, spare keys are in order once every class has a weight.
    if unknown and not class_weight.keys() >= set(labels.classes):
        raise ValueError(f"class_weight names {min(map(repr, unknown))}, which is not a class.")
    for label, weight in class_weight.items():
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise ValueError(
                f"class_weight must be finite numbers, not negative, but {label!r} has {weight!r}."
            )
    weights = np.array([class_weight.get(label, 1) for label in labels.classes], np.float64)
    if not weights.any():
        raise ValueError("Every class_weight is zero.")
    return weights
