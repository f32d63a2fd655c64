"""Finding the documents that are copies, or near copies, of one another.

Two documents are near copies if they share much of their words' weight, which is the squared idf.
Misspelt words are mostly unique, and so count for little: the words that remain show the copy.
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
_LONGEST_SHORT_TEXT = 120
# A pair is measured if its votes come to this share of the shorter text's weight.
_LEAST_VOTES = 0.06
# A match is chance if, for both of its texts, it shares less than this much of what the best does.
_SHARE_OF_BEST = 0.7
_N_HASHES = 2
_CELLS_PER_BLOCK = 1 << 20
_DIGIT = re.compile(r"\d")


def duplicate_groups(documents: Sequence[Any]) -> Array:
    """Give copies and near copies of a document the same number.

    Copies may differ in case, spacing and punctuation, and by a small share of their words. Where
    copies are common, they may also be misspelt, cut short or quoted. Texts that share only a
    template stay apart. So do blank texts, which hold nothing to memorise.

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
    columns = counts.indices.copy()
    frequencies = np.bincount(columns, minlength=len(terms))
    # A common word said twice is another word than one said once, or else all long texts over a
    # small vocabulary would be alike. Such words are hashed into further columns.
    repeated = np.flatnonzero((counts.data > 1) & (2 * frequencies > len(texts))[columns])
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
    idf = 1 - np.log(frequencies.clip(1, len(texts))) / np.log(len(texts) + 1)
    shape = len(texts), len(is_number)
    words = sp.csr_array((np.ones(len(columns), bool), columns, counts.indptr), shape)
    factors = np.select([is_number, frequencies == 1], [_NUMBER_WEIGHT, _SINGLETON_WEIGHT], 1)
    return words, factors * idf**2, is_number


