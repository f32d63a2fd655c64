"""An estimator's class and parameters. A file can name only the classes that are listed here."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from termweight.io.models.fields import Field
from termweight.io.models.values import read_value, write_value

_LINEAR_MODELS = (
    "LogisticRegression",
    "LogisticRegressionCV",
    "Perceptron",
    "RidgeClassifier",
    "RidgeClassifierCV",
    "SGDClassifier",
)
# For each parameter that holds an estimator: the classes that it may be, and their modules.
_NESTED = {
    "vectorizer": {"TermVectorizer": "termweight.estimators.vectorizer"},
    "estimator": {
        **dict.fromkeys(_LINEAR_MODELS, "sklearn.linear_model"),
        **dict.fromkeys(("ComplementNB", "MultinomialNB"), "sklearn.naive_bayes"),
        **dict.fromkeys(("LinearSVC", "NuSVC", "SVC"), "sklearn.svm"),
    },
}
# These are callable, so only the parameter `dtype` may hold one.
_FLOAT_TYPES = {"float": float, "numpy.float32": np.float32, "numpy.float64": np.float64}
_FLOAT_DTYPES = {name: np.dtype(name) for name in ("float32", "float64")}


@cache
def _defaults(cls: type) -> dict[str, Any]:
    """`n_jobs` is left out: it belongs to the machine, and no result depends on it."""
    parameters = inspect.signature(cls).parameters
    return {name: each.default for name, each in parameters.items() if name != "n_jobs"}


def write_estimator(estimator: Any, prefix: str = "") -> dict[str, Any]:
    cls: type = type(estimator)
    # scikit-learn retires parameters, and marks that in their defaults.
    keeps_defaults = cls.__name__ not in _NESTED["estimator"]
    parameters = {}
    for name, default in _defaults(cls).items():
        value = getattr(estimator, name)
        if keeps_defaults or type(value) is not type(default) or value != default:
            parameters[name] = _write_parameter(name, value, prefix + name)
    return {"class": cls.__name__, "parameters": parameters}


def _write_parameter(name: str, value: Any, title: str) -> Any:
    if name in _NESTED and value is not None:
        classes, kind = _NESTED[name], type(value).__name__
        if kind not in classes or type(value) is not _class_named(kind, classes):
            raise TypeError(
                f"Cannot save {title}={kind}(): a model file can name only {', '.join(classes)}. "
                f"After set_params({title}=None), a linear model predicts as before and is saved."
            )
        return write_estimator(value, f"{title}__")
    if name == "dtype":
        if isinstance(value, np.dtype) and value.name in _FLOAT_DTYPES:
            return {"type": value.name}
        for tag, each in _FLOAT_TYPES.items():
            if value is each:
                return {"type": tag}
    return write_value(value, title)


def read_estimator(field: Field, cls: type) -> Any:
    """An unfitted estimator."""
    parameters = {}
    is_ours = cls.__name__ not in _NESTED["estimator"]
    for name, each in field["parameters"].members(_defaults(cls) if is_ours else None).items():
        if name in _defaults(cls):
            parameters[name] = _read_parameter(name, each)
        else:
            warnings.warn(
                f"This scikit-learn's {cls.__name__} has no parameter {name!r}. The model "
                "predicts as it did, but a new fit will go without it.",
                stacklevel=2,
            )
    return cls(**parameters)


def _read_parameter(name: str, field: Field) -> Any:
    if name in _NESTED and not field.is_null:
        classes = _NESTED[name]
        return read_estimator(field, _class_named(field["class"].choice(classes), classes))
    if name == "dtype" and type(field.raw) is dict and "type" in field.raw:
        types: dict[str, Any] = _FLOAT_TYPES | _FLOAT_DTYPES
        return types[field["type"].choice(types)]
    return read_value(field)


def _class_named(name: str, modules: Mapping[str, str]) -> Any:
    return getattr(import_module(modules[name]), name)
