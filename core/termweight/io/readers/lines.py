"""One document a line: plain, after its label, or with fastText's `__label__` words."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from termweight.io.readers.labels import FASTTEXT_PREFIX as PREFIX
from termweight.io.readers.labels import MOST_REMEMBERED, find_problem, split
from termweight.io.readers.records import CorpusFile, Label, Record, Request
from termweight.io.readers.source import MAX_RECORD_CHARACTERS, TOO_LONG, Source

# The literal comes first, and the check that it starts a word second, because that is faster.
_LABEL = re.compile(rf"{PREFIX}(?<![^\s\ufeff]{PREFIX})(\S*)\s*", re.ASCII)
LABEL_PATTERNS = {"fasttext": _LABEL, "label-text": re.compile(r"\A\s*(\S+)\s*", re.ASCII)}


def has_fasttext_label(line: str) -> bool:
    """Whether a word of the line is a label, and not the start of a CSV row."""
    return any(re.fullmatch(rf"[^,;]+([,;]{PREFIX}[^,;]+)*,?", x) for x in _LABEL.findall(line))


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
        return frozenset([n for w in words for n in split(w, separator)] if separator else words)

    labelled = request.labelled is True or (
        bool(request.labelled) and any(map(pattern.search, source.preview()))
    )
    suspects = (line.count(PREFIX) > 1 or line[-1] == "\r" for line in source.preview())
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
                    fix = f"Start the line with {PREFIX}NAME, or remove it."
                    raise source.error(f"a label is missing. {fix}", number)
                label = names if multilabel else min(names)
                if len(known) < MOST_REMEMBERED:
                    known[words] = label
            yield "".join(parts[::2]).strip(), label, ()
        if problem := find_problem(known.values(), separator):
            raise source.error(problem)

    description = "fastText lines" if format == "fasttext" else "lines of a label and a text"
    return CorpusFile(records, format, description, labelled, multilabel)
