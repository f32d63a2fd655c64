"""A folder for each class with a document in each file, or a file for each class."""

import re
from collections.abc import Iterator
from pathlib import Path

from termweight.io.readers.lines import whole_lines
from termweight.io.readers.records import CorpusFile, Record, Request
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, TOO_LONG, Source

_HIDDEN = re.compile(r"\..*|__macosx|desktop\.ini|thumbs\.db", re.IGNORECASE | re.DOTALL)
_SPLIT = re.compile(r"(.*[\W_])?(train|test|dev|val|valid|validation|eval)(ing)?([\W_].*)?", re.I)
_PART = re.compile(r"(19|20)\d\d([\W_]\d\d)*|(fold|part|batch|split)[\W_]?\d+", re.IGNORECASE)


def open_folder(root: Source, request: Request) -> CorpusFile:
    folders, loose = _entries(Path(root.path))
    inside = [(file, folder.name) for folder in folders for file in _files(folder)]
    # A file outside the folders has no class, and is left out only if labels are required.
    by_class = request.labelled is True or bool(request.labelled and not loose)
    found = inside if by_class and inside else [(file, "") for file in loose] + inside
    if parts := [file for file, _ in found if file.suffix.lower() == ".parquet"]:
        fix = f"Name one file, such as {str(parts[0])!r}, or join them into one."
        raise root.error(f"a folder of Parquet files is not read. {fix}")
    if by_class:
        _check_classes(root, folders, request)
        found = inside
    labelled = by_class and bool(found)
    description = "a folder per class" if labelled else "one document a file"
    if loose and labelled:
        description += f"; not read: {len(loose)} outside them, such as {loose[0].name!r}"

    def records() -> Iterator[Record]:
        for file, name in found:
            yield _read(Source(str(file), root.encoding)), name if labelled else None, ()

    return CorpusFile(records, "folder", description, labelled, files=tuple(f for f, _ in found))


def open_class_files(root: Source, request: Request) -> CorpusFile:
    files = _entries(Path(root.path))[1] if request.labelled is True else _files(Path(root.path))
    stems_differ = len({file.stem for file in files}) == len(files)

    def records() -> Iterator[Record]:
        for file in files:
            name = (file.stem if stems_differ else file.name) if request.labelled else None
            source = Source(str(file), root.encoding)
            lines = whole_lines(source, source.lines)
            yield from ((line, name, ()) for line in lines if line.strip() or not name)

    description = "a file per class, one document a line"
    return CorpusFile(records, "lines", description, bool(request.labelled))


def _check_classes(root: Source, folders: list[Path], request: Request) -> None:
    """Refuse folders that divide a corpus by something other than class."""
    if not folders and request.labelled is True:
        raise root.error(
            "found no labels. If each file is a class, with a document on each line, pass "
            "--format lines. Otherwise put each class's files in a folder named after it."
        )
    nested = [folder for folder in folders if _entries(folder)[0]]
    splits = [folder for folder in folders if _SPLIT.fullmatch(folder.name)]
    training = [folder for folder in splits if "train" in folder.name.lower()]
    # Beside other folders of documents, "training" and "testing" are topics.
    are_topics = splits != folders and not nested and all(f.name.endswith("ing") for f in training)
    if training and len(splits) > 1 and not are_topics:
        fix = f"Name the training set alone: {str(training[0])!r}."
        raise root.error(f"its folders are a training and a test set, not classes. {fix}")
    if nested and (len(folders) == 1 or all(_PART.fullmatch(each.name) for each in folders)):
        raise root.error(
            f"{nested[0].name!r} holds the folder {_entries(nested[0])[0][0].name!r}, and does not "
            f"look like a class. Name a folder of class folders, such as {str(nested[0])!r}."
        )


def _entries(folder: Path) -> tuple[list[Path], list[Path]]:
    """The folders and the files in a folder, in order of name, without hidden ones."""
    entries = [each for each in folder.iterdir() if not _HIDDEN.fullmatch(each.name)]
    entries.sort(key=lambda path: path.name)
    # A link to a folder above would have its files read again and again.
    folders = [
        e for e in entries if e.is_dir() and not folder.resolve().is_relative_to(e.resolve())
    ]
    return folders, [each for each in entries if not each.is_dir()]


def _files(folder: Path) -> list[Path]:
    inner, files = _entries(folder)
    return files + [file for each in inner for file in _files(each)]


def _read(source: Source) -> str:
    if not Path(source.path).is_file():
        raise source.error("this is not a file that can be read. Remove it from the folder.")
    return source.read(MAX_RECORD_CHARACTERS, TOO_LONG)