def _near_copies(words: Any, weights: FloatArray, is_number: Array) -> Array:
    """The first row of each row's group.

    A small cluster of similar rows is a group. A large one may be a recurring text, a template or
    a chain. Its rows that add little to its common text are a group; the others are compared again
    without that text.
    """
    rows = np.arange(words.shape[0])
    leaders = rows.copy()
    small, giant = np.clip(len(rows) // 20, [2, 12], [12, 100])
    pairs = _measured_pairs(words, weights)
    first_round = _first_round(pairs, len(rows), giant)
    for number, criterion in enumerate(_ROUNDS[_ROUNDS.index(first_round) :]):
        pairs = _measured_pairs(words, weights) if number else pairs
        clusters = pairs.clusters(len(rows), criterion)
        is_small = np.bincount(clusters)[clusters] <= small
        # Where copies are rare, close matches only show the templates.
        shows_copies = number > 0 or first_round is not _CLOSE
        groups = clusters if shows_copies else pairs.clusters(len(rows), _STRICT)
        leaders[rows[is_small]] = rows[groups[is_small]]
        if is_small.all():
            break
        rows, words = rows[~is_small], words[~is_small]
        clusters = np.unique(clusters[~is_small], return_inverse=True)[1]
        sizes = np.bincount(clusters)
        common, added = _common_text(words, clusters)
        own_weight, common_weight = words @ weights, (common @ weights)[clusters]
        n_added = added @ (~is_number).astype(float)
        allowed = np.where(sizes > giant, 0.25, _MOST_ADDED_WORDS)
        recurs = np.bincount(clusters, n_added) <= allowed * sizes
        is_copy = recurs[clusters] & (n_added <= 2 * allowed[clusters])
        is_copy &= criterion.holds(own_weight - added @ weights, common_weight, own_weight)
        _, first, inverse = np.unique(clusters[is_copy], return_index=True, return_inverse=True)
        leaders[rows[is_copy]] = rows[is_copy][first][inverse]
        rows, words = rows[~is_copy], added[~is_copy]
        if len(rows) < 2:
            break
    return leaders


def _first_round(pairs: _Pairs, n_rows: int, giant: int) -> _Criterion:
    loose, close = (pairs.matched_share(n_rows, each, giant) for each in (_LOOSE, _CLOSE))
    if loose >= _REPETITIVE_SHARE:
        return _FAINT
    return _MIDDLE if close >= max(_EDITED_SHARE, _CLOSE_PER_LOOSE * loose) else _CLOSE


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
    shorter: FloatArray
    longer: FloatArray

    def clusters(self, n_rows: int, criterion: _Criterion) -> Array:
        """The first row of each row's connected component."""
        is_linked = criterion.holds(self.overlap, self.shorter, self.longer)
        linked = np.flatnonzero(is_linked & self.is_near_best(n_rows))
        if not len(linked):
            return np.arange(n_rows)
        from scipy.sparse.csgraph import connected_components  # slow to import

        cells = np.ones(len(linked), bool), (self.left[linked], self.right[linked])
        components = connected_components(sp.csr_matrix(cells, (n_rows, n_rows)), False)[1]
        return np.asarray(np.unique(components, return_index=True)[1][components])

    def is_near_best(self, n_rows: int) -> Array:
        """Whether a pair shares nearly as much as the best match of one of its rows does."""
        best = np.zeros(n_rows)
        for rows in (self.left, self.right):
            np.maximum.at(best, rows, self.overlap)
        return self.overlap >= _SHARE_OF_BEST * np.minimum(best[self.left], best[self.right])

    def matched_share(self, n_rows: int, criterion: _Criterion, most: int) -> float:
        """The share of the rows that are in clusters of from 2 to `most` rows."""
        clusters = self.clusters(n_rows, criterion)
        sizes = np.bincount(clusters)[clusters]
        return float(np.mean((sizes > 1) & (sizes <= most)))


def _measured_pairs(words: Any, weights: FloatArray) -> _Pairs:
    """Pairs that may be alike, with the weight that they share and that each has."""
    # A word of one document matches nothing, so it is left out of the search, but not the totals.
    shared = np.flatnonzero(np.bincount(words.indices, minlength=len(weights)) > 1)
    totals, words, weights = words @ weights, words[:, shared], weights[shared]
    rows = np.flatnonzero(np.diff(words.indptr))
    if len(rows) < 2:
        return _Pairs(rows[:0], rows[:0], totals[:0], totals[:0], totals[:0])
    rows = rows[_similar_together(words[rows], weights)]
    words, totals = words[rows], totals[rows]
    left, right = _candidates(words, weights, totals)
    overlap, lengths = np.empty(len(left)), np.diff(words.indptr)
    costs = np.concatenate([[0], (lengths[left] + lengths[right]).cumsum()])
    for start, stop in blocks(costs, _CELLS_PER_BLOCK):
        overlap[start:stop] = words[left[start:stop]].multiply(words[right[start:stop]]) @ weights
    shorter, longer = np.sort([totals[left], totals[right]], axis=0)
    return _Pairs(rows[left], rows[right], overlap, shorter, longer)


def _similar_together(words: Any, weights: FloatArray) -> Array:
    """An order of the rows by their weighted MinHashes, in which copies tend to be neighbours."""
    draws = np.random.default_rng(0).standard_exponential((_N_HASHES, len(weights))) / weights
    hashes = [np.minimum.reduceat(each[words.indices], words.indptr[:-1]) for each in draws]
    # Among rows that a template gives the same hashes, copies then still stand together.
    return np.lexsort([(words @ weights).astype(np.float32), *hashes])


def _candidates(words: Any, weights: FloatArray, totals: FloatArray) -> tuple[Array, Array]:
    """Each word votes for the pairs that are neighbours among its rows. These have enough votes."""
    by_word = words.tocsc()
    votes = np.repeat(weights.astype(np.float32), np.diff(by_word.indptr))
    votes[by_word.indptr[1:] - 1] = 0
    cells = votes[:-1], (by_word.indices[:-1], by_word.indices[1:])
    pairs = sp.coo_array(cells, (len(totals),) * 2).tocsr().tocoo()  # adds up each pair's votes
    enough = pairs.data >= _LEAST_VOTES * np.minimum(totals[pairs.row], totals[pairs.col])
    return pairs.row[enough], pairs.col[enough]
