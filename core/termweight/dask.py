"""`TermVectorizer`'s fit and transform, over the partitions of Dask collections."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs
import numpy as np
from sklearn.base import clone

from termweight.estimators.vectorizer import TermVectorizer
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.label_stream import LabelStream
from termweight.fitting.term_statistics import TermStatistics
from termweight.fitting.vectorizer_state import VectorizerState
from termweight.text.documents import as_documents

try:
    import dask
    import dask.array
except ImportError as error:
    raise ImportError(
        "termweight.dask needs the dask extra: pip install dask[complete]."
    ) from error

__all__ = ["fit", "transform"]

_PARTS_PER_MERGE = 8


def fit(vectorizer: TermVectorizer, texts: Any, labels: Any = None) -> TermVectorizer:
    """Count each partition, merge the statistics in a tree, and return a fitted copy.

    Parameters
    ----------
    vectorizer : TermVectorizer
        It supplies the parameters, and is left as it is.
    texts : Dask bag or dataframe column of strings
    labels : Dask collection, or labels in memory, default=None
        One for each text, in the same order. Unless they are partitioned as the texts are, they
        are gathered here, and the texts are read twice.
    """
    config = VectorizerConfig.from_attributes(_checked(vectorizer))
    config.requirements().check_has_labels(labels)
    partitions = _text_partitions(texts)
    aligned = (
        _aligned(labels, partitions)
        if config.requirements().needs_labels
        else [None] * len(partitions)
    )
    shared = dask.delayed(attrs.evolve(config, n_jobs=config.n_jobs or 1), traverse=False)
    parts = [
        dask.delayed(_gather)(shared, number, *pair)
        for number, pair in enumerate(zip(partitions, aligned, strict=True))
    ]
    while len(parts) > 1:
        parts = [
            dask.delayed(TermStatistics.merge)(*parts[start : start + _PARTS_PER_MERGE])
            for start in range(0, len(parts), _PARTS_PER_MERGE)
        ]
    fitted: TermVectorizer = clone(vectorizer)
    fitted.state_ = VectorizerState.from_statistics(config, parts[0].compute())
    return fitted


def transform(vectorizer: TermVectorizer, texts: Any) -> Any:
    """A lazy Dask array of weights, with one CSR block for each partition of `texts`.

    Its numbers of rows are unknown until it is computed, or until `compute_chunk_sizes()`.
    """
    no_rows = _checked(vectorizer).transform([])
    shared = dask.delayed(vectorizer.state_, traverse=False)
    weigh = dask.delayed(_weigh)
    blocks = [
        dask.array.from_delayed(
            weigh(shared, number, partition, type(no_rows), vectorizer.n_jobs or 1),
            (np.nan, no_rows.shape[1]),
            meta=no_rows,
        )
        for number, partition in enumerate(_text_partitions(texts))
    ]
    return dask.array.concatenate(blocks)


def _checked(vectorizer: object) -> TermVectorizer:
    if not isinstance(vectorizer, TermVectorizer):
        raise TypeError(f"Expected a TermVectorizer, not a {type(vectorizer).__name__}.")
    return vectorizer


def _partitions(collection: Any) -> list[Any]:
    # Optimising two columns apart would read their source twice, and may cut it differently.
    parts = collection.to_delayed(optimize_graph=False)
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)


def _text_partitions(texts: Any) -> list[Any]:
    if not hasattr(texts, "to_delayed"):
        raise TypeError(
            f"texts must be a Dask bag or dataframe column, not a {type(texts).__name__}. "
            "For texts in memory or from a generator, call the vectoriser itself."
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


def _length(texts: Any) -> int:
    return sum(1 for _ in as_documents(texts))


def _gather(config: VectorizerConfig, number: int, texts: Any, labels: Any) -> TermStatistics:
    with _naming_partition(number):
        return config.gather(texts, labels)


def _weigh(state: VectorizerState, number: int, texts: Any, kind: type, n_jobs: int) -> Any:
    with _naming_partition(number):
        return kind(state.transform(texts, n_jobs))


@contextmanager
def _naming_partition(number: int) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        error.args = (f"In partition {number}, counting rows from its start: {error}",)
        raise
