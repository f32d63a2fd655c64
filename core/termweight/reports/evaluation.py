"""How well a trained model labels a test set, and where it goes wrong."""

import heapq
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray
from termweight.reports.report import Report, percent
from termweight.reports.scores import METRICS, ConfusionCounts, one_hot, wilson
from termweight.reports.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_CONFUSIONS = 10
_TEXT_CHARACTERS = 60


class SuspectRow(NamedTuple):
    """A record, counted from 1, whose labels the model disputes by a `margin` of probability."""

    row: int
    text: str
    labels: list[str]
    predicted: list[str]
    margin: float


class ScoresAtK(NamedTuple):
    """Of the `k` likeliest labels, the share that are true; and the share of true ones in them."""

    k: int
    precision: float
    recall: float


@attrs.frozen(eq=False, repr=False, slots=False)
class Evaluation(Report):
    """A model's scores on labelled documents.

    Attributes
    ----------
    classes : the name of each column of `counts`.
    suspects : the rows that are most probably mislabelled, the likeliest first.
    at_k : empty unless a document may have several labels.
    threshold, coverage : only this share of the documents, which reach the threshold, is scored.
    """

    classes: Sequence[str]
    counts: ConfusionCounts
    suspects: Sequence[SuspectRow]
    at_k: Sequence[ScoresAtK] = ()
    confidence: float = 0.95
    threshold: float | None = None
    coverage: float = 1.0

    @cached_property
    def confusions(self) -> Any:
        """Sparse, (true, predicted): how many documents had the one class taken for the other."""
        truth, predicted = self.counts.truth, self.counts.predicted
        missed, added = (truth > predicted).astype(np.int64), (predicted > truth).astype(np.int64)
        return sp.coo_array(missed.T @ added)

    def to_dict(self) -> dict[str, Any]:
        is_right, pairs = self.counts.is_right, self.confusions
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))
        confusions = zip(pairs.row[order], pairs.col[order], pairs.data[order], strict=True)
        return {
            "n_documents": len(is_right),
            **{metric: self.counts.score(metric) for metric in METRICS},
            "accuracy_interval": list(wilson(int(is_right.sum()), len(is_right), self.confidence)),
            "confidence": self.confidence,
            "threshold": self.threshold,
            "coverage": self.coverage,
            **{f"precision_at_{each.k}": each.precision for each in self.at_k},
            **{f"recall_at_{each.k}": each.recall for each in self.at_k},
            "classes": self.to_records(),
            "confusions": [
                {"label": self.classes[true], "predicted": self.classes[given], "count": int(count)}
                for true, given, count in confusions
            ],
            "mislabelled": [each._asdict() for each in self.suspects],
        }

    def to_records(self) -> list[dict[str, Any]]:
        """The scores of each class that is present or predicted."""
        scores = self.counts.by_class(self.classes).items()
        return [{"label": name, **each._asdict()} for name, each in scores]

    def tables(self) -> list[Table]:
        """The scores come last, so that they stay on the screen below a long table of classes."""
        values = self.to_dict()
        tables = [self._by_class(), self._commonest(values["confusions"]), self._mislabelled()]
        return [*(table for table in tables if table.rows), self._overall(values)]

    def plot(self) -> Figure:
        """The confusion matrix."""
        from termweight.reports.confusion_matrix import draw_confusions

        truth, predicted = self.counts.truth, self.counts.predicted
        hits = sp.diags_array(truth.multiply(predicted).sum(axis=0), dtype=np.int64)
        return draw_confusions(self.confusions + hits, truth.sum(axis=0), self.classes)

    def _overall(self, values: dict[str, Any]) -> Table:
        names = METRICS | ({"accuracy": "exact match"} if self.counts.multi_label else {})
        names |= {
            f"{s}_at_{k}": f"{s} at {k}" for k, *_ in self.at_k for s in ScoresAtK._fields[1:]
        }
        intervals = {"accuracy": " to ".join(map(percent, values["accuracy_interval"]))}
        rows = [[name, percent(values[key]), intervals.get(key, "")] for key, name in names.items()]
        header = ["score", "%", f"{100 * self.confidence:g}% interval"]
        title = f"Scores on {values['n_documents']:,} documents"
        if self.threshold is not None:
            title += f", the {percent(self.coverage)}% that are answered at {self.threshold:g}"
        return Table(header, rows, title=title)

    def _by_class(self) -> Table:
        rows = [
            [name, *map(percent, each[:3]), f"{each.support:,}"]
            for name, each in self.counts.by_class(self.classes).items()
        ]
        header = ["class", "precision", "recall", "F1", "documents"]
        return Table(header, rows, title="Scores by class, in percent")

    def _commonest(self, confusions: list[dict[str, Any]]) -> Table:
        rows = [list(map(str, each.values())) for each in confusions[:_MOST_CONFUSIONS]]
        return Table(["label", "predicted", "documents"], rows, "<<", "Commonest confusions")

    def _mislabelled(self) -> Table:
        """Label, prediction and text share one cell, so that it can wrap on a narrow terminal."""
        rows = []
        for row, text, labels, predicted, margin in self.suspects:
            given, taken = (", ".join(each) or "no label" for each in (labels, predicted))
            rows.append([str(row), f"{margin:.2f}", f"{given} -> {taken}: {_start(text)}"])
        note = "Rows count records from 1. At a margin of 1, the model is sure of its own answer."
        header = ["row", "margin", "label -> predicted: text"]
        return Table(header, rows, "<<<", "Most probably mislabelled", [note])


