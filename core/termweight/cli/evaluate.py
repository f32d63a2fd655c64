"""`termweight evaluate`."""

from typing import Annotated

from termweight.cli.files import (
    BATCH_CHARACTERS,
    check_outputs,
    load_classifier,
    open_for,
    probabilities_of,
)
from termweight.cli.options import (
    FILE_HELP,
    AsJson,
    Keywords,
    ModelFile,
    argument,
    file_options,
    option,
    with_options,
)
from termweight.cli.printing import note, print_report, progress

_OUTPUT_HELP = "A .txt, .csv, .json, .md, .tex or .html. Repeatable."


@with_options(reading=file_options)
def evaluate(
    model: ModelFile,
    file: Annotated[str, argument(FILE_HELP, "FILE")],
    *,
    mislabelled: Annotated[int, option("How many doubtful rows to list. Default: 10.", "N")] = 10,
    top_k: Annotated[
        list[int] | None,
        option("Add precision and recall at N. Repeatable.", "N", "--top-k", "-k"),
    ] = None,
    confidence: Annotated[float, option("Of the interval. Default: 0.95.", "SHARE")] = 0.95,
    outputs: Annotated[list[str] | None, option(_OUTPUT_HELP, "FILE", "--output", "-o")] = None,
    plot: Annotated[
        str | None, option("Draw the confusion matrix as .png, .svg or .pdf.", "FILE")
    ] = None,
    as_json: AsJson = False,
    reading: Keywords,
) -> None:
    """Score a model on labelled documents, and show where it goes wrong."""
    from termweight._support.files import csv_cell
    from termweight.io.corpus import Columns, Label
    from termweight.reports.evaluation import Evaluator
    from termweight.reports.report import check_format

    if mislabelled < 0 or min(top_k or [1]) < 1:
        raise ValueError("--mislabelled must be at least 0, and --top-k at least 1.")
    if not 0 < confidence < 1:
        raise ValueError(f"--confidence must be between 0 and 1, not {confidence}.")
    written = [*(outputs or []), *([] if plot is None else [plot])]
    check_outputs(written, [model, file])
    for path in written:
        check_format(path, plot_only=path == plot)
    saved = load_classifier(model)
    state, corpus = saved.state, open_for(saved, file, reading, labelled=True)
    is_multilabel = state.decoder.is_multilabel or corpus.multilabel
    ranks = sorted(set(top_k or ((1, 3, 5) if is_multilabel else ())))
    classes = list(map(str, state.classes.tolist()))
    evaluator = Evaluator(classes, is_multilabel, ranks, mislabelled)
    # In a table, `predict` writes the class @home as '@home. A class's own name takes precedence.
    class_of = {csv_cell(name): name for name in classes} | {name: name for name in classes}

    def unescaped(label: Label) -> Label:
        if isinstance(label, str):
            return class_of.get(label, label)
        return frozenset(class_of.get(name, name) for name in label)

    def add(batch: Columns) -> None:
        start = 0
        for shares in probabilities_of(saved, batch):
            rows = slice(start, start := start + len(shares))
            labels = list(map(unescaped, (batch.labels or [])[rows]))
            evaluator.add(batch.texts[rows], labels, state.decide(shares), shares)

    with progress("Evaluating"):
        corpus.deliver_columns(add, BATCH_CHARACTERS)
    if unknown := evaluator.unknown_classes:
        shown = ", ".join(map(repr, unknown[:5])) + ", ..." * (len(unknown) > 5)
        if not evaluator.has_known_labels:
            raise ValueError(
                f"The labels of {file} ({shown}) are not the model's, such as "
                f"{evaluator.classes[0]!r}. Check the column with --label, and their spelling."
            )
        note(f"Warning: the model never learnt {shown}, so those labels count as errors.")
    print_report(evaluator.report(confidence), as_json, written)
