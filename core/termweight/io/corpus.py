"""Opening a corpus, whatever its format."""

import os
import re
from pathlib import PurePath
from typing import Any

import attrs

from termweight._support.files import StrPath
from termweight.io.readers.delimited import open_delimited
from termweight.io.readers.dialects import DELIMITERS, is_table, sample_table
from termweight.io.readers.folders import open_folder
from termweight.io.readers.json_lines import open_json_lines
from termweight.io.readers.lines import has_fasttext_label, open_fasttext, open_lines
from termweight.io.readers.parquet import open_parquet
from termweight.io.readers.records import Batch, Corpus, Label, Labelled, Request
from termweight.io.readers.source import Source, open_source

__all__ = ["FORMATS", "Corpus", "Label", "open_corpus", "read_corpus"]

FORMATS = ("csv", "tsv", "jsonl", "fasttext", "lines", "parquet", "folder")

_OPENERS = {
    "jsonl": open_json_lines,
    "fasttext": open_fasttext,
    "lines": open_lines,
    "parquet": open_parquet,
    "folder": open_folder,
}
_SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}
_UNREAD_SUFFIXES = {".7z", ".bz2", ".ods", ".tar", ".tgz", ".xls", ".xlsx", ".xz", ".zip", ".zst"}
_JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*"[^"]*"\s*:|[\[{]\s*$)')


def open_corpus(
    path: StrPath,
    *,
    text: str | int | None = None,
    label: str | int | None = None,
    encoding: str = "utf-8",
    labelled: Labelled = True,
    format: str | None = None,
    header: bool | None = None,
) -> Corpus:
    """Open a corpus, to be read a record at a time and as often as needed.

    Parameters
    ----------
    path : a file, a folder, or "-" for standard input.
    text, label : a column's name, or its number from 1. By default, the obvious column.
    encoding : the file's text encoding. It is never guessed.
    labelled : True to require labels, "optional" to take them if there are any, or False to leave
        them unread. With False a pipe is read once, as its records arrive; otherwise it is first
        copied to a temporary file.
    format : one of `FORMATS`. By default it follows from the file's name and first lines.
    header : whether a CSV or TSV file has a header. By default it follows from the first rows.

    Returns
    -------
    Corpus : an iterable of `(text, label)`, whose `description` says how the file is read.
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"Unknown format {format!r}. Choose from {', '.join(FORMATS)}.")
    if labelled not in (True, False, "optional"):
        raise ValueError(f"labelled must be True, False or 'optional', not {labelled!r}.")
    path = os.fspath(path)
    request = Request(text, label, labelled, header)
    if path != "-" and os.path.isdir(path):
        source = Source(path, encoding)
        if format not in (None, "folder"):
            raise source.error(f"this is a folder, not a {format} file. Name a file in it.")
        corpus = open_folder(source, request)
    else:
        source = open_source(path, encoding, live=not labelled and format != "parquet")
        corpus = _open_file(source, request, format)
    if request.describes_table and corpus.format in ("fasttext", "folder", "lines"):
        raise source.error(
            f"it is read as {corpus.description}, which has no columns. Leave out --text, "
            "--label and --header, or name another format with --format."
        )
    if labelled and next(iter(corpus), None) is None:
        raise source.no_documents()
    several = "; several labels a document" if corpus.multilabel else ""
    description = f"{source.name}: {corpus.description}{several}"
    return attrs.evolve(corpus, description=description, source=source)


def read_corpus(path: StrPath, **options: Any) -> Batch:
    """Read a whole corpus: its texts, and its labels or None. The options are `open_corpus`'s."""
    return open_corpus(path, **options).read()


def _open_file(source: Source, request: Request, format: str | None) -> Corpus:
    if format == "folder":
        raise source.error("this is not a folder. Leave out --format.")
    taken = format or _evident_format(source)
    if taken in ("parquet", "lines"):
        return _OPENERS[taken](source, request)
    if not any(map(str.strip, source.preview())):
        if request.labelled:
            raise source.no_documents()
        if taken or request.describes_table:
            return Corpus(lambda: iter(()), taken or "csv", "empty")
    if taken in _OPENERS:
        return _OPENERS[taken](source, request)
    delimiters = "\t" if format == "tsv" else DELIMITERS
    sample = sample_table(source, request, taken, delimiters)
    needs_table = request.describes_table or (request.labelled is True and sample.regularity > 0)
    if taken or needs_table or is_table(sample, request):
        return open_delimited(source, sample, request)
    return open_lines(source, request)


def _evident_format(source: Source) -> str | None:
    """The format that the first line or the name shows. None for a table or plain lines."""
    if source.is_parquet():
        return "parquet"
    suffix = PurePath(source.name.lower().removesuffix(".gz")).suffix
    if suffix in _UNREAD_SUFFIXES:
        raise source.error(f"{suffix} files are not read. Unpack it, or save it as CSV.")
    named = _SUFFIXES.get(suffix)
    if named in ("parquet", "jsonl"):
        return named
    first = next(filter(str.strip, source.preview()), "")
    if _JSON_START.match(first):
        return "jsonl"
    return "fasttext" if has_fasttext_label(first) else named
