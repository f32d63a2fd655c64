"""How well a trained model labels a test set, and where it goes wrong."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np
import scipy.sparse as sp

from termweight.reports.report import Report, percent
from termweight.reports.scores import METRICS, ConfusionCounts, wilson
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
    """

    classes: Sequence[str]
    counts: ConfusionCounts
    suspects: Sequence[SuspectRow]
    at_k: Sequence[ScoresAtK] = ()
    confidence: float = 0.95

    @cached_property
    def confusions(self) -> Any:
        """Sparse, (classes, classes): the documents that lost the row's class for the column's."""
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
        return Table(header, rows, title=f"Scores on {values['n_documents']:,} documents")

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
        """One wide cell, and not three, so that it can wrap on a narrow terminal."""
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
