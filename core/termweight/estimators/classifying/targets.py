"""Which classes need a model, and how the models' scores become a score for every class."""

from __future__ import annotations

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.statistics.labels import Labels, label_array


@attrs.frozen(eq=False)
class Targets:
    """The classes of some training labels, by number.

    Attributes
    ----------
    learnt : the classes that hold some documents but not all.
    constants : each other class's score. A single label that is absent can never win.
    exclusive : whether each document has exactly one class.
    """

    learnt: Array
    constants: FloatArray
    exclusive: bool

    @staticmethod
    def of(labels: Labels) -> Targets:
        sizes, exclusive = class_sizes(labels), labels.form == "single"
        learnt = np.flatnonzero((sizes > 0) & (sizes < len(labels)))
        if not len(learnt):
            found = "1 class" if exclusive and len(labels) else "no class that only some have"
            raise ValueError(
                f"A classifier needs documents of at least 2 classes, but the labels have {found}."
            )
        return Targets(learnt, np.where(sizes > 0, 1.0, -np.inf if exclusive else -1.0), exclusive)

    @property
    def is_binary(self) -> bool:
        return self.exclusive and len(self.learnt) == 2

    def widen(self, scores: FloatArray) -> FloatArray:
        """From a column for each model to a column for each class.

        Two exclusive classes get opposite scores: those of the second's model, or half the
        difference if both have one.
        """
        if self.is_binary:
            lead = scores if scores.shape[1] == 1 else (scores[:, 1:] - scores[:, :1]) / 2
            scores = lead * _SIDES
        if len(self.learnt) == len(self.constants):
            return scores
        wide = np.tile(self.constants, (len(scores), 1))
        wide[:, self.learnt] = scores
        return wide

    def shares(self, number: int, n_models: int) -> dict[int, float]:
        """What `widen` multiplies each model's score by, to make this class's."""
        if number not in self.learnt:
            return {}
        place = int(self.learnt.searchsorted(number))
        if not self.is_binary:
            return {place: 1.0}
        return {0: float(_SIDES[place])} if n_models == 1 else {place: 0.5, 1 - place: -0.5}


_SIDES = np.array([-1.0, 1.0])


def class_sizes(labels: Labels) -> Array:
    return np.asarray(np.diff(labels.membership.indptr))


def inside(labels: Labels, number: int) -> Array:
    """Whether each document is in the class."""
    start, stop = labels.membership.indptr[number : number + 2]
    mask = np.zeros(len(labels), bool)
    mask[labels.membership.indices[start:stop]] = True
    return mask


def class_numbers(labels: Labels) -> Array:
    """Each document's class, where it has exactly one."""
    numbers = np.empty(len(labels), np.int64)
    numbers[labels.membership.indices] = np.arange(len(labels.classes)).repeat(class_sizes(labels))
    return numbers


def stand_ins(labels: Labels) -> Array:
    """The classes for scikit-learn: themselves, or their numbers if they are arbitrary objects."""
    classes = label_array(labels.classes)
    return np.arange(len(classes)) if classes.dtype == object else classes


def decide(scores: FloatArray, exclusive: bool) -> Array:
    """Each row's class number, or a boolean indicator matrix if classes are not exclusive."""
    return scores.argmax(axis=1) if exclusive else scores > 0
