"""From queries to rows of weights: texts, mappings from term to weight, and RM3 feedback."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, cast

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray
from termweight.schemes.weighting import Weighting
from termweight.statistics.sparse import SparseRows
from termweight.text.documents import as_documents
from termweight.text.extractor import FeatureExtractor
from termweight.text.spans import Spans
from termweight.text.vocabulary import Vocabulary

# The defaults of Anserini's RM3: how many terms are fed back, and the original query's weight.
_FEEDBACK_TERMS, _ORIGINAL_WEIGHT = 10, 0.5
# It feeds back no term that is in a larger share of the documents, or shorter or longer.
_COMMONEST, _SHORTEST, _LONGEST = 0.1, 2, 20


def as_queries(queries: Any) -> list[Any]:
    if isinstance(queries, (str, dict)):
        raise ValueError("Expected a list of queries. For one query, pass [query].")
    return list(as_documents(queries))


def weigh_counts(weighting: Weighting, counts: list[SparseRows], n_jobs: int | None) -> SparseRows:
    n_terms = len(weighting.global_weights)
    is_one_query = len(counts) == 1 and len(counts[0]) == 1 and len(counts[0].data)
    if is_one_query and weighting.scheme.normaliser.traits.norm_order == 0:
        # With nothing to divide by, `apply`'s bookkeeping would take a fifth of the search.
        row = counts[0].sorted_floats()
        return SparseRows(row.indptr, row.indices, weighting.unnormalised(row), n_terms, True)
    data, indices, indptr, _ = weighting.apply(counts, np.float64, n_jobs)
    return SparseRows(indptr, indices, data, n_terms, is_sorted=True)


def weigh_queries(
    queries: list[Any], extractor: FeatureExtractor, weighting: Weighting, n_jobs: int | None
) -> SparseRows:
    """A mapping's weights are taken as they are."""
    terms = cast(Vocabulary, weighting.corpus.terms)
    are_mappings = [type(each) is not str and isinstance(each, Mapping) for each in queries]
    if not any(are_mappings):
        return weigh_counts(weighting, extractor.count_in_parts(queries, terms, n_jobs), n_jobs)
    keys, weights, ends = [], [], [0]
    for row, query in enumerate(queries):
        for key, weight in query.items() if are_mappings[row] else ():
            if not (isinstance(key, str) and isinstance(weight, Real) and math.isfinite(weight)):
                raise ValueError(
                    f"Query {row} must map terms to finite numbers, but has {key!r}: {weight!r}."
                )
            keys.append(key)
            weights.append(float(weight))
        ends.append(len(keys))
    by_key = sp.csr_array((weights, np.arange(len(keys)), ends), (len(queries), len(keys)))
    texts = ["" if mapped else each for each, mapped in zip(queries, are_mappings, strict=True)]
    of_texts = weigh_queries(texts, extractor, weighting, n_jobs).to_scipy()
    return _as_rows(of_texts + by_key @ _terms_of(keys, extractor, terms))


def _terms_of(keys: list[str], extractor: FeatureExtractor, terms: Vocabulary) -> Any:
    """A key is a term as it stands, or else is read as a text."""
    columns = terms.lexicon.find(Spans.from_strings(keys)) if keys else np.zeros(0, int)
    rows = np.flatnonzero(columns >= 0)
    found = sp.csr_array((np.ones(len(rows)), (rows, columns[rows])), (len(keys), len(terms)))
    texts = [key if column < 0 else "" for key, column in zip(keys, columns, strict=True)]
    return found + extractor.count(texts, terms).to_scipy()


def with_feedback(
    queries: SparseRows, hits: Array, scores: FloatArray, counts: SparseRows, weighting: Weighting
) -> SparseRows:
    """Each query mixed with a relevance model of its `hits`, whose rows `counts` has.

    This is RM3 (Abdul-Jaleel et al. 2004). The model's terms also get the query scheme's global
    weights, as the query's own have.
    """
    corpus, is_used = weighting.corpus, scores > 0
    documents, positions = np.unique(hits[is_used], return_inverse=True)
    is_usable = corpus.df <= _COMMONEST * corpus.statistics.n_documents
    is_usable &= (corpus.characters >= _SHORTEST) & (corpus.characters <= _LONGEST)
    usable = counts.take(documents).renumbered(
        np.where(is_usable, np.arange(len(is_usable)), -1), len(is_usable)
    )
    shape = len(queries), len(documents)
    mixture = sp.csr_array((scores[is_used], (is_used.nonzero()[0], positions)), shape)
    model = _best_terms(mixture @ _unit_sums(_best_terms(usable.to_scipy().astype(np.float64))))
    model.data *= weighting.global_weights[model.indices]
    original = _ORIGINAL_WEIGHT * _unit_sums(queries.to_scipy())
    return _as_rows(original + (1 - _ORIGINAL_WEIGHT) * _unit_sums(model))


def _best_terms(matrix: Any) -> Any:
    """Of equal ones, the first in the vocabulary."""
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    order = np.lexsort((matrix.indices, -matrix.data, rows))
    kept = order[np.arange(len(order)) - matrix.indptr[rows] < _FEEDBACK_TERMS]
    return sp.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), matrix.shape)


def _unit_sums(matrix: Any) -> Any:
    sums = abs(matrix).sum(axis=1)
    data = matrix.data / np.where(sums > 0, sums, 1).repeat(np.diff(matrix.indptr))
    return sp.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def _as_rows(matrix: Any) -> SparseRows:
    matrix.sum_duplicates()
    return SparseRows(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1], is_sorted=True)
