"""Finding the documents that are copies, or near copies, of one another.

Two texts are linked if they share 30% of their words, weighted by idf, and linked texts form a
group. If most texts are short and have a copy, or most words occur in one text only, character
4-grams link texts too. A group that is larger than a fold, or any group if the groups' labels agree
only by chance, shares just a template, and is searched again without it.
"""

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray
from termweight._support.errors import EmptyVocabularyError
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.counted import CountedCorpus
from termweight.holdout.similar_pairs import document_frequencies, similar_pairs
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows
from termweight.text.options import TextOptions

# The least weighted Jaccard similarity of near copies.
_SIMILARITY = 0.3
# Short texts are often alike by chance, so every pair counts as differing in this many rare terms.
_SMOOTHING = 4
# In characters.
_SHORT_TEXT, _NGRAM_SIZE = 200, 4
_MAJORITY = 0.5
# A group of more than one text in this many would not fit into a fold.
_FOLDS = 5
# Labels with a lower Cohen's kappa agree only by chance ("slight": Landis and Koch, 1977).
_LEAST_KAPPA = 0.2

_NOT_ASCII_OR_WORD = re.compile(r"[^\x00-\x7f\w]")


def _is_separator(character: str) -> bool:
    return character.isspace() or unicodedata.category(character).startswith("P")


_ASCII_SEPARATORS = "".join(filter(_is_separator, string.printable)).encode()


def duplicate_groups(
    documents: Sequence[Any], counted: CountedCorpus | None = None, labels: Labels | None = None
) -> Array:
    """Give copies and near copies of a document the same number.

    Blank texts stay apart, since they hold nothing to memorise.

    Parameters
    ----------
    documents : strings or lists of tokens. Other objects are grouped only if their `repr` is equal.
    counted : their counts, if any are at hand. Those of the default text options save counting.
    labels : if given, near copies stay apart where their labels have nothing to do with each other.

    Returns
    -------
    Integers of shape (documents,), from 0, in the order of each group's first row.
    """
    texts = list(map(_as_text, documents))
    first: dict[str | int, int] = {}
    keys = exact_keys(documents)
    originals = np.array([first.setdefault(key or row, row) for row, key in enumerate(keys)], int)
    distinct, groups = np.unique(originals, return_inverse=True)
    if len(distinct) <= 1:
        return groups
    labels = None if labels is None else labels.take(distinct)
    try:
        leaders = _near_copies(texts, distinct, counted, labels)
    except EmptyVocabularyError:
        return groups
    return np.unique(leaders, return_inverse=True)[1][groups]


def merged_groups(one: Array, other: Array) -> Array:
    """Rows are together if either grouping, or a chain of both, puts them together."""
    size = len(one)
    leaders = _components(one, size + other, size + size)
    return np.unique(leaders[one], return_inverse=True)[1]


def _near_copies(
    texts: list[str], rows: Array, counted: CountedCorpus | None, labels: Labels | None
) -> Array:
    """For each of these rows, its leader: the position in `rows` of the first of its group."""
    n_jobs = None if counted is None else counted.config.n_jobs
    if counted is None or counted.config.extractor.options.differences(TextOptions()):
        counted = _counted(texts, n_jobs=n_jobs)
    words = counted.rows(rows if len(rows) < len(texts) else None)
    by_words = _groups_by_terms(words, labels)
    if not _needs_characters(texts, words, by_words):
        return by_words
    padded, sizes = [f" {texts[row]} " for row in rows.tolist()], (_NGRAM_SIZE, _NGRAM_SIZE)
    ngrams = _counted(padded, analyzer="char", ngram_range=sizes, n_jobs=n_jobs).counts
    return _components(by_words, _groups_by_terms(ngrams, labels), len(rows))[by_words]


def _needs_characters(texts: list[str], words: SparseRows, leaders: Array) -> bool:
    """Words miss copies that have no spaces, and short ones with a few misspellings.

    Characters cost more and also link paraphrases, so they are used only on signs of such copies.
    """
    if np.count_nonzero(np.bincount(words.indices) == 1) > _MAJORITY * len(words.indices):
        return True
    have_copies = np.mean(_group_sizes(leaders) > 1) > _MAJORITY
    return bool(have_copies and np.median(list(map(len, texts))) <= _SHORT_TEXT)


def _counted(texts: list[str], **options: Any) -> CountedCorpus:
    return CountedCorpus.from_documents(VectorizerConfig.from_parameters(options), texts)


