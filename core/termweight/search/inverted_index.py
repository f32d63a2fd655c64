"""Weights laid out by term, and the documents with the highest dot product with a query."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from termweight._support.arrays import Array, FloatArray, blocks
from termweight._support.caching import Caching
from termweight._support.threads import run
from termweight.search.top_k import WINDOW, summarise_postings, top_k
from termweight.statistics.sparse import SparseRows

# A term in this share of the documents gets a bitmap, so that its postings can be skipped.
_COMMON_SHARE, _FEWEST_COMMON = 1 / 64, 32
# About how many postings are worth a thread.
_POSTINGS_PER_JOB = 1 << 21
_NO_OFFSETS = np.empty((0, 0))


class SearchResult(NamedTuple):
    """The best documents for each query, best first. Equal scores go by row.

    Attributes
    ----------
    indices : ndarray of int64 of shape (n_queries, k)
        The documents' rows. Where a query has fewer than k hits, the rest are -1.
    scores : ndarray of float64 of shape (n_queries, k)
        Their scores, and 0 past the last hit.
    """

    indices: Array
    scores: FloatArray


class InvertedIndex(Caching):
    """`postings` has a sorted row of float64 for each term, and a column for each document."""

    def __init__(self, postings: SparseRows) -> None:
        self.postings = postings

    @staticmethod
    def from_matrix(weights: Any) -> InvertedIndex:
        """From a SciPy matrix with a row for each document."""
        if weights.shape[0] >= 2**31:
            raise ValueError("An index holds at most 2**31 - 1 documents.")
        by_term = weights.tocsc()
        by_term.sum_duplicates()
        data = by_term.data.astype(np.float64, copy=False)
        postings = SparseRows(by_term.indptr, by_term.indices, data, weights.shape[0], True)
        index = InvertedIndex(postings)
        index._tables  # noqa: B018 - so that the first query is as quick as the others
        return index

    @property
    def n_documents(self) -> int:
        return self.postings.n_columns

    def search(
        self,
        queries: SparseRows,
        k: int,
        n_jobs: int | None = None,
        offsets: FloatArray = _NO_OFFSETS,
    ) -> SearchResult:
        """`queries` has a row of float64 weights for each query. A score of 0 is no hit.

        `offsets`, of shape (n_queries, n_documents), are added to the scores.
        """
        if queries.n_columns != len(self.postings):
            raise ValueError(f"Expected {len(self.postings)} columns, not {queries.n_columns}.")
        if offsets.size and offsets.shape != (len(queries), self.n_documents):
            raise ValueError(f"The offsets have the wrong shape, {offsets.shape}.")
        shape, tables = (len(queries), k), self._tables
        indices, scores = np.empty(shape, np.int64), np.empty(shape)

        def answer(span: tuple[int, int]) -> None:
            rows = slice(*span)
            indptr = queries.indptr[span[0] : span[1] + 1]
            room = int(indptr[-1] - indptr[0]) + 1
            is_finite = top_k(
                *(indptr, queries.indices, queries.data, offsets[rows], *tables, self.n_documents),
                *(np.empty((room, 4), np.int64), np.empty((room, 2))),
                *(np.empty(WINDOW + 1, np.int32), np.empty(WINDOW + 1), np.empty(WINDOW)),
                *(indices[rows], scores[rows]),
            )
            if not is_finite:
                raise ValueError("The scores overflow: the weights are too large to multiply.")

        if len(queries) == 1:
            answer((0, 1))
        else:
            lengths = self.postings.indptr[queries.indices + 1] - tables[0][queries.indices]
            work = np.append(0, lengths.cumsum())[queries.indptr]
            work += offsets.shape[1] * np.arange(len(work))
            run(answer, blocks(work, max(_POSTINGS_PER_JOB, work[-1] // 16)), n_jobs)
        return SearchResult(indices, scores)

    def weight(self, term: int, document: int) -> float:
        postings = self.postings.rows(term, term + 1)
        found = postings.indices.searchsorted(document)
        is_held = found < len(postings.indices) and postings.indices[found] == document
        return float(postings.data[found]) if is_held else 0.0

    @cached_property
    def _tables(self) -> tuple[Array, ...]:
        """What `top_k` reads."""
        arrays = self.postings.indptr, self.postings.indices, self.postings.data
        is_common = np.diff(arrays[0]) >= max(_COMMON_SHARE * self.n_documents, _FEWEST_COMMON)
        bitmap_rows = np.where(is_common, is_common.cumsum() - 1, -1).astype(np.int32)
        bitmaps = np.zeros((np.count_nonzero(is_common), self.n_documents // 32 + 1), np.int64)
        extremes = np.empty((len(self.postings), 2))
        summarise_postings(*arrays, bitmap_rows, bitmaps, extremes)
        return *arrays, bitmap_rows, bitmaps, extremes
