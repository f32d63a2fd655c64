"""The outcome of `compare`, and what that of `compare_search` shares with it."""

from abc import abstractmethod
from collections.abc import Mapping
from numbers import Real
from types import EllipsisType
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np

from termweight._support.errors import SchemeError
from termweight.evaluation.results import (
    Outcome,
    Result,
    Trial,
    best_first,
    name_of_test,
    results_of,
    untuned_name,
)
from termweight.evaluation.splitting import Split, n_tested
from termweight.evaluation.sweeps import (
    QUANTITIES,
    Layout,
    Sweep,
    place,
    quantities,
    resolve,
    resolve_x,
    unreached_limits,
)
from termweight.evaluation.tables import (
    class_table,
    comparison_table,
    corpus_title,
    correction,
    design_notes,
    level,
    marks_note,
    score_table,
)
from termweight.reports.report import Report, TableReport
from termweight.reports.scores import ALL_METRICS
from termweight.reports.tables import Table
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.statistics.labels import Labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@attrs.frozen(eq=False)
class Experiment:
    """What `compare` ran, before any test is made.

    Attributes
    ----------
    facts : what the summary says of duplicates, groups, tuning and competitors.
    """

    trials: tuple[Trial, ...]
    labels: Labels
    splits: tuple[Split, ...]
    sweeps: Mapping[str, Sweep]
    facts: Mapping[str, Any]


class BaseComparison[R: Outcome](Report):
    """Rows that are tested against a baseline, and the tables and plots that are made of them."""

    metrics: ClassVar[Mapping[str, str]]
    _layouts: ClassVar[tuple[str, ...]] = ("classifier",)
    results: tuple[R, ...]
    sweeps: Mapping[str, Sweep]
    baseline: str
    metric: str
    confidence: float

    @abstractmethod
    def in_given_order(self) -> list[R]: ...

    @abstractmethod
    def summary(self) -> dict[str, Any]: ...

    @abstractmethod
    def design(self) -> tuple[str, list[str]]: ...

    @property
    def best(self) -> R:
        """The result with the highest score. Having been picked for it, it is a little high."""
        return min(self.results, key=best_first)

    def to_records(self) -> list[dict[str, Any]]:
        """A flat dict for each result, as `pandas.DataFrame` takes them."""
        return [result.as_record() for result in self.results]

    def to_dict(self) -> dict[str, Any]:
        """The summary and the results, with the scores of each fold, class or query."""
        return {**self.summary(), "results": [result.as_dict() for result in self.results]}

    def table(self, columns: str | None = None, *, spread: bool = True) -> TableReport:
        """Lay the scores out as a paper does, with the best in bold and significance marked.

        Parameters
        ----------
        columns : str, default=None
            What runs across, while the schemes run down: "classifier", "n_features",
            "train_size", a parameter that varies between rows, or "class" for each class's F1.
            None takes what `plot` would, or else the classifiers.
        spread : bool, default=True
            Whether each score is followed by ± and its result's `spread`.

        Returns
        -------
        TableReport
            It prints, and has `write`, `to_latex` and the like.
        """
        choices = [*self._layouts, *quantities(self.results, self.sweeps)]
        along = resolve(columns or self._default_quantity() or "classifier", choices, "columns")
        return TableReport(self._table(along, spread))

    def _table(self, along: str, spread: bool) -> Table:
        layout = lay_out({"": self}, along, spread)
        subject, notes = self.design()
        notes = [marks_note([self.summary()]), *notes]
        return score_table(layout, along, self.metrics[self.metric], subject, notes)

    def to_latex(
        self,
        columns: str | None = None,
        *,
        caption: str | None = None,
        label: str | None = None,
        spread: bool = True,
    ) -> str:
        """A LaTeX float, which needs the packages booktabs and graphicx.

        Parameters
        ----------
        columns : str, default=None
            As for `table`. If it is None and only the scheme varies, this is the printed table.
        caption : str, default=None
            Plain text that takes the place of the title. The notes follow it.
        label : str, default=None
            The name by which the paper refers to the table.
        spread : bool, default=True
            As for `table`.

        Returns
        -------
        str
        """
        if columns or self._default_quantity() or len({r.setting for r in self.results}) > 1:
            return self.table(columns, spread=spread).to_latex(caption=caption, label=label)
        return super().to_latex(caption=caption, label=label)

    def plot(self, x: str | None = None, *, kind: str | None = None, spread: bool = True) -> Figure:
        """Draw the scores as curves, or the differences from the baseline. Needs matplotlib.

        Parameters
        ----------
        x : str, default=None
            "n_features", "train_size", or a parameter that varies between rows, such as "k",
            "rank", "lam" or "exponent". None takes the first of these that varies.
        kind : {"curves", "differences"}, default=None
            None gives curves if anything varies, with a line for each scheme and a panel for
            each classifier.
        spread : bool, default=True
            Whether a curve has a band of one `spread` on each side.

        Returns
        -------
        matplotlib.figure.Figure
            pyplot knows nothing of it.
        """
        from termweight.evaluation import plots

        metric = self.metrics[self.metric]
        kind = choose_plot(kind, x, "curves" if self._default_quantity() else "differences")
        if resolve(kind, ["curves", "differences"], "kind") == "differences":
            label = f"{metric} gain, {level(self.confidence)} CI\n(points)"
            return plots.intervals(self.results, label, correction([self.summary()]))
        x = resolve_x(x, self.results, self.sweeps)
        return plots.curves(lay_out({"": self}, x, spread), metric)

    def _default_quantity(self) -> str | None:
        return next(iter(quantities(self.results, self.sweeps, defaults_only=True)), None)

    def _name_of(self, scheme: Any) -> str:
        names = list(dict.fromkeys(each.scheme for each in self.results))
        # A tuned row also answers to its plain name, unless an untuned one has that.
        rows = {untuned_name(name): name for name in names} | {name: name for name in names}
        if isinstance(scheme, str) and scheme in rows:
            return rows[scheme]
        try:
            name = self._canonical(scheme)
        except SchemeError as error:
            raise SchemeError(f"{error}\nThe rows here are {', '.join(names)}.") from None
        if name not in rows:
            raise ValueError(f"{name!r} was not compared. The schemes are {', '.join(names)}.")
        return rows[name]

    def _canonical(self, scheme: Any) -> str:
        return str(parse(scheme))


