"""The outcome of one row of a comparison, and its test against the baseline."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.evaluation import significance
from termweight.evaluation.significance import holm
from termweight.evaluation.splitting import Split, n_tested
from termweight.reports.scores import (
    ALL_METRICS,
    ClassScores,
    ConfusionCounts,
    Interval,
    cross_validated_score,
    wilson,
)
from termweight.statistics.labels import Labels, label_array

_TUNED = " [tuned "
_SPREAD_SAMPLES = 200


def tuned_name(name: str, keys: Collection[str]) -> str:
    return f"{name}{_TUNED}{', '.join(keys)}]" if keys else name


def untuned_name(name: str) -> str:
    """The name that the user gave."""
    return name.partition(_TUNED)[0]


class Setting(NamedTuple):
    """The classifier, number of features and training size under which schemes are compared."""

    classifier: str
    n_features: int | None
    train_size: int | None = None

    def __str__(self) -> str:
        features = f", {self.n_features} features" if self.n_features else ""
        size = f", trained on {self.train_size}" if self.train_size else ""
        return self.classifier + features + size

    @property
    def key(self) -> tuple[str | int | None, ...]:
        """The plain tuple by which users look it up. It has a training size only if one was set."""
        key = untuned_name(self.classifier), self.n_features, self.train_size
        return key if self.train_size else key[:2]


@attrs.frozen(eq=False)
class Trial:
    """The untested outcome of one scheme in one setting.

    `counts` and `tuned` have one item per split, and none if there is a `failure`.
    """

    scheme: str
    setting: Setting
    counts: tuple[ConfusionCounts, ...] = ()
    tuned: tuple[dict[str, Any], ...] = ()
    seconds: float = 0.0
    n_terms: int | None = None
    failure: str | None = None
    warnings: tuple[str, ...] = ()

    def followed_by(self, other: Trial) -> Trial:
        """The same pair's outcome over the splits of both."""
        failure = self.failure or other.failure
        return attrs.evolve(
            self,
            counts=() if failure else self.counts + other.counts,
            tuned=() if failure else self.tuned + other.tuned,
            seconds=self.seconds + other.seconds,
            n_terms=max(self.n_terms or 0, other.n_terms or 0) or None,
            failure=failure,
            warnings=tuple(dict.fromkeys(self.warnings + other.warnings)),
        )

    def score(self, metric: str) -> float:
        return cross_validated_score(self.counts, metric)

    def fold_scores(self, metric: str) -> FloatArray:
        return np.array([counts.score(metric) for counts in self.counts])

    def pseudo_values(self, metric: str) -> FloatArray:
        """The jackknife's value for each fold, shifted so that their mean is the score.

        A pooled score is not a mean of the folds', so the t-test takes these in their place.
        """
        if metric == "accuracy":
            return self.fold_scores(metric)
        totals = np.array([counts.cells.sum(axis=0) for counts in self.counts])
        without = self.counts[0].of_totals(metric, totals.sum(axis=0) - totals)
        return np.asarray(self.score(metric) + (len(totals) - 1) * (without.mean() - without))

    def contrast(
        self, baseline: Trial, splits: Sequence[Split], metric: str, confidence: float
    ) -> significance.Contrast:
        if len(splits) > 1:
            tested, trained = (sum(len(split[side]) for split in splits) for side in (1, 0))
            differences = self.pseudo_values(metric) - baseline.pseudo_values(metric)
            widest = 2.0 if metric == "mcc" else 1.0
            return significance.corrected_t_test(differences, tested / trained, confidence, widest)
        (own,), (other,) = self.counts, baseline.counts
        if metric == "accuracy":
            return significance.mcnemar(own.is_right, other.is_right, confidence)
        score = partial(own.of_totals, metric)
        return significance.paired_resampling(own.cells, other.cells, score, confidence)


def name_of_test(splits: Sequence[Split], metric: str) -> str:
    """The test that `Trial.contrast` makes."""
    if len(splits) > 1:
        pooled = f" on the jackknife of pooled {'MCC' if metric == 'mcc' else 'F1'}"
        return "corrected resampled t-test" + pooled * (metric != "accuracy")
    return "exact McNemar test" if metric == "accuracy" else "paired randomisation test"


