"""An estimator's parameters as plain data. A file can name only the classes listed here."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from termweight.io.models.fields import Field
from termweight.io.models.values import read_value, write_value
from termweight.models.config import AUTO, is_auto

_LINEAR_MODELS = (
    "LogisticRegression",
    "LogisticRegressionCV",
    "Perceptron",
    "RidgeClassifier",
    "RidgeClassifierCV",
    "SGDClassifier",
)
# For each parameter that holds an estimator: the classes that it may be, and their modules.
NESTED = {
    "vectorizer": {"TermVectorizer": "termweight"},
    "estimator": {
        **dict.fromkeys(_LINEAR_MODELS, "sklearn.linear_model"),
        **dict.fromkeys(("ComplementNB", "MultinomialNB"), "sklearn.naive_bayes"),
        **dict.fromkeys(("LinearSVC", "NuSVC", "SVC"), "sklearn.svm"),
    },
}
# Types are callable, so only the parameter `dtype` may hold one.
_FLOAT_TYPES: dict[str, Any] = {
    "float": float,
    "numpy.float32": np.float32,
    "numpy.float64": np.float64,
    "float32": np.dtype("float32"),
    "float64": np.dtype("float64"),
}


@attrs.frozen
class EstimatorSpec:
    """An unfitted estimator that is another's parameter: its class's name and its parameters."""

    name: str
    parameters: Mapping[str, Any]


def write_parameters(parameters: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """`n_jobs` is left out: it belongs to the machine, and no result depends on it."""
    return {
        name: _write_parameter(name, value, prefix + name)
        for name, value in parameters.items()
        if name != "n_jobs"
    }


def _write_parameter(name: str, value: Any, title: str) -> Any:
    if isinstance(value, EstimatorSpec):
        if value.name not in NESTED[name]:
            raise TypeError(
                f"Cannot save {title}={value.name}(): a model file can name only "
                f"{', '.join(NESTED[name])}. After set_params({title}=None), a linear model "
                "predicts as before and is saved."
            )
        return {"class": value.name, "parameters": write_parameters(value.parameters, f"{title}__")}
    if name == "dtype":
        for tag, each in _FLOAT_TYPES.items():
            if type(value) is type(each) and value == each:
                return {"type": tag}
    return write_value(value, title)


def read_parameters(field: Field) -> dict[str, Any]:
    field.require("n_jobs" not in field, "has the unknown key 'n_jobs'")
    return {name: _read_parameter(name, each) for name, each in field.members().items()}


def _read_parameter(name: str, field: Field) -> Any:
    if name in NESTED and not field.is_null:
        parameters = read_parameters(field["parameters"])
        return EstimatorSpec(field["class"].choice(NESTED[name]), parameters)
    if name == "dtype" and type(field.raw) is dict and "type" in field:
        return _FLOAT_TYPES[field["type"].choice(_FLOAT_TYPES)]
    return read_value(field)


def is_packed(parameters: Mapping[str, Any]) -> bool:
    """Whether a classifier's arrays are compressed, and its terms front-coded.

    A named scheme's coefficients are exact, and packing them would cost much and gain little.
    """
    return parameters.get("max_bytes") is not None or is_auto(parameters.get("scheme", AUTO))
