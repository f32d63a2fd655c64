"""The outcome of `compare`."""

from __future__ import annotations

from numbers import Real
from types import EllipsisType
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from termweight.estimators.classifying.targets import class_sizes
from termweight.evaluation.metrics import check_metric
from termweight.evaluation.output.layout import comparison_table
from termweight.evaluation.result import Result, best_first, results_of
from termweight.evaluation.splitting import Split
from termweight.evaluation.trial import Trial, name_of_test
from termweight.reports.report import Report
from termweight.reports.tables import Table
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.statistics.labels import Labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison(Report):
    """The scores of schemes on one corpus, each tested against a baseline. `compare` makes it.

    Attributes
    ----------
    results : tuple of Result
        For each classifier and number of features, the schemes from best to worst.
    splits : tuple of (train, test) rows
        They can be passed as `cv`, here or to scikit-learn. A given test set follows the texts.
    baseline, metric : str
    confidence : float
    """

    def __init__(
        self,
        trials: tuple[Trial, ...],
        labels: Labels,
        splits: tuple[Split, ...],
        baseline: str,
        metric: str,
        confidence: float,
    ) -> None:
        self._trials, self._labels, self.splits = trials, labels, splits
        self.baseline, self.metric, self.confidence = baseline, metric, float(confidence)
        self.results = results_of(trials, splits, baseline, metric, self.confidence)

    @property
    def best(self) -> Result:
        """The result with the highest score. Having been picked for it, it is a little high."""
        return min(self.results, key=best_first)

    def result(
        self,
        scheme: str | Scheme,
        classifier: str | EllipsisType = ...,
        n_features: int | EllipsisType | None = ...,
    ) -> Result:
        """One row. Name the classifier and the number of features if there were several."""
        name = self._name_of(scheme)
        own = [each for each in self.results if each.scheme == name]
        found = [
            each
            for each in own
            if classifier in (..., each.classifier) and n_features in (..., each.n_features)
        ]
        if len(found) != 1:
            choices = "; ".join(str(each.setting) for each in own)
            raise ValueError(f"Name one classifier and n_features among: {choices}.")
        return found[0]

    def against(
        self,
        baseline: str | Scheme | None = None,
        *,
        metric: str | None = None,
        confidence: float | None = None,
    ) -> Comparison:
        """The same predictions, tested against another of the schemes or by another metric."""
        metric = self.metric if metric is None else metric
        confidence = self.confidence if confidence is None else confidence
        check_metric(metric)
        check_confidence(confidence)
        baseline = self.baseline if baseline is None else self._name_of(baseline)
        return Comparison(self._trials, self._labels, self.splits, baseline, metric, confidence)

    def summary(self) -> dict[str, Any]:
        """What was compared on what, as plain values."""
        return {
            "n_documents": len(self._labels),
            "n_classes": len(self._labels.classes),
            "multi_label": self._labels.form != "single",
            "split_sizes": [[len(train), len(test)] for train, test in self.splits],
            "untrained_classes": self._untrained_classes(),
            "baseline": self.baseline,
            "metric": self.metric,
            "confidence": self.confidence,
            "test": name_of_test(self.splits, self.metric),
        }

    def to_records(self) -> list[dict[str, Any]]:
        """A flat dict for each result, as `pandas.DataFrame` takes them."""
        return [result.as_record() for result in self.results]

    def to_dict(self) -> dict[str, Any]:
        """The summary and the results, with the score of each fold."""
        results = [attrs.asdict(result) for result in self.results]
        return {**self.summary(), "results": results}

    def plot(self) -> Figure:
        """A matplotlib figure of each scheme's difference from the baseline, with its interval."""
        from termweight.evaluation.output.plots import plot_differences

        return plot_differences(self)

    def tables(self) -> list[Table]:
        return [comparison_table(self)]

    def _name_of(self, scheme: str | Scheme) -> str:
        names = list(dict.fromkeys(trial.scheme for trial in self._trials))
        name = str(scheme if scheme in names else parse(scheme))
        if name not in names:
            raise ValueError(f"{name!r} was not compared. The schemes are {', '.join(names)}.")
        return name

    def _untrained_classes(self) -> list[str]:
        """Those that some split tests without having trained on them."""
        lacking = np.zeros(len(self._labels.classes), bool)
        for split in self.splits:
            trained, tested = (class_sizes(self._labels.take(rows)) > 0 for rows in split)
            lacking |= tested & ~trained
        return [str(self._labels.classes[number]) for number in np.flatnonzero(lacking)]


def check_confidence(confidence: object) -> None:
    if not (isinstance(confidence, Real) and 0 < float(confidence) < 1):
        raise ValueError(f"confidence must be between 0 and 1, such as 0.95, not {confidence!r}.")
