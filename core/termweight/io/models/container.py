"""The bytes of a model file: a first line, a JSON document, its arrays, and a checksum."""

from __future__ import annotations

import json
import math
import os
import re
from typing import Any
from zlib import crc32

import numpy as np

from termweight._support.arrays import Array
from termweight._support.errors import TermweightError
from termweight._support.files import StrPath, atomic_write

FORMAT_VERSION = 1
# Parsed JSON can take this many times its own bytes.
_JSON_GROWTH = 32
ARRAY_TYPE = re.compile(r"\|b1|\|[iu]1|<[iuf][248]|(<U|\|S)[1-9][0-9]{0,7}")
_ALIGNMENT, _CHECKSUM_BYTES, _LONGEST_FIRST_LINE = 8, 4, 80
_VERSION = re.compile(rb"termweight model ([1-9][0-9]*)")
_SIZES = re.compile(rb" ([0-9]+) ([0-9]+)\n")


class Unreadable(TermweightError):
    """Why a file can't be loaded, as the end of a sentence that names the file."""


def damaged(fault: str) -> Unreadable:
    return Unreadable(f"it is damaged ({fault}).")


def write_document(document: dict[str, Any], path: StrPath) -> None:
    """`document` is JSON's kinds of value, and arrays."""
    pieces: list[Any] = []
    size = 0

    def place(array: Array) -> dict[str, Any]:
        nonlocal size
        stored = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        offset, padding = size, bytes(-stored.nbytes % _ALIGNMENT)
        pieces.extend([stored, padding])
        size += stored.nbytes + len(padding)
        return {"dtype": stored.dtype.str, "shape": array.shape, "offset": offset}

    # JSON's own escapes would join two lone surrogates into one character.
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"), default=place)
    line = (text + "\n").encode("utf-8", "surrogatepass")
    first = f"termweight model {FORMAT_VERSION} {len(line)} {size}\n".encode()
    checksum = 0
    with atomic_write(path) as file:
        for piece in filter(len, (first, line, *pieces)):
            checksum = crc32(piece, checksum)
            file.write(piece)
        file.write(checksum.to_bytes(_CHECKSUM_BYTES, "little"))


def read_document(path: StrPath, max_bytes: float) -> tuple[Any, ArrayStore]:
    with open(os.fspath(path), "rb") as file:
        first = file.readline(_LONGEST_FIRST_LINE)
        json_bytes, array_bytes = _sizes(first)
        expected = len(first) + json_bytes + array_bytes + _CHECKSUM_BYTES
        if (found := os.fstat(file.fileno()).st_size) != expected:
            fault = "truncated" if found < expected else "too long"
            raise damaged(f"{fault}: {found:,} bytes, where its first line says {expected:,}")
        if (unpacked := _JSON_GROWTH * json_bytes + array_bytes) > max_bytes:
            raise Unreadable(
                f"it unpacks to {unpacked:,} bytes, past the limit of {max_bytes:,}. "
                "If you trust it, pass a larger max_bytes to termweight.load."
            )
        line, arrays = file.read(json_bytes), np.empty(array_bytes, np.uint8)
        file.readinto(arrays.data)
        checksum = int.from_bytes(file.read(_CHECKSUM_BYTES), "little")
    if checksum != crc32(arrays.data, crc32(line, crc32(first))):
        raise damaged("its checksum does not match")
    return json.loads(line.decode("utf-8", "surrogatepass")), ArrayStore(arrays)


def _sizes(first_line: bytes) -> tuple[int, int]:
    if not (version := _VERSION.match(first_line)):
        is_pickle = first_line.startswith(b"\x80")
        hint = " It looks like a pickle, which is never opened." if is_pickle else ""
        raise Unreadable(f"it is not a model that termweight.save wrote, or it is damaged.{hint}")
    if int(version[1]) > FORMAT_VERSION:
        raise Unreadable(
            f"its format, version {int(version[1])}, is newer than version {FORMAT_VERSION}, "
            "which this release reads. Upgrade termweight."
        )
    if not (sizes := _SIZES.fullmatch(first_line, version.end())):
        raise damaged("its first line is truncated or wrong")
    return int(sizes[1]), int(sizes[2])


class ArrayStore:
    """Gives out no more bytes than it has, so that a small file can't describe a large model."""

    def __init__(self, buffer: Array) -> None:
        self._buffer = buffer
        self._left = len(buffer)

    def take(self, dtype: np.dtype[Any], shape: tuple[int, ...], offset: int) -> Array | None:
        """A view of the file's bytes, or None if it has no such array."""
        size = math.prod(shape) * dtype.itemsize
        self._left -= size
        if offset % _ALIGNMENT or offset + size > len(self._buffer) or self._left < 0:
            return None
        array: Array = np.ndarray(shape, dtype, self._buffer, offset)
        return array if dtype.isnative else array.astype(dtype.newbyteorder("="))