@attrs.frozen(kw_only=True)
class Outcome:
    """What every comparison's rows have, and all that the tables, plots and `Ranking` read."""

    scheme: str
    classifier: str = "search"
    n_features: int | None = None
    train_size: int | None = None
    is_baseline: bool
    n_terms: int | None = None
    score: float | None = None
    difference: float | None = None
    difference_interval: Interval | None = None
    p_value: float | None = None
    p_holm: float | None = None
    n_tests: int = 0
    significant: bool = False
    seconds: float | None = attrs.field(default=None, eq=False)
    failure: str | None = None
    warnings: tuple[str, ...] = ()
    tuned: list[dict[str, Any]] = attrs.field(factory=list, repr=False, hash=False)

    @property
    def setting(self) -> Setting:
        """The classifier, number of features and training size."""
        return Setting(self.classifier, self.n_features, self.train_size)

    @property
    def is_below_limit(self) -> bool:
        """Whether it had fewer terms than `n_features` allows."""
        return 0 < (self.n_terms or 0) < (self.n_features or 0)

    def spread(self, metric: str) -> float | None:
        """What follows ± in a table: by how much the score varies."""
        raise NotImplementedError

    def as_record(self) -> dict[str, Any]:
        """The fields as flat values, without the scores of each fold, class or query."""
        record = {}
        for name, value in self._fields().items():
            if name.endswith("_interval"):
                stem = name.removesuffix("_interval")
                record[f"{stem}_low"], record[f"{stem}_high"] = value or (None, None)
            elif name != "tuned" and not isinstance(value, Mapping):
                record[name] = " ".join(value) or None if name == "warnings" else value
        for key in self.tuned[0] if self.tuned else ():
            record[f"tuned_{key}"] = " ".join(str(choice[key]) for choice in self.tuned)
        return record

    def as_dict(self) -> dict[str, Any]:
        """The fields, as JSON can hold them."""
        tuned = [{key: _plain(value) for key, value in choice.items()} for choice in self.tuned]
        return self._fields() | {"tuned": tuned}

    def _fields(self) -> dict[str, Any]:
        """The public fields. A subclass's own scores go before the one that is tested."""
        fields = attrs.asdict(self, recurse=False, filter=lambda field, _: field.name[0] != "_")
        shared = list(attrs.fields_dict(Outcome))
        last = {name: fields.pop(name) for name in shared[shared.index("score") :]}
        return fields | last


@attrs.frozen(kw_only=True)
class Result(Outcome):
    """How one scheme did with one classifier. Scores are shares from 0 to 1, and MCC from −1.

    Attributes
    ----------
    scheme : the canonical string, or a competitor's name. If tuned, it ends as in "[tuned lam]".
    classifier : its name, which says in the same way what was tuned.
    n_features : the limit on the number of terms, if any.
    train_size : the number of training documents, if `train_sizes` was given.
    n_terms : how many terms it had, in the training set with most. None if the model doesn't tell.
    accuracy : the mean of the folds'. Like the other scores, None if the pair could not run.
    micro_f1, macro_f1, weighted_f1, mcc : of the pooled predictions of all the folds. For
        multi-label data, MCC takes each pair of a document and a label as one yes-or-no case.
    accuracy_interval : Wilson's.
    score : the one of these that is the comparison's `metric`.
    difference, difference_interval : the score minus the baseline's in the same setting.
    p_value, p_holm : of that difference, before and after Holm's correction.
    n_tests : how many tests that correction covers: those of the same setting.
    significant : whether `p_holm` is below 1 − confidence.
    seconds : spent weighting, training and predicting, over all folds.
    failure : why the pair could not run.
    warnings : what was warned of while it ran.
    fold_scores : for each metric, its value on each fold.
    tuned : for each split, the value that was chosen for each key of `tune` that applies here.
    """

    accuracy: float | None = None
    accuracy_interval: Interval | None = None
    micro_f1: float | None = None
    macro_f1: float | None = None
    weighted_f1: float | None = None
    mcc: float | None = None
    fold_scores: Mapping[str, tuple[float, ...]] = attrs.field(factory=dict, repr=False, hash=False)
    _counts: tuple[ConfusionCounts, ...] = attrs.field(default=(), repr=False, eq=False)
    _labels: Labels | None = attrs.field(default=None, repr=False, eq=False)

    @property
    def predictions(self) -> list[Array]:
        """For each of the comparison's `splits`, the prediction for each of its test rows.

        An array has shape (test rows,). It holds labels, or for multi-label data sets of them.
        """
        return [self._decoded(each.predicted) for each in self._counts]

    @property
    def true_labels(self) -> list[Array]:
        """What `predictions` should have been, in the same form."""
        return [self._decoded(each.truth) for each in self._counts]

    @property
    def by_class(self) -> dict[Hashable, ClassScores]:
        """Precision, recall, F1 and support of each class tested or predicted, over all splits."""
        if self._labels is None:
            return {}
        return ConfusionCounts.pooled(self._counts).by_class(self._labels.classes)

    def spread(self, metric: str) -> float | None:
        """The standard deviation over the splits, or over bootstrap samples of a single test set.

        Parameters
        ----------
        metric : str

        Returns
        -------
        float, or None if the pair could not run
        """
        if len(self._counts) != 1:
            return float(np.std(self.fold_scores[metric], ddof=1)) if self._counts else None
        (counts,), random = self._counts, np.random.default_rng(0)
        is_right = counts.is_right
        size, scores = len(is_right), []
        for _ in range(_SPREAD_SAMPLES):
            times = np.bincount(random.integers(size, size=size), minlength=size)
            if metric == "accuracy":
                scores.append(times @ is_right / size)
            else:
                scores.append(counts.of_totals(metric, times @ counts.cells))
        return float(np.std(scores, ddof=1))

    def as_dict(self) -> dict[str, Any]:
        """The fields and the scores by class, as JSON can hold them."""
        return super().as_dict() | {
            "by_class": {str(label): each._asdict() for label, each in self.by_class.items()},
        }

    def _decoded(self, given: Any) -> Array:
        assert self._labels is not None
        labels = label_array(self._labels.classes)[given.indices]
        if not self._labels.is_multilabel:
            return np.asarray(labels)
        rows = np.split(labels, given.indptr[1:-1])
        return np.fromiter((set(row.tolist()) for row in rows), object, len(rows))


