"""Intervals and tests. Every test is two-sided, and every resampling is seeded."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from termweight._support.arrays import Array, FloatArray
from termweight.reports.scores import Interval

_SWAPS, _BOOTSTRAP_SAMPLES = 9999, 1999
# With fewer swaps than this that are as extreme, counting them gives too coarse a p-value.
_FEWEST_EXTREME_SWAPS = 10
# The tail of a sum of terms with random signs is at most this many times the normal one
# (Bentkus and Dzindzalieva 2015).
_TAIL_FACTOR = 3.18
_CELLS_PER_BATCH = 1 << 21
# Scores that differ by less than this differ by rounding alone.
_DECIMALS = 12


class Contrast(NamedTuple):
    """The interval of a difference, and the p-value of its being 0."""

    interval: Interval
    p_value: float


class Friedman(NamedTuple):
    """Friedman's chi-square, and the p-value of all the schemes being equally good."""

    statistic: float
    p_value: float


def corrected_t_test(
    differences: FloatArray, test_to_train: float, confidence: float, widest: float = 1.0
) -> Contrast:
    """Nadeau and Bengio's test of the differences on folds whose training sets overlap.

    No two scores differ by more than `widest`.
    """
    folds, mean = len(differences), float(differences.mean())
    error = math.sqrt((1 / folds + test_to_train) * differences.var(ddof=1))
    if not round(error, _DECIMALS):
        # With no spread t is undefined. The sign test says what so many equal folds can show.
        return Contrast(Interval(mean, mean), 2 * 0.5**folds if round(mean, _DECIMALS) else 1.0)
    margin = error * float(stats.t.ppf((1 + confidence) / 2, folds - 1))
    p_value = 2 * float(stats.t.sf(abs(mean) / error, folds - 1))
    return Contrast(_around(mean, margin, widest), p_value)


def paired_t_test(differences: FloatArray, confidence: float) -> Contrast:
    """Student's test of independent differences, such as those on each query."""
    if len(differences) == 1:
        return Contrast(Interval(-1.0, 1.0), 1.0)
    return corrected_t_test(differences, 0, confidence)


def mcnemar(right: Array, baseline_right: Array, confidence: float) -> Contrast:
    """McNemar's exact test on one test set, with Agresti and Min's interval."""
    gained, lost = int(np.sum(right & ~baseline_right)), int(np.sum(~right & baseline_right))
    p_value = stats.binomtest(gained, gained + lost).pvalue if gained + lost else 1.0
    total = len(right) + 2
    error = math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / total) / total
    margin = error * float(stats.norm.ppf((1 + confidence) / 2))
    return Contrast(_around((gained - lost) / total, margin), float(p_value))


def paired_resampling(
    cells: Any, baseline_cells: Any, score: Callable[[Array], Array], confidence: float
) -> Contrast:
    """The paired randomisation test, with a paired bootstrap interval, on one test set.

    The cells are sparse, with a row per document. `score` takes rows of their column sums.
    """
    size = cells.shape[0]
    changes = cells - baseline_cells
    changes = changes[np.diff(changes.indptr) > 0]
    totals, baseline_totals = cells.sum(axis=0), baseline_cells.sum(axis=0)
    random = np.random.default_rng(0)

    def after_swapping(swapped: Array, axis: int) -> Array:
        moved = swapped @ changes
        difference = score(totals - moved) - score(baseline_totals + moved)
        return np.asarray(np.abs(difference).round(_DECIMALS))

    def on_sample(rows: Array, axis: int) -> Array:
        times = np.apply_along_axis(np.bincount, axis, rows, minlength=size)
        return np.asarray(score(times @ cells) - score(times @ baseline_cells))

    if not changes.shape[0]:
        return Contrast(Interval(0.0, 0.0), 1.0)
    if size == 1:
        return Contrast(Interval(-1.0, 1.0), 1.0)
    options = {"vectorized": True, "batch": max(1, _CELLS_PER_BATCH // max(cells.shape))}
    test = stats.monte_carlo_test(
        np.zeros(changes.shape[0]),
        lambda size: random.integers(2, size=size, dtype=np.int8),
        after_swapping,
        n_resamples=_SWAPS,
        alternative="greater",
        **options,
    )
    low, high = stats.bootstrap(
        (np.arange(size),),
        on_sample,
        n_resamples=_BOOTSTRAP_SAMPLES,
        confidence_level=confidence,
        method="percentile",
        random_state=random,
        **options,
    ).confidence_interval
    p_value = _refined(test.pvalue, test.statistic, test.null_distribution, changes.shape[0])
    return Contrast(Interval(float(low), float(high)), p_value)


def _refined(p_value: float, observed: float, swapped: FloatArray, n_changes: int) -> float:
    """Counting swaps gives no p under 1 in 10,000, too high for Holm's correction of many rows."""
    n_extreme = np.count_nonzero(swapped >= observed)
    spread = math.sqrt(np.mean(swapped**2))
    if n_extreme >= _FEWEST_EXTREME_SWAPS or not spread:
        return float(p_value)
    tail = _TAIL_FACTOR * 2 * stats.norm.sf(observed / spread)
    # Swapping nothing, and swapping everything, are always as extreme.
    return float(max(min(tail, p_value), n_extreme / len(swapped), 2.0 ** (1 - n_changes)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment: the chance that any false difference passes is at most the level."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(value) for value in adjusted]


def rank_schemes(scores: FloatArray) -> FloatArray:
    """Each scheme's rank (row) on each corpus (column), from 1. Ties share their mean."""
    return np.asarray(stats.rankdata(-scores.round(_DECIMALS), axis=0), np.float64)


def friedman(ranks: FloatArray) -> Friedman | None:
    """Friedman's test of such ranks. None with fewer than three schemes or two corpora."""
    if ranks.shape[0] < 3 or ranks.shape[1] < 2:
        return None
    if (ranks == ranks[0]).all():
        return Friedman(0.0, 1.0)
    result = stats.friedmanchisquare(*ranks)
    return Friedman(float(result.statistic), float(result.pvalue))


def nemenyi(ranks: FloatArray) -> list[float]:
    """The p-value of Nemenyi's test for each pair of rows, in the order of `combinations`."""
    gaps = [abs(one - other) for one, other in combinations(ranks.mean(axis=1), 2)]
    ranges = np.array(gaps) / _rank_error(*ranks.shape)
    return [float(stats.studentized_range.sf(each, len(ranks), np.inf)) for each in ranges]


def critical_difference(n_schemes: int, n_corpora: int, confidence: float) -> float:
    """By how much two mean ranks must differ for Nemenyi's test to tell them apart.

    Examples
    --------
    >>> round(critical_difference(4, 14, 0.95), 2)
    1.25
    """
    quantile = stats.studentized_range.ppf(confidence, n_schemes, np.inf)
    return float(quantile * _rank_error(n_schemes, n_corpora))


def _rank_error(n_schemes: int, n_corpora: int) -> float:
    return math.sqrt(n_schemes * (n_schemes + 1) / (12 * n_corpora))


def wilcoxon_holm(scores: FloatArray) -> list[float]:
    """Wilcoxon's signed-rank test for each pair of rows, with Holm's correction."""
    differences = [(one - other).round(_DECIMALS) for one, other in combinations(scores, 2)]
    # Ties count for neither side. Without them, SciPy's test is exact for few corpora.
    untied = [each[each != 0] for each in differences]
    return holm([stats.wilcoxon(each).pvalue if len(each) > 1 else 1.0 for each in untied])


def _around(centre: float, margin: float, widest: float = 1.0) -> Interval:
    return Interval(max(centre - margin, -widest), min(centre + margin, widest))
