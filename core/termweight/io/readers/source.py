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
from typing import Any

MAX_RECORD_CHARACTERS = 20_000_000
TOO_LONG = f"a record may have at most {MAX_RECORD_CHARACTERS:,} characters"

_GZIP = b"\x1f\x8b"
_PARQUET = b"PAR1\x15"
_PIPE_BYTES = 1 << 16
_ARRIVAL_BYTES = 1 << 20


class Source:
    """A file, which can be read any number of times."""

    def __init__(self, path: str, encoding: str, name: str | None = None) -> None:
        self.path = path
        self.encoding = encoding
        self.name = name or path

    def before_waiting(self, action: Callable[[], None]) -> None:
        """Have `action` called whenever reading on might wait. A file never makes one wait."""

    def error(self, problem: str, number: int | None = None, unit: str = "line") -> ValueError:
        place = self.name if number is None else f"{self.name}, {unit} {number}"
        return ValueError(f"{place}: {problem}")

    def no_documents(self) -> ValueError:
        return self.error("it holds no documents.")

    @contextmanager
    def open(self) -> Iterator[Any]:
        """The bytes, decompressed."""
        with open(self.path, "rb") as file:
            try:
                yield gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP) else file
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise self.error(f"the gzip file is damaged or cut short ({error}).") from None

    def is_parquet(self) -> bool:
        with self.open() as file:
            return bool(file.read(len(_PARQUET)) == _PARQUET)

    def lines(self) -> Iterator[str]:
        """Every line, with its line end."""
        with self.open() as file:
            yield from self._decode(file)

    def preview(self) -> Iterator[str]:
        """The lines that can be looked at without using them up or waiting for them."""
        return self.lines()

    def _decode(self, file: Any) -> Iterator[str]:
        number = 0
        try:
            with io.TextIOWrapper(file, self.encoding, newline="") as text:
                read_line = partial(text.readline, MAX_RECORD_CHARACTERS + 1)
                for number, line in enumerate(iter(read_line, ""), 1):
                    if len(line) > MAX_RECORD_CHARACTERS:
                        raise self.error(f"{TOO_LONG}. Split the document.", number)
                    if number == 1:
                        if "\0" in line:
                            raise self._not_text(1)
                        line = line.removeprefix("\ufeff")
                    yield line
        except UnicodeDecodeError as error:
            raise self._not_text(number + 1 + error.object.count(b"\n", 0, error.start)) from None
        except UnicodeError:
            raise self._not_text(number + 1) from None
        except LookupError:
            raise ValueError(
                f"Unknown text encoding {self.encoding!r}. Give --encoding a name such as utf-8, "
                "latin-1, cp1252 or utf-16."
            ) from None

    def _not_text(self, number: int) -> ValueError:
        return self.error(
            f"this is not {self.encoding.upper()} text. Name the file's encoding with --encoding, "
            "such as latin-1, cp1252 or utf-16.",
            number,
        )


class LiveSource(Source):
    """A pipe, read once, a line at a time as the lines arrive."""

    def __init__(self, pipe: Any, encoding: str, name: str) -> None:
        super().__init__("", encoding, name)
        self._pipe = pipe.raw
        arrived = pipe.peek().count(b"\n")
        rest = self._decode(pipe)
        self._head = list(islice(rest, arrived))
        while not any(map(str.strip, self._head)) and (line := next(rest, None)) is not None:
            self._head.append(line)
        self._unread: Iterator[str] | None = chain(self._head, rest)

    def before_waiting(self, action: Callable[[], None]) -> None:
        self._pipe.before_waiting = action

    def is_parquet(self) -> bool:
        return False

    def lines(self) -> Iterator[str]:
        lines, self._unread = self._unread, None
        if lines is None:
            raise self.error("a pipe can be read only once. Save it to a file.")
        return lines

    def preview(self) -> Iterator[str]:
        return iter(self._head)


def open_source(path: str, encoding: str, *, live: bool) -> Source:
    """Open a file, a pipe or `-`. A pipe is copied to a temporary file unless it is read live."""
    if path != "-" and stat.S_ISREG(os.stat(path).st_mode):
        return Source(path, encoding)
    name = "standard input" if path == "-" else path
    pipe = io.BufferedReader(_Pipe(path), _PIPE_BYTES)
    if live and not pipe.peek().startswith((_GZIP, _PARQUET)):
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
        self._arrived = io.BytesIO(self._stream.read1(_ARRIVAL_BYTES))
        return self._arrived.readinto(buffer)
