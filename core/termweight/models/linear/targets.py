"""Which classes need a model, and how the models' scores become a score for every class."""

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.statistics.labels import Labels

_SIDES = np.array([-1.0, 1.0])


@attrs.frozen(eq=False)
class Targets:
    """The classes of some training labels, by number.

    Attributes
    ----------
    learnt : the classes that hold some documents but not all.
    constants : each other class's score. A single label that is absent can never win.
    is_multilabel : whether a document may have any number of classes.
    """

    learnt: Array
    constants: FloatArray
    is_multilabel: bool

    @staticmethod
    def from_labels(labels: Labels) -> Targets:
        learnt, is_multilabel = learnable_classes(labels), labels.is_multilabel
        if not len(learnt):
            found = (
                "no class that only some have" if is_multilabel or not len(labels) else "1 class"
            )
            raise ValueError(
                f"A classifier needs documents of at least 2 classes, but the labels have {found}."
            )
        absent = -1.0 if is_multilabel else -np.inf
        return Targets(learnt, np.where(labels.class_sizes > 0, 1.0, absent), is_multilabel)

    @property
    def is_binary(self) -> bool:
        return not self.is_multilabel and len(self.learnt) == 2

    def class_scores(self, scores: FloatArray) -> FloatArray:
        """From a column for each model to a column for each class.

        Two exclusive classes get opposite scores: those of the second's model, or half the
        difference if both have one.
        """
        if scores.shape[1] == len(self.constants) > 2:
            return scores
        if self.is_binary:
            lead = scores if scores.shape[1] == 1 else (scores[:, 1:] - scores[:, :1]) / 2
            scores = lead * _SIDES
        if len(self.learnt) == len(self.constants):
            return scores
        wide = np.tile(self.constants, (len(scores), 1))
        wide[:, self.learnt] = scores
        return wide

    def shares(self, class_index: int, n_models: int) -> dict[int, float]:
        """What `class_scores` multiplies each model's score by, to make this class's."""
        if class_index not in self.learnt:
            return {}
        model = int(self.learnt.searchsorted(class_index))
        if not self.is_binary:
            return {model: 1.0}
        return {0: float(_SIDES[model])} if n_models == 1 else {model: 0.5, 1 - model: -0.5}

    def decide(self, scores: FloatArray) -> Array:
        """Each row's class number, or for several labels a boolean indicator matrix."""
        return scores > 0 if self.is_multilabel else scores.argmax(axis=1)


def learnable_classes(labels: Labels) -> Array:
    sizes = labels.class_sizes
    return np.flatnonzero((sizes > 0) & (sizes < len(labels)))