def _groups_by_terms(counts: SparseRows, labels: Labels | None) -> Array:
    """Each row's leader."""
    size, present = len(counts), np.ones(len(counts.indices), bool)
    terms = SparseRows(counts.indptr, counts.indices, present, counts.n_columns).to_scipy()
    frequencies = document_frequencies(terms)
    # A term of one text, such as a name, a ticket number or a misspelling, counts only as much as
    # a common word: a model cannot carry it over to another text. The largest idf is scaled to 1.
    idf = np.where(frequencies > 1, np.log((size + 1) / frequencies.clip(1)), 1) / np.log(size + 1)
    leaders = _linked(terms, idf)
    rows = np.flatnonzero(_are_templates(leaders, labels))
    if len(rows):
        leaders[rows] = rows[_linked(_without_templates(terms[rows], leaders[rows]), idf)]
        # What is still too large is a chain, in which each text resembles only the next.
        leaders = np.where(_are_too_large(leaders), np.arange(size), leaders)
    return leaders


def _linked(terms: Any, idf: FloatArray) -> Array:
    pairs = similar_pairs(terms, idf)
    is_linked = pairs.overlap >= _SIMILARITY * (pairs.union + _SMOOTHING)
    return _components(pairs.left[is_linked], pairs.right[is_linked], terms.shape[0])


def _components(left: Array, right: Array, size: int) -> Array:
    """The first node of each node's connected component, given the two ends of every edge."""
    if not len(left):
        return np.arange(size)
    # Imported late, since it would add much to the time of a small `termweight train`.
    from scipy.sparse.csgraph import connected_components

    edges = sp.coo_array((np.ones(len(left), bool), (left, right)), (size, size))
    components = connected_components(edges, directed=False)[1]
    return np.asarray(np.unique(components, return_index=True)[1][components])


def _group_sizes(leaders: Array) -> Array:
    return np.bincount(leaders)[leaders]


def _are_too_large(leaders: Array) -> Array:
    """With so few texts that a fold holds hardly any, a handful may still be copies."""
    return _group_sizes(leaders) > max(len(leaders) / _FOLDS, _FOLDS)


def _are_templates(leaders: Array, labels: Labels | None) -> Array:
    """Whether each row's group shares just a banner, a signature or a form."""
    if labels is not None and _agree_by_chance(labels, leaders):
        return _group_sizes(leaders) > 1
    return _are_too_large(leaders)


def _agree_by_chance(labels: Labels, leaders: Array) -> bool:
    """Copies agree far more often than chance or, if they were relabelled, far less often."""
    followers = np.flatnonzero(leaders != np.arange(len(leaders)))
    if not len(followers):
        return False
    # Rows have the same key if they have the same set of labels.
    keys = labels.membership.T @ np.random.default_rng(0).random(len(labels.classes))
    chance = np.square(np.unique(keys, return_counts=True)[1] / len(keys)).sum()
    agreeing = np.mean(keys[followers] == keys[leaders[followers]])
    return bool(_MAJORITY * chance <= agreeing < chance + _LEAST_KAPPA * (1 - chance))


def _without_templates(terms: Any, leaders: Array) -> Any:
    """Each row loses the terms that most of its group has."""
    means = sp.csr_array((1 / _group_sizes(leaders), (leaders, np.arange(len(leaders)))))
    return terms > (means @ terms > _MAJORITY)[leaders]


def _as_text(document: Any) -> str:
    if isinstance(document, str):
        return document
    return " ".join(map(str, document)) if _is_tokens(document) else ""


def _is_tokens(document: Any) -> bool:
    return isinstance(document, list | tuple | np.ndarray)


def exact_keys(documents: Sequence[Any]) -> Iterator[str]:
    return map(_exact_key, documents, map(_as_text, documents), strict=True)


def _exact_key(document: Any, text: str) -> str:
    """Equal for exact copies. Short texts, which may have too few words to link, are normalised."""
    if not (text or isinstance(document, str) or _is_tokens(document)):
        return repr(document)
    text = text.strip()
    return (_normalised(text) or text) if len(text) <= _SHORT_TEXT else text


def _normalised(text: str) -> str:
    """Without case, spaces and punctuation. Bytes are deleted much faster than characters."""
    text = unicodedata.normalize("NFKC", text).casefold()
    if not text.isascii():
        for character in filter(_is_separator, set(_NOT_ASCII_OR_WORD.findall(text))):
            text = text.replace(character, "")
    kept = text.encode("utf-8", "surrogatepass").translate(None, _ASCII_SEPARATORS)
    return kept.decode("utf-8", "surrogatepass")
