"""Saving a fitted model as one file of plain data, and loading it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

from termweight._support.errors import TermweightError
from termweight._support.files import StrPath
from termweight.estimators.base import not_fitted
from termweight.estimators.classifier import TermClassifier
from termweight.estimators.vectorizer import TermVectorizer
from termweight.estimators.weighter import TermWeighter
from termweight.io.models.classifier import read_classifier, write_classifier
from termweight.io.models.container import Unreadable, damaged, read_document, write_document
from termweight.io.models.fields import Field
from termweight.io.models.parameters import read_estimator, write_estimator
from termweight.io.models.transformers import (
    read_vectorizer,
    read_weighter,
    write_vectorizer,
    write_weighter,
)

__all__ = ["load", "save"]

_DEFAULT_MAX_BYTES = 2**31


class _Kind(NamedTuple):
    cls: type
    write: Callable[[Any], dict[str, Any]]
    read: Callable[[Field, Any], None]


_KINDS = {
    "TermClassifier": _Kind(TermClassifier, write_classifier, read_classifier),
    "TermVectorizer": _Kind(TermVectorizer, write_vectorizer, read_vectorizer),
    "TermWeighter": _Kind(TermWeighter, write_weighter, read_weighter),
}


def save(model: TermClassifier | TermVectorizer | TermWeighter, path: StrPath) -> None:
    """Write a fitted model to one file of plain data. The same model gives the same bytes.

    An existing file is replaced only once the new one is whole. `n_jobs` is not saved.

    Raises
    ------
    TypeError
        If the model, or a part of it, is not plain data: a function, or an estimator that is
        not linear.
    ValueError
        If it is not fitted, or has a factor that is neither installed nor registered.
    """
    kind = _KINDS.get(type(model).__name__)
    if kind is None or type(model) is not kind.cls:
        raise TypeError(
            f"save(model, path) takes one of {', '.join(_KINDS)} itself, not a "
            f"{type(model).__name__}. From a Pipeline or a search, pass the step or the "
            "best_estimator_."
        )
    if not model.__sklearn_is_fitted__():
        raise not_fitted(model)
    fitted = kind.write(model)
    write_document({**write_estimator(model), "fitted": fitted}, path)


def load(path: StrPath, *, max_bytes: float = _DEFAULT_MAX_BYTES) -> Any:
    """Read a model that `save` wrote. No code that the file names is imported or run.

    Parameters
    ----------
    path : str or path
    max_bytes : int, default=2 GiB
        A file that unpacks to more is refused before it is read.

    Returns
    -------
    TermClassifier, TermVectorizer or TermWeighter

    Raises
    ------
    TermweightError
        If the file is damaged, newer, too large or not a model, or a plugin is missing.
    ImportError
        If it needs an extra that is not installed.
    """
    if not (isinstance(max_bytes, Real) and max_bytes > 0):
        raise ValueError(f"max_bytes must be a number above 0, not {max_bytes!r}.")
    name = os.fspath(path)
    try:
        document = Field(*read_document(name, max_bytes))
        kind = _KINDS[document["class"].choice(_KINDS)]
        model = read_estimator(document, kind.cls)
        kind.read(document["fitted"], model)
    except (ValueError, TypeError, OverflowError, RecursionError, re.error) as error:
        # The checks of options, labels and terms that a fit makes serve a file's too.
        reason = error if isinstance(error, Unreadable) else damaged(str(error).rstrip("."))
        raise TermweightError(f"Cannot load {name}: {reason}") from error
    return model
