"""The pairs of documents that may be alike, in time that is near-linear in the corpus.

The rows are put in an order in which copies tend to be neighbours. Each word of a row then votes
for the last row before it that has that word, and the pairs with enough votes are measured.
"""

from typing import Any, NamedTuple

import numpy as np

from termweight._support.arrays import Array, FloatArray, blocks, read_only
from termweight._support.compiled import at, kernel

# A pair is measured if its votes come to this share of the shorter text's weight.
_LEAST_VOTES = 0.06
_CELLS_PER_BLOCK = 1 << 18


class Pairs(NamedTuple):
    """Two rows, the weight of the words that they share, and of those that either has."""

    left: Array
    right: Array
    overlap: FloatArray
    union: FloatArray


def similar_pairs(words: Any, weights: FloatArray) -> Pairs:
    """`words` is a boolean `csr_array` of (documents, words), and `weights` are the words'."""
    indptr, indices = words.indptr.astype(np.int64), words.indices.astype(np.int32, copy=False)
    totals, order = _totals_and_order(words, weights)
    # Each cell votes once, so it makes at most one pair. Only the part that is used takes memory.
    left = np.empty(len(indices) + 1, np.int32)
    right, overlap = np.empty_like(left), np.empty(len(indices))
    scratch = np.full(len(weights), -1, np.int32), np.zeros(len(totals))
    size = _vote(indptr, read_only(indices), weights, totals, order, *scratch, left, right, overlap)
    left, right, overlap = left[:size], right[:size], overlap[:size]
    return Pairs(left, right, overlap, totals[left] + totals[right] - overlap)


def document_frequencies(words: Any) -> Array:
    """In blocks, since NumPy widens all the indices that it is given."""
    starts = range(0, words.nnz + 1, _CELLS_PER_BLOCK * 16)
    parts = (words.indices[start : start + starts.step] for start in starts)
    return np.asarray(sum(np.bincount(part, minlength=words.shape[1]) for part in parts))


def _totals_and_order(words: Any, weights: FloatArray) -> tuple[FloatArray, Array]:
    """Each row's weight; and the rows that are not empty, by their weighted MinHash."""
    # A word of one document matches nothing.
    is_shared = document_frequencies(words) > 1
    draws = np.random.default_rng(0).standard_exponential(len(weights)) / weights
    draws[~is_shared] = np.inf
    of_shared, parts = weights * is_shared, []
    for start, stop in blocks(words.indptr, _CELLS_PER_BLOCK):
        block = words[start:stop]
        firsts = block.indptr[np.flatnonzero(np.diff(block.indptr))]
        parts.append(
            (
                block @ weights,
                block @ of_shared,
                np.minimum.reduceat(draws.take(block.indices), firsts),
            )
        )
    totals, shared, hashes = map(np.concatenate, zip(*parts, strict=True))
    rows = np.flatnonzero(np.diff(words.indptr))
    # Among rows that a template gives the same hash, copies then still stand together.
    return totals, rows[np.lexsort([shared[rows].astype(np.float32), hashes])]


@kernel
def _vote(
    indptr: Array,
    indices: Array,
    weights: Array,
    totals: Array,
    order: Array,
    last_rows: Array,
    votes: Array,
    left: Array,
    right: Array,
    overlap: Array,
) -> int:
    """Fills the last three, and returns the number of pairs. Every weight is above 0."""
    size = 0
    for position in range(len(order)):
        row, first, end = order[at(position)], size, size
        for i in range(indptr[at(row)], indptr[at(row + 1)]):
            word = at(indices[at(i)])
            other, last_rows[word] = last_rows[word], row
            if other >= 0 and other != row:
                left[at(end)] = other
                end += votes[at(other)] == 0
                votes[at(other)] += weights[word]
        for k in range(first, end):
            voted = at(left[at(k)])
            least = totals[voted] if totals[voted] < totals[at(row)] else totals[at(row)]
            if votes[voted] >= _LEAST_VOTES * least:
                shared, i = 0.0, indptr[voted]
                while i < indptr[voted + at(1)]:
                    word = at(indices[at(i)])
                    shared += weights[word] * (last_rows[word] == row)
                    i += 1
                left[at(size)], right[at(size)], overlap[at(size)] = voted, row, shared
                size += 1
            votes[voted] = 0
    return size
