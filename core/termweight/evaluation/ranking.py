"""Comparisons on several corpora, brought together."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import comb
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from termweight.evaluation import significance
from termweight.evaluation.comparison import BaseComparison, check_confidence, choose_plot, lay_out
from termweight.evaluation.results import Outcome, Setting
from termweight.evaluation.significance import Friedman
from termweight.evaluation.sweeps import quantities, resolve, resolve_x
from termweight.evaluation.tables import (
    TableColumn,
    correction,
    failure_notes,
    marks_note,
    row_table,
    score_table,
)
from termweight.reports.report import Report, TableReport, p_text, percent
from termweight.reports.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

POST_HOC_TESTS = {"nemenyi": "Nemenyi's test", "wilcoxon": "Wilcoxon's test with Holm's correction"}
type Key = tuple[str | int | None, ...]


@attrs.frozen
class SchemeRank:
    """How one scheme did in one setting on all the corpora.

    Attributes
    ----------
    scheme, classifier, n_features, train_size : as in a `Result`.
    mean_rank : among the schemes of the same setting, from 1. None unless it ran on every corpus.
    wins, losses : on how many corpora it is significantly above or below the baseline.
    scores, differences : by corpus. None where it, or the baseline, could not run.
    p_values : of the post-hoc test against each other ranked scheme, by that one's name.
    """

    scheme: str
    classifier: str
    n_features: int | None
    train_size: int | None
    mean_rank: float | None
    wins: int
    losses: int
    scores: Mapping[str, float | None]
    differences: Mapping[str, float | None]
    p_values: Mapping[str, float]

    @property
    def setting(self) -> Setting:
        """The classifier, number of features and training size."""
        return Setting(self.classifier, self.n_features, self.train_size)


class Ranking(Report):
    """The mean ranks of schemes over several corpora, with Friedman's and a post-hoc test.

    Parameters
    ----------
    comparisons : dict of str to Comparison, or to SearchComparison
        By corpus. They must have the same schemes, classifiers, numbers of features, training
        sizes and baseline. Each corpus is ranked by its own comparison's metric.
    post_hoc : {"nemenyi", "wilcoxon"}, default="nemenyi"
        The test of each pair of schemes. Wilcoxon's signed-rank test gets Holm's correction.
    confidence : float, default=None
        Of the post-hoc test. None takes the first comparison's.

    Attributes
    ----------
    standings : tuple of SchemeRank
        For each setting, the schemes from best to worst.
    friedman : dict of (classifier, n_features) to (statistic, p_value)
        The value is None with fewer than three ranked schemes or two corpora. With
        `train_sizes`, each key ends with the size.
    critical_difference : dict of the same keys to float
        Of mean ranks, in Nemenyi's test. None with fewer than two ranked schemes.
    """

    def __init__(
        self,
        comparisons: Mapping[str, BaseComparison[Any]],
        post_hoc: str = "nemenyi",
        confidence: float | None = None,
    ) -> None:
        _check_alike(comparisons)
        self.comparisons = {str(name): each for name, each in comparisons.items()}
        self._first = next(iter(comparisons.values()))
        self.baseline = self._first.baseline
        self.post_hoc = resolve(post_hoc, list(POST_HOC_TESTS), "post_hoc")
        self.confidence = self._first.confidence if confidence is None else confidence
        check_confidence(self.confidence)
        self._grid: dict[Setting, dict[str, dict[str, Outcome]]] = {}
        for corpus, comparison in self.comparisons.items():
            for each in comparison.results:
                self._grid.setdefault(each.setting, {}).setdefault(each.scheme, {})[corpus] = each
        self.friedman: dict[Key, Friedman | None] = {}
        self.critical_difference: dict[Key, float | None] = {}
        self.standings = tuple(each for setting in self._grid for each in self._rank(setting))

    @property
    def metric_names(self) -> str:
        """The metrics that rank the corpora, in words."""
        used = {each.metric for each in self.comparisons.values()}
        return " or ".join(name for metric, name in self._first.metrics.items() if metric in used)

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
        """The standings, the tests, and each corpus's comparison."""
        return {
            "standings": [attrs.asdict(each) for each in self.standings],
            "friedman": [
                {
                    **setting._asdict(),
                    **test._asdict(),
                    "critical_difference": self.critical_difference[setting.key],
                }
                for setting in self._grid
                if (test := self.friedman[setting.key])
            ],
            "post_hoc": self.post_hoc,
            "corpora": {name: each.to_dict() for name, each in self.comparisons.items()},
        }

    def tables(self) -> list[Table]:
        """The table that is printed, with a row for each of the standings."""

        def score_on(corpus: str) -> TableColumn:
            return corpus, lambda row: percent(row.scores[corpus])

        columns: list[TableColumn] = [
            ("mean rank", lambda row: "n/a" if row.mean_rank is None else f"{row.mean_rank:.2f}"),
            ("wins", lambda row: str(row.wins)),
            ("losses", lambda row: str(row.losses)),
            *map(score_on, self.comparisons),
        ]
        notes = [
            f"Scores are {self.metric_names}, in percent.",
            f"wins, losses: corpora on which it is significantly above or below {self.baseline} "
            f"({correction(self._summaries)}).",
            *map(self._tests_note, self._grid),
            *self._design_notes(),
            *failure_notes(
                (f"{each.scheme} with {each.setting} on {corpus}", each)
                for corpus, comparison in self.comparisons.items()
                for each in comparison.results
            ),
        ]
        title = f"Ranks on {self._subject}"
        return [row_table(self.standings, columns, title, notes, "mean rank", "mean_rank")]

    def table(self, columns: str | None = None, *, spread: bool = True) -> TableReport:
        """Lay the scores out as a paper does, with the best in bold and significance marked.

        Parameters
        ----------
        columns : str, default=None
            What runs across, while the schemes run down: "corpus" (the default, which ends with
            the mean rank), "classifier", or any `x` of `plot`.
        spread : bool, default=True
            Whether each score is followed by ± and its result's `spread`.

        Returns
        -------
        TableReport
            It prints, and has `write`, `to_latex` and the like.
        """
        sweeps = self._first.sweeps
        choices = ["corpus", "classifier", *quantities(self._first.results, sweeps)]
        along = resolve(columns or "corpus", choices, "columns")
        layout = lay_out(self.comparisons, along, spread)
        standings = {(each.scheme, each.setting): each for each in self.standings}
        order = {key: number for number, key in enumerate(standings)}
        layout.placed.sort(key=lambda each: order[each.result.scheme, each.result.setting])
        notes, ranks = [marks_note(self._summaries)], []
        if along == "corpus":
            ranks = [standings[p.result.scheme, p.result.setting].mean_rank for p in layout.placed]
            notes += map(self._tests_note, self._grid)
        notes += self._design_notes()
        return TableReport(
            score_table(layout, along, self.metric_names, self._subject, notes, ranks)
        )

    def to_latex(
        self,
        columns: str | None = None,
        *,
        caption: str | None = None,
        label: str | None = None,
        spread: bool = True,
    ) -> str:
        """`table` as a LaTeX float, which needs the packages booktabs and graphicx.

        Parameters
        ----------
        columns : str, default=None
            As for `table`.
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
        return self.table(columns, spread=spread).to_latex(caption=caption, label=label)

    def plot(self, kind: str | None = None, *, x: str | None = None, spread: bool = True) -> Figure:
        """Draw the ranking, with a panel for each setting. Needs matplotlib.

        Parameters
        ----------
        kind : {"heat_map", "critical_difference", "curves"}, default=None
            The heat map, which is the default, shows the differences from the baseline. In the
            critical-difference diagram, a bar joins schemes that the test can't tell apart.
        x : str, default=None
            Draws curves as `Comparison.plot` does, with panels for each corpus.
        spread : bool, default=True
            Whether a curve has a band of one `spread` on each side.

        Returns
        -------
        matplotlib.figure.Figure
            pyplot knows nothing of it.
        """
        from termweight.evaluation import plots

        kinds = ["heat_map", "critical_difference", "curves"]
        kind = resolve(choose_plot(kind, x, "heat_map"), kinds, "kind")
        if kind == "critical_difference":
            return self._plot_critical_difference()
        if kind == "heat_map":
            rows = [list(self._grid[s.setting][s.scheme].values()) for s in self.standings]
            label = f"{self.metric_names} minus baseline (points)\nbold: significant, with"
            label += f"\n{correction(self._summaries)}"
            return plots.heat_map(rows, list(self.comparisons), label)
        x = resolve_x(x, self._first.results, self._first.sweeps)
        return plots.curves(lay_out(self.comparisons, x, spread), self.metric_names)

    def _plot_critical_difference(self) -> Figure:
        from termweight.reports.comparison_plots import Diagram, plot_critical_difference

        diagrams = {}
        for setting in self._grid:
            ranked = [each for each in self.standings if each.setting == setting and each.mean_rank]
            ranks = {each.scheme: each.mean_rank or 0 for each in ranked}
            test = self.post_hoc.title()
            if self.post_hoc == "wilcoxon":
                test += f"-Holm, {comb(len(ranked), 2)} tests,"
            title = f"{setting}: {test} at {1 - self.confidence:.3g}"
            if overall := self.friedman[setting.key]:
                title += f" (Friedman p {p_text(overall.p_value)})"
            difference = (
                self.critical_difference[setting.key] if self.post_hoc == "nemenyi" else None
            )
            diagrams[title] = Diagram(ranks, _cliques(ranked, 1 - self.confidence), difference)
        return plot_critical_difference(diagrams)

    def _rank(self, setting: Setting) -> list[SchemeRank]:
        """The setting's standings, best first. Its tests are recorded."""
        schemes = self._grid[setting]
        ran = [name for name, row in schemes.items() if not any(r.failure for r in row.values())]
        scores = np.array([[each.score for each in schemes[name].values()] for name in ran], float)
        scores = scores.reshape(len(ran), len(self.comparisons))
        ranks = significance.rank_schemes(scores)
        self.friedman[setting.key] = significance.friedman(ranks)
        self.critical_difference[setting.key] = (
            significance.critical_difference(len(ran), len(self.comparisons), self.confidence)
            if len(ran) > 1
            else None
        )
        is_nemenyi = self.post_hoc == "nemenyi"
        tested = significance.nemenyi(ranks) if is_nemenyi else significance.wilcoxon_holm(scores)
        p_values: dict[str, dict[str, float]] = {name: {} for name in schemes}
        for (one, other), p_value in zip(combinations(ran, 2), tested, strict=True):
            p_values[one][other] = p_values[other][one] = p_value
        mean_ranks = dict(zip(ran, ranks.mean(axis=1).tolist(), strict=True))
        standings = [
            _scheme_rank(row, mean_ranks.get(name), p_values[name]) for name, row in schemes.items()
        ]
        return sorted(standings, key=lambda each: each.mean_rank or np.inf)

    @property
    def _summaries(self) -> list[dict[str, Any]]:
        return [each.summary() for each in self.comparisons.values()]

    @property
    def _subject(self) -> str:
        return f"{len(self.comparisons)} {'corpus' if len(self.comparisons) == 1 else 'corpora'}"

    def _design_notes(self) -> list[str]:
        corpora: dict[str, list[str]] = {}
        for name, each in self.comparisons.items():
            for note in each.design()[1]:
                corpora.setdefault(note, []).append(name)
        return [
            note if len(names) == len(self.comparisons) else f"{', '.join(names)}: {note}"
            for note, names in corpora.items()
        ]

    def _tests_note(self, setting: Setting) -> str:
        test = self.friedman[setting.key]
        if not test:
            return f"Friedman's test with {setting}: needs three schemes and two corpora."
        outcome = f"chi-square {test.statistic:.2f}, p {p_text(test.p_value)}"
        note = f"Friedman's test with {setting}: {outcome}."
        if self.post_hoc == "nemenyi":
            difference, alpha = self.critical_difference[setting.key], 1 - self.confidence
            note += f" The critical difference of mean ranks at {alpha:.3g} is {difference:.2f}."
        if test.p_value >= 1 - self.confidence:
            return note
        best = next(each for each in self.standings if each.setting == setting)
        worse = [name for name, p_value in best.p_values.items() if p_value < 1 - self.confidence]
        others = ", ".join(worse) or "no other"
        pairs = f" over {comb(len(best.p_values) + 1, 2)} pairs" * (self.post_hoc == "wilcoxon")
        name = POST_HOC_TESTS[self.post_hoc] + pairs
        return f"{note} By {name}, {best.scheme} differs from {others}."


