"""Finding the documents that are copies, or near copies, of one another.

Two documents are near copies if their words, weighted by idf, have a high Jaccard similarity.
Weighted MinHash (Broder 1997; Chum, Philbin and Zisserman 2008) proposes the pairs to measure.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray, blocks
from termweight.statistics.sparse import SparseRows
from termweight.text.extractor import FeatureExtractor
from termweight.text.lexicon import Lexicon
from termweight.text.options import TextOptions


class _Criterion(NamedTuple):
    """The Jaccard similarity of near copies. It rises where they share less than `evidence`, in
    rare words, since short texts are often alike by chance or as paraphrases."""

    similarity: float
    evidence: float

    def holds(self, overlap: FloatArray, union: FloatArray) -> Array:
        tolerance = (1 - self.similarity) * np.minimum(overlap / self.evidence, 1)
        return (overlap > 0) & (union - overlap <= tolerance * union)


_LOOSE, _STRICT = _Criterion(0.5, 2), _Criterion(0.7, 5)
# Only the rows of large clusters enter the next round.
_ROUNDS = (_STRICT, _STRICT, _Criterion(0.8, 5), _Criterion(0.9, 5))
# If this share of the texts have a few loose matches, chance does not explain it: they are copies.
_REPETITIVE_SHARE = 0.75
# They are also copies if this share have strict matches, and these make up this much of the loose
# ones. Among paraphrases, as in corpora of intents, under a fifth of the loose matches are strict.
_EDITED_SHARE, _STRICT_PER_LOOSE = 0.1, 1 / 3
# Numbers, and words that no other document has, such as a signer's name, count for less.
_NUMBER_WEIGHT, _SINGLETON_WEIGHT = 0.04, 0.2
# The share of a large cluster that has a word if the word belongs to its common text.
_COMMON_SHARE = 0.8
# A greeting or a signature adds about this many words to the common text. More is new content.
_MOST_ADDED_WORDS = 5
_LONGEST_SHORT_TEXT = 120
_N_HASHES = 12
_CELLS_PER_BLOCK = 1 << 20
_DIGIT = re.compile(r"\d")


def duplicate_groups(documents: Sequence[Any]) -> Array:
    """Give copies and near copies of a document the same number.

    Copies may differ in case, spacing and punctuation, and by a small share of their words. Texts
    that share only a template stay apart. So do blank texts, which hold nothing to memorise.

    Parameters
    ----------
    documents : strings or lists of tokens. Other objects are grouped only if their `repr` is equal.

    Returns
    -------
    Integers of shape (documents,), from 0, in the order of each group's first row.
    """
    texts = [each if isinstance(each, str) else _joined_tokens(each) for each in documents]
    first: dict[str | int, int] = {}
    keys = _exact_keys(documents, texts)
    originals = np.array([first.setdefault(key or row, row) for row, key in enumerate(keys)], int)
    distinct, groups = np.unique(originals, return_inverse=True)
    if len(distinct) < 2:
        return groups
    leaders = _near_copies(*_weighted_words([texts[row] for row in distinct.tolist()]))
    return np.unique(leaders, return_inverse=True)[1][groups]


def _joined_tokens(document: Any) -> str:
    return " ".join(map(str, document)) if _is_tokens(document) else ""


def _is_tokens(document: Any) -> bool:
    return isinstance(document, list | tuple | np.ndarray)


def _exact_keys(documents: Sequence[Any], texts: list[str]) -> list[str]:
    """A short text loses its case, spaces and punctuation, as one split word is much of it."""
    keys = [
        text.strip() if text or isinstance(each, str) or _is_tokens(each) else repr(each)
        for each, text in zip(documents, texts, strict=True)
    ]
    short = [row for row, key in enumerate(keys) if len(key) <= _LONGEST_SHORT_TEXT]
    step = _CELLS_PER_BLOCK // _LONGEST_SHORT_TEXT
    for start in range(0, len(short), step):
        rows = short[start : start + step]
        for row, key in zip(rows, _squeezed([keys[row] for row in rows]), strict=True):
            keys[row] = key or keys[row]
    return keys


def _squeezed(texts: list[str]) -> list[str]:
    folded = [unicodedata.normalize("NFKC", text).casefold().replace("\0", "") for text in texts]
    codes = np.frombuffer("\0".join(folded).encode("utf-32-le", "surrogatepass"), np.uint32)
    is_kept = np.bincount(codes, minlength=1) > 0
    for code in np.flatnonzero(is_kept).tolist():
        is_kept[code] = not (chr(code).isspace() or unicodedata.category(chr(code))[0] == "P")
    return codes[is_kept[codes]].tobytes().decode("utf-32-le", "surrogatepass").split("\0")


def _weighted_words(texts: list[str]) -> tuple[Any, FloatArray, Array]:
    """Which words each text has, as a boolean matrix; each word's weight; and which are numbers."""
    lexicon = Lexicon()
    # On one thread, the words are always numbered in the same order.
    parts = FeatureExtractor.from_options(TextOptions()).count_batches(texts, lexicon, True, 1)
    counts = SparseRows.stack(list(chain.from_iterable(parts)), len(lexicon))
    terms = lexicon.spans().strings()
    columns, repeated = counts.indices.copy(), np.flatnonzero(counts.data > 1)
    # A word said twice is another word than one said once, or else all long texts over a small
    # vocabulary would be alike. Such words are hashed into further columns.
    n_further = 2 * len(repeated) + 1
    hashed = columns[repeated] * np.int64(1_000_003) + counts.data[repeated].astype(np.int64)
    further = len(terms) + hashed % n_further
    is_number = np.zeros(len(terms) + n_further, bool)
    is_rare = np.bincount(columns, minlength=len(terms)) <= 2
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
    idf = 1 - np.log(frequencies.clip(1, len(texts))) / np.log(len(texts) + 1)
    shape = len(texts), len(is_number)
    words = sp.csr_array((np.ones(len(columns), bool), columns, counts.indptr), shape)
    factors = np.select([is_number, frequencies == 1], [_NUMBER_WEIGHT, _SINGLETON_WEIGHT], 1)
    return words, factors * idf, is_number


