"""Results as tables: with a row for each result, or as papers print them, with schemes down and
one other quantity across."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

import attrs

from termweight.evaluation.results import Outcome, Result
from termweight.evaluation.sweeps import QUANTITIES, Layout, PlacedResult, describe, varying
from termweight.reports.report import number, p_text, percent, points
from termweight.reports.scores import ALL_METRICS
from termweight.reports.tables import ABOVE, BELOW, Table

# A heading, and a function that writes a row's cell.
type TableColumn = tuple[str, Callable[[Any], str]]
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
    metric = summary["metric"]
    columns: list[TableColumn] = [
        ("accuracy", lambda row: percent(row.accuracy)),
        (_interval_heading(summary), lambda row: _span(row.accuracy_interval, percent)),
        ("micro-F1", lambda row: percent(row.micro_f1)),
        ("macro-F1", lambda row: percent(row.macro_f1)),
        ("weighted F1", lambda row: percent(row.weighted_f1)),
        ("MCC", lambda row: percent(row.mcc)),
    ]
    if not summary["multi_label"] and metric != "micro_f1":
        del columns[2]  # With one label each, micro-F1 equals the accuracy.
    if any(each.is_below_limit for each in results):
        columns.insert(0, ("terms", lambda row: str(row.n_terms or "")))
    subject, notes = corpus_title(summary), design_notes(summary)
    return contrast_table(results, summary, columns, ALL_METRICS[metric], subject, notes)


def _interval_heading(summary: Mapping[str, Any]) -> str:
    return f"{level(summary['confidence'])} CI"


def contrast_table(
    results: Sequence[Outcome],
    summary: Mapping[str, Any],
    scores: Sequence[TableColumn],
    metric: str,
    subject: str,
    design: Sequence[str],
) -> Table:
    """The columns of `scores`, then each row's test against the baseline and its tuned values."""
    columns: list[TableColumn] = [
        *scores,
        ("gain", lambda row: "baseline" if row.is_baseline else points(row.difference)),
        (_interval_heading(summary), lambda row: _span(row.difference_interval, points)),
        ("p", lambda row: row.significant * "* " + p_text(row.p_holm)),
        ("seconds", lambda row: "" if row.seconds is None else f"{row.seconds:.2f}"),
    ]
    for key in dict.fromkeys(key for each in results for choice in each.tuned for key in choice):
        columns.append((key, _choices_of(key)))
    notes = [
        f"Scores are in percent. gain: {metric} minus that of {summary['baseline']}.",
        f"p: {summary['test']}, with {correction([summary])}; "
        f"* below {1 - summary['confidence']:.3g}.",
        *design,
        *failure_notes((f"{each.scheme} with {each.setting}", each) for each in results),
    ]
    return row_table(results, columns, subject, notes, metric, "score")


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
    if summary["select"]:
        notes.append(f"Features are selected by {summary['select']} on each training set.")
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


def failure_notes(results: Iterable[tuple[str, Outcome]]) -> list[str]:
    """Each failure, and each row's first warning, said once for all the rows that share it."""
    subjects: dict[tuple[str, str], list[str]] = {}
    for subject, result in results:
        if result.failure:
            subjects.setdefault(("Could not run", result.failure), []).append(subject)
        elif result.warnings:
            subjects.setdefault(("Warning for", result.warnings[0]), []).append(subject)
    return [f"{kind} {'; '.join(names)}: {text}" for (kind, text), names in subjects.items()]


def row_table(
    rows: Sequence[Any],
    columns: list[TableColumn],
    title: str,
    notes: list[str],
    key: str,
    field: str,
) -> Table:
    """A row for each scheme in each setting. What is the same in every row goes in the title.

    The rows come best first within each setting. Those whose `field` is the best have their cell
    under the heading `key` in bold.
    """
    names: list[TableColumn] = [("scheme", lambda row: row.scheme)]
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


def _choices_of(key: str) -> Callable[[Outcome], str]:
    def write(result: Outcome) -> str:
        chosen = [value_text(choice[key]) for choice in result.tuned if key in choice]
        return "/".join(sorted(set(chosen), key=lambda text: (-chosen.count(text), text)))

    return write


def _span(interval: tuple[float, float] | None, write: Callable[[float], str]) -> str:
    return f"[{write(interval[0])}, {write(interval[1])}]" if interval else ""


class Cell(NamedTuple):
    """The cells with the highest `merit` in a column of a block are in bold, unless it is 0."""

    text: str
    merit: float | None


