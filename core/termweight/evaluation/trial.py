"""The raw outcome of one scheme with one classifier, and the tests between two such."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight.evaluation import significance
from termweight.evaluation.metrics import Marks
from termweight.evaluation.splitting import Split


class Setting(NamedTuple):
    """What is held the same while schemes are compared."""

    classifier: str
    n_features: int | None

    def __str__(self) -> str:
        return self.classifier + (f", {self.n_features} features" if self.n_features else "")


@attrs.frozen(eq=False)
class Trial:
    """`marks` has one item per split, and none if there is a `failure`."""

    scheme: str
    setting: Setting
    marks: tuple[Marks, ...] = ()
    seconds: float = 0.0
    failure: str | None = None
    warnings: tuple[str, ...] = ()

    def followed_by(self, other: Trial) -> Trial:
        """The same pair's outcome over the splits of both."""
        failure = self.failure or other.failure
        return attrs.evolve(
            self,
            marks=() if failure else self.marks + other.marks,
            seconds=self.seconds + other.seconds,
            failure=failure,
            warnings=tuple(dict.fromkeys(self.warnings + other.warnings)),
        )

    def scores(self, metric: str) -> FloatArray:
        return np.array([marks.score(metric) for marks in self.marks])

    def contrast(
        self, baseline: Trial, splits: Sequence[Split], metric: str, confidence: float
    ) -> significance.Contrast:
        if len(splits) > 1:
            tested, trained = (sum(len(split[side]) for split in splits) for side in (1, 0))
            differences = self.scores(metric) - baseline.scores(metric)
            return significance.corrected_t_test(differences, tested / trained, confidence)
        (own,), (other,) = self.marks, baseline.marks
        if metric == "accuracy":
            return significance.mcnemar(own.right, other.right, confidence)
        score = partial(own.f1, metric)
        return significance.paired_resampling(own.cells, other.cells, score, confidence)


def name_of_test(splits: Sequence[Split], metric: str) -> str:
    """The test that `Trial.contrast` makes."""
    if len(splits) > 1:
        return "corrected resampled t-test"
    return "exact McNemar test" if metric == "accuracy" else "paired randomisation test"
