"""Which classes need a model, and how the models' scores become a score for every class."""

from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.statistics.labels import Labels, sorted_classes

_SIDES = np.array([-1.0, 1.0])


@attrs.frozen(eq=False)
class ClassTotals:
    """What training needs to know of all the labels at once. Those of two corpora can be merged.

    `documents` and `blanks` add up the weights of all documents and of those without text: in each
    class, and last in the whole corpus.
    """

    classes: tuple[Any, ...]
    class_sizes: Array
    n_documents: int
    is_multilabel: bool
    documents: FloatArray
    blanks: FloatArray

    @staticmethod
    def from_labels(labels: Labels, weights: FloatArray, are_blank: Array) -> ClassTotals:
        documents, blanks = (
            np.append(labels.membership @ w, w.sum()) for w in (weights, weights * are_blank)
        )
        return ClassTotals(
            labels.classes, labels.class_sizes, len(labels), labels.is_multilabel, documents, blanks
        )

    def __len__(self) -> int:
        return self.n_documents

    def merge(self, *others: ClassTotals) -> ClassTotals:
        parts = self, *others
        classes = sorted_classes(label for part in parts for label in part.classes)
        number, sums = (
            {label: k for k, label in enumerate(classes)},
            np.zeros((3, len(classes) + 1)),
        )
        for part in parts:
            sizes = np.append(part.class_sizes, len(part))
            sums[:, [*map(number.__getitem__, part.classes), -1]] += (
                sizes,
                part.documents,
                part.blanks,
            )
        is_multilabel, sizes = any(part.is_multilabel for part in parts), sums[0].astype(np.int64)
        return ClassTotals(classes, sizes[:-1], int(sizes[-1]), is_multilabel, sums[1], sums[2])


type ClassSizes = Labels | ClassTotals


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
    def from_labels(labels: ClassSizes) -> Targets:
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


def learnable_classes(labels: ClassSizes) -> Array:
    sizes = labels.class_sizes
    return np.flatnonzero((sizes > 0) & (sizes < len(labels)))
