"""Corpora without columns: a document in each line, or in each file of a folder.

A label is the start of the line, a fastText `__label__` word, or the name of a file or a folder.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from termweight.io.readers.labels import (
    FASTTEXT_PREFIX,
    MOST_REMEMBERED,
    label_problem,
    split_labels,
    warn_of_respellings,
)
from termweight.io.readers.records import CorpusFile, Label, Record, Request
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, TOO_LONG, Source

# The literal comes first, and the check that it starts a word second, because that is faster.
_LABEL = re.compile(rf"{FASTTEXT_PREFIX}(?<![^\s\ufeff]{FASTTEXT_PREFIX})(\S*)\s*", re.ASCII)
LABEL_PATTERNS = {"fasttext": _LABEL, "label-text": re.compile(r"\A\s*(\S+)\s*", re.ASCII)}

_HIDDEN = re.compile(r"\..*|__macosx|desktop\.ini|thumbs\.db", re.IGNORECASE | re.DOTALL)
_SPLIT = re.compile(r"(.*[\W_])?(train|test|dev|val|valid|validation|eval)(ing)?([\W_].*)?", re.I)
_PART = re.compile(r"(19|20)\d\d([\W_]\d\d)*|(fold|part|batch|split)[\W_]?\d+", re.IGNORECASE)


def has_fasttext_label(line: str) -> bool:
    """Whether a word of the line is a label, and not the start of a CSV row."""
    return any(
        re.fullmatch(rf"[^,;]+([,;]{FASTTEXT_PREFIX}[^,;]+)*,?", x) for x in _LABEL.findall(line)
    )


def whole_lines(source: Source, read: Callable[[], Iterator[str]]) -> Iterator[str]:
    """Lines end at LF, as fastText and `paste` take them. CR ends them if the first have no LF."""
    has_line_feeds = any(line.endswith("\n") for line in islice(source.preview(), 1000))
    start = ""
    for line in read():
        if line[-1] != "\r" or not has_line_feeds:
            yield (start + line).rstrip("\r\n")
            start = ""
        elif len(start := start + line) > MAX_RECORD_CHARACTERS:
            raise source.error(TOO_LONG)
    if start:
        yield start.rstrip("\r")


def open_lines(source: Source, request: Request) -> CorpusFile:
    if request.labelled is True:
        raise source.error(
            "found no labels. Give a table with a text and a label column, fastText lines or a "
            "folder per class. If each line starts with its label, pass --format label-text."
        )
    return CorpusFile(
        lambda: ((line, None, ()) for line in whole_lines(source, source.lines)),
        "lines",
        "plain text, one document a line",
    )


def open_labelled_lines(source: Source, request: Request, format: str) -> CorpusFile:
    pattern, separator = LABEL_PATTERNS[format], request.label_separator

    def classes(*words: str) -> frozenset[str]:
        return frozenset(
            [n for w in words for n in split_labels(w, separator)] if separator else words
        )

    labelled = request.labelled is True or (
        bool(request.labelled) and any(map(pattern.search, source.preview()))
    )
    suspects = (line.count(FASTTEXT_PREFIX) > 1 or line[-1] == "\r" for line in source.preview())
    may_have_several = labelled and (bool(separator) or any(suspects))
    lines = whole_lines(source, source.preview)
    multilabel = may_have_several and any(len(classes(*pattern.findall(x))) > 1 for x in lines)

    def records() -> Iterator[Record]:
        known: dict[tuple[str, ...], Label] = {}
        for number, line in enumerate(whole_lines(source, source.lines), 1):
            if not line.strip() and not request.keep_empty_rows:
                continue
            parts = pattern.split(line)
            label = known.get(words := tuple(parts[1::2]))
            if label is None and labelled:
                if "" in (names := classes(*words)) or not (names or multilabel):
                    fix = f"Start the line with {FASTTEXT_PREFIX}NAME, or remove it."
                    raise source.error(f"a label is missing. {fix}", number)
                label = names if multilabel else min(names)
                if len(known) < MOST_REMEMBERED:
                    known[words] = label
            yield "".join(parts[::2]).strip(), label, ()
        if problem := label_problem(known.values(), separator):
            raise source.error(problem)
        warn_of_respellings(known.values())

    description = "fastText lines" if format == "fasttext" else "lines of a label and a text"
    return CorpusFile(records, format, description, labelled, multilabel)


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
