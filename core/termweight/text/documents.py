"""Reading a collection of documents, in whatever form it comes."""

from collections.abc import Iterable, Iterator, Mapping, Set, Sized
from numbers import Number
from typing import Any

import numpy as np

from termweight._support.arrays import Array, blocks, to_numpy
from termweight.statistics.labels import is_missing

# What a document costs besides its characters, so that a batch of empty ones is bounded too.
_OVERHEAD = 16


def as_documents(collection: Any) -> list[Any] | Iterator[Any]:
    """A list, or an iterator if the documents may not all be in memory. They are not checked."""
    if type(collection) is list:
        return collection
    if isinstance(collection, str | bytes):
        raise ValueError(
            "Iterable over raw text documents expected, string object received. "
            "For one document, pass [text]."
        )
    if isinstance(collection, Mapping | Set) or not (
        isinstance(collection, Iterable) or hasattr(collection, "__array__")
    ):
        raise TypeError(
            f"Documents must be a sequence of strings, not a {type(collection).__name__}."
        )
    if not hasattr(collection, "__array__"):
        return list(collection) if isinstance(collection, list | tuple) else iter(collection)
    array = to_numpy(collection)
    if array.ndim not in (1, 2) or array.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"Documents must be one column of text, not a table of shape {array.shape}. "
            "Choose the column."
        )
    return list(np.ravel(array).tolist())


def check_documents(documents: list[Any], first_row: int, any_object: bool) -> None:
    """With `any_object`, the user's own code reads them, so only non-documents are refused."""

    def is_fine(kind: type) -> bool:
        if issubclass(kind, str):
            return True
        is_blank = kind is type(None) or kind.__name__ in ("NAType", "NaTType")
        return any_object and not (is_blank or issubclass(kind, Number))

    if all(map(is_fine, set(map(type, documents)))):
        return
    row, document = next(
        pair for pair in enumerate(documents, first_row) if not is_fine(type(pair[1]))
    )
    if isinstance(document, bytes):
        raise TypeError(f"The document in row {row} is bytes. Decode it to a string first.")
    if not isinstance(document, Sized) and np.ndim(document) == 0 and is_missing(document):
        raise ValueError(
            f"The document in row {row} is missing (None or NaN): {document!r}. "
            'Drop the row, or replace it with "".'
        )
    raise TypeError(f"The document in row {row} must be a string, not {type(document).__name__}.")


def lengths(documents: list[Any], longest: int | None = None) -> Array:
    try:
        sizes = np.fromiter(map(len, documents), np.int64, len(documents))
    except TypeError:
        sizes = np.fromiter(map(_size, documents), np.int64, len(documents))
    return np.minimum(sizes, longest) if longest else sizes


def running_sizes(documents: list[Any], longest: int | None = None) -> Array:
    running = np.zeros(len(documents) + 1, np.int64)
    np.add.accumulate(lengths(documents, longest) + _OVERHEAD, out=running[1:])
    return running


def _size(document: Any) -> int:
    return len(document) if isinstance(document, Sized) else 0


def batches(
    documents: list[Any] | Iterator[Any], size: int, longest: int | None = None
) -> Iterator[tuple[list[Any], Array]]:
    """Lists of about `size` characters, and their running sizes; at least one, if only empty."""
    if isinstance(documents, list):
        sizes = running_sizes(documents, longest)
        for start, stop in blocks(sizes, size):
            yield documents[start:stop], sizes[start : stop + 1]
        return
    batch, filled = [], 0
    for document in documents:
        batch.append(document)
        filled += _OVERHEAD + (len(document) if type(document) is str else _size(document))
        if filled >= size:
            yield batch, running_sizes(batch, longest)
            batch, filled = [], filled % size
    yield batch, running_sizes(batch, longest)


def cut_at_spaces(documents: list[str], size: int) -> tuple[list[str], Array]:
    """Pieces of about `size` characters or fewer, and the bounds of each document's among them."""
    pieces, bounds = [], [0]
    for document in documents:
        start = 0
        while (cut := document.find(" ", start + size)) >= 0:
            pieces.append(document[start:cut])
            start = cut
        pieces.append(document[start:])
        bounds.append(len(pieces))
    return pieces, np.array(bounds)
