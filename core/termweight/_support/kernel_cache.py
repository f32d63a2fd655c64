"""Keeping a kernel's machine code on disk, for as long as all that went into it is unchanged."""

import hashlib
import inspect
import pickle
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_CHECKSUM_BYTES = 32


class CacheFile:
    """A checksum of the source and the contents, then the contents. It is replaced in one step.

    A file that is stale, damaged or out of reach only means that the kernel is compiled again.
    """

    def __init__(self, folders: Sequence[Path], name: str, variant: str, source: bytes) -> None:
        digest = hashlib.sha256(f"{variant}{sys.implementation.cache_tag}".encode()).hexdigest()
        self._paths = [folder / f"{name}.{digest[:16]}.nbc" for folder in folders]
        self._source = source

    def read(self) -> Any:
        """The unpickled contents, or None."""
        for path in self._paths:
            with suppress(OSError):
                stored = path.read_bytes()
                if stored[:_CHECKSUM_BYTES] == self._checksum(stored[_CHECKSUM_BYTES:]):
                    return pickle.loads(stored[_CHECKSUM_BYTES:])
        return None

    def write(self, pickled: bytes) -> None:
        """Into the first folder that takes it, if any does."""
        for path in self._paths:
            unfinished = path.with_suffix(f".{secrets.token_hex(4)}.tmp")
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    unfinished.write_bytes(self._checksum(pickled) + pickled)
                    unfinished.replace(path)
                    return
                finally:
                    unfinished.unlink(missing_ok=True)

    def _checksum(self, pickled: bytes) -> bytes:
        return hashlib.sha256(self._source + pickled).digest()


def fingerprint(function: Any) -> bytes:
    """Of a function's code, and of each constant and function that it reads, in whatever file."""
    package = function.__module__.partition(".")[0]
    seen = set()

    def is_ours(module: str) -> bool:
        return module.partition(".")[0] in (package, "termweight")

    def describe(value: Any, names: Sequence[str]) -> Iterator[Any]:
        value = value if isinstance(value, type) else inspect.unwrap(value)
        if isinstance(value, FunctionType) and is_ours(value.__module__):
            if value not in seen:
                seen.add(value)
                yield value.__defaults__
                yield from describe_code(value.__code__, value.__globals__)
        elif isinstance(value, ModuleType | type | FunctionType):
            yield value.__name__
            if is_ours(getattr(value, "__module__", value.__name__)):
                for name in filter(vars(value).__contains__, names):
                    yield from describe(getattr(value, name), ())
        else:
            yield (value.dtype, value.tolist()) if isinstance(value, np.ndarray) else value

    def describe_code(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
        yield code.co_code, code.co_names
        for constant in code.co_consts:
            yield from describe_code(constant, scope) if inspect.iscode(constant) else [constant]
        for name in filter(scope.__contains__, code.co_names):
            yield from describe(scope[name], code.co_names)

    return hashlib.sha256(repr(list(describe(function, ()))).encode()).digest()
