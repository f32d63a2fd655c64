"""Saving a fitted model as one file of plain data, and loading it, without scikit-learn."""

import os
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

import attrs

from termweight._support.errors import TermweightError
from termweight.io.models.container import (
    Field,
    File,
    Unreadable,
    check_file,
    damaged,
    encode,
    read_document,
    write_pieces,
)
from termweight.io.models.transformers import (
    read_vectorizer,
    read_weighter,
    write_vectorizer,
    write_weighter,
)
from termweight.io.models.values import (
    EstimatorSpec,
    is_packed,
    read_parameters,
    write_parameters,
)

__all__ = ["EstimatorSpec", "SavedModel", "load_model", "save_model", "saved_size"]

DEFAULT_MAX_BYTES = 2**31
KINDS = ("TermClassifier", "TermIndex", "TermVectorizer", "TermWeighter")


def _codec(kind: str) -> tuple[Callable[..., dict[str, Any]], Callable[..., Any]]:
    """The writer and reader of a kind's state. Both take the parameters, which are stored once.

    The classifier and the index are imported only when needed, so that commands start faster.
    """
    if kind == "TermClassifier":
        from termweight.io.models.classifier import read_classifier, write_classifier

        return write_classifier, read_classifier
    if kind == "TermIndex":
        from termweight.io.models.index import read_index, write_index

        return write_index, read_index
    if kind == "TermVectorizer":
        return write_vectorizer, read_vectorizer
    return write_weighter, read_weighter


@attrs.frozen(eq=False)
class SavedModel:
    """What a model file holds.

    Attributes
    ----------
    kind : str
        The name of the estimator's class, such as "TermVectorizer".
    parameters : mapping
        Its constructor's arguments; one that is left out has its default. They are plain data,
        with an `EstimatorSpec` in place of a nested estimator.
    state : object
        The estimator's `state_`.
    reading : mapping of str to str or list of str
        How the command line read the training file, so that it can read others alike.
    """

    kind: str
    parameters: Mapping[str, Any]
    state: Any
    reading: Mapping[str, Any] = attrs.field(factory=dict)


def saved_model(
    kind: str, parameters: Mapping[str, Any], state: object, reading: Mapping[str, Any]
) -> SavedModel:
    """The record that estimators and commands save.

    The commands make no estimators, so they give `vectorizer` as a dict of its parameters.
    """
    if isinstance(options := parameters.get("vectorizer"), dict):
        parameters = {**parameters, "vectorizer": EstimatorSpec("TermVectorizer", options)}
    return SavedModel(kind, parameters, state, reading)


def save_model(saved: SavedModel, file: File) -> None:
    """Write a model. If it can't be saved, nothing is written.

    Parameters
    ----------
    saved : SavedModel
    file : str, path or binary file object
    """
    check_file(file, "write")
    write_pieces(_encode(saved), file)


def saved_size(saved: SavedModel) -> int:
    """Measure a model's file without writing it.

    Parameters
    ----------
    saved : SavedModel

    Returns
    -------
    int
        The exact number of bytes that `save_model` writes.
    """
    return sum(map(len, _encode(saved)))


def load_model(file: File, *, max_bytes: float = DEFAULT_MAX_BYTES) -> SavedModel:
    """Read a model of any format so far.

    Parameters
    ----------
    file : str, path or binary file object
    max_bytes : int, default=2 GiB
        A file that would unpack to more is refused.

    Returns
    -------
    SavedModel
    """
    if not (isinstance(max_bytes, Real) and max_bytes > 0):
        raise ValueError(f"max_bytes must be a number above 0, not {max_bytes!r}.")
    check_file(file, "read")
    with naming_file(file):
        document = read_document(file, max_bytes)
        kind, parameters = document["class"].choice(KINDS), read_parameters(document["parameters"])
        _, read = _codec(kind)
        state = read(document["fitted"], parameters)
        notes = document["reading"].members() if "reading" in document else {}
        return SavedModel(kind, parameters, state, {k: _read_names(v) for k, v in notes.items()})


def _read_names(field: Field) -> str | list[str]:
    if type(field.raw) is list:
        return [each.of_type(str) for each in field.elements()]
    return field.of_type(str)


@contextmanager
def naming_file(file: File) -> Iterator[None]:
    """Report what is wrong with a file's contents as a `TermweightError` that names the file."""
    try:
        yield
    except OSError:
        raise  # a file that is open only for writing gives an error that is a ValueError too
    except (ValueError, TypeError, OverflowError, RecursionError, re.error, zlib.error) as error:
        # Loading reuses the checks of a fit, whose errors here mean that the file is damaged.
        reason = error if isinstance(error, Unreadable) else damaged(str(error).rstrip("."))
        name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", "the file")
        raise TermweightError(f"Cannot load {name}: {reason}") from error


def _encode(saved: SavedModel) -> list[Any]:
    write, _ = _codec(saved.kind)
    fitted = write(saved.state, saved.parameters)
    parameters = write_parameters(saved.parameters)
    document = {"class": saved.kind, "parameters": parameters, "fitted": fitted}
    if saved.reading:
        document["reading"] = dict(saved.reading)
    compressed = saved.kind == "TermClassifier" and is_packed(saved.parameters)
    return encode(document, compressed, is_tight=saved.parameters.get("max_bytes") is not None)
