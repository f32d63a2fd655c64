"""Comparisons on several corpora, brought together."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from termweight.evaluation.comparison import Comparison
from termweight.evaluation.metrics import METRICS
from termweight.evaluation.output.layout import ranking_table
from termweight.evaluation.result import Result
from termweight.evaluation.significance import Friedman, friedman, ranks
from termweight.evaluation.trial import Setting
from termweight.reports.report import Report
from termweight.reports.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@attrs.frozen
class Standing:
    """How one scheme did with one classifier on all the corpora.

    Attributes
    ----------
    mean_rank : among the schemes of the same setting, from 1. None unless it ran on every corpus.
    wins, losses : on how many corpora it is significantly above or below the baseline.
    scores, differences : by corpus. None where it, or the baseline, could not run.
    """

    scheme: str
    classifier: str
    n_features: int | None
    mean_rank: float | None
    wins: int
    losses: int
    scores: Mapping[str, float | None]
    differences: Mapping[str, float | None]

    @property
    def setting(self) -> Setting:
        return Setting(self.classifier, self.n_features)


class Ranking(Report):
    """The mean ranks of schemes over several corpora, with Friedman's test and a heat map.

    Parameters
    ----------
    comparisons : dict of str to Comparison
        By corpus. They must have the same schemes, classifiers, numbers of features and baseline.
        Each corpus is ranked by its own comparison's metric.

    Attributes
    ----------
    standings : tuple of Standing
        For each classifier and number of features, the schemes from best to worst.
    friedman : dict of (classifier, n_features) to (statistic, p_value)
        The value is None with fewer than three ranked schemes or two corpora.
    """

    def __init__(self, comparisons: Mapping[str, Comparison]) -> None:
        _check_alike(comparisons)
        self.comparisons = {str(name): each for name, each in comparisons.items()}
        self.baseline = next(iter(comparisons.values())).baseline
        grid: dict[Setting, dict[str, dict[str, Result]]] = {}
        for corpus, comparison in self.comparisons.items():
            for result in comparison.results:
                grid.setdefault(result.setting, {}).setdefault(result.scheme, {})[corpus] = result
        self.friedman: dict[Setting, Friedman | None] = {}
        self.standings: tuple[Standing, ...] = ()
        for setting, schemes in grid.items():
            standings, self.friedman[setting] = _rank(setting, schemes)
            self.standings += tuple(sorted(standings, key=lambda each: each.mean_rank or np.inf))

    @property
    def metric_names(self) -> str:
        used = {each.metric for each in self.comparisons.values()}
        return " or ".join(name for metric, name in METRICS.items() if metric in used)

    def to_records(self) -> list[dict[str, Any]]:
        """A flat dict for each result on each corpus, as `pandas.DataFrame` takes them."""
        mean_ranks = {(each.scheme, each.setting): each.mean_rank for each in self.standings}
        return [
            {
                "corpus": corpus,
                "metric": comparison.metric,
                **result.as_record(),
                "mean_rank": mean_ranks[result.scheme, result.setting],
            }
            for corpus, comparison in self.comparisons.items()
            for result in comparison.results
        ]

    def to_dict(self) -> dict[str, Any]:
        """The standings, Friedman's tests, and each corpus's comparison."""
        return {
            "standings": [attrs.asdict(each) for each in self.standings],
            "friedman": [
                {**setting._asdict(), **test._asdict()}
                for setting, test in self.friedman.items()
                if test
            ],
            "corpora": {name: each.to_dict() for name, each in self.comparisons.items()},
        }

    def plot(self) -> Figure:
        """A matplotlib heat map of each scheme's difference from the baseline on each corpus."""
        from termweight.evaluation.output.plots import plot_heat_map

        return plot_heat_map(self)

    def tables(self) -> list[Table]:
        return [ranking_table(self)]


def _check_alike(comparisons: Any) -> None:
    if not isinstance(comparisons, Mapping) or not all(
        isinstance(each, Comparison) for each in comparisons.values()
    ):
        raise TypeError("A Ranking takes a dict from each corpus's name to what compare returned.")
    if not comparisons:
        raise ValueError("A Ranking needs at least one comparison.")
    rows = {
        name: {(result.scheme, result.setting, result.is_baseline) for result in each.results}
        for name, each in comparisons.items()
    }
    first, *others = rows
    for other in others:
        if rows[other] != rows[first]:
            raise ValueError(
                f"The comparisons {first!r} and {other!r} differ in their schemes, classifiers, "
                "numbers of features or baseline, so they can't be ranked together."
            )


def _rank(
    setting: Setting, schemes: Mapping[str, Mapping[str, Result]]
) -> tuple[list[Standing], Friedman | None]:
    scores = np.array([[each.score for each in row.values()] for row in schemes.values()], float)
    ran = ~np.isnan(scores).any(axis=1)
    places = ranks(scores[ran])
    mean_ranks = dict(zip(np.flatnonzero(ran), places.mean(axis=1).tolist(), strict=True))
    standings = []
    for number, (scheme, row) in enumerate(schemes.items()):
        proven = [each.difference or 0 for each in row.values() if each.significant]
        standings.append(
            Standing(
                scheme,
                *setting,
                mean_rank=mean_ranks.get(number),
                wins=sum(difference > 0 for difference in proven),
                losses=sum(difference < 0 for difference in proven),
                scores={corpus: each.score for corpus, each in row.items()},
                differences={
                    corpus: 0.0 if each.is_baseline and not each.failure else each.difference
                    for corpus, each in row.items()
                },
            )
        )
    return standings, friedman(places)
