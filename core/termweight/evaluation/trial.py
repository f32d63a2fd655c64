"""The raw outcome of one scheme with one classifier, and the tests between two such."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight.evaluation import significance
from termweight.evaluation.splitting import Split
from termweight.reports.scores import ConfusionCounts, cross_validated_score

_TUNED = " [tuned "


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
    """`counts` and `tuned` have one item per split, and none if there is a `failure`."""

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

        They are to a pooled F1 what the folds' own scores are to their mean.
        """
        if metric == "accuracy":
            return self.fold_scores(metric)
        totals = np.array([counts.cells.sum(axis=0) for counts in self.counts])
        without = self.counts[0].f1(metric, totals.sum(axis=0) - totals)
        return np.asarray(self.score(metric) + (len(totals) - 1) * (without.mean() - without))

    def contrast(
        self, baseline: Trial, splits: Sequence[Split], metric: str, confidence: float
    ) -> significance.Contrast:
        if len(splits) > 1:
            tested, trained = (sum(len(split[side]) for split in splits) for side in (1, 0))
            differences = self.pseudo_values(metric) - baseline.pseudo_values(metric)
            return significance.corrected_t_test(differences, tested / trained, confidence)
        (own,), (other,) = self.counts, baseline.counts
        if metric == "accuracy":
            return significance.mcnemar(own.is_right, other.is_right, confidence)
        score = partial(own.f1, metric)
        return significance.paired_resampling(own.cells, other.cells, score, confidence)


def name_of_test(splits: Sequence[Split], metric: str) -> str:
    """The test that `Trial.contrast` makes."""
    if len(splits) > 1:
        return "corrected resampled t-test" + " on the jackknife of pooled F1" * (
            metric != "accuracy"
        )
    return "exact McNemar test" if metric == "accuracy" else "paired randomisation test"
