"""From an estimator and its parameters to the plain data that a model file holds, and back."""

import inspect
import warnings
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from sklearn.utils.validation import check_is_fitted

from termweight.io.models import KINDS, SavedModel, load_model, naming_file, saved_model
from termweight.io.models.container import File
from termweight.io.models.values import NESTED, EstimatorSpec

_MODULES = dict.fromkeys(KINDS, "termweight") | NESTED["estimator"]


def as_saved(model: Any) -> SavedModel:
    if (kind := name_of(type(model))) not in KINDS:
        raise TypeError(
            f"save(model, path) takes one of {', '.join(KINDS)} itself, not a "
            f"{type(model).__name__}. From a Pipeline or a search, pass the step or the "
            "best_estimator_."
        )
    check_is_fitted(model)
    return saved_model(kind, plain_parameters(model), model.state_, getattr(model, "reading_", {}))


def read_estimator(file: File, max_bytes: float) -> Any:
    saved = load_model(file, max_bytes=max_bytes)
    with naming_file(file):
        arguments = constructor_arguments(saved.kind, saved.parameters)
    model = class_named(saved.kind).from_state(saved.state, **arguments)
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
            kind = name_of(type(value))
            value = EstimatorSpec(kind, plain_parameters(value) if kind in _MODULES else {})
        # scikit-learn's defaults are left out, since it marks retired parameters by changing them.
        if cls.__name__ in KINDS or type(value) is not type(default) or value != default:
            parameters[name] = value
    return parameters


def constructor_arguments(kind: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    arguments, known = {}, _defaults(class_named(kind))
    for name, value in parameters.items():
        if isinstance(value, EstimatorSpec):
            value = class_named(value.name)(**constructor_arguments(value.name, value.parameters))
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


def class_named(name: str) -> Any:
    return getattr(import_module(_MODULES[name]), name)


def name_of(cls: type) -> str:
    """Its name. A user's class named like one that a file can hold gets its module too."""
    is_namesake = cls.__name__ in _MODULES and cls is not class_named(cls.__name__)
    return f"{cls.__module__}.{cls.__name__}" if is_namesake else cls.__name__
