"""Writing a file so that it is either whole or as it was."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]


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
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)
