"""`keywords`: count the terms once, score those that each group uses, and list the best."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, overload

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array
from termweight._support.compiled import at, kernel
from termweight._support.errors import check_whole
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.counted import CountedCorpus
from termweight.fitting.state import VectorizerState
from termweight.key_terms.phrases import PhraseAnalyzer, stemmed, without_parts, word_counts
from termweight.schemes.cell_weights import cell_weights
from termweight.schemes.grammar import parse, parse_ranking
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.schemes.weighting import weighted_matrix
from termweight.statistics.corpus import tell_documents_apart
from termweight.statistics.labels import Labels, as_labels
from termweight.statistics.sparse import SparseRows
from termweight.text.documents import as_documents
from termweight.text.vocabulary import Vocabulary

DEFAULT_FACTOR = "signed_ig"
# Single letters are mostly what an apostrophe leaves behind.
_WORD_DEFAULTS = {"stop_words": "function_words", "min_length": 2}

type Ranked = list[tuple[str, float]]


@overload
def keywords(
    documents: Iterable[str], groups: None = None, n: int = 10, **options: Any
) -> list[Ranked]: ...
@overload
def keywords(
    documents: Iterable[str], groups: Iterable[Any], n: int = 10, **options: Any
) -> dict[Any, Ranked]: ...
def keywords(
    documents: Iterable[str],
    groups: Iterable[Any] | None = None,
    n: int = 10,
    *,
    factor: str | Scheme | None = None,
    scheme: str | Scheme | None = None,
    **options: Any,
) -> dict[Any, Ranked] | list[Ranked]:
    """Find the terms that mark each group of documents, or each document.

    Parameters
    ----------
    documents : iterable of str
    groups : labels, default=None
        Each document's class or cluster, or a collection of them.
    n : int, default=10
        The most keywords in a list.
    factor : str or Scheme, default=None
        Rank by this global factor alone. The default for several groups is "signed_ig".
    scheme : str or Scheme, default=None
        Rank by the mean weight under this scheme instead. The default for documents, or one
        group, is "sublinear_tf*smooth_idf".
    **options
        As for `TermVectorizer`, but with ``stop_words="function_words"`` and ``min_length=2``.

    Returns
    -------
    dict or list
        Each group's (term, score) pairs, best first; without groups, a list of each document's.
    """
    check_whole("n", n)
    if factor is not None and scheme is not None:
        raise ValueError("Give a factor or a scheme, not both.")
    if "pos_label" in options:
        raise TypeError("keywords takes no pos_label: each group is scored against the rest.")
    texts, labels = list(as_documents(documents)), None if groups is None else as_labels(groups)
    if labels is not None:
        labels.check_length(len(texts))
        can_compare = tell_documents_apart(labels.class_sizes, len(texts)).sum() > 1
        if can_compare and factor is None and scheme is None:
            factor = DEFAULT_FACTOR
    scheme = DEFAULT_SCHEME if scheme is None else scheme
    config = _config(parse(scheme) if factor is None else parse_ranking(factor), options)
    if labels is None and config.requirements().needs_labels:
        raise ValueError("A supervised factor compares groups, but the documents have none.")
    scores, terms = _scores(config, texts, labels, is_factor=factor is not None)
    scores.data[scores.data < 0] = 0
    scores.eliminate_zeros()
    analyzer = config.extractor.analyzer
    found = _listed(scores, terms, min(int(n), len(terms)), isinstance(analyzer, PhraseAnalyzer))
    if analyzer.stem_language:
        found = _respelled(found, terms, config, texts, labels)
    return found if labels is None else dict(zip(labels.classes, found, strict=True))


def _config(scheme: Scheme, options: dict[str, Any]) -> VectorizerConfig:
    reads_words = options.get("analyzer", "word") == "word"
    defaults = _WORD_DEFAULTS if reads_words else {}
    config = VectorizerConfig.from_parameters({**defaults, **options, "scheme": scheme})
    if reads_words and config.extractor.analyzer.ngram_range[1] > 1:
        analyzer = PhraseAnalyzer(**attrs.asdict(config.extractor.analyzer, recurse=False))
        return attrs.evolve(config, extractor=attrs.evolve(config.extractor, analyzer=analyzer))
    return config


def _by_group(rows: Any, labels: Labels | None) -> Any:
    """The mean row of each group, or without groups the rows themselves."""
    if labels is None:
        return rows
    shares = sp.diags_array(1 / np.maximum(labels.class_sizes, 1)) @ labels.membership
    return shares @ rows


def _scores(
    config: VectorizerConfig, texts: list[str], labels: Labels | None, is_factor: bool
) -> tuple[Any, Vocabulary]:
    """A CSR matrix with a row for each group or document, and a cell for each term that it uses."""
    whole = config.scheme
    own = [part for part in whole.global_parts if part.stays_per_class]
    shared = attrs.evolve(whole, global_parts=[p for p in whole.global_parts if p not in own])
    config = attrs.evolve(config, scheme=shared, other_schemes=(whole,))
    counts: list[SparseRows] | None = None if is_factor and own else []
    state = VectorizerState.from_statistics(config, config.gather(texts, labels, counts), counts)
    weighting, n_terms = state.weighting, len(state.terms)
    if counts is None:
        scores = cell_weights(own, weighting.corpus, config.n_jobs)
        scores.data *= weighting.global_weights[scores.indices]
    elif is_factor:
        scores = _by_group(SparseRows.stack(counts, n_terms).to_scipy().copy(), labels)
        scores.data = weighting.global_weights[scores.indices]
    else:
        scores = _by_group(weighted_matrix(weighting, counts, n_jobs=config.n_jobs), labels)
        if own:
            scores = scores.multiply(cell_weights(own, weighting.corpus, config.n_jobs))
    return scores, state.terms


def _listed(scores: Any, terms: Vocabulary, n: int, has_phrases: bool) -> list[Ranked]:
    """Each row's n best terms. Of equal ones, longer phrases come first, then the first columns."""
    tie_order = np.arange(len(terms))
    if not has_phrases:
        return _best(scores, terms, tie_order, n)
    tie_order -= len(terms) * word_counts(terms.spans)
    found: list[Ranked] = [[] for _ in range(scores.shape[0])]
    rows, depth = np.arange(len(found)), 2 * n
    while len(rows):  # those that lose too many terms to their phrases are ranked again, deeper
        for row, best in zip(rows, _best(scores[rows], terms, tie_order, depth), strict=True):
            found[row] = without_parts(best, n)
        rows = rows[np.diff(scores.indptr)[rows] > depth]
        rows, depth = rows[[len(found[row]) < n for row in rows]], 4 * depth
    return found


