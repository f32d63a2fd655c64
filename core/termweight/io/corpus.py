"""Opening a corpus, whatever its format."""

import os
import re
from collections.abc import Sequence
from typing import Any

import attrs

from termweight._support.files import StrPath
from termweight.io.readers.delimited import delimited_table
from termweight.io.readers.json_records import json_table
from termweight.io.readers.parquet import parquet_table
from termweight.io.readers.plain_text import (
    LABEL_PATTERNS,
    has_fasttext_label,
    open_class_files,
    open_folder,
    open_labelled_lines,
    open_lines,
)
from termweight.io.readers.records import Batch, Columns, CorpusFile, Label, Labelled, Request
from termweight.io.readers.source import NO_DOCUMENTS, Source, open_source
from termweight.io.readers.tables import open_table
from termweight.io.readers.workbooks import workbook_table

__all__ = ["FORMATS", "Columns", "CorpusFile", "Label", "open_corpus", "read_corpus"]

FORMATS = (
    "csv",
    "tsv",
    "jsonl",
    "fasttext",
    "lines",
    "parquet",
    "folder",
    "json",
    "excel",
    "label-text",
)
type ColumnNames = str | int | Sequence[str | int] | None

_SUFFIXES = {name: name for name in ("csv", "tsv", "jsonl", "json", "parquet")}
_SUFFIXES |= {"tab": "tsv", "ndjson": "jsonl"} | dict.fromkeys(("xlsx", "xlsm", "ods"), "excel")
_JSON_START = re.compile(r'\s*(\[\s*)?(\{\s*"[^"]*"\s*:|[\[{]\s*$)')


