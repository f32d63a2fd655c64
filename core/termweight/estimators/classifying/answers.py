"""Giving predictions back in the form and type that the labels came in."""

from __future__ import annotations

from collections.abc import Set
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array
from termweight.statistics.labels import Labels

_COLLECTIONS = {"set": set, "tuple": tuple, "list": list}


@attrs.frozen(eq=False)
class Answers:
    """`form` is "single", "dense" or "sparse" for an indicator, or "set", "tuple" or "list"."""

    classes: Array
    form: str
    indicator_dtype: str = "int64"

    @staticmethod
    def of(y: Any, labels: Labels) -> Answers:
        """`labels` were read from `y`, which is not an iterator."""
        y = np.asarray(y) if hasattr(y, "__array__") and not sp.issparse(y) else y
        if labels.form == "single":
            return Answers(np.array(labels.classes, getattr(y, "dtype", None)), "single")
        classes = np.array(labels.classes)
        if labels.form == "indicator":
            dtype = y.dtype.name if y.dtype.kind in "biuf" else "int64"
            return Answers(classes, "sparse" if sp.issparse(y) else "dense", dtype)
        first = next(iter(y.ravel() if isinstance(y, np.ndarray) else y))
        form = "set" if isinstance(first, Set) else "tuple" if isinstance(first, tuple) else "list"
        return Answers(classes, form)

    @property
    def are_collections(self) -> bool:
        return self.form in _COLLECTIONS

    def give(self, decisions: Array) -> Any:
        """From class numbers, or a boolean indicator matrix."""
        if self.form == "single":
            return self.classes[decisions]
        if self.are_collections:
            return [_COLLECTIONS[self.form](self.classes[row].tolist()) for row in decisions]
        indicator = decisions.astype(self.indicator_dtype)
        return sp.csr_matrix(indicator) if self.form == "sparse" else indicator

    def number_of(self, label: Any) -> int:
        classes = self.classes.tolist()
        if label not in classes:
            shown = ", ".join(map(repr, classes[:20])) + (", ..." if len(classes) > 20 else "")
            raise ValueError(f"label={label!r} is not among the classes: {shown}.")
        return int(classes.index(label))
