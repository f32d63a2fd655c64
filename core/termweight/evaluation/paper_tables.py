"""Tables as papers print them: schemes down, and one other quantity across."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from termweight.evaluation.layout import HEADINGS, correction, level, value_text
from termweight.evaluation.sweeps import QUANTITIES, PlacedResult, describe, varying
from termweight.reports.report import percent
from termweight.reports.tables import ABOVE, BELOW, Table


class Cell(NamedTuple):
    """The cells with the highest `merit` in a column of a block are in bold, unless it is 0."""

    text: str
    merit: float | None


_EMPTY = Cell("", None)


def score_table(
    placed: Sequence[PlacedResult],
    along: str,
    metric: str,
    subject: str,
    notes: Sequence[str],
    mean_ranks: Sequence[float | None] = (),
) -> Table:
    """`mean_ranks`, one for each of `placed`, make a last column."""
    values = list(dict.fromkeys(each.value for each in placed if each.value is not None))
    if along not in ("classifier", "corpus"):
        values.sort(key=lambda value: float("inf") if value == "all" else value)
    cells = []
    for each in placed:
        mark = (ABOVE if (each.result.difference or 0) > 0 else BELOW) * each.result.significant
        columns = range(len(values)) if each.value is None else [values.index(each.value)]
        cells.append(dict.fromkeys(columns, _score(each.result.score, mark)))
    for row, rank in zip(cells, mean_ranks, strict=False):
        row[len(values)] = Cell("n/a", None) if rank is None else Cell(f"{rank:.2f}", -rank)
    header = [*map(value_text, values), *["mean rank"] * bool(mean_ranks)]
    title = f"{metric[0].upper()}{metric[1:]} in percent, by {QUANTITIES.get(along, along)}"
    return _pivot(placed, cells, header, title, subject, notes)


def class_table(
    placed: Sequence[PlacedResult], classes: Sequence[Any], subject: str, notes: Sequence[str]
) -> Table:
    scores = [each.result.by_class for each in placed]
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
    """Scores that print alike are equally good."""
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
        grid = [[own.get(k, _EMPTY) for k in range(len(header))] for own in block.values()]
        for k, column in enumerate(zip(*grid, strict=True), 1 + len(keys)):
            merits = {r: c.merit for r, c in enumerate(column, len(rows)) if c.merit}
            bold |= {(row, k) for row, merit in merits.items() if merit == max(merits.values())}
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
