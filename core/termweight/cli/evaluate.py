"""`termweight evaluate`."""

import os
from typing import TYPE_CHECKING, Annotated

from termweight.cli.files import (
    BATCH_CHARACTERS,
    check_columns,
    check_outputs,
    load_classifier,
    open_for,
    open_reported,
    probabilities_of,
    training_input,
)
from termweight.cli.options import (
    FILE_HELP,
    AsJson,
    ExtraColumns,
    Keywords,
    Seed,
    argument,
    check_threshold,
    file_options,
    given,
    option,
    with_options,
)
from termweight.cli.printing import note, print_report, progress

if TYPE_CHECKING:
    from termweight.io.corpus import CorpusFile
    from termweight.io.models import SavedModel
    from termweight.models.classifier.config import ClassifierConfig
    from termweight.reports.evaluation import Evaluator

_OUTPUT_HELP = "A .txt, .csv, .json, .md, .tex or .html. Repeatable."


@with_options(reading=file_options)
def evaluate(
    model: Annotated[
        str, argument("A saved model; or auto, or a scheme, to cross-validate.", "MODEL")
    ],
    file: Annotated[str, argument(FILE_HELP, "FILE")],
    *,
    mislabelled: Annotated[int, option("How many doubtful rows to list. Default: 10.", "N")] = 10,
    top_k: Annotated[
        list[int] | None,
        option("Add precision and recall at N. Repeatable.", "N", "--top-k", "-k"),
    ] = None,
    threshold: Annotated[
        float | None, option("Score only the rows that get a label this probable.", "SHARE")
    ] = None,
    columns: ExtraColumns = None,
    seed: Seed = None,
    confidence: Annotated[float, option("Of the interval. Default: 0.95.", "SHARE")] = 0.95,
    outputs: Annotated[list[str] | None, option(_OUTPUT_HELP, "FILE", "--output", "-o")] = None,
    plot: Annotated[
        str | None, option("Draw the confusion matrix as .png, .svg or .pdf.", "FILE")
    ] = None,
    as_json: AsJson = False,
    reading: Keywords,
) -> None:
    """Score a model on labelled documents, and show where it goes wrong.

    With auto or a scheme in place of a model, each row is scored by a model that was trained on
    the other folds of FILE. That finds the wrong labels of a training file.
    """
    from termweight.reports.evaluation import Evaluator
    from termweight.reports.report import check_format

    check_threshold(threshold)
    if mislabelled < 0 or min(top_k or [1]) < 1:
        raise ValueError("--mislabelled must be at least 0, and --top-k at least 1.")
    if not 0 < confidence < 1:
        raise ValueError(f"--confidence must be between 0 and 1, not {confidence}.")
    written = [*(outputs or []), *([] if plot is None else [plot])]
    check_outputs(written, [model, file])
    for path in written:
        check_format(path, plot_only=path == plot)

    def new_evaluator(classes: list[object], is_multilabel: bool) -> Evaluator:
        ranks = sorted(set(top_k or ((1, 3, 5) if is_multilabel else ())))
        return Evaluator(list(map(str, classes)), is_multilabel, ranks, mislabelled, threshold)

    if os.path.exists(model) and not os.path.isdir(model):
        if columns or seed is not None:
            raise ValueError("--column and --seed are for cross-validation, not a saved model.")
        saved = load_classifier(model)
        state, corpus = saved.state, open_for(saved, file, reading, labelled=True)
        is_multilabel = state.decoder.is_multilabel or corpus.multilabel
        evaluator = new_evaluator(state.classes.tolist(), is_multilabel)
        _score_saved(saved, corpus, file, evaluator)
    else:
        from termweight.models.classifier.fit import cross_validate

        config = _config(model, seed)
        corpus = open_reported(file, reading, extra=columns or ())
        check_columns(corpus, columns or ())
        with progress("Cross-validating") as advance:
            batch = corpus.read_columns()
            X = training_input(batch, columns)
            classes, *answers = cross_validate(config, X, batch.labels or [], advance)
        evaluator = new_evaluator(classes, corpus.multilabel)
        evaluator.add(batch.texts, batch.labels or [], *answers)
    print_report(evaluator.report(confidence), as_json, written)


def _config(scheme: str, seed: int | None) -> ClassifierConfig:
    from termweight._support.errors import SchemeError
    from termweight.models.classifier.config import ClassifierConfig

    try:
        return ClassifierConfig.from_parameters(scheme, **given(random_state=seed))
    except SchemeError as error:
        # Without an operator it is more likely a file's name, which the parser would misread.
        advice = (
            f"As a scheme: {error}"
            if set(scheme) & set("*|(")
            else "Give a model that train wrote, or auto or a scheme to cross-validate."
        )
        raise ValueError(f"{scheme}: No such file. {advice}") from None


def _score_saved(saved: SavedModel, corpus: CorpusFile, file: str, evaluator: Evaluator) -> None:
    from termweight._support.files import csv_cell
    from termweight.io.corpus import Columns, Label

    # In a table, `predict` writes the class @home as '@home. A class's own name takes precedence.
    classes = evaluator.classes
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
            evaluator.add(batch.texts[rows], labels, saved.state.decide(shares), shares)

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
