"""`termweight predict`."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import typer

import termweight as tw
from termweight.cli.files import open_reported
from termweight.cli.options import (
    FILE_HELP,
    Keywords,
    ModelFile,
    argument,
    file_options,
    option,
    with_options,
)
from termweight.reports.tables import visible

# Small, since a batch has a dense table of scores, and may be cut into character n-grams.
_BATCH_CHARACTERS = 1_000_000


@with_options(reading=file_options)
def predict(
    model: ModelFile,
    file: Annotated[str, argument(f"{FILE_HELP} Plain lines too.", "FILE")],
    *,
    probabilities: Annotated[
        bool, option("Add probabilities.", None, "--probabilities", "-p")
    ] = False,
    as_json: Annotated[bool, option("Print JSON Lines.", None, "--json")] = False,
    reading: Keywords,
) -> None:
    """Label documents, with one line for each.

    Tabs separate the fields: the file's name if FILE is a folder, then each label, and with
    --probabilities each label's probability after it.
    """
    classifier = tw.load(model)
    if not isinstance(classifier, tw.TermClassifier):
        raise ValueError(
            f"{model} holds a {type(classifier).__name__}, which gives weights, not labels. "
            "Make a classifier with termweight train."
        )
    corpus = open_reported(file, reading, labelled=False)
    files = iter(corpus.files)

    def answer(texts: list[str]) -> None:
        results = _results(classifier, texts, probabilities)
        if corpus.files:
            results = ({"file": str(next(files)), **each} for each in results)
        typer.echo("\n".join(map(json.dumps if as_json else _as_line, results)))

    corpus.deliver(answer, _BATCH_CHARACTERS)


def _results(
    classifier: "tw.TermClassifier", texts: list[str], with_probabilities: bool
) -> Iterator[dict[str, Any]]:
    predicted, classes = classifier.predict(texts), classifier.classes_
    results: list[dict[str, Any]]
    if isinstance(predicted, list):
        results = [{"labels": sorted(each)} for each in predicted]
    elif predicted.ndim == 2:
        rows = predicted.toarray() if hasattr(predicted, "toarray") else predicted
        results = [{"labels": classes[row != 0].tolist()} for row in rows]
    else:
        results = [{"label": each} for each in predicted.tolist()]
    if not with_probabilities:
        return iter(results)
    names = classes.tolist()
    return (
        {**result, "probabilities": dict(zip(names, row.tolist(), strict=True))}
        for result, row in zip(results, classifier.predict_proba(texts), strict=True)
    )


def _as_line(result: dict[str, Any]) -> str:
    fields = [result["file"]] if "file" in result else []
    for label in result["labels"] if "labels" in result else [result["label"]]:
        fields.append(str(label))
        if "probabilities" in result:
            fields.append(f"{result['probabilities'][label]:.4f}")
    return "\t".join(map(visible, fields))
