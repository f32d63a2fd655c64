"""Grouping the documents that share much of their words' weight, which is the squared idf.

Misspelt words are mostly unique, and so count for little: the words that remain show the copy.
"""

import re
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray
from termweight.fitting.similar_pairs import Pairs, similar_pairs
from termweight.statistics.sparse import SparseRows
from termweight.text.vocabulary import Vocabulary


class _Criterion(NamedTuple):
    """The Jaccard similarity of near copies. It rises where they share less than `evidence`, in
    rare words, since short texts are often alike by chance or as paraphrases.

    With `containment`, what the longer text adds counts only by its logarithm. A text then matches
    its preview and a reply that quotes it, but not any text long enough to have its words.
    """

    similarity: float
    evidence: float
    containment: bool = False

    def holds(self, overlap: FloatArray, shorter: FloatArray, longer: FloatArray) -> Array:
        union = shorter + (np.log1p(longer - overlap) if self.containment else longer - overlap)
        tolerance = (1 - self.similarity) * np.minimum(overlap / self.evidence, 1)
        return (overlap > 0) & (union - overlap <= tolerance * union)


_FAINT, _LOOSE = _Criterion(0.12, 0.5, True), _Criterion(0.25, 1.25, True)
_MIDDLE, _CLOSE = _Criterion(0.35, 1, True), _Criterion(0.6, 2, True)
_STRICT = _Criterion(0.7, 3)
# The more copies a corpus has, the earlier it starts. Only large clusters enter the next round.
_ROUNDS = (_FAINT, _LOOSE, _MIDDLE, _CLOSE, _STRICT, _Criterion(0.85, 3))
# If this share of the texts have a few loose matches, chance does not explain it: they are copies.
_REPETITIVE_SHARE = 0.7
# They are also copies if this share have close matches, and these make up this much of the loose
# ones. Among paraphrases, and in threads of discussion, about two fifths or fewer are close.
_EDITED_SHARE, _CLOSE_PER_LOOSE = 0.1, 0.5
# Numbers, and words that no other document has, such as a signer's name, count for less.
_NUMBER_WEIGHT, _SINGLETON_WEIGHT = 0.04, 0.2
# The share of a large cluster that has a word if the word belongs to its common text.
_COMMON_SHARE = 0.8
# A greeting or a signature adds about this many words to the common text. More is new content.
_MOST_ADDED_WORDS = 5
# In a cluster of edits, this share of the rows lose some weight for what they add, but not much.
_EDITED_ROWS, _LOST_PER_ADDED, _MOST_LOST = 0.6, 0.05, 0.35
# A match is chance if, for both of its texts, it shares less than this much of what the best does.
_SHARE_OF_BEST = 0.7
_DIGIT = re.compile(r"\d")


def _weighted_words(counts: SparseRows, terms: list[str]) -> tuple[Any, FloatArray, Array]:
    """Which words each text has, as a boolean matrix; each word's weight; and which are numbers."""
    columns = counts.indices.copy()
    frequencies = np.bincount(columns, minlength=len(terms))
    # A common word said twice is another word than one said once, or else all long texts over a
    # small vocabulary would be alike. Such words are hashed into further columns.
    repeated = np.flatnonzero((counts.data > 1) & (2 * frequencies > len(counts))[columns])
    n_further = 2 * len(repeated) + 1
    hashed = columns[repeated] * np.int64(1_000_003) + counts.data[repeated].astype(np.int64)
    further = len(terms) + hashed % n_further
    is_number = np.zeros(len(terms) + n_further, bool)
    is_rare = frequencies <= 2
    mixed = np.flatnonzero(~np.fromiter(map(str.isalpha, terms), bool, len(terms)))
    # A word such as "mp3" or "w12" counts as a number only if it is rare, as a reference is.
    is_number[mixed] = [
        bool((_DIGIT.search if rare else _DIGIT.match)(terms[column]))
        for column, rare in zip(mixed.tolist(), is_rare[mixed].tolist(), strict=True)
    ]
    is_number[further] = is_number[columns[repeated]]
    columns[repeated] = further
    frequencies = np.bincount(columns, minlength=len(is_number))
    # In units of the rarest word.
    idf = 1 - np.log(frequencies.clip(1, len(counts))) / np.log(len(counts) + 1)
    shape = len(counts), len(is_number)
    words = sp.csr_array((np.ones(len(columns), bool), columns, counts.indptr), shape)
    factors = np.select([is_number, frequencies == 1], [_NUMBER_WEIGHT, _SINGLETON_WEIGHT], 1)
    return words, factors * idf**2, is_number


