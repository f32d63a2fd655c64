"""Parquet, through pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count, repeat
from typing import Any

from termweight.io.readers.columns import as_columns, choose_columns
from termweight.io.readers.records import SAMPLE_RECORDS, Corpus, Request
from termweight.io.readers.source import Source
from termweight.io.readers.typed import Cells, typed_corpus


def open_parquet(source: Source, request: Request) -> Corpus:
    with _opened(source) as file:
        names = file.schema_arrow.names
        first = next(file.iter_batches(SAMPLE_RECORDS), None)
        rows = list(zip(*(c.to_pylist() for c in first.columns), strict=True)) if first else []
    choice = choose_columns(source, as_columns(names, rows), request)
    wanted = [names[column.index] for column in (choice.text, choice.label) if column]
    if any(names.count(name) > 1 for name in wanted):
        raise source.error("the text or label column shares its name with another. Rename one.")

    def cells() -> Cells:
        with _opened(source) as file:
            batches = file.iter_batches(SAMPLE_RECORDS, columns=wanted)
            pairs = chain.from_iterable(_pairs(batch, *wanted) for batch in batches)
            for number, (text, label) in zip(count(1), pairs):
                yield number, text, label

    return typed_corpus(source, choice, cells, "parquet", "Parquet", "row")


def _pairs(batch: Any, text: str, label: str | None = None) -> Iterator[tuple[Any, Any]]:
    labels = repeat(None) if label is None else batch.column(label).to_pylist()
    return zip(batch.column(text).to_pylist(), labels, strict=False)


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise ImportError(
            f"{source.name}: reading it needs the parquet extra: pip install pyarrow"
        ) from None
    with source.open() as file:
        try:
            yield pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            reason = " ".join(str(error).split())
            raise source.error(f"this is not a readable Parquet file: {reason!r}") from None