def _start(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _TEXT_CHARACTERS else text[: _TEXT_CHARACTERS - 3] + "..."


class Evaluator:
    """Gathers an `Evaluation` from batches of predictions, without keeping their probabilities.

    `classes` starts as the model's, and gains each label that the model does not know. With a
    `threshold`, only the documents that get a label at that probability are scored.
    """

    def __init__(
        self,
        classes: Sequence[str],
        is_multilabel: bool,
        ranks: Sequence[int],
        n_suspects: int,
        threshold: float | None = None,
    ) -> None:
        self._threshold, self._n_rows, self._highest = threshold, 0, 0.0
        self.has_known_labels = False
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
        self.has_known_labels |= any(row[0] < self._n_known for row in indices if row)
        self._highest = probabilities.max(initial=self._highest)
        answered = np.flatnonzero(probabilities.max(axis=1) >= (self._threshold or 0))
        numbers, self._n_rows = self._n_rows + answered + 1, self._n_rows + len(labels)
        if self._threshold is not None:
            probabilities = probabilities[answered]
            decided = probabilities >= self._threshold if decided.ndim == 2 else decided[answered]
            kept = answered.tolist()
            texts, rows = [texts[k] for k in kept], [rows[k] for k in kept]
            indices = [indices[k] for k in kept]
        if not len(answered):
            return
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
                number = int(numbers[row])
                self._suspects.append(SuspectRow(number, texts[row], rows[row], given, margin))
        self._suspects = heapq.nlargest(self._n_suspects, self._suspects, lambda each: each.margin)
        self._truth.append(truth)
        self._predicted.append(predicted)
        self._n_documents += len(rows)

    def report(self, confidence: float) -> Evaluation:
        if not self._n_documents:
            raise ValueError(
                f"No document is answered at a threshold of {self._threshold}: the highest "
                f"probability is {self._highest}."
            )
        for part in self._truth + self._predicted:
            part.resize(part.shape[0], len(self.classes))
        truth, predicted = (sp.vstack(parts, "csr") for parts in (self._truth, self._predicted))
        # As in fastText, precision is of the labels given, which are fewer if the classes are.
        at_k = [
            ScoresAtK(k, hits / self._n_documents / min(k, self._n_known), hits / max(truth.nnz, 1))
            for k, hits in zip(self._ranks, self._hits.tolist(), strict=True)
        ]
        counts = ConfusionCounts(truth, predicted, self._is_multilabel)
        answered = self._threshold, self._n_documents / self._n_rows
        return Evaluation(self.classes, counts, self._suspects, at_k, confidence, *answered)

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
