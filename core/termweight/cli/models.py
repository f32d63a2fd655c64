"""A saved classifier, and how it reads a file as it read its training file."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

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

_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*")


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
    columns, remembered = saved.state.columns, saved.reading
    texts = list(columns.text or remembered.get("text", ()))
    # An empty row gets an answer too, so that the answers line up with the rows.
    defaults: Keywords = {"default_text": texts, "keep_empty_rows": not labelled}
    if labelled:
        defaults["default_label"] = remembered.get("label")
        defaults["label_separator"] = remembered.get("label_separator")
    corpus = open_reported(path, defaults | reading, labelled, [*keep, *columns.numeric])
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


def scores_of(state: ClassifierState, batch: Columns) -> Iterator[FloatArray]:
    """The decision scores of the records, some rows at a time."""
    from termweight.models.frames import Frame

    names, given = state.columns.text, batch.text_columns
    if len(state.columns.names) < 2:
        return state.scores_in_batches(state.read(batch.texts))
    cells: dict[str, Sequence[Any]] = {names[0]: batch.texts}
    if len(names) > 1:
        is_named_alike = given.keys() == set(names)
        cells = dict(given if is_named_alike else zip(names, given.values(), strict=True))
    for name in state.columns.numeric:
        cells[name] = [numbers_in(cell, name) for cell in batch.extra[name]]
    return state.scores_in_batches(state.read(Frame(cells)))


def as_number(cell: str | float) -> float:
    """A comma is a decimal mark, as in much of Europe, unless it could be marking thousands."""
    if isinstance(cell, str) and not _THOUSANDS.fullmatch(cell):
        return float(cell.replace(",", "."))
    return float(cell)


def numbers_in(cell: str | float, column: str) -> Any:
    """A number, a vector, or None for an empty cell."""
    try:
        if isinstance(cell, str) and cell.lstrip().startswith("["):
            return json.loads(cell)
        return as_number(cell) if str(cell).strip() else None
    except ValueError:
        raise ValueError(f"The column {column!r} must hold numbers, not {cell!r:.40}.") from None
