"""Reading a model's document without trusting it: kernels check no bounds, so this does."""

import sys
from collections.abc import Collection
from typing import Any

import numpy as np

from termweight._support.arrays import Array
from termweight.io.models.container import ARRAY_TYPE, ArrayStore, damaged

LARGEST_WHOLE_NUMBER = 2**53
INTEGERS = ("|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<i8")


class Field:
    """A value of the document, and the path to it that errors name."""

    __slots__ = ("_arrays", "path", "raw")

    def __init__(self, raw: Any, arrays: ArrayStore, path: str = "model") -> None:
        self.raw = raw
        self.path = path
        self._arrays = arrays

    @property
    def version(self) -> int:
        """The format's."""
        return self._arrays.version

    def reserve(self, n_bytes: int) -> None:
        """Count bytes that are about to be unpacked against the caller's `max_bytes`."""
        self._arrays.reserve(n_bytes)

    def __contains__(self, key: str) -> bool:
        return key in self.of_type(dict)

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            raise damaged(f"{self.path} {fault}")

    def of_type[Kind](self, kind: type[Kind]) -> Kind:
        if type(self.raw) is not kind:
            raise damaged(f"{self.path} is not of the type {kind.__name__}")
        return self.raw

    @property
    def is_null(self) -> bool:
        return self.raw is None

    def __getitem__(self, key: str) -> Field:
        if key not in self.of_type(dict):
            raise damaged(f"{self.path} lacks {key!r}")
        return Field(self.raw[key], self._arrays, f"{self.path}.{key}")

    def members(self, allowed: Collection[str] | None = None) -> dict[str, Field]:
        for key in self.of_type(dict):
            if not (key.isidentifier() and (allowed is None or key in allowed)):
                raise damaged(f"{self.path} has the unknown key {key[:40]!r}")
        return {key: self[key] for key in self.raw}

    def elements(self) -> list[Field]:
        values = enumerate(self.of_type(list))
        return [Field(value, self._arrays, f"{self.path}[{index}]") for index, value in values]

    def choice(self, choices: Collection[str]) -> str:
        if self.of_type(str) not in choices:
            raise damaged(f"{self.path} is not one of {', '.join(choices)}")
        return str(self.raw)

    def whole_number(self, largest: int = LARGEST_WHOLE_NUMBER) -> int:
        self.require(0 <= self.of_type(int) <= largest, "is out of range")
        return int(self.raw)

    def array(self, types: Collection[str] | None, *shape: int | None) -> Array:
        """Of one of these types, or of any. A length of None is free."""
        name, lengths = self["dtype"].of_type(str), self["shape"].of_type(list)
        self.require(name in types if types else ARRAY_TYPE.fullmatch(name), "has a wrong dtype")
        self.require(len(lengths) == len(shape), "has a wrong shape")
        for found, wanted in zip(lengths, shape, strict=True):
            fits = type(found) is int and found >= 0 and wanted in (None, found)
            self.require(fits, "has a wrong shape")
        sizes = [n.whole_number() for n in self["zlib"].elements()] if "zlib" in self else None
        offset = self["offset"].whole_number()
        array = self._arrays.take(np.dtype(name), tuple(lengths), offset, sizes)
        if array is None:
            raise damaged(f"{self.path} lies outside the file's arrays")
        if array.dtype.kind == "U":
            self.require(array.view(np.uint32).max(initial=0) <= sys.maxunicode, "is not text")
        return array

    def floats(self, *shape: int | None, types: Collection[str] = ("<f8",)) -> Array:
        array = self.array(types, *shape)
        self.require(np.isfinite(array).all(), "holds NaN or infinity")
        return array

    def bounded(self, types: Collection[str], length: int | None, low: float, high: float) -> Array:
        """A vector with every value from `low` to `high`."""
        array = self.array(types, length)
        fits = not len(array) or (low <= array.min().item() and array.max().item() <= high)
        self.require(fits, "holds a value out of range")
        return array

    def indices(self, length: int | None, size: int) -> Array:
        """Indices among `size` things, as int32, whatever type of integer they are stored as."""
        return self.bounded(INTEGERS, length, 0, min(size, 2**31) - 1).astype(np.int32, copy=False)
