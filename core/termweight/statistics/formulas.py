"""The functions that factors hand to a view, remembered so that each runs once for a corpus."""

import hashlib
import pickle
import sys
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from termweight._support.arrays import FloatArray, read_only
from termweight._support.caching import names_in, resolve_globals

# A function that closes over its block differs for each block, so the results kept are limited.
_MOST_RESULTS = 32
# Packages whose functions and classes are taken not to change.
_LIBRARIES = {"termweight", "numpy", "scipy", *sys.stdlib_module_names}
# Other special attributes of a class are Python's bookkeeping.
_SPECIAL_METHODS = ("__call__", "__getattr__", "__getitem__")


class FormulaCache:
    """Results by function. A lambda is made anew for each block, so identity can't be the key."""

    def __init__(self) -> None:
        self._results: dict[object, tuple[FloatArray, list[object]]] = {}

    def get(self, use: object, formula: object, compute: Callable[[], FloatArray]) -> FloatArray:
        """What `compute` gave for this `use` of an equal `formula`, or else what it gives now."""
        fingerprint = _Fingerprint()
        try:
            fingerprint.dump(formula)
        except pickle.PicklingError, TypeError, ValueError, RecursionError:
            return read_only(compute())  # it reads something whose changes can't be seen
        key = use, fingerprint.hash.digest()
        entry = self._results.get(key)
        if entry is None:
            entry = read_only(compute()), fingerprint.constants
            if len(self._results) >= _MOST_RESULTS:
                self._results.clear()
            self._results[key] = entry
        return entry[0]


class _Fingerprint(pickle.Pickler):
    """Hashes a function's code and every value that it can reach, by pickling them.

    `constants` went in by id, and must be kept alive so that their ids are not used again.
    """

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.constants: list[object] = []
        super().__init__(SimpleNamespace(write=self.hash.update))

    def reducer_override(self, value: Any) -> Any:
        """A stand-in that is never loaded. The parts are its state, which may hold cycles."""
        if value is int:
            return NotImplemented
        parts: object
        is_definition = isinstance(value, FunctionType | type)
        package = str((value if is_definition else type(value)).__module__).partition(".")[0]
        if (
            package == "termweight"
            or (is_definition and package in _LIBRARIES and not getattr(value, "__closure__", None))
            or isinstance(value, CodeType)
        ):
            self.constants.append(value)
            return int, (id(value),)
        match value:
            case FunctionType():
                held = [cell.cell_contents for cell in value.__closure__ or ()]
                held += resolve_globals(value).values()
                read = [_as_read(each, tuple(names_in(value.__code__))) for each in held]
                parts = value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), read
            case type():
                own = {
                    name: each
                    for name, each in vars(value).items()
                    if name in _SPECIAL_METHODS or not name.startswith(("__", "_abc_"))
                }
                parts = value.__qualname__, value.__bases__, own
            case property():
                parts = value.fget
            case staticmethod() | classmethod():
                parts = value.__func__
            case _:
                return NotImplemented
        return int, (), parts


def _as_read(value: object, names: tuple[str, ...]) -> object:
    """A module as its name and those of its attributes that a function names."""
    if not isinstance(value, ModuleType):
        return value
    return value.__name__, [
        _as_read(getattr(value, name), tuple(other for other in names if other != name))
        for name in names
        if name in vars(value)
    ]
