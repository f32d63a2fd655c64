"""Writing files safely: whole or not at all, and with no text that a spreadsheet would run."""

import io
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

type StrPath = str | os.PathLike[str]

# Spreadsheets skip white space before a formula, and East Asian ones accept full-width signs.
_NEEDS_APOSTROPHE = re.compile(r"['\t\r\n]|\s*[-=+@－＝＋＠]")
_NUMBER = re.compile(r"[-+]([0-9]+([.,][0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Give a binary file that takes the place of `path` only if the block ends without error.

    An existing file keeps its permissions, and a symbolic link keeps pointing at it.
    """
    target = Path(os.path.realpath(path))
    if os.path.exists(path) and not target.is_file():
        raise ValueError(f"Cannot write {os.fspath(path)}: it is a folder or a device, not a file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {os.fspath(path)}: its folder does not exist.")
    draft = target.with_name(f".termweight-{secrets.token_hex(8)}.tmp")
    try:
        with io.BufferedWriter(_Draft(draft, path)) as file:
            with _naming(path):
                if target.exists():
                    shutil.copymode(target, draft)
            yield file
            with _naming(path):
                file.flush()
                os.fsync(file.fileno())
        with _naming(path):
            draft.replace(target)
    finally:
        with suppress(FileNotFoundError), _naming(path):
            draft.unlink()


class _Draft(io.FileIO):
    """A new file whose errors name the file that it will replace, even when several are open."""

    def __init__(self, draft: Path, target: StrPath) -> None:
        self._target = target
        with _naming(target):
            super().__init__(draft, "xb")

    def write(self, data: Any, /) -> int:
        with _naming(self._target):
            return super().write(data)


@contextmanager
def _naming(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def csv_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    Text that starts with an apostrophe gets one too, so `cell.removeprefix("'")` always gives the
    text back. Quoting is left to the CSV writer.
    """
    if _NEEDS_APOSTROPHE.match(text) and not _NUMBER.fullmatch(text):
        return "'" + text
    return text
