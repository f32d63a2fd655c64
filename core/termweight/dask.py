"""`TermVectorizer`'s fit and transform, over the partitions of Dask collections."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import attrs
import numpy as np
from sklearn.base import clone

from termweight.estimators.base import LabelsLike
from termweight.estimators.vectorizer import TermVectorizer
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.state import VectorizerState
from termweight.fitting.term_statistics import TermStatistics
from termweight.statistics.labels import LabelStream
from termweight.text.documents import as_documents

try:
    import dask
    import dask.array
    from dask.typing import DaskCollection
except ImportError as error:
    raise ImportError(
        "termweight.dask needs the dask extra: pip install dask[complete]."
    ) from error

__all__ = ["fit", "transform"]

_PARTS_PER_MERGE = 8
# How Python and NumPy print a list, array, set or tuple of strings, numbers or booleans.
_ITEMS = r"(\s*(b?['\"]|-?\d|np\.|True|False).*)?"
_PRINTED_COLLECTION = re.compile(
    rf"\[{_ITEMS}\]|\{{{_ITEMS}\}}|\((?=.*,|\)){_ITEMS}\)|(frozen)?set\((\{{.*\}})?\)", re.DOTALL
)


def fit(
    vectorizer: TermVectorizer,
    texts: DaskCollection,
    labels: DaskCollection | LabelsLike | None = None,
) -> TermVectorizer:
    """Count each partition, merge the statistics in a tree, and return a fitted copy.

    Parameters
    ----------
    vectorizer : TermVectorizer
        It supplies the parameters, and is left as it is.
    texts : Dask bag or dataframe column of strings
    labels : Dask collection, or labels in memory, default=None
        One for each text, in the same order. Unless they are partitioned as the texts are, they
        are gathered here, and the texts are read twice.

    Returns
    -------
    TermVectorizer
    """
    config = VectorizerConfig.from_attributes(_checked(vectorizer))
    config.requirements().check_has_labels(labels)
    pairs = _paired(texts, labels if config.requirements().needs_labels else None)
    shared = dask.delayed(attrs.evolve(config, n_jobs=config.n_jobs or 1), traverse=False)
    parts = [dask.delayed(_gather)(shared, number, pair) for number, pair in enumerate(pairs)]
    while len(parts) > 1:
        parts = [
            dask.delayed(TermStatistics.merge)(*parts[start : start + _PARTS_PER_MERGE])
            for start in range(0, len(parts), _PARTS_PER_MERGE)
        ]
    merged = parts[0].compute()
    if _is_dataframe(labels) and "category" not in str(getattr(labels, "dtypes", "")):
        _refuse_printed_collections(merged.statistics.classes)
    fitted: TermVectorizer = clone(vectorizer)
    fitted.state_ = VectorizerState.from_statistics(config, merged)
    return fitted


def transform(vectorizer: TermVectorizer, texts: DaskCollection) -> dask.array.Array:
    """Weigh each partition of the texts, lazily.

    Parameters
    ----------
    vectorizer : TermVectorizer
        A fitted one.
    texts : Dask bag or dataframe column of strings

    Returns
    -------
    Dask array of shape (n_samples, n_features)
        It has one CSR block for each partition. Its numbers of rows are unknown until it is
        computed, or until `compute_chunk_sizes()`.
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
    # Simplifying a dataframe drops the unused columns. Optimising it may also cut it differently.
    simplified = collection.simplify() if _is_dataframe(collection) else collection
    parts = simplified.to_delayed(optimize_graph=False)
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)


def _is_dataframe(collection: object) -> bool:
    return dask.is_dask_collection(collection) and hasattr(collection, "simplify")


def _paired(texts: Any, labels: Any) -> list[Any]:
    """For each partition, its texts and their labels, delayed."""
    if _is_dataframe(texts) and _is_dataframe(labels) and texts.npartitions == labels.npartitions:
        # As one expression, so that their source is read once, and any shuffle is the same.
        options = {"align_dataframes": False, "enforce_metadata": False, "meta": (None, object)}
        return _partitions(texts.map_partitions(_pair, labels, **options))
    partitions = _text_partitions(texts)
    aligned = [None] * len(partitions) if labels is None else _aligned(labels, partitions)
    return list(map(dask.delayed(_pair), partitions, aligned, strict=True))


def _pair(texts: Any, labels: Any) -> tuple[Any, Any]:
    return texts, labels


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


def _refuse_printed_collections(classes: tuple[Any, ...]) -> None:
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


def _gather(config: VectorizerConfig, number: int, pair: tuple[Any, Any]) -> TermStatistics:
    with _naming_partition(number):
        return config.gather(*pair)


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
