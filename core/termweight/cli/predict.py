"""`termweight predict`, and its answers as plain lines, JSON Lines or a table."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from termweight._support.files import atomic_write, csv_cell
from termweight.cli.files import (
    BATCH_CHARACTERS,
    check_outputs,
    load_classifier,
    open_for,
    probabilities_of,
)
from termweight.cli.options import (
    FILE_HELP,
    Keywords,
    ModelFile,
    argument,
    check_threshold,
    file_options,
    option,
    with_options,
)
from termweight.cli.printing import note
from termweight.reports.tables import visible

if TYPE_CHECKING:
    from termweight._support.arrays import FloatArray
    from termweight.io.corpus import Columns
    from termweight.models.classifier.state import ClassifierState

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_JSON_LINES = (".jsonl", ".ndjson")


@with_options(reading=file_options)
def predict(
    model: ModelFile,
    file: Annotated[str, argument(f"{FILE_HELP} Plain lines too.", "FILE")],
    *,
    probabilities: Annotated[
        bool, option("Add probabilities.", None, "--probabilities", "-p")
    ] = False,
    top_k: Annotated[
        int | None, option("Give the N likeliest labels.", "N", "--top-k", "-k")
    ] = None,
    threshold: Annotated[
        float | None, option("Give no label that is less probable than this.", "SHARE")
    ] = None,
    keep: Annotated[
        list[str] | None, option("Copy a column into the answers. Repeatable.", "COLUMN")
    ] = None,
    output: Annotated[
        str | None, option("Write a .csv, .tsv or .jsonl instead.", "FILE", "--output", "-o")
    ] = None,
    as_json: Annotated[bool, option("Print JSON Lines.", None, "--json")] = False,
    reading: Keywords,
) -> None:
    """Label documents, with one line for each.

    Tabs separate the fields: the file's name if FILE is a folder, the kept columns, then each
    label, and with --probabilities each label's probability after it.
    """
    if top_k is not None and top_k < 1:
        raise ValueError(f"--top-k must be at least 1, not {top_k}.")
    check_threshold(threshold)
    if output is not None:
        check_outputs([output], [model, file])
        _check_suffix(output, as_json)
    saved, keep = load_classifier(model), list(dict.fromkeys(keep or ()))
    state: ClassifierState = saved.state
    corpus = open_for(saved, file, reading, labelled=False, keep=keep)
    format = AnswerFormat(
        classes=state.classes.tolist(),
        kept=["file"] if corpus.files else keep,
        is_multilabel=state.decoder.is_multilabel,
        top_k=top_k and min(top_k, len(state.classes)),
        has_probabilities=probabilities,
    )
    files, n_answered = map(str, corpus.files), 0

    def answer(batch: Columns) -> None:
        nonlocal n_answered
        n_answered += len(batch.texts)
        kept: Iterator[Any] = zip(*(batch.extra[name] for name in keep), strict=True)
        kept = zip(files) if corpus.files else kept
        for shares in probabilities_of(saved, batch):
            chosen = _choose(state, shares, top_k, threshold)
            write([Answer(next(kept, ()), *each) for each in zip(chosen, shares, strict=True)])

    with _writing(format, output, as_json) as write:
        corpus.deliver_columns(answer, BATCH_CHARACTERS)
    if output is not None:
        note(f"Wrote {n_answered:,} answers to {output}")


def _choose(
    state: ClassifierState,
    shares: FloatArray,
    top_k: int | None,
    threshold: float | None,
) -> list[list[int]]:
    """The indices of each document's labels, among `state.classes`."""
    import numpy as np

    if top_k:
        best = np.argsort(-shares, axis=1, kind="stable")[:, :top_k]
    elif state.decoder.is_multilabel:
        given = state.decide(shares) if threshold is None else shares >= threshold
        return [row.nonzero()[0].tolist() for row in given]
    else:
        best = state.decide(shares)[:, None]
    if threshold is None:
        return list(best.tolist())
    n_given = (np.take_along_axis(shares, best, axis=1) >= threshold).sum(axis=1)
    return [row[:n] for row, n in zip(best.tolist(), n_given.tolist(), strict=True)]


class Answer(NamedTuple):
    """A record's kept cells, the indices of its labels, and every class's probability or None."""

    kept: Sequence[Any]
    chosen: list[int]
    shares: Any


class AnswerFormat(NamedTuple):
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
        # An answer without a label ends in an empty field, so no kept cell is taken for one.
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
        """The kept columns' names, then `own`. A name that clashes gets the prefix `input_`."""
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


def _check_suffix(output: str, as_json: bool) -> None:
    suffixes = _JSON_LINES if as_json else (*_DELIMITERS, *_JSON_LINES)
    if Path(output).suffix.lower() not in suffixes:
        raise ValueError(f"Cannot write {output}. End its name with {', '.join(suffixes)}.")


@contextmanager
def _writing(
    format: AnswerFormat, output: str | None, as_json: bool
) -> Iterator[Callable[[list[Answer]], object]]:
    """Give a function that prints answers, or that adds them to the file `output`."""
    if output is None:
        yield lambda answers: typer.echo(
            "\n".join(format.json_lines(answers) if as_json else map(format.line, answers))
        )
        return
    with atomic_write(output) as file:

        def write_rows(rows: Iterable[list[Any]]) -> None:
            text = io.StringIO()
            cells = ([csv_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
            csv.writer(text, delimiter=delimiter).writerows(cells)
            file.write(text.getvalue().encode("utf-8", "backslashreplace"))

        if delimiter := _DELIMITERS.get(Path(output).suffix.lower(), ""):
            write_rows([format.header()])
            yield lambda answers: write_rows(map(format.row, answers))
        else:
            yield lambda answers: file.writelines(
                f"{line}\n".encode() for line in format.json_lines(answers)
            )
