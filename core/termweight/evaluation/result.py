"""One row of a comparison."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from termweight.evaluation.metrics import METRICS
from termweight.evaluation.significance import Interval, holm, wilson
from termweight.evaluation.splitting import Split
from termweight.evaluation.trial import Setting, Trial


@attrs.frozen
class Result:
    """How one scheme did with one classifier. Scores are shares from 0 to 1, as means of folds.

    Attributes
    ----------
    scheme : the canonical string.
    classifier : its name.
    n_features : the limit on the number of terms, if any.
    accuracy, micro_f1, macro_f1 : None if the pair could not run.
    accuracy_interval : Wilson's.
    score : the one of the three that is the comparison's `metric`.
    difference, difference_interval : the score minus the baseline's in the same setting.
    p_value, p_holm : of that difference, before and after Holm's correction over all the rows.
    significant : whether `p_holm` is below 1 − confidence.
    seconds : spent weighting, training and predicting, over all folds.
    failure : why the pair could not run.
    warnings : what was warned of while it ran.
    fold_scores : for each metric, its value on each fold.
    """

    scheme: str
    classifier: str
    n_features: int | None
    is_baseline: bool
    accuracy: float | None = None
    accuracy_interval: Interval | None = None
    micro_f1: float | None = None
    macro_f1: float | None = None
    score: float | None = None
    difference: float | None = None
    difference_interval: Interval | None = None
    p_value: float | None = None
    p_holm: float | None = None
    significant: bool = False
    seconds: float | None = attrs.field(default=None, eq=False)
    failure: str | None = None
    warnings: tuple[str, ...] = ()
    fold_scores: Mapping[str, tuple[float, ...]] = attrs.field(factory=dict, repr=False, hash=False)

    @property
    def setting(self) -> Setting:
        return Setting(self.classifier, self.n_features)

    def as_record(self) -> dict[str, Any]:
        """The fields as flat values, without the scores of the folds."""
        record = {}
        for name, value in attrs.asdict(self, recurse=False).items():
            if name.endswith("_interval"):
                stem = name.removesuffix("_interval")
                record[f"{stem}_low"], record[f"{stem}_high"] = value or (None, None)
            elif name != "fold_scores":
                record[name] = " ".join(value) or None if name == "warnings" else value
        return record


def results_of(
    trials: Sequence[Trial], splits: Sequence[Split], baseline: str, metric: str, confidence: float
) -> tuple[Result, ...]:
    """Setting by setting, with the best scheme first and those that failed last."""
    baselines = {trial.setting: trial for trial in trials if trial.scheme == baseline}
    # Repeated folds test a document again, which adds no certainty.
    n_tested = len(np.unique(np.concatenate([split.test for split in splits])))
    results = []
    for trial in trials:
        base = baselines[trial.setting]
        result = _scored(trial, trial is base, metric, n_tested, confidence)
        if trial.marks and base.marks and trial is not base:
            interval, p_value = trial.contrast(base, splits, metric, confidence)
            difference = float(trial.scores(metric).mean() - base.scores(metric).mean())
            result = attrs.evolve(
                result, difference=difference, difference_interval=interval, p_value=p_value
            )
        results.append(result)
    tested = {row: each.p_value for row, each in enumerate(results) if each.p_value is not None}
    for row, p_holm in zip(tested, holm(list(tested.values())), strict=True):
        results[row] = attrs.evolve(
            results[row], p_holm=p_holm, significant=p_holm < 1 - confidence
        )
    settings = list(baselines)
    return tuple(sorted(results, key=lambda each: (settings.index(each.setting), best_first(each))))


def best_first(result: Result) -> tuple[float, bool]:
    """A key for sorting. The baseline wins a tie."""
    return (1 if result.score is None else -round(result.score, 12)), not result.is_baseline


def _scored(
    trial: Trial, is_baseline: bool, metric: str, n_tested: int, confidence: float
) -> Result:
    result = Result(trial.scheme, *trial.setting, is_baseline, warnings=trial.warnings)
    if trial.failure:
        return attrs.evolve(result, failure=trial.failure)
    folds = {name: tuple(trial.scores(name).tolist()) for name in METRICS}
    means = {name: float(np.mean(scores)) for name, scores in folds.items()}
    return attrs.evolve(
        result,
        accuracy=means["accuracy"],
        accuracy_interval=wilson(round(means["accuracy"] * n_tested), n_tested, confidence),
        micro_f1=means["micro_f1"],
        macro_f1=means["macro_f1"],
        score=means[metric],
        seconds=trial.seconds,
        fold_scores=folds,
    )
