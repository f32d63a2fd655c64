"""A saved classifier, and how it reads a file as it read its training file."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from termweight.cli.files import open_reported, reading_to_remember
from termweight.cli.options import Keywords
from termweight.cli.printing import note

if TYPE_CHECKING:
    from termweight._support.arrays import FloatArray
    from termweight.io.corpus import Columns, CorpusFile
    from termweight.io.models import SavedModel
    from termweight.models.classifier import ClassifierState

# Small, since a batch may be cut into character n-grams.
BATCH_CHARACTERS = 1_000_000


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
    """Those that a file's text is read from, and then the others."""
    return list(dict.fromkeys([*_text_columns(saved), *saved.state.schema.names]))


def _text_columns(saved: SavedModel) -> list[str]:
    """Those that `train` was given as --text and kept, whichever role it gave them."""
    schema, named = saved.state.schema, saved.reading.get("text", ())
    return [name for name in named if name in schema.names] or list(schema.text or named)


def probabilities_of(saved: SavedModel, batch: Columns) -> Iterator[FloatArray]:
    """The probabilities of the records, some rows at a time."""
    from termweight.models.frames import Frame

    state: ClassifierState = saved.state
    names, given = _text_columns(saved), batch.text_columns
    if len(state.schema.names) < 2:
        return state.in_batches(state.probabilities_of, state.read(batch.texts))
    texts = {names[0]: batch.texts}
    if len(names) > 1:
        is_named_alike = given.keys() == set(names)
        texts = dict(given if is_named_alike else zip(names, given.values(), strict=True))
    return state.in_batches(state.probabilities_of, state.read(Frame({**batch.extra, **texts})))
