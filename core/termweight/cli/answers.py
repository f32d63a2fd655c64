"""The answers of `predict` as plain lines, JSON Lines or a table."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import typer

from termweight._support.files import atomic_write, csv_cell
from termweight.reports.tables import visible

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_JSON_LINES = (".jsonl", ".ndjson")


class Answer(NamedTuple):
    """A record's kept cells, the indices of its labels, and every class's probability or None."""

    kept: Sequence[Any]
    chosen: list[int]
    shares: Any


class Layout(NamedTuple):
    """What the answers hold. `kept` names the columns that are copied from the input."""

    classes: list[Any]
    kept: Sequence[str]
    is_multilabel: bool
    top_k: int | None
    has_probabilities: bool

    def line(self, answer: Answer) -> str:
        fields = list(map(_as_text, answer.kept))
        for index in answer.chosen:
            fields.append(str(self.classes[index]))
            if self.has_probabilities:
                fields.append(f"{answer.shares[index]:.4f}")
        # The empty field keeps the kept columns apart from a label that was not given.
        return "\t".join(map(visible, fields if answer.chosen else [*fields, ""]))

    def json_lines(self, answers: Iterable[Answer]) -> Iterator[str]:
        is_list = self.is_multilabel or bool(self.top_k)
        names = self._with_kept(["labels" if is_list else "label", "probabilities"])
        for kept, chosen, shares in answers:
            labels = [self.classes[index] for index in chosen]
            # JSON has no NaN or infinity.
            cells = json.loads(json.dumps(kept), parse_constant=lambda _: None)
            values = [*cells, labels if is_list else next(iter(labels), None)]
            if self.has_probabilities:
                shown = chosen if self.top_k else range(len(self.classes))
                pairs = zip(shown, shares[shown].tolist(), strict=True)
                values.append({self.classes[index]: share for index, share in pairs})
            yield json.dumps(dict(zip(names, values, strict=False)))

    def header(self) -> list[str]:
        names = ["label", "probability"]
        if self.is_multilabel and not self.top_k:
            names = ["labels", "probabilities"]
        ranks = [f"_{k + 1}" for k in range(self.top_k)] if self.top_k else [""]
        names = names[: 1 + self.has_probabilities]
        return self._with_kept([name + rank for rank in ranks for name in names])

    def row(self, answer: Answer) -> list[Any]:
        kept = map(_as_text, answer.kept)
        columns = [[self.classes[index] for index in answer.chosen]]
        if self.has_probabilities:
            columns.append([round(float(answer.shares[index]), 6) for index in answer.chosen])
        if self.is_multilabel and not self.top_k:
            return [*kept, *(json.dumps(each, ensure_ascii=False) for each in columns)]
        cells = [cell for pair in zip(*columns, strict=True) for cell in pair]
        return [*kept, *cells, *[""] * ((self.top_k or 1) * len(columns) - len(cells))]

    def _with_kept(self, own: list[str]) -> list[str]:
        """A kept column gives way to one of the answer's own, as `label` must."""
        names: list[str] = []
        for name in self.kept:
            while name in own or name in names:
                name = f"input_{name}"
            names.append(name)
        return names + own


def _as_text(cell: Any) -> str:
    if cell is None or cell != cell:
        return ""
    return cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def check_suffix(output: str, as_json: bool) -> None:
    suffixes = _JSON_LINES if as_json else (*_DELIMITERS, *_JSON_LINES)
    if Path(output).suffix.lower() not in suffixes:
        raise ValueError(f"Cannot write {output}. End its name with {', '.join(suffixes)}.")


@contextmanager
def writing(
    layout: Layout, output: str | None, as_json: bool
) -> Iterator[Callable[[list[Answer]], object]]:
    """Give a function that prints answers, or that adds them to the file `output`."""
    if output is None:
        yield lambda answers: typer.echo(
            "\n".join(layout.json_lines(answers) if as_json else map(layout.line, answers))
        )
        return
    with atomic_write(output) as file:

        def write_rows(rows: Iterable[list[Any]]) -> None:
            text = io.StringIO()
            cells = ([csv_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
            csv.writer(text, delimiter=delimiter).writerows(cells)
            file.write(text.getvalue().encode("utf-8", "backslashreplace"))

        if delimiter := _DELIMITERS.get(Path(output).suffix.lower(), ""):
            write_rows([layout.header()])
            yield lambda answers: write_rows(map(layout.row, answers))
        else:
            yield lambda answers: file.writelines(
                f"{line}\n".encode() for line in layout.json_lines(answers)
            )