class Comparison(BaseComparison[Result]):
    """The scores of schemes on one corpus, each tested against a baseline. `compare` makes it.

    Attributes
    ----------
    results : tuple of Result
        For each classifier, number of features and training size, the rows from best to worst.
    splits : tuple of (train, test) rows
        They can be passed as `cv`, here or to scikit-learn. A given test set follows the texts.
    baseline, metric : str
    confidence : float
    """

    metrics = ALL_METRICS
    _layouts = ("classifier", "class")

    def __init__(
        self, experiment: Experiment, baseline: str, metric: str, confidence: float
    ) -> None:
        self.experiment, self.splits, self.sweeps = experiment, experiment.splits, experiment.sweeps
        self.baseline, self.metric, self.confidence = baseline, metric, float(confidence)
        self.results = results_of(
            experiment.trials, experiment.labels, self.splits, baseline, metric, self.confidence
        )

    def result(
        self,
        scheme: str | Scheme,
        classifier: str | EllipsisType = ...,
        n_features: int | EllipsisType | None = ...,
        train_size: int | EllipsisType | None = ...,
    ) -> Result:
        """Find one row.

        Parameters
        ----------
        scheme : str or Scheme
            A scheme in any spelling, or a competitor's name. "[tuned ...]" may be left off.
        classifier : str, optional
        n_features : int or None, optional
        train_size : int, optional
            Each of these three is needed only if the comparison has several.

        Returns
        -------
        Result
        """
        name = self._name_of(scheme)
        own = [each for each in self.results if each.scheme == name]
        found = [
            each
            for each in own
            if classifier in (..., each.classifier, untuned_name(each.classifier))
            and n_features in (..., each.n_features)
            and train_size in (..., each.train_size)
        ]
        if len(found) != 1:
            choices = "; ".join(str(each.setting) for each in own)
            raise ValueError(f"Name one classifier, n_features and train_size among: {choices}.")
        return found[0]

    def against(
        self,
        baseline: str | Scheme | None = None,
        *,
        metric: str | None = None,
        confidence: float | None = None,
    ) -> Comparison:
        """Test the same predictions again, without training.

        Parameters
        ----------
        baseline : str or Scheme, default=None
            Another of the schemes or competitors.
        metric : str, default=None
            As for `compare`.
        confidence : float, default=None
            None keeps each as it is.

        Returns
        -------
        Comparison
        """
        metric = self.metric if metric is None else metric
        confidence = self.confidence if confidence is None else confidence
        check_metric(metric)
        check_confidence(confidence)
        baseline = self.baseline if baseline is None else self._name_of(baseline)
        return Comparison(self.experiment, baseline, metric, confidence)

    def in_given_order(self) -> list[Result]:
        """The results in the order that `compare` was given the rows, and not by score."""
        results = {(each.scheme, each.setting): each for each in self.results}
        return [results[each.scheme, each.setting] for each in self.experiment.trials]

    def summary(self) -> dict[str, Any]:
        """What was compared on what, as plain values."""
        labels = self.experiment.labels
        sample = "the splits" if len(self.splits) > 1 else "bootstrap samples"
        return {
            "n_documents": len(labels),
            "n_classes": len(labels.classes),
            "multi_label": labels.is_multilabel,
            "split_sizes": [[len(train), len(test)] for train, test in self.splits],
            "n_tested": n_tested(self.splits),
            "untrained_classes": self._untrained_classes(),
            **self.experiment.facts,
            "baseline": self.baseline,
            "metric": self.metric,
            "confidence": self.confidence,
            "test": name_of_test(self.splits, self.metric),
            "spread": f"standard deviation over {sample}",
            "n_tests": [each.n_tests for each in self.results if each.is_baseline],
            "unreached_limits": list(unreached_limits(self.results).values()),
        }

    def tables(self) -> list[Table]:
        """The table that is printed, with a row for each result."""
        return [comparison_table(self.results, self.summary())]

    def design(self) -> tuple[str, list[str]]:
        """The corpus in a few words, and what a reader must know about the scores."""
        facts = self.summary()
        return corpus_title(facts), design_notes(facts)

    def _table(self, along: str, spread: bool) -> Table:
        if along != "class":
            return super()._table(along, spread)
        placed = place({"": self.in_given_order()}, along, self.sweeps)
        return class_table(placed, self.experiment.labels.classes, *self.design())

    def _untrained_classes(self) -> list[str]:
        """The classes that some split tests without having trained on them."""
        labels = self.experiment.labels
        lacking = np.zeros(len(labels.classes), bool)
        for split in self.splits:
            trained, tested = (labels.take(rows).class_sizes > 0 for rows in split)
            lacking |= tested & ~trained
        return [str(labels.classes[number]) for number in np.flatnonzero(lacking)]


