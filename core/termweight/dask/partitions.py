"""Dask collections as lists of delayed partitions, with each one's labels beside its texts."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import dask
import numpy as np

from termweight.statistics.labels import LabelStream
from termweight.text.documents import as_documents

_PARTS_PER_MERGE = 8
# How Python and NumPy print a list, array, set or tuple of strings, numbers or booleans.
_ITEMS = r"(\s*(b?['\"]|-?\d|np\.|True|False).*)?"
_PRINTED_COLLECTION = re.compile(
    rf"\[{_ITEMS}\]|\{{{_ITEMS}\}}|\((?=.*,|\)){_ITEMS}\)|(frozen)?set\((\{{.*\}})?\)", re.DOTALL
)


def reduced(merge: Callable[..., Any], parts: list[Any]) -> Any:
    """`merge` of all the parts, in a tree. Its shape is fixed, so no result depends on timing."""
    while True:
        parts = [
            dask.delayed(merge)(*parts[start : start + _PARTS_PER_MERGE])
            for start in range(0, len(parts), _PARTS_PER_MERGE)
        ]
        if len(parts) == 1:
            return parts[0]


def _partitions(collection: Any) -> list[Any]:
    # Simplifying a dataframe drops the unused columns. Optimising it may also cut it differently.
    simplified = collection.simplify() if is_dataframe(collection) else collection
    parts = simplified.to_delayed(optimize_graph=False)
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)


def is_dataframe(collection: object) -> bool:
    return dask.is_dask_collection(collection) and hasattr(collection, "simplify")


def paired(texts: Any, labels: Any) -> list[Any]:
    """For each partition, its texts and their labels, delayed."""
    if is_dataframe(texts) and is_dataframe(labels) and texts.npartitions == labels.npartitions:
        # As one expression, so that their source is read once, and any shuffle is the same.
        options = {"align_dataframes": False, "enforce_metadata": False, "meta": (None, object)}
        return _partitions(texts.map_partitions(_pair, labels, **options))
    partitions = text_partitions(texts)
    aligned = [None] * len(partitions) if labels is None else _aligned(labels, partitions)
    return list(map(dask.delayed(_pair), partitions, aligned, strict=True))


def _pair(texts: Any, labels: Any) -> tuple[Any, Any]:
    return texts, labels


def text_partitions(texts: Any) -> list[Any]:
    if not hasattr(texts, "to_delayed"):
        raise TypeError(
            f"texts must be a Dask bag or dataframe column, not a {type(texts).__name__}. "
            "For texts in memory or from a generator, call the estimator itself."
        )
    return _partitions(texts)


def _aligned(labels: Any, partitions: list[Any]) -> list[Any]:
    if hasattr(labels, "to_delayed"):
        if len(parts := _partitions(labels)) == len(partitions):
            return parts
        labels = labels.compute()
    lengths = dask.compute(*(dask.delayed(_length)(partition) for partition in partitions))
    stream = LabelStream(labels)
    parts = [dask.delayed(stream.take(length), traverse=False) for length in lengths]
    stream.check_exhausted()
    return parts


def refuse_printed_collections(labels: Any, classes: tuple[Any, ...]) -> None:
    if not is_dataframe(labels) or "category" in str(getattr(labels, "dtypes", "")):
        return
    for label in classes:
        if isinstance(label, str) and _PRINTED_COLLECTION.fullmatch(label):
            raise ValueError(
                f"The label {label!r:.80} is a collection that was turned into a string, as Dask "
                'does to columns of objects. Call dask.config.set({"dataframe.convert-string": '
                "False}) before you make the dataframe. If it is one class, pass "
                'labels.astype("category").'
            )


def _length(texts: Any) -> int:
    return sum(1 for _ in as_documents(texts))


@contextmanager
def naming_partition(number: int) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        error.args = (f"In partition {number}, counting rows from its start: {error}",)
        raise
