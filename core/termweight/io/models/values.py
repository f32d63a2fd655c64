"""Parameters and labels as JSON. What JSON has no type for is `{tag: content}`.

A nested estimator is stored by its class's name, and a file can name only the classes listed here.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight.io.models.container import ARRAY_TYPE, Field
from termweight.io.models.schemes import read_scheme, write_scheme
from termweight.models.classifier.config import AUTO, is_auto
from termweight.schemes.scheme import Scheme

_PLAIN = frozenset({type(None), bool, int, str})
NUMERIC_TYPES = (
    "bool",
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    *(f"float{bits}" for bits in (16, 32, 64)),
)
_SCALARS: dict[str, type] = {name: np.dtype(name).type for name in (*NUMERIC_TYPES, "str", "bytes")}
_PATTERN_FLAGS = int(re.ASCII | re.DOTALL | re.IGNORECASE | re.MULTILINE | re.UNICODE | re.VERBOSE)
_GENERATOR_WORDS = 624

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


def write_value(value: Any, name: str) -> Any:
    """`name` says what the value is, in the error for one that is not plain data."""
    kind = type(value)
    if kind in _PLAIN or (kind is float and math.isfinite(value)):
        return value
    if kind is float:
        return {"float": repr(value)}
    if kind is bytes:
        return {"bytes": value.hex()}
    if isinstance(value, np.generic):
        if (dtype := np.dtype(kind).name) in _SCALARS:
            return {"scalar": {"dtype": dtype, "value": write_value(value.item(), name)}}
    elif kind is Scheme:
        return {"scheme": write_scheme(value)}
    elif kind is re.Pattern and isinstance(value.pattern, str):
        return {"pattern": {"text": value.pattern, "flags": value.flags & _PATTERN_FLAGS}}
    elif kind is np.random.RandomState and value.get_state(False)["bit_generator"] == "MT19937":
        _, words, position, has_gauss, gauss = value.get_state()
        state = {"words": words, "place": position, "gauss": gauss if has_gauss else None}
        return {"random_state": state}
    elif isinstance(value, Collection) and not isinstance(value, str | bytes):
        return _write_collection(value, name)
    raise _unstorable(value, name)


def _unstorable(value: Any, name: str) -> TypeError:
    found = "a function" if callable(value) else f"of the type {type(value).__name__}"
    return TypeError(
        f"Cannot save {name}: {value!r:.80} is {found}, and a model file holds only plain data, "
        "such as strings, numbers and collections of them."
    )


def write_values(values: Iterable[Any], name: str) -> list[Any]:
    listed = list(values)
    if _PLAIN.issuperset(map(type, listed)):
        return listed
    return [write_value(each, name) for each in listed]


def _write_collection(values: Any, name: str) -> Any:
    if isinstance(values, Mapping):
        keys = _in_order(values, name)
        items = map(values.__getitem__, keys)
        return {"dict": {"keys": write_values(keys, name), "values": write_values(items, name)}}
    if isinstance(values, Set):
        tag = "frozenset" if isinstance(values, frozenset) else "set"
        return {tag: write_values(_in_order(values, name), name)}
    if hasattr(values, "__array__"):
        return _write_array(np.asarray(values), name)
    if isinstance(values, tuple):
        return {"tuple": write_values(values, name)}
    return write_values(values, name)


def _in_order(values: Collection[Any], name: str) -> Sequence[Any]:
    """Sort the values, so that the file does not depend on the hash seed."""
    if all(issubclass(kind, str) for kind in set(map(type, values))):
        return sorted(values)
    return sorted(values, key=lambda each: repr(write_value(each, name)))


def _write_array(array: Array, name: str) -> dict[str, Any]:
    if array.ndim == 1 and array.dtype.kind in "OT":
        return {"objects" if array.dtype.kind == "O" else "strings": write_values(array, name)}
    if array.ndim == 1 and ARRAY_TYPE.fullmatch(array.dtype.newbyteorder("<").str):
        return {"array": array}
    raise TypeError(
        f"Cannot save {name}: an array must be a vector of strings, numbers or booleans, "
        f"not {array.dtype} of shape {array.shape}."
    )


def read_value(field: Field) -> Any:
    if type(field.raw) is list:
        return read_values(field)
    if type(field.raw) is not dict:
        return field.raw
    field.require(len(field.raw) == 1, "is not a tagged value")
    ((tag, content),) = field.members(_READERS).items()
    return _READERS[tag](content)


def read_values(field: Field) -> list[Any]:
    if _PLAIN.issuperset(map(type, field.of_type(list))):
        return field.of_type(list)
    return list(map(read_value, field.elements()))


def read_strings(field: Field, length: int) -> list[str]:
    strings = read_values(field)
    are_strings = all(issubclass(kind, str) for kind in set(map(type, strings)))
    field.require(are_strings and len(strings) == length, f"is not {length} strings")
    return strings


def _read_scalar(field: Field) -> Any:
    kind, value = _SCALARS[field["dtype"].choice(_SCALARS)], read_value(field["value"])
    field.require(type(value) is type(kind().item()), "has a value of another type")
    return kind(value)


def _read_pattern(field: Field) -> re.Pattern[str]:
    return re.compile(field["text"].of_type(str), field["flags"].whole_number() & _PATTERN_FLAGS)


def _read_random_state(field: Field) -> np.random.RandomState:
    words = field["words"].array(["<u4"], _GENERATOR_WORDS)
    field.require(words[1:].any(), "would only give zeros")
    position, gauss = field["place"].whole_number(_GENERATOR_WORDS), field["gauss"]
    spare = (0, 0.0) if gauss.is_null else (1, gauss.of_type(float))
    generator = np.random.RandomState(0)
    generator.set_state(("MT19937", words, position, *spare))
    return generator


_READERS: dict[str, Callable[[Field], Any]] = {
    "float": lambda field: float(field.choice(["inf", "-inf", "nan"])),
    "bytes": lambda field: bytes.fromhex(field.of_type(str)),
    "tuple": lambda field: tuple(read_values(field)),
    "set": lambda field: set(read_values(field)),
    "frozenset": lambda field: frozenset(read_values(field)),
    "dict": lambda field: dict(
        zip(read_values(field["keys"]), read_values(field["values"]), strict=True)
    ),
    "scalar": _read_scalar,
    "array": lambda field: field.array(None, None).copy(),
    "objects": lambda field: np.fromiter(read_values(field), object),
    "strings": lambda field: np.array(read_strings(field, len(field.of_type(list))), "T"),
    "scheme": read_scheme,
    "pattern": _read_pattern,
    "random_state": _read_random_state,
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
