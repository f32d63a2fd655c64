"""Parquet, through pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from termweight.io.readers.records import SAMPLE_RECORDS
from termweight.io.readers.source import Source
from termweight.io.readers.tables import FileColumn, FileTable, NumberedCells, as_columns


def parquet_table(source: Source) -> FileTable:
    with _opened(source) as file:
        names = file.schema_arrow.names
        first = next(file.iter_batches(SAMPLE_RECORDS), None)
        sample = [_values(c, sampled=True) for c in first.columns] if first else []

    def cells(used: list[FileColumn]) -> NumberedCells:
        wanted = [names[column.index] for column in used]
        if any(names.count(name) > 1 for name in wanted):
            raise source.error("a column in use shares its name with another. Rename one.")
        with _opened(source) as file:
            batches = file.iter_batches(SAMPLE_RECORDS, columns=list(set(wanted)))
            rows = (zip(*(_values(b.column(n)) for n in wanted), strict=True) for b in batches)
            yield from enumerate(chain.from_iterable(rows), 1)

    columns = as_columns(names, list(zip(*sample, strict=True)))
    return FileTable("parquet", "Parquet", columns, cells, "row")


def _values(array: Any, *, sampled: bool = False) -> list[Any]:
    """Python has no type for some of Arrow's times, so they are read as strings, when needed."""
    if (kind := _without_times(array.type)) != array.type:
        return [None] * len(array) if sampled else list(array.cast(kind).to_pylist())
    return list(array.to_pylist())


def _without_times(kind: Any) -> Any:
    import pyarrow as pa

    if pa.types.is_temporal(kind):
        return pa.string()
    fields = [kind.field(k) for k in range(kind.num_fields)]
    if (changed := [each.with_type(_without_times(each.type)) for each in fields]) == fields:
        return kind
    if pa.types.is_map(kind):
        return pa.map_(*changed[0].type)
    return pa.struct(changed) if pa.types.is_struct(kind) else pa.large_list(changed[0])


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise ImportError(f"{source.name} needs the parquet extra: pip install pyarrow") from None
    with source.open() as file:
        try:
            yield pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            reason = " ".join(str(error).split())
            raise source.error(f"this is not a readable Parquet file: {reason!r}") from None
