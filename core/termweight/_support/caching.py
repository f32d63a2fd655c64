"""What is remembered between calls: derived attributes, and what a function's result rests on."""

import sys
from collections.abc import Iterator
from functools import cached_property
from types import CodeType
from typing import Any


class Caching:
    """Leaves `cached_property` values out of pickles and copies, so that use changes neither."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that it names, in its inner functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def resolve_globals(function: Any) -> dict[str, Any]:
    """The globals that it names. Lazy imports among them are carried out, as by a call."""
    scope = function.__globals__
    names = [name for name in names_in(function.__code__) if name in scope]
    # Unlike a look-up in its dict, reading a module's attribute resolves a lazy import.
    module = sys.modules.get(scope.get("__name__"))
    is_own = getattr(module, "__dict__", None) is scope
    return {name: getattr(module, name) if is_own else scope[name] for name in names}