def score_table(
    layout: Layout,
    along: str,
    metric: str,
    subject: str,
    notes: Sequence[str],
    mean_ranks: Sequence[float | None] = (),
) -> Table:
    """`mean_ranks`, one for each result of the layout, make a last column."""
    placed, is_numeric = layout.placed, along not in ("classifier", "corpus")
    width = len(percent(max(each.spread or 0 for each in placed)))
    values = list(dict.fromkeys(each.value for each in placed if each.value is not None))
    if is_numeric:
        values.sort(key=lambda value: float("inf") if value == "all" else value)
    cells = []
    for each in placed:
        mark = (ABOVE if (each.result.difference or 0) > 0 else BELOW) * each.result.significant
        columns = range(len(values)) if each.value is None else [values.index(each.value)]
        spread = "" if each.spread is None else f" ± {percent(each.spread):>{width}}"
        cells.append(dict.fromkeys(columns, _score(each.result.score, spread + mark)))
    for row, rank in zip(cells, mean_ranks, strict=False):
        row[len(values)] = Cell("n/a", None) if rank is None else Cell(f"{rank:.2f}", -rank)
    header = [*map(value_text, values), *["mean rank"] * bool(mean_ranks)]
    # A name such as nDCG keeps its small first letter.
    name = metric if metric[1].isupper() else metric[0].upper() + metric[1:]
    title = f"{name} in percent, by {QUANTITIES.get(along, layout.label)}"
    notes = [*[f"After ± is the {layout.spread}."] * bool(layout.spread), *notes]
    table = _pivot(placed, cells, header, title, subject, notes)
    return attrs.evolve(table, spanner=layout.label * is_numeric)


def class_table(
    placed: Sequence[PlacedResult], classes: Sequence[Any], subject: str, notes: Sequence[str]
) -> Table:
    scores = [cast(Result, each.result).by_class for each in placed]
    classes = [label for label in classes if any(label in own for own in scores)]
    cells = [
        {k: _score(own[label].f1 if label in own else None) for k, label in enumerate(classes)}
        for own in scores
    ]
    header, notes = list(map(str, classes)), ["The best are in bold.", *notes]
    return _pivot(placed, cells, header, "F1 in percent, by class", subject, notes)


def marks_note(summaries: Sequence[Mapping[str, Any]]) -> str:
    tests = " or ".join(dict.fromkeys(each["test"] for each in summaries))
    levels = " or ".join(dict.fromkeys(level(each["confidence"]) for each in summaries))
    return (
        f"The best are in bold. {ABOVE} and {BELOW} mark scores significantly above and below "
        f"{summaries[0]['baseline']} ({tests}, {correction(summaries)}, {levels} "
        "confidence)."
    )


def _score(share: float | None, mark: str = "") -> Cell:
    """The merit is the rounded score, so that scores which print alike are all in bold."""
    return Cell(percent(share) + mark, None if share is None else float(percent(share)))


def _pivot(
    placed: Sequence[PlacedResult],
    cells: Sequence[Mapping[int, Cell]],
    header: Sequence[str],
    title: str,
    subject: str,
    notes: Sequence[str],
) -> Table:
    """There is a block of rows for each combination of what else varies."""
    keys = varying(placed)
    blocks: dict[tuple[str, ...], dict[str, dict[int, Cell]]] = {}
    for each, own in zip(placed, cells, strict=True):
        block = blocks.setdefault(tuple(each.others[key] for key in keys), {})
        block.setdefault(each.scheme, {}).update(own)
    rows: list[list[str]] = []
    bold, rules = set(), set()
    for names, block in blocks.items():
        grid = [[own.get(k, Cell("", None)) for k in range(len(header))] for own in block.values()]
        for k, column in enumerate(zip(*grid, strict=True), 1 + len(keys)):
            merits = {r: c.merit for r, c in enumerate(column, len(rows)) if c.merit is not None}
            best = max(merits.values(), default=0)
            bold |= {(row, k) for row, merit in merits.items() if merit == best != 0}
        rules.add(len(rows))
        for scheme, row in zip(block, grid, strict=True):
            rows.append([scheme, *names, *(cell.text for cell in row)])
    constant = {
        k: v for k, v in placed[0].others.items() if k not in keys and v not in ("", "None", "all")
    }
    title += f" ({', '.join(filter(None, [subject, describe(constant)]))})"
    if any(each.result.failure for each in placed):
        notes = [*notes, "n/a: could not run."]
    names_header = ["scheme", *(HEADINGS.get(key, key) for key in keys)]
    align = "<" * len(names_header)
    return Table([*names_header, *header], rows, align, title, notes, bold, True, rules - {0})
