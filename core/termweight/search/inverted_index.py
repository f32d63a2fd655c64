"""Weights laid out by term, and the documents with the highest dot product with a query.

The search is exact but skips postings, after MaxScore (Turtle & Flood 1995). Documents are scored a
window at a time. Once k hits are known, the common terms that together can't lift a document to the
k-th score are no longer read through. They are only looked up, in bitmaps, for the documents that
the other terms leave with a chance. Terms are always added in the same order, so a score does not
depend on what was skipped.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from termweight._support.arrays import Array, FloatArray, blocks
from termweight._support.caching import Caching
from termweight._support.compiled import at, int64, kernel
from termweight._support.threads import run
from termweight.statistics.sparse import SparseRows

# A term in this share of the documents gets a bitmap, so that its postings can be skipped.
_COMMON_SHARE, _FEWEST_COMMON = 1 / 64, 32
# About how many postings are worth a thread.
_POSTINGS_PER_JOB = 1 << 21
_NO_OFFSETS = np.empty((0, 0))
# If a smaller share of the documents may be hits, common terms are only looked up for those.
_FEW_ALLOWED = 1 / 16

WINDOW = 1 << 12
# The first windows are short, so that there is soon a k-th score to compare with.
_FIRST_WINDOW = 1 << 7
# Bounds and scores are added up in different orders, so they may round differently.
_ROUNDING = 1e-10
# Skipping terms that could add more than this share of the k-th score leaves so many candidates
# that looking them up takes longer than reading the terms' postings.
_SKIPPED_SHARE = 0.8
# The columns of the two tables that have a row for each term of a query.
_BITMAP, _START, _CURSOR, _END = range(4)
_WEIGHT, _BOUND = range(2)


class Filter(NamedTuple):
    """Whether each document may be a hit, or empty if all may; and their rows, if few."""

    mask: Array
    few: Array

    @staticmethod
    def from_mask(mask: Array) -> Filter:
        are_few = np.count_nonzero(mask) < _FEW_ALLOWED * len(mask)
        return Filter(mask, mask.nonzero()[0] if are_few else np.empty(0, np.intp))


EVERY_DOCUMENT = Filter.from_mask(np.empty(0, bool))


class Hits(NamedTuple):
    """Each query's best rows and their scores, best first, and then -1 and 0."""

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
        among: Filter = EVERY_DOCUMENT,
    ) -> Hits:
        """`queries` has a row of float64 weights for each query. A score of 0 is no hit.

        `offsets`, of shape (n_queries, n_documents), are added to the scores. `among` says which
        documents may be hits.
        """
        if queries.n_columns != len(self.postings):
            raise ValueError(f"Expected {len(self.postings)} columns, not {queries.n_columns}.")
        if offsets.size and offsets.shape != (len(queries), self.n_documents):
            raise ValueError(f"The offsets have the wrong shape, {offsets.shape}.")
        if len(among.mask) not in (0, self.n_documents):
            raise ValueError(f"The mask has the wrong length, {len(among.mask)}.")
        shape, tables = (len(queries), k), self._tables
        indices, scores = np.empty(shape, np.int64), np.empty(shape)

        def answer(span: tuple[int, int]) -> None:
            rows = slice(*span)
            indptr = queries.indptr[span[0] : span[1] + 1]
            room = int(indptr[-1] - indptr[0]) + 1
            is_finite = top_k(
                *(indptr, queries.indices, queries.data, offsets[rows], *among),
                *(*tables, self.n_documents),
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
        return Hits(indices, scores)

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


@kernel
def summarise_postings(
    indptr: Array,
    documents: Array,
    weights: Array,
    bitmap_rows: Array,
    bitmaps: Array,
    extremes: Array,
) -> None:
    """Find each term's least and greatest weight, counting 0, and fill the zeroed bitmaps.

    A word of a bitmap has a bit for each of 32 documents, under the number of postings before them.
    """
    for term in range(len(bitmap_rows)):
        least = greatest = 0.0
        for i in range(indptr[term], indptr[term + 1]):
            weight = weights[at(i)]
            least = weight if weight < least else least
            greatest = weight if weight > greatest else greatest
        extremes[term, 0], extremes[term, 1] = least, greatest
        if bitmap_rows[term] >= 0:
            row, word, bits = bitmap_rows[term], -1, 0
            for i in range(indptr[term], indptr[term + 1]):
                document, rank = int64(documents[at(i)]), i - indptr[term]
                bits = bits if document >> 5 == word else rank << 32
                word, bits = document >> 5, bits | 1 << (document & 31)
                bitmaps[at(row), at(word)] = bits


@kernel
def top_k(
    query_indptr: Array,
    query_terms: Array,
    query_weights: Array,
    offsets: Array,
    among: Array,
    few: Array,
    indptr: Array,
    documents: Array,
    weights: Array,
    bitmap_rows: Array,
    bitmaps: Array,
    extremes: Array,
    n_documents: int,
    cursors: Array,
    factors: Array,
    candidates: Array,
    partial: Array,
    totals: Array,
    hits: Array,
    scores: Array,
) -> bool:
    """Fill a row of `hits` and `scores` for each query. Returns False if a score could overflow.

    `offsets` is empty, or has a row for each query with what each document's score starts from.
    `among` is empty, or says which documents may be hits, and `few` lists them if they are few.
    """
    k = hits.shape[1] if hits.shape[1] < n_documents else n_documents
    for i in range(WINDOW):
        totals[i] = 0.0
    for query in range(len(hits)):
        first, n_terms = query_indptr[query], query_indptr[query + 1] - query_indptr[query]

        # Rare terms come first, then common ones by the most that they can add.
        n_rare, n_common, largest = 0, 0, 0.0
        for i in range(first, first + n_terms):
            term, weight = at(query_terms[i]), query_weights[i]
            largest += abs(weight) * (extremes[term, 1] - extremes[term, 0])
            is_rare = bitmap_rows[term] < 0 or len(offsets) > 0
            t = n_rare if is_rare else n_terms - 1 - n_common
            n_rare, n_common = n_rare + is_rare, n_common + (not is_rare)
            cursors[t, _START], factors[t, _BOUND] = i, weight * extremes[term, int(weight > 0)]
        if not largest < np.inf:
            return False
        gap = n_common
        while gap > 1:
            gap = (gap + 1) // 3 if gap > 4 else 1
            for t in range(n_rare + gap, n_terms):
                i, bound, u = cursors[t, _START], factors[t, _BOUND], t
                while u - gap >= n_rare and factors[u - gap, _BOUND] < bound:
                    cursors[u, _START] = cursors[u - gap, _START]
                    factors[u, _BOUND] = factors[u - gap, _BOUND]
                    u -= gap
                cursors[u, _START], factors[u, _BOUND] = i, bound
        # From here on a term's bound is the most that it and those after it can add.
        factors[n_terms, _BOUND] = _ROUNDING * largest
        for t in range(n_terms - 1, -1, -1):
            i = cursors[t, _START]
            term = at(query_terms[i])
            cursors[t, _BITMAP], cursors[t, _END] = bitmap_rows[term], indptr[int64(term) + 1]
            cursors[t, _START] = cursors[t, _CURSOR] = indptr[term]
            factors[t, _WEIGHT] = query_weights[i]
            factors[t, _BOUND] += factors[t + 1, _BOUND]

        for i in range(hits.shape[1]):
            hits[query, i], scores[query, i] = -1, -np.inf
        low, size, n_read, n_listed = 0, _FIRST_WINDOW, n_rare if len(few) else n_terms, 0
        while low < n_documents:
            threshold = scores[query, 0]
            while n_read > n_rare and factors[n_read - 1, _BOUND] < _SKIPPED_SHARE * threshold:
                n_read -= 1
            if n_read == 0 and not len(offsets) and not len(few):
                break

            # `candidates` lists the documents that were met, unless they are many.
            n_rows = size if low + size < n_documents else n_documents - low
            high, n_met = low + n_rows, 0
            if len(offsets):
                n_met = size
                for i in range(n_rows):
                    totals[at(i)] = offsets[at(query), at(low + i)]
            for t in range(n_read):
                i, end, weight = cursors[t, _CURSOR], cursors[t, _END], factors[t, _WEIGHT]
                if n_met < size:
                    while i < end and documents[at(i)] < high:
                        row = documents[at(i)] - low
                        totals[at(row)] += weight * weights[at(i)]
                        candidates[at(n_met & WINDOW - 1)] = row
                        i, n_met = i + 1, n_met + 1
                else:
                    while i < end and documents[at(i)] < high:
                        totals[at(documents[at(i)] - low)] += weight * weights[at(i)]
                        i += 1
                cursors[t, _CURSOR] = i
            needed, n = threshold - factors[n_read, _BOUND], 0
            if len(few):
                while n_listed < len(few) and few[at(n_listed)] < high:
                    document = few[at(n_listed)]
                    candidates[at(n)], partial[at(n)] = document, totals[at(document - low)]
                    n, n_listed = n + (partial[at(n)] >= needed), n_listed + 1
                for i in range(n_rows if n_met else 0):
                    totals[at(i)] = 0.0
            elif n_met < size:
                for i in range(n_met):
                    row = candidates[at(i)]
                    total, totals[at(row)] = totals[at(row)], 0.0
                    candidates[at(n)], partial[at(n)] = low + row, total
                    n += (total >= needed) & (total != 0)
            else:
                for i in range(n_rows):
                    total, totals[at(i)] = totals[at(i)], 0.0
                    if (total >= needed) & (total != 0):
                        candidates[at(n)], partial[at(n)] = low + i, total
                        n += 1

            if len(among) and not len(few):
                n_before, n = n, 0
                for i in range(n_before):
                    candidates[at(n)], partial[at(n)] = candidates[at(i)], partial[at(i)]
                    n += among[at(candidates[at(i)])]

            for t in range(n_read, n_terms):
                bitmap, start = at(cursors[t, _BITMAP]), cursors[t, _START]
                weight, needed = factors[t, _WEIGHT], threshold - factors[t + 1, _BOUND]
                n_before, n = n, 0
                for i in range(n_before):
                    document = int64(candidates[at(i)])
                    word = bitmaps[bitmap, at(document >> 5)]
                    is_held = word >> (document & 31) & 1
                    rank = (word >> 32) + _count_bits(word & (1 << (document & 31)) - 1)
                    total = partial[at(i)] + weight * is_held * weights[at(start + rank * is_held)]
                    candidates[at(n)], partial[at(n)] = document, total
                    n += total >= needed

            for i in range(n):
                document, total = int64(candidates[at(i)]), partial[at(i)]
                if total != 0 and _is_worse(scores[query, 0], hits[query, 0], total, document):
                    _replace_worst(hits, scores, query, k, document, total)
            low, size = high, 2 * size if size < WINDOW else size

        for last in range(k - 1, 0, -1):
            document, total = hits[query, last], scores[query, last]
            hits[query, last], scores[query, last] = hits[query, 0], scores[query, 0]
            _replace_worst(hits, scores, query, last, document, total)
        for i in range(hits.shape[1]):
            scores[query, i] = scores[query, i] if hits[query, i] >= 0 else 0.0
    return True


@kernel
def _count_bits(bits: int) -> int:
    """Of a number below 2**32."""
    bits -= bits >> 1 & 0x55555555
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333)
    return (bits + (bits >> 4) & 0x0F0F0F0F) * 0x01010101 >> 24 & 0xFF


@kernel
def _is_worse(score: float, hit: int, other_score: float, other_hit: int) -> bool:
    return (score < other_score) | ((score == other_score) & (hit > other_hit))


@kernel
def _replace_worst(
    hits: Array, scores: Array, query: int, size: int, hit: int, score: float
) -> None:
    """The first `size` of the query's hits are a heap, with the worst on top."""
    row, parent = at(query), 0
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        left, right = at(child), at(child + (child + 1 < size))
        child += _is_worse(scores[row, right], hits[row, right], scores[row, left], hits[row, left])
        if not _is_worse(scores[row, at(child)], hits[row, at(child)], score, hit):
            break
        hits[row, at(parent)] = hits[row, at(child)]
        scores[row, at(parent)] = scores[row, at(child)]
        parent = child
    hits[row, at(parent)], scores[row, at(parent)] = hit, score
