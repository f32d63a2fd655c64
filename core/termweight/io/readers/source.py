"""A file or a pipe, perhaps gzipped, as bytes and as lines of text."""

import gzip
import io
import os
import shutil
import stat
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

MAX_RECORD_CHARACTERS = 20_000_000
TOO_LONG = f"a record may have at most {MAX_RECORD_CHARACTERS:,} characters. Split the document."
NO_DOCUMENTS = "it holds no documents."

_ENCODINGS = "Name the file's encoding with --encoding, such as latin-1, cp1252 or utf-16."
_GZIP = b"\x1f\x8b"
_SIGNATURES = {b"PAR1\x15": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}


class Source:
    """A file, which can be read any number of times."""

    def __init__(self, path: str, encoding: str, name: str | None = None) -> None:
        self.path, self.encoding, self.name = path, encoding, name or path
        self.is_pipe = self.name != path
        self.suffix = PurePath(self.name.lower().removesuffix(".gz")).suffix[1:]
        # Called whenever reading on might wait, which only a pipe does.
        self.before_waiting: Callable[[], None] = lambda: None

    def error(self, problem: str, number: int | None = None, unit: str = "line") -> ValueError:
        place = self.name if number is None else f"{self.name}, {unit} {number}"
        return ValueError(f"{place}: {problem}")

    @contextmanager
    def open(self) -> Iterator[Any]:
        """The bytes, decompressed."""
        with open(self.path, "rb") as file:
            try:
                yield gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP) else file
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise self.error(f"the gzip file is damaged or cut short ({error}).") from None

    def binary_format(self) -> str | None:
        with self.open() as file:
            start = file.read(8)
        return next((name for mark, name in _SIGNATURES.items() if start.startswith(mark)), None)

    def lines(self, *, cut: bool = False) -> Iterator[str]:
        """Every line, with its line end. One past the limit is an error, or comes in pieces."""
        with self.open() as file:
            yield from self._decode(file, cut)

    def preview(self, *, cut: bool = False) -> Iterator[str]:
        """The lines that can be looked at without using them up or waiting for them."""
        return self.lines(cut=cut)

    def read(self, limit: int, too_long: str) -> str:
        pieces = []
        for piece in self.lines(cut=True):
            pieces.append(piece)
            if (limit := limit - len(piece)) < 0:
                raise self.error(too_long)
        return "".join(pieces)

    def first_line(self) -> str:
        return next(filter(str.strip, self.preview(cut=True)), "")

    def _decode(self, file: Any, cut: bool = False) -> Iterator[str]:
        number = 0
        try:
            with io.TextIOWrapper(file, self.encoding, newline="") as text:
                read_line = partial(text.readline, MAX_RECORD_CHARACTERS + len("\ufeff") + 1)
                if "\0" in (first := read_line().removeprefix("\ufeff")):
                    raise UnicodeError
                for number, line in enumerate(chain(filter(None, [first]), iter(read_line, "")), 1):
                    if len(line) > MAX_RECORD_CHARACTERS and not cut:
                        raise self.error(TOO_LONG, number)
                    yield line
        except UnicodeError as error:
            if kind := self.binary_format():
                what = "Parquet" if kind == "parquet" else "a workbook or an archive"
                raise self.error(f"this is {what}, not text. Read it by itself.") from None
            if isinstance(error, UnicodeDecodeError):
                number += error.object.count(b"\n", 0, error.start)
            problem = f"this is not {self.encoding.upper()} text. {_ENCODINGS}"
            raise self.error(problem, number + 1) from None
        except LookupError:
            raise ValueError(f"Unknown text encoding {self.encoding!r}. {_ENCODINGS}") from None


class LiveSource(Source):
    """A pipe, read once, a line at a time as the lines arrive."""

    def __init__(self, pipe: Any, encoding: str, name: str) -> None:
        super().__init__("", encoding, name)
        pipe.raw.before_waiting = lambda: self.before_waiting()
        n_arrived, rest = pipe.peek().count(b"\n"), self._decode(pipe)
        self._head = list(islice(rest, n_arrived))
        while not any(map(str.strip, self._head)) and (line := next(rest, None)) is not None:
            self._head.append(line)
        self._unread: Iterator[str] | None = chain(self._head, rest)

    def binary_format(self) -> None:
        return None

    def lines(self, *, cut: bool = False) -> Iterator[str]:
        lines, self._unread = self._unread, None
        if lines is None:
            raise self.error("a pipe can be read only once. Save it to a file.")
        return lines

    def preview(self, *, cut: bool = False) -> Iterator[str]:
        return iter(self._head)


def open_source(path: str, encoding: str, *, live: bool) -> Source:
    """Open a file, a pipe or `-`. A pipe is copied to a temporary file unless it is read live."""
    if path != "-" and stat.S_ISREG(os.stat(path).st_mode):
        return Source(path, encoding)
    name = "standard input" if path == "-" else path
    pipe = io.BufferedReader(_Pipe(path), 1 << 16)
    if live and not pipe.peek().startswith((_GZIP, *_SIGNATURES)):
        return LiveSource(pipe, encoding, name)
    descriptor, copy = tempfile.mkstemp(prefix="termweight-")
    source = Source(copy, encoding, name)
    weakref.finalize(source, os.unlink, copy)
    with pipe, open(descriptor, "wb") as file:
        shutil.copyfileobj(pipe, file)
    return source


class _Pipe(io.RawIOBase):
    """Gives what has arrived without waiting for more, and never closes standard input."""

    def __init__(self, path: str) -> None:
        self._stream: Any = sys.stdin.buffer if path == "-" else open(path, "rb")  # noqa: SIM115
        if path != "-":
            weakref.finalize(self, self._stream.close)
        self._arrived = io.BytesIO()
        self.before_waiting: Callable[[], None] = lambda: None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._arrived.readinto(buffer):
            return size
        self.before_waiting()
        self._arrived = io.BytesIO(self._stream.read1(1 << 20))
        return self._arrived.readinto(buffer)