def near_copies(counts: SparseRows, terms: Vocabulary, terms_per_word: int = 1) -> Array:
    """The first row of each row's group.

    A small cluster of similar rows is a group. A large one may be a recurring text, a template or
    a chain. Its rows that add little to its common text are a group; the others are compared again
    without that text.
    """
    words, weights, is_number = _weighted_words(counts, terms.spans.strings())
    weights, rows = weights / terms_per_word, np.arange(len(counts))
    leaders = rows.copy()
    small, giant = np.clip(len(rows) // 20, [2, 12], [12, 100])
    pairs = _best_matches(words, weights)
    first_round = _first_round(pairs, len(rows), giant)
    for number, criterion in enumerate(_ROUNDS[_ROUNDS.index(first_round) :]):
        pairs = _best_matches(words, weights) if number else pairs
        clusters = _clusters(pairs, len(rows), criterion)
        is_small = np.bincount(clusters)[clusters] <= small
        # Where copies are rare, close matches only show the templates.
        shows_copies = number > 0 or first_round is not _CLOSE
        groups = clusters if shows_copies else _clusters(pairs, len(rows), _STRICT)
        leaders[rows[is_small]] = rows[groups[is_small]]
        if is_small.all():
            break
        rows, words = rows[~is_small], words[~is_small]
        clusters = np.unique(clusters[~is_small], return_inverse=True)[1]
        sizes = np.bincount(clusters)
        shares = _shares_with_word(words, clusters, sizes)
        common = shares >= _COMMON_SHARE
        added = words > common[clusters]
        own_weight, common_weight = words @ weights, (common @ weights)[clusters]
        n_added = added @ (~is_number / terms_per_word)
        allowed = np.where(sizes > giant, 0.25, _MOST_ADDED_WORDS)
        recurs = np.bincount(clusters, n_added) <= allowed * sizes
        is_copy = recurs[clusters] & (n_added <= 2 * allowed[clusters])
        is_copy &= criterion.holds(own_weight - added @ weights, common_weight, own_weight)
        is_edit = _are_edits(words, weights, shares, clusters, sizes)
        is_copy |= is_edit & (sizes <= len(leaders) // 8)[clusters]
        _, first, inverse = np.unique(clusters[is_copy], return_index=True, return_inverse=True)
        leaders[rows[is_copy]] = rows[is_copy][first][inverse]
        rows, words = rows[~is_copy], added[~is_copy]
        if len(rows) < 2:
            break
    return leaders


def _first_round(pairs: Pairs, n_rows: int, giant: int) -> _Criterion:
    def matched_share(criterion: _Criterion) -> float:
        sizes = np.bincount(_clusters(pairs, n_rows, criterion))
        return float(sizes[(sizes > 1) & (sizes <= giant)].sum() / n_rows)

    loose, close = matched_share(_LOOSE), matched_share(_CLOSE)
    if loose >= _REPETITIVE_SHARE:
        return _FAINT
    return _MIDDLE if close >= max(_EDITED_SHARE, _CLOSE_PER_LOOSE * loose) else _CLOSE


def _shares_with_word(words: Any, clusters: Array, sizes: Array) -> Any:
    """The share of each cluster's rows that have each word."""
    return sp.csr_array((1 / sizes[clusters], (clusters, np.arange(len(clusters))))) @ words


def _are_edits(
    words: Any, weights: FloatArray, shares: Any, clusters: Array, sizes: Array
) -> Array:
    """Whether each row is one of many edits of a text, as augmenting a corpus makes them.

    An edit loses a few of the words that half of its cluster has. Filling in a template loses none.
    """
    originals = (shares >= 0.5)[clusters]
    whole, lost, added = (
        each @ weights for each in (originals, originals > words, words > originals)
    )
    most_lose = np.bincount(clusters, lost > _LOST_PER_ADDED * added) > _EDITED_ROWS * sizes
    lose_little = np.bincount(clusters, lost - _MOST_LOST * whole) < 0
    return np.asarray((most_lose & lose_little)[clusters] & (lost < 2 * _MOST_LOST * whole))


def _best_matches(words: Any, weights: FloatArray) -> Pairs:
    """The pairs that share nearly as much as the best match of one of their rows does."""
    pairs, best = similar_pairs(words, weights), np.zeros(words.shape[0])
    for rows in (pairs.left, pairs.right):
        np.maximum.at(best, rows, pairs.overlap)
    least = _SHARE_OF_BEST * np.minimum(best[pairs.left], best[pairs.right])
    kept = np.flatnonzero((pairs.overlap >= least) & _FAINT.holds(*pairs[2:]))
    return Pairs(*(each[kept] for each in pairs))


def _clusters(pairs: Pairs, n_rows: int, criterion: _Criterion) -> Array:
    """The first row of each row's connected component.

    SciPy's search takes longer to import, and to check its input, than this takes to run.
    """
    is_linked = criterion.holds(*pairs[2:])
    left, right, firsts = pairs.left[is_linked], pairs.right[is_linked], np.arange(n_rows)
    while (apart := firsts[left] != firsts[right]).any():
        left, right = firsts[left[apart]], firsts[right[apart]]
        np.minimum.at(firsts, np.maximum(left, right), np.minimum(left, right))
        while (firsts[firsts] != firsts).any():
            firsts = firsts[firsts]
    return firsts
