"""The functions that factors hand to a view, remembered so that each runs once for a corpus."""

from collections.abc import Callable
from functools import partial
from types import FunctionType, MethodType

import numpy as np

from termweight._support.arrays import FloatArray, read_only

# A function that holds something of its block is a new one each time, and must not fill memory.
_MOST_RESULTS = 32
_DEEPEST_NESTING = 6


class FormulaCache:
    """Results by function. A lambda is made anew for each block, so identity can't be the key."""

    def __init__(self) -> None:
        self._results: dict[object, FloatArray] = {}

    def get(self, use: object, formula: object, compute: Callable[[], FloatArray]) -> FloatArray:
        """What `compute` gave for this `use` of an equal `formula`, or else what it gives now."""
        key = use, _fingerprint(formula, _DEEPEST_NESTING)
        result = self._results.get(key)
        if result is None:
            result = read_only(compute())
            if len(self._results) >= _MOST_RESULTS:
                self._results.clear()
            self._results[key] = result
        return result


class _Identity:
    """Equal only for the same object, which it keeps alive so that its id is not used again."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.value is self.value


def _fingerprint(value: object, depth: int) -> object:
    """Equal for functions with the same code that hold the same values."""
    parts: list[object]
    match value:
        case float() | int() | str() | np.generic() | None:
            return type(value), value
        case np.ndarray():
            return value.shape, value.dtype, value.tobytes()
        case FunctionType() if depth:
            held = [cell.cell_contents for cell in value.__closure__ or ()]
            parts = [value.__code__, value.__defaults__, value.__kwdefaults__, *held]
        case MethodType() if depth:
            parts = [value.__func__, value.__self__]
        case partial() if depth:
            parts = [value.func, value.args, value.keywords]
        case tuple() | list() if depth:
            parts = list(value)
        case dict() if depth:
            parts = [*value, *value.values()]
        case _:
            return _Identity(value)
    return type(value), *(_fingerprint(part, depth - 1) for part in parts)