def _check_alike(comparisons: Any) -> None:
    if not isinstance(comparisons, Mapping) or not all(
        isinstance(each, BaseComparison) for each in comparisons.values()
    ):
        raise TypeError(
            "A Ranking takes a dict from each corpus's name to what compare returned, "
            "or compare_search."
        )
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
                "numbers of features or of training documents, or baseline, so they can't be "
                "ranked together."
            )


def _scheme_rank(
    row: Mapping[str, Outcome], mean_rank: float | None, p_values: Mapping[str, float]
) -> SchemeRank:
    first = next(iter(row.values()))
    proven = [each.difference or 0 for each in row.values() if each.significant]
    return SchemeRank(
        first.scheme,
        *first.setting,
        mean_rank=mean_rank,
        wins=sum(difference > 0 for difference in proven),
        losses=sum(difference < 0 for difference in proven),
        scores={corpus: each.score for corpus, each in row.items()},
        differences={
            corpus: 0.0 if each.is_baseline and not each.failure else each.difference
            for corpus, each in row.items()
        },
        p_values=p_values,
    )


def _cliques(ranked: Sequence[SchemeRank], level: float) -> list[tuple[str, str]]:
    """The ends of each longest run of neighbours in rank of which no two differ significantly."""
    cliques, reached = [], 0
    for first in range(len(ranked)):
        last = first
        while last + 1 < len(ranked) and all(
            ranked[last + 1].p_values[each.scheme] >= level for each in ranked[first : last + 1]
        ):
            last += 1
        if last > max(first, reached):
            cliques.append((ranked[first].scheme, ranked[last].scheme))
            reached = last
    return cliques
