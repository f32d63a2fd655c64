"""Giving predictions back in the form and type that the labels came in."""

from collections.abc import Set
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array
from termweight.schemes.weighting import csr_type
from termweight.statistics.labels import (
    Labels,
    as_labels,
    label_array,
    plain_labels,
    sorted_classes,
)

_COLLECTIONS = {"set": set, "tuple": tuple, "list": list}
OUTPUTS = ("single", "dense", "sparse", *_COLLECTIONS)


@attrs.frozen(eq=False)
class LabelDecoder:
    """`output` is "single", "dense" or "sparse" for an indicator, or "set", "tuple" or "list".

    `classes` are sorted. `order` gives their indices in the order that the user sees them, which
    is that of an indicator's columns.
    """

    classes: Array
    order: Array
    output: str
    indicator_dtype: str = "int64"

    @staticmethod
    def from_labels(y: Any, labels: Labels) -> LabelDecoder:
        """`labels` were read from `y`, which is not an iterator."""
        y = plain_labels(y)
        classes = label_array(labels.classes)
        index = {label: k for k, label in enumerate(labels.classes)}
        order = np.array([index[label] for label in labels.columns or labels.classes])
        if not labels.is_multilabel:
            # scikit-learn's metrics refuse numbers that are held as objects.
            if hasattr(y, "dtype") and not (y.dtype == object and classes.dtype.kind in "biuf"):
                classes = np.array(labels.classes, y.dtype)
            return LabelDecoder(classes, order, "single")
        if labels.is_indicator:
            dtype = y.dtype.name if y.dtype.kind in "biuf" else "int64"
            return LabelDecoder(classes, order, "sparse" if sp.issparse(y) else "dense", dtype)
        first = next(iter(y.ravel() if isinstance(y, np.ndarray) else y))
        kind = "set" if isinstance(first, Set) else "tuple" if isinstance(first, tuple) else "list"
        return LabelDecoder(classes, order, kind)

    @property
    def is_multilabel(self) -> bool:
        return self.output != "single"

    def decode(self, decisions: Array) -> Any:
        """From class indices, or from a boolean indicator matrix, dense or sparse."""
        if not self.is_multilabel:
            return self.classes[decisions]
        if self.output in _COLLECTIONS:
            return [_COLLECTIONS[self.output](self.classes[row].tolist()) for row in decisions]
        indicator = decisions.take(self.order, axis=1)
        if self.output == "sparse":
            return csr_type()(indicator, dtype=self.indicator_dtype)
        return indicator.astype(self.indicator_dtype)

    def are_right(self, decisions: Array, y: Any) -> Array:
        """Whether each document's decision, as `decode` takes it, is exactly its labels in `y`."""
        truth, own = self._truth(y), self.classes.tolist()
        truth.check_length(len(decisions))
        if not len(truth):
            raise ValueError("There are no documents to score.")
        if self.is_multilabel:
            chosen = sp.csr_array(decisions.T)
        else:
            cells = np.ones(len(truth), bool), (decisions, np.arange(len(truth)))
            chosen = sp.csr_array(cells, shape=(len(own), len(truth)))
        classes = sorted_classes([*own, *truth.classes])
        given = Labels(tuple(own), chosen, truth.form).among(classes)
        return np.asarray((given != truth.among(classes)).sum(axis=0) == 0)

    def _truth(self, y: Any) -> Labels:
        # The form of the fit settles what rows of 0 and 1 mean.
        may_be_rows = self.is_multilabel and isinstance(y, list | tuple)
        if may_be_rows and all(isinstance(row, list | tuple | np.ndarray) for row in y):
            y = list(map(set, y)) if self.output in _COLLECTIONS else np.array(y)
        truth = as_labels(y)
        if not truth.is_indicator:
            return truth
        if not self.is_multilabel:
            raise ValueError("The fit had one label per document, but y is an indicator matrix.")
        return truth.matched_to(self.classes[self.order].tolist())

    def index_of(self, label: object) -> int:
        classes = self.classes.tolist()
        if label not in classes:
            shown = ", ".join(map(repr, classes[:20])) + (", ..." if len(classes) > 20 else "")
            raise ValueError(f"label={label!r} is not among the classes: {shown}.")
        return int(classes.index(label))
