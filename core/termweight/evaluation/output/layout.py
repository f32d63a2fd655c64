"""Which columns and notes a table has, and how its numbers are written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from termweight.evaluation.metrics import METRICS
from termweight.reports.tables import Table

if TYPE_CHECKING:
    from termweight.evaluation.comparison import Comparison
    from termweight.evaluation.ranking import Ranking
    from termweight.evaluation.result import Result

Column = tuple[str, Callable[[Any], str]]
_CLASSES_NAMED = 5


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{100 * share:.2f}"


def points(difference: float | None) -> str:
    return "" if difference is None else f"{100 * difference:+z.2f}"


def p_text(p_value: float | None) -> str:
    return "" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def level(confidence: float) -> str:
    return f"{100 * confidence:g}%"


def comparison_table(comparison: Comparison) -> Table:
    results, facts, metric = comparison.results, comparison.summary(), comparison.metric
    interval = f"{level(comparison.confidence)} CI"
    columns: list[Column] = [
        ("accuracy", lambda row: percent(row.accuracy)),
        (interval, lambda row: _span(row.accuracy_interval, percent)),
        ("micro-F1", lambda row: percent(row.micro_f1)),
        ("macro-F1", lambda row: percent(row.macro_f1)),
        ("gain", lambda row: "baseline" if row.is_baseline else points(row.difference)),
        (interval, lambda row: _span(row.difference_interval, points)),
        ("p", lambda row: row.significant * "* " + p_text(row.p_holm)),
        ("seconds", lambda row: "" if row.seconds is None else f"{row.seconds:.2f}"),
    ]
    if not facts["multi_label"] and metric != "micro_f1":
        del columns[2]  # It is the accuracy.
    sizes = facts["split_sizes"]
    splits = f"{len(sizes)} splits" if len(sizes) > 1 else f"{sizes[0][1]:,} held out to test"
    classes = f"{facts['n_classes']:,} {'labels' if facts['multi_label'] else 'classes'}"
    notes = [
        f"Scores are in percent. gain: {METRICS[metric]} minus that of {comparison.baseline}.",
        f"p: {facts['test']}, with Holm's correction; * below {1 - comparison.confidence:.3g}.",
        *_untrained_note(facts["untrained_classes"]),
        *_troubles((f"{each.scheme} with {each.setting}", each) for each in results),
    ]
    title = f"{facts['n_documents']:,} documents, {classes}, {splits}"
    return _table(results, columns, title, notes)


def ranking_table(ranking: Ranking) -> Table:
    def score_on(corpus: str) -> Column:
        return corpus, lambda row: percent(row.scores[corpus])

    columns: list[Column] = [
        ("mean rank", lambda row: "n/a" if row.mean_rank is None else f"{row.mean_rank:.2f}"),
        ("wins", lambda row: str(row.wins)),
        ("losses", lambda row: str(row.losses)),
        *map(score_on, ranking.comparisons),
    ]
    notes = [
        f"Scores are {ranking.metric_names}, in percent.",
        f"wins, losses: corpora on which it is significantly above or below {ranking.baseline}.",
    ]
    for setting, test in ranking.friedman.items():
        outcome = "needs three schemes and two corpora"
        if test:
            outcome = f"chi-square {test.statistic:.2f}, p {p_text(test.p_value)}"
        notes.append(f"Friedman's test with {setting}: {outcome}.")
    notes += _troubles(
        (f"{each.scheme} with {each.setting} on {corpus}", each)
        for corpus, comparison in ranking.comparisons.items()
        for each in comparison.results
    )
    count = len(ranking.comparisons)
    title = f"Ranks on {count} {'corpus' if count == 1 else 'corpora'}"
    return _table(ranking.standings, columns, title, notes)


def _table(rows: Sequence[Any], columns: list[Column], title: str, notes: list[str]) -> Table:
    """The scheme comes first. What is the same in every row goes in the title."""
    names: list[Column] = [("scheme", lambda row: row.scheme)]
    if len({row.classifier for row in rows}) > 1:
        names.append(("classifier", lambda row: row.classifier))
    else:
        title += f", {rows[0].classifier}"
    if len({row.n_features for row in rows}) > 1:
        columns = [("features", lambda row: str(row.n_features or "all")), *columns]
    elif rows[0].n_features:
        title += f", {rows[0].n_features} features"
    columns = names + columns
    cells = [[write(row) for _, write in columns] for row in rows]
    return Table(
        [heading for heading, _ in columns], cells, "<" * len(names), title, notes, is_code=True
    )


def _span(interval: tuple[float, float] | None, write: Callable[[float], str]) -> str:
    return f"[{write(interval[0])}, {write(interval[1])}]" if interval else ""


def _untrained_note(classes: Sequence[str]) -> list[str]:
    more = len(classes) - _CLASSES_NAMED
    named = ", ".join(classes[:_CLASSES_NAMED]) + (f" and {more} more" if more > 0 else "")
    return [f"Tested but missing from a training set: {named}."] if classes else []


def _troubles(results: Iterable[tuple[str, Result]]) -> list[str]:
    """Each failure, and each row's first warning, said once for all the rows that share it."""
    subjects: dict[tuple[str, str], list[str]] = {}
    for subject, result in results:
        if result.failure:
            subjects.setdefault(("Could not run", result.failure), []).append(subject)
        elif result.warnings:
            subjects.setdefault(("Warning for", result.warnings[0]), []).append(subject)
    return [f"{kind} {'; '.join(names)}: {text}" for (kind, text), names in subjects.items()]