def lay_out(comparisons: Mapping[str, BaseComparison[Any]], along: str, spread: bool) -> Layout:
    """The results of each corpus along one quantity, for a paper's table or for curves."""
    every = list(comparisons.values())
    summaries = [each.summary() for each in every]

    def stated(key: str) -> str:
        return " or ".join(dict.fromkeys(each[key] for each in summaries if each.get(key)))

    results = {name: each.in_given_order() for name, each in comparisons.items()}
    placed = place(results, along, every[0].sweeps)
    label = QUANTITIES.get(along, along.replace("__", " "))
    label += f", by {stated('select')}" * (along == "n_features")
    if not spread:
        return Layout(placed, label)
    metrics = [each.metric for each in every for _ in each.results]
    placed = [p._replace(spread=p.result.spread(m)) for p, m in zip(placed, metrics, strict=True)]
    return Layout(placed, label, stated("spread"))


def choose_plot(kind: str | None, x: str | None, default: str) -> str:
    if x is not None and kind not in (None, "curves"):
        raise ValueError(f"Only curves have an x, so x={x!r} and kind={kind!r} don't go together.")
    return kind or ("curves" if x else default)


def check_metric(metric: object, metrics: Mapping[str, str] = ALL_METRICS) -> None:
    if not (isinstance(metric, str) and metric in metrics):
        raise ValueError(f"metric must be one of {', '.join(metrics)}, not {metric!r}.")


def check_confidence(confidence: object) -> None:
    if not (isinstance(confidence, Real) and 0 < float(confidence) < 1):
        raise ValueError(f"confidence must be between 0 and 1, such as 0.95, not {confidence!r}.")
