"""L-BFGS (Nocedal 1980) for the stacker's few parameters.

SciPy's takes longer to import than a small classifier takes to train, and wakes BLAS's threads.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from termweight._support.arrays import FloatArray

_MEMORY, _MOST_STEPS, _MOST_HALVINGS = 12, 60, 20


def minimize(
    function: Callable[[FloatArray], tuple[float, FloatArray]], x: FloatArray, tolerance: float
) -> FloatArray:
    """`function` gives a value and a gradient. It ends once three steps gain under `tolerance`."""
    value, gradient = function(x)
    history: deque[tuple[FloatArray, FloatArray]] = deque(maxlen=_MEMORY)
    values = [value]
    for _ in range(_MOST_STEPS):
        step = -_times_inverse_hessian(gradient, history)
        step /= max(1, np.abs(step).max())
        for _ in range(_MOST_HALVINGS):
            value, next_gradient = function(x + step)
            if value <= values[-1] + 1e-4 * _dot(gradient, step):
                break
            step /= 2
        else:
            break
        if _dot(step, next_gradient - gradient) > 0:
            history.append((step, next_gradient - gradient))
        x, gradient = x + step, next_gradient
        values.append(value)
        if len(values) > 3 and values[-4] - value < tolerance:
            break
    return x


def _times_inverse_hessian(
    vector: FloatArray, history: deque[tuple[FloatArray, FloatArray]]
) -> FloatArray:
    multiples = []
    for step, change in reversed(history):
        multiples.append(_dot(step, vector) / _dot(step, change))
        vector = vector - multiples[-1] * change
    if history:
        step, change = history[-1]
        vector = vector * _dot(step, change) / _dot(change, change)
    for step, change in history:
        vector = vector + (multiples.pop() - _dot(change, vector) / _dot(step, change)) * step
    return vector


def _dot(one: FloatArray, other: FloatArray) -> float:
    return float(np.einsum("i,i", one, other))
