"""Results as plots. Importing this module imports matplotlib."""

from collections.abc import Sequence
from typing import Any

from termweight.evaluation.results import Outcome
from termweight.evaluation.sweeps import Layout, PlacedResult, describe, unreached_limits, varying
from termweight.evaluation.tables import value_text
from termweight.reports.comparison_plots import (
    Difference,
    Point,
    plot_curves,
    plot_heat_map,
    plot_intervals,
)
from termweight.reports.figures import Figure
from termweight.reports.scores import Interval


def curves(layout: Layout, metric: str) -> Figure:
    placed = layout.placed
    shown = [key for key in placed[0].others if key == "classifier" or key in varying(placed)]
    largest = max(each.value for each in placed if each.value not in (None, "all"))
    most_terms = max(each.result.n_terms or 0 for each in placed)

    def point(each: PlacedResult) -> Point:
        position, score = each.value, each.result.score
        if position == "all":
            position = each.result.n_terms or max(most_terms, 1.25 * largest)
        title = describe({key: each.others[key] for key in shown})
        y = None if score is None else 100 * score
        return Point(
            title, each.scheme, position, y, value_text(each.value), 100 * (each.spread or 0)
        )

    baseline = next(each.scheme for each in placed if each.result.is_baseline)
    points = list(dict.fromkeys(map(point, placed)))
    note = layout.spread and f"bands: ± {layout.spread}"
    return plot_curves(points, baseline, layout.label, f"{metric} (%)", note)


def intervals(results: Sequence[Outcome], label: str, correction: str) -> Figure:
    panels: dict[str, dict[str, Difference]] = {}
    limits = unreached_limits(results)
    for each in results:
        title = _title(each, results, limits.get(each.n_features))
        panels.setdefault(title, {})[each.scheme] = _difference(each)
    return plot_intervals(panels, label, correction)


def heat_map(rows: Sequence[Sequence[Outcome]], corpora: Sequence[str], label: str) -> Figure:
    """Each row has one scheme's results in one setting, on each corpus."""
    panels: dict[str, dict[str, list[Difference]]] = {}
    firsts = [row[0] for row in rows]
    for row in rows:
        panels.setdefault(_title(row[0], firsts), {})[row[0].scheme] = list(map(_difference, row))
    return plot_heat_map(panels, corpora, label)


def _title(result: Outcome, results: Sequence[Outcome], features: Any = None) -> str:
    has_all = result.n_features is None and any(each.n_features for each in results)
    setting = result.setting._replace(n_features=features or result.n_features)
    return str(setting) + ", all features" * has_all


def _difference(result: Outcome) -> Difference:
    if result.difference is not None and result.difference_interval is not None:
        interval = Interval(*(100 * bound for bound in result.difference_interval))
        return Difference(100 * result.difference, interval, result.significant)
    remark = "could not run" if result.score is None else f"{result.score:.2%}"
    if not result.is_baseline:
        return Difference(None, remark=remark)
    return Difference(None if result.score is None else 0.0, remark=f"baseline: {remark}")