def _near_copies(words: Any, weights: FloatArray, is_number: Array) -> Array:
    """The first row of each row's group.

    A small cluster of similar rows is a group. A large one may be a recurring text, a template or
    a chain. Its rows that add little to its common text are a group; the others are compared again
    without that text.
    """
    rows = np.arange(words.shape[0])
    leaders = rows.copy()
    small, giant = np.clip(len(rows) // 20, [2, 12], [12, 100])
    pairs = _measured_pairs(words, weights, _LOOSE)
    loose, strict = (pairs.matched_share(len(rows), each, giant) for each in (_LOOSE, _STRICT))
    is_edited = strict >= max(_EDITED_SHARE, _STRICT_PER_LOOSE * loose)
    is_repetitive = is_edited or loose >= _REPETITIVE_SHARE
    for number, criterion in enumerate((_LOOSE, *_ROUNDS) if is_repetitive else _ROUNDS):
        pairs = _measured_pairs(words, weights, criterion) if number else pairs
        clusters = pairs.clusters(len(rows), criterion)
        is_small = np.bincount(clusters)[clusters] <= small
        leaders[rows[is_small]] = rows[clusters[is_small]]
        if is_small.all():
            break
        rows, words = rows[~is_small], words[~is_small]
        clusters = np.unique(clusters[~is_small], return_inverse=True)[1]
        sizes = np.bincount(clusters)
        common, added = _common_text(words, clusters)
        own_weight, added_weight = words @ weights, added @ weights
        union = (common @ weights)[clusters] + added_weight
        n_added = added @ (~is_number).astype(float)
        allowed = np.where(sizes > giant, 0.25, _MOST_ADDED_WORDS)
        recurs = np.bincount(clusters, n_added) <= allowed * sizes
        is_copy = recurs[clusters] & (n_added <= 2 * allowed[clusters])
        is_copy &= criterion.holds(own_weight - added_weight, union)
        _, first, inverse = np.unique(clusters[is_copy], return_index=True, return_inverse=True)
        leaders[rows[is_copy]] = rows[is_copy][first][inverse]
        rows, words = rows[~is_copy], added[~is_copy]
        if len(rows) < 2:
            break
    return leaders


def _common_text(words: Any, clusters: Array) -> tuple[Any, Any]:
    """The words that most of each cluster has, and each row's other words."""
    shares = 1 / np.bincount(clusters)[clusters]
    members = sp.csr_array((shares, (clusters, np.arange(len(clusters)))))
    common = (members @ words) >= _COMMON_SHARE
    return common, words > common[clusters]


class _Pairs(NamedTuple):
    left: Array
    right: Array
    overlap: FloatArray
    union: FloatArray

    def clusters(self, n_rows: int, criterion: _Criterion) -> Array:
        """The first row of each row's connected component."""
        linked = np.flatnonzero(criterion.holds(self.overlap, self.union))
        if not len(linked):
            return np.arange(n_rows)
        from scipy.sparse.csgraph import connected_components  # slow to import

        cells = np.ones(len(linked), bool), (self.left[linked], self.right[linked])
        components = connected_components(sp.csr_matrix(cells, (n_rows, n_rows)), False)[1]
        return np.asarray(np.unique(components, return_index=True)[1][components])

    def matched_share(self, n_rows: int, criterion: _Criterion, most: int) -> float:
        """The share of the rows that are in clusters of from 2 to `most` rows."""
        clusters = self.clusters(n_rows, criterion)
        sizes = np.bincount(clusters)[clusters]
        return float(np.mean((sizes > 1) & (sizes <= most)))


def _measured_pairs(words: Any, weights: FloatArray, criterion: _Criterion) -> _Pairs:
    """Pairs that may be alike. The overlap is only an upper bound where that rules a pair out."""
    # A word of one document matches nothing, so it is left out of the search, but not the union.
    shared = np.flatnonzero(np.bincount(words.indices, minlength=len(weights)) > 1)
    totals, words, weights = words @ weights, words[:, shared], weights[shared]
    shareable = words @ weights
    rows = np.flatnonzero((shareable >= criterion.similarity * totals) & (shareable > 0))
    if len(rows) < 2:
        return _Pairs(rows[:0], rows[:0], totals[:0], totals[:0])
    # Among rows that a template gives the same hashes, copies then still stand together.
    rows = rows[np.argsort(shareable[rows].astype(np.float32), kind="stable")]
    words, totals, shareable = words[rows], totals[rows], shareable[rows]
    left, right = _candidates(_min_hashes(words, weights))
    both, overlap = totals[left] + totals[right], np.minimum(shareable[left], shareable[right])
    possible = np.flatnonzero(criterion.holds(overlap, both - overlap))
    costs = np.concatenate([[0], np.diff(words.indptr)[left[possible]].cumsum()])
    for start, stop in blocks(costs, _CELLS_PER_BLOCK):
        pairs = possible[start:stop]
        overlap[pairs] = words[left[pairs]].multiply(words[right[pairs]]) @ weights
    return _Pairs(rows[left], rows[right], overlap, both - overlap)


def _min_hashes(words: Any, weights: FloatArray) -> Array:
    """Of shape (hashes, rows). Two rows agree in each with the probability of their similarity."""
    random = np.random.default_rng(0)
    hashes = np.empty((_N_HASHES, words.shape[0]), np.uint64)
    columns = words.indices.astype(np.intp)
    for row in hashes:
        # Positive floats sort as their bits do, and integers have the quicker minimum.
        draws = (random.standard_exponential(len(weights)) / weights).astype(np.float32)
        row[:] = np.minimum.reduceat(draws.view(np.int32).take(columns), words.indptr[:-1])
    return (hashes * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(48)).astype(np.uint16)


def _candidates(hashes: Array) -> tuple[Array, Array]:
    """Rows that are neighbours when sorted by some of their hashes, and that agree in many."""
    n_rows, pairs = hashes.shape[1], []
    by_row = np.ascontiguousarray(hashes.T)
    for start in range(_N_HASHES):
        # Many keys find a copy among many similar rows. One key links all of those rows.
        keys = np.array([10, 8, 5, 3, 1, 0] if start % 3 else [0])
        order = np.lexsort(hashes[(start + keys) % _N_HASHES])
        ordered = by_row[order]
        close = np.flatnonzero((ordered[1:] == ordered[:-1]).sum(axis=1) >= _N_HASHES // 3)
        one, other = order[close], order[close + 1]
        pairs.append(np.minimum(one, other) * n_rows + np.maximum(one, other))
    return np.divmod(np.unique(np.concatenate(pairs)), n_rows)
