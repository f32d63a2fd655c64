"""The bytes of a model file: a first line, a JSON document, its arrays, and a checksum."""

import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOBase
from typing import IO, Any
from zlib import crc32

import numpy as np

from termweight._support.arrays import Array
from termweight._support.errors import TermweightError
from termweight._support.files import StrPath, atomic_write
from termweight.io.models.compression import compress, decompress

type File = StrPath | IO[bytes]

FORMAT_VERSION = 3
# Parsed JSON can take this many times its own bytes.
_JSON_GROWTH = 32
ARRAY_TYPE = re.compile(r"\|b1|\|[iu]1|<[iuf][248]|(<U|\|S)[1-9][0-9]{0,7}")
_ALIGNMENT, _CHECKSUM_BYTES, _LONGEST_FIRST_LINE = 8, 4, 80
_BYTES_PER_READ = 1 << 18
_VERSION = re.compile(rb"termweight model ([1-9][0-9]*)")
_FIRST_LINE = re.compile(_VERSION.pattern + rb" ([0-9]+) ([0-9]+)\n")


class Unreadable(TermweightError):
    """Why a file can't be loaded, as the end of a sentence that names the file."""


def damaged(fault: str) -> Unreadable:
    return Unreadable(f"it is damaged ({fault}).")


def encode(document: dict[str, Any], compressed: bool, is_tight: bool = False) -> list[Any]:
    """The file, as buffers of bytes. `document` holds JSON's kinds of value, and arrays."""
    pieces: list[Any] = []
    size = 0

    def append(array: Array) -> dict[str, Any]:
        nonlocal size
        stored = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        entry = {"dtype": stored.dtype.str, "shape": array.shape, "offset": size}
        planes: list[Any] = [stored.reshape(-1).view(np.uint8).data]
        if compressed and (packed := compress(stored, is_tight)):
            planes, entry["zlib"] = packed, list(map(len, packed))
        n_bytes = sum(map(len, planes))
        pieces.extend([*planes, bytes(-n_bytes % _ALIGNMENT)])
        size += n_bytes + len(pieces[-1])
        return entry

    # JSON's own escapes would join two lone surrogates into one character.
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"), default=append)
    line = (text + "\n").encode("utf-8", "surrogatepass")
    pieces[:0] = f"termweight model {FORMAT_VERSION} {len(line)} {size}\n".encode(), line
    checksum = 0
    for piece in pieces:
        checksum = crc32(piece, checksum)
    return [*filter(len, pieces), checksum.to_bytes(_CHECKSUM_BYTES, "little")]


def write_pieces(pieces: list[Any], file: File) -> None:
    with _opened(file, "write") as stream:
        for piece in pieces:
            # An unbuffered file may take only a part. Some file-like objects return no count.
            while (n_written := stream.write(piece)) is not None and n_written < len(piece):
                piece = memoryview(piece)[n_written:]


def read_document(file: File, max_bytes: float) -> tuple[Any, ArrayStore]:
    """A file object is read up to the model's last byte, and no further."""
    with _opened(file, "read") as stream:
        first = b""
        while len(first) < _LONGEST_FIRST_LINE and first[-1:] != b"\n" and (byte := stream.read(1)):
            first += byte
        version, json_bytes, array_bytes = _sizes(first)
        arrays = ArrayStore(version, max_bytes)
        arrays.reserve(_JSON_GROWTH * json_bytes + array_bytes)
        line = _read_exactly(stream, json_bytes)
        arrays.fill(buffer := _read_exactly(stream, array_bytes))
        checksum = int.from_bytes(_read_exactly(stream, _CHECKSUM_BYTES).data, "little")
        if stream is not file and stream.read(1):
            raise damaged("it is longer than its first line says")
    if checksum != crc32(buffer.data, crc32(line.data, crc32(first))):
        raise damaged("its checksum does not match")
    return json.loads(str(line.data, "utf-8", "surrogatepass")), arrays


def is_model_file(path: StrPath) -> bool:
    """Whether the file starts as a model does. A pipe is not read, and is taken to be none."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return bool(_VERSION.match(file.read(_LONGEST_FIRST_LINE)))


def check_file(file: object, method: str) -> None:
    if isinstance(file, TextIOBase):
        raise TypeError(f"A model file is binary: open it in the mode '{method[0]}b'.")
    if not (isinstance(file, str | bytes | os.PathLike) or hasattr(file, method)):
        hint = "a path or a binary file object"
        raise TypeError(f"The file to {method} must be {hint}, not a {type(file).__name__}.")
    if isinstance(file, bytes) and _VERSION.match(file):
        raise TypeError("To load a model from its bytes, pass io.BytesIO(content).")


@contextmanager
def _opened(file: Any, method: str) -> Iterator[IO[bytes]]:
    if not isinstance(file, str | bytes | os.PathLike):
        yield file
        return
    with open(file, "rb") if method == "read" else atomic_write(os.fsdecode(file)) as stream:
        yield stream


def _read_exactly(stream: IO[bytes], size: int) -> Array:
    buffer, done = np.empty(size, np.uint8), 0
    while done < size:
        if not (piece := stream.read(min(size - done, _BYTES_PER_READ))):
            raise damaged("truncated: it is shorter than its first line says")
        buffer.data[done : done + len(piece)] = piece
        done += len(piece)
    return buffer


def _sizes(first_line: bytes) -> tuple[int, int, int]:
    if not first_line:
        raise Unreadable("it is empty or damaged, or is a file object that needs seek(0) first.")
    if not (version := _VERSION.match(first_line)):
        is_pickle = first_line.startswith(b"\x80")
        hint = " It looks like a pickle, which is never opened." if is_pickle else ""
        raise Unreadable(f"it is not a model that termweight.save wrote, or it is damaged.{hint}")
    if int(version[1]) > FORMAT_VERSION:
        raise Unreadable(
            f"its format, version {int(version[1])}, is newer than version {FORMAT_VERSION}, "
            "which this release reads. Upgrade termweight."
        )
    if not (sizes := _FIRST_LINE.fullmatch(first_line)):
        raise damaged("its first line is truncated or wrong")
    return int(sizes[1]), int(sizes[2]), int(sizes[3])


class ArrayStore:
    """Gives out no more bytes than it has, so that a small file can't describe a large model."""

    def __init__(self, version: int, max_bytes: float) -> None:
        self.version = version
        self._max_bytes = max_bytes
        self._unpacked = 0

    def fill(self, buffer: Array) -> None:
        self._buffer = buffer
        self._left = len(buffer)

    def reserve(self, n_bytes: int) -> None:
        self._unpacked += n_bytes
        if self._unpacked > self._max_bytes:
            raise Unreadable(
                f"it unpacks to at least {self._unpacked:,} bytes, past the limit of "
                f"{self._max_bytes:,}. If you trust it, pass a larger max_bytes to termweight.load."
            )

    def take(
        self, dtype: np.dtype[Any], shape: tuple[int, ...], offset: int, packed: list[int] | None
    ) -> Array | None:
        """None if the file has no such array. `packed` gives a compressed one's planes' sizes."""
        n_bytes = math.prod(shape) * dtype.itemsize
        size = n_bytes if packed is None else sum(packed)
        self._left -= size
        if offset % _ALIGNMENT or offset + size > len(self._buffer) or self._left < 0:
            return None
        content = self._buffer[offset : offset + size]
        if packed is not None:
            self.reserve(n_bytes)
            content = decompress(content, packed, n_bytes)
        array: Array = np.ndarray(shape, dtype, content)
        return array if dtype.isnative else array.astype(dtype.newbyteorder("="))
