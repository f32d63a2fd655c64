"""Counting the known terms of one document, as a server does for each request.

Making arrays would take longer than filling them, so here the kernels that `counting` reaches
through the analyzer work on arrays that each thread keeps.
"""

import threading

import numpy as np

from termweight.statistics.sparse import SparseRows
from termweight.text import lexicon, scanning
from termweight.text.analyzer import Analyzer
from termweight.text.contexts import code_points
from termweight.text.counting import add_up, slots_for
from termweight.text.ngrams import slide
from termweight.text.spans import PADDING

MOST_CHARACTERS = 1 << 14
_MOST_TERMS = scanning.MOST_TOKENS_PER_CHARACTER * MOST_CHARACTERS


class _Workspace(threading.local):
    def __init__(self) -> None:
        buffer = np.empty(scanning.MOST_BYTES_PER_CHARACTER * MOST_CHARACTERS + PADDING, np.uint8)
        starts, edges = np.empty((2, _MOST_TERMS), np.int64)
        bounds, ngram_bounds = np.empty((2, 2), np.int64)
        self.units = buffer, starts, edges, edges[1:], bounds
        self.ngrams = *np.empty((2, _MOST_TERMS), np.int64), ngram_bounds
        self.tables = np.empty(lexicon.SCRATCH_SIZE, np.int64), slots_for(_MOST_TERMS)
        self.counts = tuple(np.empty((2, _MOST_TERMS), np.int32))


_workspace = _Workspace()


def count_one(document: str, analyzer: Analyzer, table: lexicon.Table) -> SparseRows | None:
    """None if the document, or the analyzer, needs more than scanning and n-grams."""
    alphabet = analyzer.sufficient_alphabet
    if alphabet is None or (not analyzer.opening and len(document) > MOST_CHARACTERS):
        return None
    text = scanning.lay_out(analyzer.prepared([document]), alphabet)
    if len(text) > MOST_CHARACTERS or alphabet.folding.reads_ahead_in(text):
        return None
    (buffer, starts, edges, ends, bounds), codes = _workspace.units, code_points(text)
    if alphabet.gives_characters:
        n_terms = scanning.scan_characters(codes, alphabet.table, buffer, edges, bounds)
        starts = edges
    else:
        n_terms = scanning.scan_words(codes, alphabet.table, buffer, starts, edges, bounds)
    (low, high), ngrams = analyzer.ngram_range, _workspace.ngrams
    if n_terms >= 0 and (high > 1 or alphabet.gives_characters):
        within_words = analyzer.unit == "char_wb"
        n_terms = slide(buffer, starts, ends, bounds, low, high, within_words, *ngrams)
        starts, ends, bounds = ngrams
    if not 0 <= n_terms <= _MOST_TERMS:
        return None
    (scratch, slots), (numbers, counts) = _workspace.tables, _workspace.counts
    lexicon.probe(
        buffer, starts[:n_terms], ends, *table, lexicon.HASH_SEED, False, scratch, numbers
    )
    indptr = np.empty(2, np.int64)
    size = add_up(numbers, bounds, slots, indptr, counts)
    return SparseRows(
        indptr, numbers[:size].copy(), counts[:size].copy(), table.size, False, n_terms
    )
