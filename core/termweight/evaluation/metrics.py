"""Accuracy and F1, as scikit-learn defines them, for one label or many per document."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array

METRICS = {"accuracy": "accuracy", "micro_f1": "micro-F1", "macro_f1": "macro-F1"}


def check_metric(metric: object) -> None:
    if not (isinstance(metric, str) and metric in METRICS):
        raise ValueError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}.")


@attrs.frozen(eq=False)
class Marks:
    """How each test document fared.

    Attributes
    ----------
    cells : sparse, of shape (documents, 2 × classes). First the classes that were rightly given
        to the document, then those that were wrongly given or withheld.
    """

    cells: Any
    multi_label: bool

    @staticmethod
    def of(truth: Any, predicted: Any, multi_label: bool) -> Marks:
        """Both are boolean `csr_array`s of shape (documents, classes)."""
        cells = sp.hstack([truth.multiply(predicted), truth != predicted], "csr", np.int32)
        return Marks(sp.csr_array(cells), multi_label)

    @property
    def right(self) -> Array:
        """Whether each document got exactly its labels."""
        return np.asarray(self.cells[:, self.cells.shape[1] // 2 :].sum(axis=1) == 0)

    def score(self, metric: str) -> float:
        if metric == "accuracy":
            return float(self.right.mean())
        return float(self.f1(metric, self.cells.sum(axis=0)))

    def f1(self, metric: str, totals: Array) -> Array:
        """The F1 of column sums of the cells, which run along the last axis."""
        hits, misses = np.split(totals, 2, axis=-1)
        if metric == "micro_f1":
            return _f1(hits.sum(axis=-1), misses.sum(axis=-1))
        # With one label per document, a class that is neither present nor predicted is left out.
        classes = hits.shape[-1] if self.multi_label else np.count_nonzero(hits + misses, axis=-1)
        return np.asarray(_f1(hits, misses).sum(axis=-1) / classes)


def _f1(hits: Array, misses: Array) -> Array:
    return np.asarray(2 * hits / np.maximum(2 * hits + misses, 1))
