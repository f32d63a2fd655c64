"""A command's files: opening a corpus or a model, and checking outputs before the work starts.

A saved classifier remembers its training file's columns, and takes the same ones from other files.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termweight.cli.options import Keywords
from termweight.cli.printing import note

if TYPE_CHECKING:
    from termweight._support.arrays import FloatArray
    from termweight.io.corpus import Columns, CorpusFile
    from termweight.io.models import SavedModel
    from termweight.io.readers.records import Labelled
    from termweight.models.classifier.state import ClassifierState

# Small, since a batch may be cut into character n-grams.
BATCH_CHARACTERS = 1_000_000


def open_reported(
    path: str, reading: Keywords, labelled: Labelled = True, extra: Sequence[str] = ()
) -> CorpusFile:
    """Open a corpus, and say which columns were taken."""
    from termweight.io.corpus import open_corpus

    corpus = open_corpus(path, labelled=labelled, extra=extra, **reading)
    note(corpus.description)
    return corpus


def reading_to_remember(corpus: CorpusFile, reading: Keywords) -> Keywords:
    """The columns and the label separator, for reading another file in the same way.

    A column's number is kept only if it was asked for: another file may differ in its order.
    """
    columns = {"text": corpus.text_names, "label": corpus.label_names}
    return {
        role: list(names)
        for role, names in columns.items()
        if names and (role in reading or not names[0].isdecimal())
    } | {key: value for key, value in reading.items() if key == "label_separator"}


def open_test_set(
    path: str, training: CorpusFile, reading: Keywords, labelled: Labelled = True
) -> CorpusFile:
    """Open a file, and take the training set's columns from it if it has them."""
    taken = reading_to_remember(training, reading)
    reading = reading | {"default_text": taken.get("text"), "default_label": taken.get("label")}
    if labelled == "optional":
        reading.pop("label", None)  # It may lack the column that --label names.
    return open_reported(path, reading, labelled)


def check_outputs(outputs: Iterable[str | Path], inputs: Iterable[str | Path | None]) -> None:
    """Refuse a file that can't be written, or that the command reads."""
    read = [Path(each).resolve() for each in inputs if each and os.path.exists(each)]
    for output in outputs:
        target = Path(output).resolve()
        for each in read:
            if target.exists() and (target.samefile(each) or each in target.parents[1:]):
                raise ValueError(f"Cannot write {output}: it is an input. Choose another name.")
        if output == "-" or (os.path.exists(output) and not target.is_file()):
            raise ValueError(f"Cannot write {output}: it is not a file. Give a file's name.")
        if not target.parent.is_dir():
            raise ValueError(f"Cannot write {output}: its folder does not exist.")
        if not os.access(target.parent, os.W_OK):
            raise ValueError(f"Cannot write {output}: its folder is not writable.")


def load_classifier(path: str) -> SavedModel:
    from termweight.io.models import load_model

    if (saved := load_model(path)).kind != "TermClassifier":
        raise ValueError(
            f"{path} holds a {saved.kind}, which gives no labels. "
            "Make a classifier with termweight train."
        )
    return saved


def open_for(
    saved: SavedModel, path: str, reading: Keywords, *, labelled: bool, keep: Sequence[str] = ()
) -> CorpusFile:
    """Open a file, and take the model's own columns from it unless the flags name others."""
    remembered, texts = saved.reading, _text_columns(saved)
    # An empty row gets an answer too, so that the answers line up with the rows.
    defaults: Keywords = {"default_text": texts, "keep_empty_rows": not labelled}
    if labelled:
        defaults["default_label"] = remembered.get("label")
        defaults["label_separator"] = remembered.get("label_separator")
    others = column_names(saved)[len(texts) :]
    corpus = open_reported(path, defaults | reading, labelled, [*keep, *others])
    path = "standard input" if path == "-" else path
    if len(texts) > 1 and len(corpus.text_names) != len(texts):
        raise ValueError(
            f"The model reads the text columns {', '.join(map(repr, texts))}, which {path} lacks. "
            "Name its own, in that order, with a --text for each."
        )
    taken = reading_to_remember(corpus, {})
    for role, names in ("text", texts), ("label", remembered.get("label")):
        if names and role in taken.keys() - reading and taken[role][0].lower() != names[0].lower():
            note(f"Warning: the model was trained on the column {names[0]!r}, which {path} lacks.")
    return corpus


def column_names(saved: SavedModel) -> list[str]:
    """The names of the model's columns, with the text columns first."""
    return list(dict.fromkeys([*_text_columns(saved), *saved.state.schema.names]))


def _text_columns(saved: SavedModel) -> list[str]:
    """The --text columns of `train` that the model uses, in any role, or else its text columns."""
    schema, named = saved.state.schema, saved.reading.get("text", ())
    return [name for name in named if name in schema.names] or list(schema.text or named)


def check_columns(corpus: CorpusFile, extra: Sequence[str]) -> None:
    labels = {name.casefold() for name in corpus.label_names}
    for name in extra:
        if name.casefold() in labels:
            raise ValueError(f"--column {name!r} holds the labels, so it can't be an input too.")


def training_input(batch: Columns, extra: Sequence[str] | None) -> Any:
    """The texts or, if there are several columns with these `extra` ones, a frame."""
    from termweight.models.classifier.inputs import Frame

    cells: dict[str, Any] = batch.text_columns | {name: batch.extra[name] for name in extra or ()}
    return Frame(cells) if len(cells) > 1 else batch.texts


def probabilities_of(saved: SavedModel, batch: Columns) -> Iterator[FloatArray]:
    """The probabilities of the records, some rows at a time."""
    from termweight.models.classifier.inputs import Frame

    state: ClassifierState = saved.state
    names, given = _text_columns(saved), batch.text_columns
    if len(state.schema.names) < 2:
        return state.in_batches(state.probabilities_of, state.read(batch.texts))
    texts = {names[0]: batch.texts}
    if len(names) > 1:
        is_named_alike = given.keys() == set(names)
        texts = dict(given if is_named_alike else zip(names, given.values(), strict=True))
    return state.in_batches(state.probabilities_of, state.read(Frame({**batch.extra, **texts})))
