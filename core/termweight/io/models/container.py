"""The bytes of a model file: a first line, a JSON document, its arrays, and a checksum.

A file is not trusted. Kernels check no bounds, so each value is read through a `Field`, which
checks its type, shape and range.
"""

import json
import math
import os
import re
import sys
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from io import TextIOBase
from itertools import accumulate
from typing import IO, Any
from zlib import crc32

import numpy as np

from termweight._support.arrays import Array
from termweight._support.errors import TermweightError
from termweight._support.files import StrPath, atomic_write
from termweight._support.threads import run

type File = StrPath | IO[bytes]

FORMAT_VERSION = 3
# Parsed JSON can take this many times its own bytes.
_JSON_GROWTH = 32
ARRAY_TYPE = re.compile(r"\|b1|\|[iu]1|<[iuf][248]|(<U|\|S)[1-9][0-9]{0,7}")
_ALIGNMENT, _CHECKSUM_BYTES, _LONGEST_FIRST_LINE = 8, 4, 80
_BYTES_PER_READ = 1 << 18
_VERSION = re.compile(rb"termweight model ([1-9][0-9]*)")
_FIRST_LINE = re.compile(_VERSION.pattern + rb" ([0-9]+) ([0-9]+)\n")

LARGEST_WHOLE_NUMBER = 2**53
INTEGERS = ("|u1", "|i1", "<u2", "<i2", "<u4", "<i4", "<i8")

_SMALLEST_WORTH_PACKING, _SMALLEST_IF_TIGHT = 1 << 13, 128
_SAMPLE_BYTES = 1 << 16
# Larger arrays are packed at zlib's fastest level, and in threads.
_LARGE = 1 << 20
# Run-length coding is several times as fast, and on noisy numbers it is also tighter.
_STRATEGIES = (zlib.Z_RLE, zlib.Z_DEFAULT_STRATEGY)
_LEAST_SAVING = 0.03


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
        if compressed and (packed := _pack_planes(stored, is_tight)):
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


def read_document(file: File, max_bytes: float) -> Field:
    """The document's root. A file object is read up to the model's last byte, and no further."""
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
    return Field(json.loads(str(line.data, "utf-8", "surrogatepass")), arrays)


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
    """A file's arrays. Bytes taken are counted, so a small file can't describe a large model."""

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
        """The array, or None if it lies outside the file. `packed` lists its planes' sizes."""
        n_bytes = math.prod(shape) * dtype.itemsize
        size = n_bytes if packed is None else sum(packed)
        self._left -= size
        if offset % _ALIGNMENT or offset + size > len(self._buffer) or self._left < 0:
            return None
        content = self._buffer[offset : offset + size]
        if packed is not None:
            self.reserve(n_bytes)
            content = unpack_planes(content, packed, n_bytes)
        array: Array = np.ndarray(shape, dtype, content)
        return array if dtype.isnative else array.astype(dtype.newbyteorder("="))


class Field:
    """A value of the document, and the path to it that errors name."""

    __slots__ = ("_arrays", "path", "raw")

    def __init__(self, raw: Any, arrays: ArrayStore, path: str = "model") -> None:
        self.raw = raw
        self.path = path
        self._arrays = arrays

    @property
    def version(self) -> int:
        """The version of the file's format."""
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
        """An array of one of these types, or of any if None. A length of None allows any."""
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


def _pack_planes(array: Array, is_tight: bool) -> list[bytes] | None:
    """A contiguous array as zlib streams, one for each plane, or None if that gains nothing.

    Of n planes, plane k holds every nth byte from byte k on. With a plane for each byte of a
    number, the high bytes of small integers and the exponents of floats lie together, and compress
    well. A plane that would not shrink is stored as it is. With `is_tight` the planes are about 5%
    smaller, and take ten times as long.
    """
    if array.nbytes < (_SMALLEST_IF_TIGHT if is_tight else _SMALLEST_WORTH_PACKING):
        return None
    content, is_large = array.reshape(-1).view(np.uint8), array.nbytes > _LARGE
    level = 6 if is_tight and not is_large else 1
    items = content.reshape(-1, array.itemsize if array.dtype.kind in "iuf" else 1)
    strategies: list[int | None] = [zlib.Z_RLE] * items.shape[1]
    # Try a sample first: noise does not compress, and items that repeat compress best uncut.
    if level > 1 or array.itemsize > 4:
        strategies = _best_strategies(items, level, _SAMPLE_BYTES if level > 1 else 1 << 12)
    planes = run(
        lambda k: _deflate(content[k :: len(strategies)].tobytes(), level, strategies[k]),
        range(len(strategies)),
        None if is_large else 1,
    )
    return planes if sum(map(len, planes)) < len(content) else None


def _best_strategies(items: Array, level: int, sample_bytes: int) -> list[int | None]:
    """A zlib strategy for each plane, or one for the uncut array: whichever suits a sample."""

    def best(plane: Array) -> tuple[int, int | None]:
        sizes = ((len(_deflate(plane.tobytes(), level, s)), s) for s in (None, *_STRATEGIES))
        return min(sizes, key=lambda each: each[0])

    n_items = sample_bytes // items.shape[1]
    sample = items[max(0, len(items) - n_items) // 2 :][:n_items]
    trials = [list(map(best, sample.reshape(-1, n).T)) for n in sorted({1, items.shape[1]})]
    return [strategy for _, strategy in min(trials, key=lambda each: sum(n for n, _ in each))]


def _deflate(plane: bytes, level: int, strategy: int | None) -> bytes:
    if strategy is None:
        return plane
    deflater = zlib.compressobj(level, strategy=strategy)
    packed = deflater.compress(plane) + deflater.flush()
    return packed if len(packed) < (1 - _LEAST_SAVING) * len(plane) else plane


def unpack_planes(packed: Array, sizes: list[int], n_bytes: int) -> Array:
    """The `n_bytes` of planes that have these sizes. No stream is inflated past its share."""
    if not sizes or not n_bytes or n_bytes % len(sizes):
        raise ValueError("an array has the wrong number of planes")
    content, starts = np.empty(n_bytes, np.uint8), [0, *accumulate(sizes)]
    length = n_bytes // len(sizes)

    def inflate(k: int) -> None:
        plane = packed[starts[k] : starts[k + 1]]
        if len(plane) != length:
            inflater = zlib.decompressobj()
            plane = np.frombuffer(inflater.decompress(plane.data, length + 1), np.uint8)
            if len(plane) != length or not inflater.eof:
                raise ValueError("a compressed array has the wrong length")
        content[k :: len(sizes)] = plane

    run(inflate, range(len(sizes)), None if n_bytes > 8 * _LARGE else 1)
    return content
