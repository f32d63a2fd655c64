"""Gathering an `Evaluation` from batches of predictions, without keeping their probabilities."""

import heapq
import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray
from termweight.reports.evaluation import Evaluation, ScoresAtK, SuspectRow
from termweight.reports.scores import ConfusionCounts, one_hot


class Evaluator:
    """`classes` starts as the model's, and gains each label that the model does not know."""

    def __init__(
        self, classes: Sequence[str], is_multilabel: bool, ranks: Sequence[int], n_suspects: int
    ) -> None:
        self.classes = list(classes)
        self._n_known, self._is_multilabel = len(classes), is_multilabel
        self._ranks, self._n_suspects = ranks, n_suspects
        self._index = {name: k for k, name in enumerate(classes)}
        self._respelled = {_usual_spelling(name): k for k, name in enumerate(classes)}
        self._truth: list[Any] = []
        self._predicted: list[Any] = []
        self._hits = np.zeros(len(ranks), np.int64)
        self._suspects: list[SuspectRow] = []
        self._n_documents = 0

    @property
    def unknown_classes(self) -> list[str]:
        return self.classes[self._n_known :]

    @property
    def has_known_labels(self) -> bool:
        return any((part.indices < self._n_known).any() for part in self._truth)

    def add(
        self,
        texts: Sequence[str],
        labels: Sequence[str | Collection[str]],
        decided: Array,
        probabilities: FloatArray,
    ) -> None:
        """`decided` holds class indices, or is an indicator shaped like `probabilities`."""
        rows = [[each] if isinstance(each, str) else sorted(each) for each in labels]
        indices = [sorted(set(map(self._index_of, row))) for row in rows]
        indptr = np.cumsum([0, *map(len, indices)])
        cells = np.ones(indptr[-1], bool), [k for row in indices for k in row], indptr
        truth = sp.csr_array(cells, shape=(len(rows), len(self.classes)))
        predicted = sp.csr_array(decided) if decided.ndim == 2 else one_hot(decided, self._n_known)
        is_true, is_given = truth[:, : self._n_known].toarray(), predicted.toarray()
        if self._ranks:
            best = np.argsort(-probabilities, axis=1, kind="stable")[:, : max(self._ranks)]
            hits = np.take_along_axis(is_true, best, axis=1).sum(axis=0)
            self._hits += [hits[:k].sum() for k in self._ranks]

        if decided.ndim == 2:
            # How sure the model is of the one label on which it most disagrees.
            margins = (np.abs(probabilities - is_true) * (is_true != is_given)).max(axis=1)
        else:
            margins = probabilities.max(axis=1) - (probabilities * is_true).max(axis=1)
            # The model can't judge a label that it never learnt.
            margins *= is_true.any(axis=1)
        for row in np.argsort(-margins, kind="stable")[: self._n_suspects].tolist():
            if (margin := float(margins[row])) > 0:
                given = [self.classes[k] for k in np.flatnonzero(is_given[row])]
                number = self._n_documents + row + 1
                self._suspects.append(SuspectRow(number, texts[row], rows[row], given, margin))
        self._suspects = heapq.nlargest(self._n_suspects, self._suspects, lambda each: each.margin)
        self._truth.append(truth)
        self._predicted.append(predicted)
        self._n_documents += len(rows)

    def report(self, confidence: float) -> Evaluation:
        for part in self._truth + self._predicted:
            part.resize(part.shape[0], len(self.classes))
        truth, predicted = (sp.vstack(parts, "csr") for parts in (self._truth, self._predicted))
        # As in fastText, precision is of the labels given, which are fewer if the classes are.
        at_k = [
            ScoresAtK(k, hits / self._n_documents / min(k, self._n_known), hits / max(truth.nnz, 1))
            for k, hits in zip(self._ranks, self._hits.tolist(), strict=True)
        ]
        counts = ConfusionCounts(truth, predicted, self._is_multilabel)
        return Evaluation(self.classes, counts, self._suspects, at_k, confidence)

    def _index_of(self, name: str) -> int:
        if name not in self._index:
            self._index[name] = self._respelled.get(_usual_spelling(name), len(self.classes))
            if self._index[name] == len(self.classes):
                self.classes.append(name)
        return self._index[name]


def _usual_spelling(name: str) -> str:
    """One tool writes `1` and `true` where another writes `1.0` and `True`."""
    if name.lower() in ("true", "false"):
        return name.lower()
    return re.sub(r"^\+?(-?\d+)(\.0+)?$", r"\1", name)