def _plain(value: object) -> object:
    is_plain = isinstance(value, str | int | None) or (
        isinstance(value, float) and np.isfinite(value)
    )
    return value if is_plain else str(value)


def results_of(
    trials: Sequence[Trial],
    labels: Labels,
    splits: Sequence[Split],
    baseline: str,
    metric: str,
    confidence: float,
) -> tuple[Result, ...]:
    """Setting by setting, with the best scheme first and those that failed last."""
    baselines = {trial.setting: trial for trial in trials if trial.scheme == baseline}
    size = n_tested(splits)
    results = []
    for trial in trials:
        base = baselines[trial.setting]
        result = _scored(trial, labels, trial is base, metric, size, confidence)
        if trial.counts and base.counts and trial is not base:
            interval, p_value = trial.contrast(base, splits, metric, confidence)
            difference = trial.score(metric) - base.score(metric)
            result = attrs.evolve(
                result, difference=difference, difference_interval=interval, p_value=p_value
            )
        results.append(result)
    families = ([each for each in results if each.setting == setting] for setting in baselines)
    return tuple(each for family in families for each in corrected(family, confidence))


def corrected[R: Outcome](family: Sequence[R], confidence: float) -> list[R]:
    """With Holm's correction among these results, and the best first."""
    tested = {each.scheme: each.p_value for each in family if each.p_value is not None}
    p_holm = dict(zip(tested, holm(list(tested.values())), strict=True))
    results = [
        attrs.evolve(
            each,
            p_holm=p_holm.get(each.scheme),
            n_tests=len(tested),
            significant=p_holm.get(each.scheme, 1) < 1 - confidence,
        )
        for each in family
    ]
    return sorted(results, key=best_first)


def best_first(result: Outcome) -> tuple[float, bool]:
    """A key for sorting. The baseline wins a tie."""
    return (np.inf if result.score is None else -round(result.score, 12)), not result.is_baseline


def _scored(
    trial: Trial, labels: Labels, is_baseline: bool, metric: str, size: int, confidence: float
) -> Result:
    result = Result(
        scheme=trial.scheme,
        **trial.setting._asdict(),
        is_baseline=is_baseline,
        n_terms=trial.n_terms,
        warnings=trial.warnings,
    )
    if trial.failure:
        return attrs.evolve(result, failure=trial.failure)
    folds = {name: tuple(trial.fold_scores(name).tolist()) for name in ALL_METRICS}
    scores: dict[str, Any] = {name: trial.score(name) for name in ALL_METRICS}
    return attrs.evolve(
        result,
        **scores,
        accuracy_interval=wilson(round(scores["accuracy"] * size), size, confidence),
        score=scores[metric],
        seconds=trial.seconds,
        fold_scores=folds,
        tuned=[dict(choice) for choice in trial.tuned],
        counts=trial.counts,
        labels=labels,
    )
