"""`save` and `load`: from estimators to the records of `io.models`, and back."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from termweight.estimators.base import not_fitted
from termweight.io.models import (
    DEFAULT_MAX_BYTES,
    KINDS,
    SavedModel,
    load_model,
    naming_file,
    save_model,
)
from termweight.io.models.container import File
from termweight.io.models.parameters import NESTED, EstimatorSpec

_MODULES = dict.fromkeys(KINDS, "termweight") | NESTED["estimator"]


def save(model: object, path: File) -> None:
    """Write a fitted model to one file of plain data. The same model gives the same bytes.

    Parameters
    ----------
    model : TermClassifier, TermVectorizer, TermWeighter or TermIndex
        Its `n_jobs` is not saved.
    path : str, path or binary file object
        An existing file is replaced only once the new one is whole. A file object is written
        from where it stands, and is left open.

    Raises
    ------
    TypeError
        If the model, or a part of it, is not plain data: a function, or an estimator that is
        not linear.
    ValueError
        If it is not fitted, or has a factor that is neither installed nor registered.
    """
    estimator: Any = model
    if (kind := _name_of(type(model))) not in KINDS:
        raise TypeError(
            f"save(model, path) takes one of {', '.join(KINDS)} itself, not a "
            f"{type(model).__name__}. From a Pipeline or a search, pass the step or the "
            "best_estimator_."
        )
    if not estimator.__sklearn_is_fitted__():
        raise not_fitted(model)
    reading = getattr(model, "reading_", {})
    save_model(SavedModel(kind, plain_parameters(model), estimator.state_, reading), path)


def load(path: File, *, max_bytes: float = DEFAULT_MAX_BYTES) -> Any:
    """Read a model that `save` wrote. No code that the file names is imported or run.

    Parameters
    ----------
    path : str, path or binary file object
        A file object need not be seekable. It is read up to the model's last byte.
    max_bytes : int, default=2 GiB
        A file that would unpack to more is refused.

    Returns
    -------
    TermClassifier, TermVectorizer, TermWeighter or TermIndex

    Raises
    ------
    TermweightError
        If the file is damaged, newer, too large or not a model, or a plugin is missing.
    ImportError
        If it needs an extra that is not installed.
    """
    saved = load_model(path, max_bytes=max_bytes)
    cls = _class_named(saved.kind)
    with naming_file(path):
        arguments = _arguments(saved.kind, saved.parameters)
    model = cls.from_state(saved.state, **arguments)
    if saved.reading:
        model.reading_ = saved.reading
    return model


def plain_parameters(estimator: object) -> dict[str, Any]:
    """An estimator's parameters as a `SavedModel` takes them."""
    cls: type = type(estimator)
    parameters = {}
    for name, default in _defaults(cls).items():
        value = getattr(estimator, name)
        if name in NESTED and value is not None:
            kind = _name_of(type(value))
            value = EstimatorSpec(kind, plain_parameters(value) if kind in _MODULES else {})
        # scikit-learn retires parameters, and marks that in their defaults.
        if cls.__name__ in KINDS or type(value) is not type(default) or value != default:
            parameters[name] = value
    return parameters


def _arguments(kind: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    arguments, known = {}, _defaults(_class_named(kind))
    for name, value in parameters.items():
        if isinstance(value, EstimatorSpec):
            value = _class_named(value.name)(**_arguments(value.name, value.parameters))
        if name in known:
            arguments[name] = value
        elif kind in KINDS:
            raise ValueError(f"{kind} has no parameter {name[:40]!r}")
        else:
            warnings.warn(
                f"This scikit-learn's {kind} has no parameter {name!r}. The model "
                "predicts as it did, but a new fit will go without it.",
                stacklevel=2,
            )
    return arguments


@cache
def _defaults(cls: type) -> dict[str, Any]:
    return {name: each.default for name, each in inspect.signature(cls).parameters.items()}


def _class_named(name: str) -> Any:
    return getattr(import_module(_MODULES[name]), name)


def _name_of(cls: type) -> str:
    """A class that only has the name of one that a file can hold is named with its module."""
    is_namesake = cls.__name__ in _MODULES and cls is not _class_named(cls.__name__)
    return f"{cls.__module__}.{cls.__name__}" if is_namesake else cls.__name__