def _best(scores: Any, terms: Vocabulary, tie_order: Array, n: int) -> list[Ranked]:
    indptr = scores.indptr.astype(np.int64)
    bounds = np.append(0, np.minimum(np.diff(indptr), n).cumsum())
    heap, cells = np.empty(np.diff(indptr).max(initial=0), np.int64), np.empty(bounds[-1], np.int64)
    _heapsort_rows(indptr, scores.data, tie_order.take(scores.indices), heap, bounds, cells)
    names = terms.spans.take(scores.indices[cells]).strings()
    pairs = list(zip(names, scores.data[cells].tolist(), strict=True))
    return [pairs[start:stop] for start, stop in pairwise(bounds.tolist())]


@kernel
def _heapsort_rows(
    indptr: Array, scores: Array, ties: Array, heap: Array, bounds: Array, cells: Array
) -> None:
    """Fill each row's share of `cells` with its best cells, in order, and sort no further."""
    for row in range(len(indptr) - 1):
        size, done = indptr[row + 1] - indptr[row], bounds[row]
        for i in range(size):
            heap[i] = indptr[row] + i
        top = size // 2
        while done < bounds[row + 1]:
            if top:  # the heap is still being built
                top -= 1
            else:
                size -= 1
                cells[done], heap[0], done = heap[0], heap[size], done + 1
            parent = top
            while 2 * parent + 1 < size:
                best = parent
                for child in range(2 * parent + 1, min(2 * parent + 3, size)):
                    a, b = at(heap[at(child)]), at(heap[at(best)])
                    if (scores[a] > scores[b]) | (scores[a] == scores[b]) & (ties[a] < ties[b]):
                        best = child
                if best == parent:
                    break
                heap[at(parent)], heap[at(best)], parent = heap[at(best)], heap[at(parent)], best


def _respelled(
    found: list[Ranked],
    terms: Vocabulary,
    config: VectorizerConfig,
    texts: list[str],
    labels: Labels | None,
) -> list[Ranked]:
    """Each stem as its group or document most often spells it."""
    analyzer = config.extractor.analyzer
    stems = analyzer.new_stems()
    assert stems is not None
    plain = attrs.evolve(analyzer, stem_language=None)
    extractor = attrs.evolve(config.extractor, analyzer=plain, fixed=None)
    spelled = CountedCorpus.from_documents(attrs.evolve(config, extractor=extractor), texts)
    stem_of = terms.lexicon.find(stemmed(spelled.terms.spans, stems))
    uses = _by_group(spelled.counts.to_scipy(), labels).tocoo()
    # One number stands for a row and a stem. A stem that was pruned is -1.
    width, columns = len(terms) + 1, terms.columns
    keys = uses.row.astype(np.int64) * width + stem_of[uses.col]
    wanted = [row * width + columns[stem] for row, best in enumerate(found) for stem, _ in best]
    order = np.flatnonzero(np.isin(keys, wanted))
    order = order[np.lexsort((uses.col[order], -uses.data[order], keys[order]))]
    matched, firsts = np.unique(keys[order], return_index=True)
    commonest = spelled.terms.spans.take(uses.col[order[firsts]]).strings()
    names = dict(zip(matched.tolist(), commonest, strict=True))
    # A stem has no match if the user's tokenizer leaves spaces within words.
    return [
        [(names.get(row * width + columns[stem], stem), score) for stem, score in best]
        for row, best in enumerate(found)
    ]
