"""The printed tables, with a row for each result: their columns and notes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from termweight.evaluation.result import Result
from termweight.reports.report import number, p_text, percent, points
from termweight.reports.scores import METRICS
from termweight.reports.tables import Table

type Column = tuple[str, Callable[[Any], str]]
HEADINGS = {"n_features": "features", "train_size": "training size", "n_neighbors": "k"}
_CLASSES_NAMED = 5
_REPEATED_SHARE_TO_NOTE = 0.1


def level(confidence: float) -> str:
    return f"{100 * confidence:g}%"


def correction(summaries: Sequence[Mapping[str, Any]]) -> str:
    """Holm's correction, and how many tests it covers. Failed rows make that number vary."""
    counts = [count for each in summaries for count in each["n_tests"]]
    least, most = min(counts), max(counts)
    tests = f"{least} to " * (least < most) + f"{most} test" + "s" * (most != 1)
    scopes = ["corpus"] * (len(summaries) > 1) + ["setting"] * (len(counts) > len(summaries))
    return f"Holm's correction for {tests}" + f" per {' and '.join(scopes)}" * bool(scopes)


def comparison_table(results: Sequence[Result], summary: Mapping[str, Any]) -> Table:
    """`summary` is that of a `Comparison`."""
    metric, interval = summary["metric"], f"{level(summary['confidence'])} CI"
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
    if not summary["multi_label"] and metric != "micro_f1":
        del columns[2]  # It is the accuracy.
    if any(each.is_below_limit for each in results):
        columns.insert(0, ("terms", lambda row: str(row.n_terms or "")))
    for key in dict.fromkeys(key for each in results for choice in each.tuned for key in choice):
        columns.append((key, _choices_of(key)))
    notes = [
        f"Scores are in percent. gain: {METRICS[metric]} minus that of {summary['baseline']}.",
        f"p: {summary['test']}, with {correction([summary])}; "
        f"* below {1 - summary['confidence']:.3g}.",
        *design_notes(summary),
        *failure_notes((f"{each.scheme} with {each.setting}", each) for each in results),
    ]
    return row_table(results, columns, corpus_title(summary), notes, METRICS[metric], "score")


def corpus_title(summary: Mapping[str, Any]) -> str:
    sizes = summary["split_sizes"]
    splits = f"{len(sizes)} splits" if len(sizes) > 1 else f"{sizes[0][1]:,} held out to test"
    classes = f"{summary['n_classes']:,} {'labels' if summary['multi_label'] else 'classes'}"
    return f"{summary['n_documents']:,} documents, {classes}, {splits}"


def design_notes(summary: Mapping[str, Any]) -> list[str]:
    """What a reader must know about the splits and the rows."""
    notes = []
    if summary["tuned"]:
        notes.append(f"{', '.join(summary['tuned'])}: chosen on inner folds of each training set.")
    if limits := summary["unreached_limits"]:
        notes.append(f"There are fewer terms than the limit on features: {', '.join(limits)}.")
    if summary["own_classifier"]:
        notes.append(f"With a classifier of its own: {', '.join(summary['own_classifier'])}.")
    if summary["overlap"]:
        notes.append(
            f"Overlap: {summary['overlap']:,} of {summary['n_tested']:,} tested documents have a "
            "duplicate or near-duplicate in training, so the scores may be too high for new text."
        )
    elif summary["n_duplicates"] and len(summary["split_sizes"]) > 1:
        notes.append(
            f"Copies found: {summary['n_duplicates']:,} of {summary['n_documents']:,} documents, "
            "each kept on one side with its original. Copies with more changes can be missed, "
            "and would raise the scores."
        )
    if summary["repeated_tests"] >= _REPEATED_SHARE_TO_NOTE * summary["n_tested"]:
        notes.append(
            f"{summary['repeated_tests']:,} of {summary['n_tested']:,} tested documents repeat "
            "another of them. Each counts as evidence, so the p-values may be too low."
        )
    if summary["group_overlap"]:
        notes.append(
            f"cv does not keep the groups whole: {summary['group_overlap']:,} tested documents "
            "share a group with training ones."
        )
    if classes := summary["untrained_classes"]:
        more = len(classes) - _CLASSES_NAMED
        named = ", ".join(classes[:_CLASSES_NAMED]) + (f" and {more} more" if more > 0 else "")
        notes.append(f"Tested but missing from a training set: {named}.")
    return notes


def failure_notes(results: Iterable[tuple[str, Result]]) -> list[str]:
    """Each failure, and each row's first warning, said once for all the rows that share it."""
    subjects: dict[tuple[str, str], list[str]] = {}
    for subject, result in results:
        if result.failure:
            subjects.setdefault(("Could not run", result.failure), []).append(subject)
        elif result.warnings:
            subjects.setdefault(("Warning for", result.warnings[0]), []).append(subject)
    return [f"{kind} {'; '.join(names)}: {text}" for (kind, text), names in subjects.items()]


def row_table(
    rows: Sequence[Any], columns: list[Column], title: str, notes: list[str], key: str, field: str
) -> Table:
    """A row for each scheme in each setting. What is the same in every row goes in the title.

    The rows come best first within each setting. Those whose `field` is the best have their cell
    under the heading `key` in bold.
    """
    names: list[Column] = [("scheme", lambda row: row.scheme)]
    if len({row.classifier for row in rows}) > 1:
        names.append(("classifier", lambda row: row.classifier))
    else:
        title += f", {rows[0].classifier}"
    if len({row.train_size for row in rows}) > 1:
        columns = [(HEADINGS["train_size"], lambda row: str(row.train_size)), *columns]
    elif rows[0].train_size:
        title += f", trained on {rows[0].train_size}"
    if len({row.n_features for row in rows}) > 1:
        columns = [(HEADINGS["n_features"], lambda row: str(row.n_features or "all")), *columns]
    elif rows[0].n_features:
        title += f", {rows[0].n_features} features"
    header, writers = zip(*names, *columns, strict=True)
    cells = [[write(row) for write in writers] for row in rows]
    best = {row.setting: getattr(row, field) for row in reversed(rows)}
    bold = {
        (index, header.index(key))
        for index, row in enumerate(rows)
        if getattr(row, field) is not None and abs(getattr(row, field) - best[row.setting]) < 1e-12
    }
    return Table(header, cells, "<" * len(names), title, notes, bold, is_code=True)


def value_text(value: object) -> str:
    return number(value) if isinstance(value, int | float) else str(value)


def _choices_of(key: str) -> Callable[[Result], str]:
    def write(result: Result) -> str:
        chosen = [value_text(choice[key]) for choice in result.tuned if key in choice]
        return "/".join(sorted(set(chosen), key=lambda text: (-chosen.count(text), text)))

    return write


def _span(interval: tuple[float, float] | None, write: Callable[[float], str]) -> str:
    return f"[{write(interval[0])}, {write(interval[1])}]" if interval else ""
