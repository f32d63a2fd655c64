"""An estimator's `class_weight` names the user's classes, whatever labels its copies see."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from termweight._support.arrays import FloatArray
from termweight.estimators.classifying.targets import class_sizes, stand_ins
from termweight.statistics.labels import Labels

_LEAST_COST = 1e-12


def among_all(estimator: Any, labels: Labels) -> dict[str, Any]:
    """The parameters to set for a target of `stand_ins`."""
    keys = stand_ins(labels).tolist()
    return {
        name: dict(zip(keys, _costs(value, labels).tolist(), strict=True))
        for name, value in _class_weights(estimator).items()
        if not isinstance(value, str)
    }


def against_rest(estimator: Any, labels: Labels, number: int) -> dict[str, Any]:
    """The parameters to set for a target of 1 in this class and 0 elsewhere."""
    others = class_sizes(labels) * (np.arange(len(labels.classes)) != number)
    parameters = {}
    for name, value in _class_weights(estimator).items():
        if not isinstance(value, str):
            costs = _costs(value, labels)
            rest = np.average(costs, weights=others) if labels.form == "single" else 1
            parameters[name] = {0: float(rest), 1: float(costs[number])}
    return parameters


def log_costs(estimator: Any, labels: Labels) -> FloatArray:
    """What the weights add to each class's log-odds, which a blend has learnt away."""
    value: Any = next(iter(_class_weights(estimator).values()), {})
    exclusive = labels.form == "single"
    if isinstance(value, str):  # "balanced"
        sizes = class_sizes(labels)
        costs = (1 if exclusive else np.maximum(len(labels) - sizes, 1)) / np.maximum(sizes, 1)
    else:
        costs = _costs(value, labels)
    logs: FloatArray = np.log(np.maximum(costs, _LEAST_COST))
    return logs - logs.mean() if exclusive else logs


def _class_weights(estimator: Any) -> dict[str, Any]:
    """Its own, and those of the estimators that it wraps."""
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return {
        name: value
        for name, value in parameters.items()
        if name.rpartition("__")[2] == "class_weight" and value is not None
    }


def _costs(class_weight: Any, labels: Labels) -> FloatArray:
    if not isinstance(class_weight, Mapping):
        raise TypeError(f'class_weight must be "balanced" or one dict, not {class_weight!r}.')
    unknown = class_weight.keys() - set(labels.classes)
    # As in scikit-learn, spare keys are in order once every class has a weight.
    if unknown and not class_weight.keys() >= set(labels.classes):
        raise ValueError(f"class_weight names {min(map(repr, unknown))}, which is not a class.")
    return np.array([class_weight.get(label, 1) for label in labels.classes], np.float64)
