"""One document a line: plain, or with fastText's `__label__` words."""

import re
from collections.abc import Iterator

from termweight.io.readers.records import Corpus, Label, Record, Request
from termweight.io.readers.source import Source

_PREFIX = "__label__"
# The literal comes first, and the check that it starts a word second, because that is faster.
_LABEL = re.compile(rf"{_PREFIX}(?<![^\s\ufeff]{_PREFIX})(\S*)\s*")


def has_fasttext_label(line: str) -> bool:
    """Whether a word of the line is a label, and not the start of a CSV row."""
    return any(re.fullmatch(r"[^,;]+,?", name) for name in _LABEL.findall(line))


def open_lines(source: Source, request: Request) -> Corpus:
    """Blank lines are documents too, so that results line up with the file."""
    if request.labelled is True:
        raise source.error(
            "found no labels. Give a table with a text and a label column, JSON Lines, fastText "
            "lines, Parquet or a folder per class; --format names the format."
        )
    return Corpus(
        lambda: ((line.rstrip("\r\n"), None) for line in source.lines()),
        "lines",
        "plain text, one document a line",
    )


def open_fasttext(source: Source, request: Request) -> Corpus:
    labelled = request.labelled is True or (
        bool(request.labelled) and any(map(_LABEL.search, source.preview()))
    )
    multilabel = labelled and any(
        line.count(_PREFIX) > 1 and len(set(_LABEL.findall(line))) > 1 for line in source.preview()
    )

    def label_of(names: list[str], number: int) -> Label:
        if "" in names or not (names or multilabel):
            raise source.error(
                f"a label is missing. Start the line with {_PREFIX}NAME, or remove it.", number
            )
        return frozenset(names) if multilabel else names[0]

    def records() -> Iterator[Record]:
        for number, line in enumerate(source.lines(), 1):
            if line.strip():
                parts = _LABEL.split(line)
                label = label_of(parts[1::2], number) if labelled else None
                yield "".join(parts[::2]).strip(), label

    return Corpus(records, "fasttext", "fastText lines", labelled, multilabel)
