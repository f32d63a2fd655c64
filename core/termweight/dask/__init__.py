"""The vectoriser and the classifier, over the partitions of Dask collections."""

from typing import Any, cast

import attrs
import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from termweight.estimators.base import LabelsLike
from termweight.estimators.classifier import TermClassifier, classifier_config, file_sizer
from termweight.estimators.vectorizer import TermVectorizer
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.state import VectorizerState
from termweight.fitting.term_statistics import TermStatistics
from termweight.models.classifier.state import ClassifierState

try:
    import dask
    import dask.array
    from dask.typing import DaskCollection
except ImportError as error:
    raise ImportError(
        "termweight.dask needs the dask extra: pip install dask[complete]."
    ) from error

from termweight.dask.partitions import (
    is_dataframe,
    naming_partition,
    paired,
    reduced,
    refuse_printed_collections,
    text_partitions,
)
from termweight.dask.training import fit_on_partitions

__all__ = ["fit", "predict", "transform"]


def fit[Model: TermVectorizer | TermClassifier](
    vectorizer: Model,
    texts: DaskCollection,
    labels: DaskCollection | LabelsLike | None = None,
    *,
    progress: bool = True,
) -> Model:
    """Fit a copy of a vectoriser or a classifier, a partition at a time.

    Parameters
    ----------
    vectorizer : TermVectorizer or TermClassifier
        It supplies the parameters, and is left as it is.
    texts : Dask bag or dataframe column of strings
    labels : Dask collection, or labels in memory, default=None
        One for each text, in the same order. Unless they are partitioned as the texts are, they
        are gathered here, and the texts are read once more.
    progress : bool, default=True
        Whether a classifier reports each step on standard error.

    Returns
    -------
    TermVectorizer or TermClassifier
    """
    if not isinstance(vectorizer, TermVectorizer | TermClassifier):
        kind = type(vectorizer).__name__
        raise TypeError(f"Expected a TermVectorizer or a TermClassifier, not a {kind}.")
    fitted: Any = clone(vectorizer)
    if isinstance(fitted, TermClassifier):
        config, file_size = classifier_config(fitted), file_sizer(fitted)
        fitted.state_ = fit_on_partitions(config, texts, labels, file_size, progress)
    else:
        fitted.state_ = _fit_vectorizer(VectorizerConfig.from_attributes(fitted), texts, labels)
    return cast(Model, fitted)


def _fit_vectorizer(config: VectorizerConfig, texts: Any, labels: Any) -> VectorizerState:
    config.requirements().check_has_labels(labels)
    pairs = paired(texts, labels if config.requirements().needs_labels else None)
    shared = dask.delayed(attrs.evolve(config, n_jobs=config.n_jobs or 1), traverse=False)
    parts = [dask.delayed(_gather)(shared, number, pair) for number, pair in enumerate(pairs)]
    merged = reduced(TermStatistics.merge, parts).compute()
    refuse_printed_collections(labels, merged.statistics.classes)
    return VectorizerState.from_statistics(config, merged)


def predict(classifier: TermClassifier, texts: DaskCollection) -> Any:
    """Label each partition of the texts, lazily.

    Parameters
    ----------
    classifier : TermClassifier
        A fitted one.
    texts : Dask bag, dataframe or dataframe column

    Returns
    -------
    Dask series with the index of the texts, or for a bag or an indicator matrix a Dask array
    """
    if not isinstance(classifier, TermClassifier):
        raise TypeError(f"Expected a TermClassifier, not a {type(classifier).__name__}.")
    check_is_fitted(classifier)
    state, n_jobs = classifier.state_, classifier.n_jobs or 1
    shared, partitions = dask.delayed(state, traverse=False), text_partitions(texts)
    no_rows = _predict(state, 0, [], 1)
    if is_dataframe(texts) and no_rows.ndim == 1:
        are_strings = not state.decoder.is_multilabel and isinstance(state.classes[0], str)
        meta = "prediction", "string" if are_strings else no_rows.dtype
        return cast(Any, texts).map_partitions(_predict_series, shared, meta[1], n_jobs, meta=meta)
    return _stacked(_predict, shared, partitions, no_rows, n_jobs)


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
    partitions, n_jobs = text_partitions(texts), vectorizer.n_jobs or 1
    return _stacked(_weigh, shared, partitions, no_rows, type(no_rows), n_jobs)


def _stacked(work: Any, state: Any, partitions: list[Any], no_rows: Any, *options: Any) -> Any:
    shape = np.nan, *no_rows.shape[1:]
    blocks = [dask.delayed(work)(state, n, each, *options) for n, each in enumerate(partitions)]
    return dask.array.concatenate([dask.array.from_delayed(b, shape, meta=no_rows) for b in blocks])


def _checked(vectorizer: object) -> TermVectorizer:
    if not isinstance(vectorizer, TermVectorizer):
        raise TypeError(f"Expected a TermVectorizer, not a {type(vectorizer).__name__}.")
    return vectorizer


def _gather(config: VectorizerConfig, number: int, pair: tuple[Any, Any]) -> TermStatistics:
    with naming_partition(number):
        return config.gather(*pair)


def _weigh(state: VectorizerState, number: int, texts: Any, kind: type, n_jobs: int) -> Any:
    with naming_partition(number):
        return kind(state.transform(texts, n_jobs))


def _predict(state: ClassifierState, number: int, texts: Any, n_jobs: int) -> Any:
    with naming_partition(number):
        labels = state.predict(texts, n_jobs)
    return np.fromiter(labels, object, len(labels)) if isinstance(labels, list) else labels


def _predict_series(
    texts: Any, state: ClassifierState, dtype: Any, n_jobs: int, partition_info: Any = None
) -> Any:
    from pandas import Series  # a bag needs no pandas

    labels = _predict(state, partition_info["number"], texts, n_jobs)
    return Series(labels, texts.index, dtype, "prediction")
