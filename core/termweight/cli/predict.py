"""`termweight predict`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from termweight.cli.answers import Answer, Layout, check_suffix, writing
from termweight.cli.files import check_outputs
from termweight.cli.models import BATCH_CHARACTERS, load_classifier, open_for, probabilities_of
from termweight.cli.options import (
    FILE_HELP,
    Keywords,
    ModelFile,
    argument,
    file_options,
    option,
    with_options,
)
from termweight.cli.printing import note

if TYPE_CHECKING:
    from termweight._support.arrays import FloatArray
    from termweight.io.corpus import Columns
    from termweight.models.classifier import ClassifierState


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
    if threshold is not None and not 0 <= threshold <= 1:
        raise ValueError(f"--threshold is a probability, from 0 to 1, not {threshold}.")
    if output is not None:
        check_outputs([output], [model, file])
        check_suffix(output, as_json)
    saved, keep = load_classifier(model), list(dict.fromkeys(keep or ()))
    state: ClassifierState = saved.state
    corpus = open_for(saved, file, reading, labelled=False, keep=keep)
    layout = Layout(
        classes=state.classes.tolist(),
        kept=["file"] if corpus.files else keep,
        is_multilabel=state.decoder.is_multilabel,
        top_k=top_k and min(top_k, len(state.classes)),
        has_probabilities=probabilities,
    )
    files, n_answered = map(str, corpus.files), 0

    def answers(batch: Columns) -> Iterator[list[Answer]]:
        kept: Iterator[Any] = zip(*(batch.extra[name] for name in keep), strict=True)
        kept = zip(files) if corpus.files else kept
        for shares in probabilities_of(saved, batch):
            chosen = _choose(state, shares, top_k, threshold)
            yield [Answer(next(kept, ()), *each) for each in zip(chosen, shares, strict=True)]

    with writing(layout, output, as_json) as write:

        def answer(batch: Columns) -> None:
            nonlocal n_answered
            n_answered += len(batch.texts)
            for some in answers(batch):
                write(some)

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
