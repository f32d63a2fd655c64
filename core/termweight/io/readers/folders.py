"""A folder per class, with one document in each file."""

from collections.abc import Iterator
from pathlib import Path

from termweight.io.readers.records import Corpus, Record, Request
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, TOO_LONG, Source

_SYSTEM_FILES = {"__macosx", "desktop.ini", "thumbs.db"}


def open_folder(root: Source, request: Request) -> Corpus:
    classes, loose = _entries(Path(root.path))
    if not classes and request.labelled is True:
        raise root.error("found no labels. Put each class's files in a folder named after it.")
    files = [file for folder in classes for file in _class_files(root, folder)] or loose
    labelled = bool(request.labelled) and files is not loose
    if request.labelled is True and not labelled:
        raise root.no_documents()

    def records() -> Iterator[Record]:
        for file in files:
            yield _read(Source(str(file), root.encoding)), file.parent.name if labelled else None

    description = "one document a file" if files is loose else "a folder per class"
    if loose and files is not loose:
        description += f"; not read: {len(loose)} outside them, such as {loose[0].name!r}"
    return Corpus(records, "folder", description, labelled, files=tuple(files))


def _entries(folder: Path) -> tuple[list[Path], list[Path]]:
    """The folders and the files in a folder, in order of name, without hidden ones."""
    folders: list[Path] = []
    files: list[Path] = []
    for entry in sorted(folder.iterdir(), key=lambda path: path.name):
        if not entry.name.startswith(".") and entry.name.lower() not in _SYSTEM_FILES:
            (folders if entry.is_dir() else files).append(entry)
    return folders, files


def _class_files(root: Source, folder: Path) -> list[Path]:
    inner, files = _entries(folder)
    if inner:
        raise root.error(
            f"{folder.name!r} holds the folder {inner[0].name!r}, so it is not clear which are "
            f"the classes. Name the folder that holds the class folders, such as {str(folder)!r}."
        )
    return files


def _read(source: Source) -> str:
    if not Path(source.path).is_file():
        raise source.error("this is not a file that can be read. Remove it from the folder.")
    lines, size = [], 0
    for line in source.lines():
        lines.append(line)
        size += len(line)
        if size > MAX_RECORD_CHARACTERS:
            raise source.error(f"{TOO_LONG}. Split the document.")
    return "".join(lines)
