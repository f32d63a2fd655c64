"""Finding the documents that are copies, or near copies, of one another."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from termweight._support.arrays import Array
from termweight._support.errors import EmptyVocabularyError
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.counted import CountedCorpus
from termweight.fitting.near_copies import near_copies
from termweight.statistics.labels import Labels
from termweight.text.options import TextOptions

# In characters.
_LONGEST_WORD, _LONGEST_SHORT_TEXT, _MOST_CHARACTERS, _NGRAM_SIZE = 30, 120, 1000, 4
_CELLS_PER_BLOCK = 1 << 20
# If this share of the texts copy another, more are likely to be hidden by misspellings.
_COPIED_SHARE = 0.25
# Similar texts are no copies if their labels get only this far from chance towards agreeing.
_MOST_AGREEMENT, _FEWEST_TO_JUDGE = 0.2, 50


def duplicate_groups(
    documents: Sequence[Any], counted: CountedCorpus | None = None, labels: Labels | None = None
) -> Array:
    """Give copies and near copies of a document the same number.

    Copies may differ in case, spacing and punctuation, and by a small share of their words. Where
    copies are common, they may also be misspelt, cut short or quoted. Texts that share only a
    template stay apart. So do blank texts, which hold nothing to memorise.

    Parameters
    ----------
    documents : strings or lists of tokens. Other objects are grouped only if their `repr` is equal.
    counted : their counts, if any are at hand. Those of the default text options save counting.
    labels : if given, near copies stay apart where their labels have nothing to do with each other.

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
    try:
        leaders = _leaders(texts, distinct, counted)
    except EmptyVocabularyError:
        return groups
    if labels is not None and _agree_by_chance(labels.take(distinct), leaders):
        return groups
    return np.unique(leaders, return_inverse=True)[1][groups]


def merged_groups(one: Array, other: Array) -> Array:
    """Rows are together if either grouping, or a chain of both, puts them together."""
    from scipy.sparse import coo_array, csgraph

    size = len(one)
    links = coo_array((np.ones(size, bool), (one, size + other)), (2 * size, 2 * size))
    components = csgraph.connected_components(links, directed=False)[1]
    return np.unique(components[one], return_inverse=True)[1]


def _leaders(texts: list[str], distinct: Array, counted: CountedCorpus | None) -> Array:
    """Among the distinct texts, the first of each one's near copies."""
    n_jobs = None if counted is None else counted.config.n_jobs
    if counted is None or counted.config.extractor.options.differences(TextOptions()):
        counted = _counted(texts, n_jobs=n_jobs)
    counts = counted.rows(distinct if len(distinct) < len(texts) else None)
    size, n_words = sum(map(len, texts)) / len(texts), counts.data.sum() / len(counts)
    if size <= _LONGEST_WORD * n_words:
        leaders = near_copies(counts, counted.terms)
        are_copied = np.mean(leaders != np.arange(len(leaders))) >= _COPIED_SHARE
        if not (are_copied and _NGRAM_SIZE < size <= _LONGEST_SHORT_TEXT):
            return leaders
    # A misspelt word is too much of a short text, or of one without spaces, to be overlooked.
    pieces = [f" {texts[row][:_MOST_CHARACTERS]} " for row in distinct.tolist()]
    counted = _counted(pieces, analyzer="char", ngram_range=(_NGRAM_SIZE,) * 2, n_jobs=n_jobs)
    return near_copies(counted.counts, counted.terms, _NGRAM_SIZE)


def _counted(texts: list[str], **options: Any) -> CountedCorpus:
    return CountedCorpus.from_documents(VectorizerConfig.from_parameters(options), texts)


def _agree_by_chance(labels: Labels, leaders: Array) -> bool:
    """Copies have the same label, or have been given another. These share only a signature."""
    followers = np.flatnonzero(leaders != np.arange(len(leaders)))
    if len(followers) < _FEWEST_TO_JUDGE:
        return False
    keys = labels.membership.T @ np.random.default_rng(0).integers(2**40, size=len(labels.classes))
    chance = np.square(np.unique(keys, return_counts=True)[1] / len(keys)).sum()
    agreeing = np.mean(keys[followers] == keys[leaders[followers]])
    return bool(chance / 2 <= agreeing <= chance + _MOST_AGREEMENT * (1 - chance))


def _joined_tokens(document: Any) -> str:
    return " ".join(map(str, document)) if _is_tokens(document) else ""


def _is_tokens(document: Any) -> bool:
    return isinstance(document, list | tuple | np.ndarray)


def _exact_keys(documents: Sequence[Any], texts: list[str]) -> list[str]:
    """A short text loses its case, spaces and punctuation, as one split word is much of it."""
    keys = list(map(str.strip, texts))
    for row in (row for row, text in enumerate(texts) if not text):
        if not (isinstance(documents[row], str) or _is_tokens(documents[row])):
            keys[row] = repr(documents[row])
    short = [row for row, key in enumerate(keys) if len(key) <= _LONGEST_SHORT_TEXT]
    step = _CELLS_PER_BLOCK // _LONGEST_SHORT_TEXT
    for start in range(0, len(short), step):
        rows = short[start : start + step]
        for row, key in zip(rows, _squeezed([keys[row] for row in rows]), strict=True):
            keys[row] = key or keys[row]
    return keys


def _squeezed(texts: list[str]) -> list[str]:
    joined = "\0".join([text.replace("\0", "") for text in texts])
    folded = unicodedata.normalize("NFKC", joined).casefold()
    codes = np.frombuffer(folded.encode("utf-32-le", "surrogatepass"), np.uint32)
    is_kept = np.bincount(codes, minlength=1) > 0
    for code in np.flatnonzero(is_kept).tolist():
        is_kept[code] = not (chr(code).isspace() or unicodedata.category(chr(code))[0] == "P")
    kept = codes.compress(is_kept.take(codes))
    return kept.tobytes().decode("utf-32-le", "surrogatepass").split("\0")