def open_corpus(
    path: StrPath,
    *,
    text: ColumnNames = None,
    label: ColumnNames = None,
    encoding: str = "utf-8",
    labelled: Labelled = True,
    format: str | None = None,
    header: bool | None = None,
    label_separator: str | None = None,
    sheet: str | int | None = None,
    extra: ColumnNames = None,
    default_text: ColumnNames = None,
    default_label: ColumnNames = None,
    keep_empty_rows: bool = False,
) -> CorpusFile:
    """Open a corpus, to be read a record at a time and as often as needed.

    Parameters
    ----------
    path : str or path
        A file, a folder, or "-" for standard input.
    text, label : str, int or list of them, default=None
        Columns, by name or by number from 1. By default, the obvious one. Several texts are joined
        by a line break. Several label columns must hold 0 or 1.
    encoding : str, default="utf-8"
    labelled : bool or "optional", default=True
        Whether labels are required, left unread, or taken if there are any.
    format : str, default=None
        One of `FORMATS`. By default it follows from the file's name and first lines.
    header : bool, default=None
        Whether a table has a header. By default it follows from the first rows.
    label_separator : str, default=None
        What stands between the labels in one cell. "" keeps every cell as it is.
    sheet : str or int, default=None
        A sheet of a workbook, or an array in a JSON object, by name or by number from 1.
    extra : str, int or list of them, default=None
        More columns, which `read_columns` gives with the file's own types. Times are strings.
    default_text, default_label : str, int or list of them, default=None
        Columns to prefer to the obvious ones, if the file has them.
    keep_empty_rows : bool, default=False
        With `labelled=False`, whether a row of empty cells or a blank fastText line is a record.

    Returns
    -------
    CorpusFile
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"Unknown format {format!r}. Choose from {', '.join(FORMATS)}.")
    if labelled not in (True, False, "optional"):
        raise ValueError(f"labelled must be True, False or 'optional', not {labelled!r}.")
    path, sheet = os.fspath(path), None if sheet is None else str(sheet)
    keep_empty_rows = keep_empty_rows and not labelled
    names = map(_as_names, (text, label, extra, default_text, default_label))
    request = Request._make([*names, labelled, header, label_separator, sheet, keep_empty_rows])
    if path != "-" and os.path.isdir(path):
        source = Source(path, encoding)
        if format not in (None, "folder", "lines"):
            raise source.error(f"this is a folder, not a {format} file. Name a file in it.")
        corpus = (open_class_files if format == "lines" else open_folder)(source, request)
    else:
        live = not labelled and format not in ("excel", "parquet")
        source = open_source(path, encoding, live=live)
        corpus = _open_file(source, request, format)
    if request.describes_table and corpus.format in (*LABEL_PATTERNS, "folder", "lines"):
        raise source.error(
            f"it is read as {corpus.description}, which has no columns. Leave out the options "
            "that name columns or a header, or name another format with --format."
        )
    if sheet is not None and corpus.format not in ("excel", "json"):
        raise source.error("it is not a workbook. Leave out --sheet.")
    if labelled and next(iter(corpus), None) is None:
        raise source.error(NO_DOCUMENTS)
    return _described(corpus, source)


def open_queries() -> CorpusFile:
    """Open standard input as lines or JSON. A comma or a tab in a query makes no table."""
    source = open_source("-", "utf-8", live=True)
    format = "json" if _JSON_START.match(source.first_line()) else "lines"
    return _described(_open_file(source, Request(), format), source)


def _described(corpus: CorpusFile, source: Source) -> CorpusFile:
    several = "; several labels a document" if corpus.multilabel else ""
    description = f"{source.name}: {corpus.description}{several}"
    return attrs.evolve(corpus, description=description, source=source)


def read_corpus(path: StrPath, **options: Any) -> Batch:
    """Read a whole corpus.

    Parameters
    ----------
    path : str or path
    **options
        As for `open_corpus`.

    Returns
    -------
    texts : list of str, of length n_documents
    labels : list of str or of frozenset, of length n_documents, or None if they are not read
    """
    return open_corpus(path, **options).read()


def _as_names(names: ColumnNames) -> tuple[str, ...]:
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names or ()))


def _open_file(source: Source, request: Request, format: str | None) -> CorpusFile:
    if format == "folder":
        raise source.error("this is not a folder. Leave out --format.")
    taken = format or _evident_format(source)
    if taken == "parquet":
        return open_table(source, parquet_table(source), request)
    if taken == "excel":
        return open_table(source, workbook_table(source, request), request)
    if not (first := source.first_line().strip()) or (taken == "json" and first == "[]"):
        if request.labelled:
            raise source.error(NO_DOCUMENTS)
        if taken not in (None, "lines", *LABEL_PATTERNS) or request.describes_table:
            names = request.text or request.default_text
            return CorpusFile(lambda: iter(()), taken or "csv", "empty", text_names=names)
    if taken in LABEL_PATTERNS:
        return open_labelled_lines(source, request, taken)
    if taken in ("json", "jsonl"):
        return open_table(source, json_table(source, request, taken), request)
    if taken != "lines" and (table := delimited_table(source, request, format, taken)):
        return open_table(source, table, request)
    # An unknown suffix may mean several lines to a document, as in TREC's files, so don't guess.
    is_plain = taken or not first or source.is_pipe or source.suffix == "txt"
    if not is_plain and request.labelled is not True:
        raise source.error(
            "its format is not clear. If each line is a document, pass --format lines. "
            "Otherwise name its format with --format, or save it as CSV or JSON Lines."
        )
    return open_lines(source, request)


def _evident_format(source: Source) -> str | None:
    """The format that the name or the first line shows. None for a table or plain lines."""
    if (suffix := source.suffix) in ("7z", "bz2", "tar", "tgz", "xz", "zip", "zst"):
        raise source.error(f".{suffix} files are not read. Unpack it first.")
    named = source.binary_format() or _SUFFIXES.get(suffix)
    if named not in (None, "csv", "tsv"):
        return named
    if (first := source.first_line()).lower().startswith("@relation ") or suffix == "arff":
        raise source.error("Weka's ARFF is not read. Save it as CSV.")
    if _JSON_START.match(first):
        return "json"
    return "fasttext" if has_fasttext_label(first) else named
