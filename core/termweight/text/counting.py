"""Counting each document's terms, a chunk of documents to a thread."""

import threading
from typing import Any

import numpy as np

from termweight._support.arrays import Array, blocks
from termweight._support.compiled import at, int64, kernel
from termweight._support.threads import run
from termweight.statistics.grouping import Reduction, reduce_groups
from termweight.statistics.sparse import SparseRows
from termweight.text import scanning
from termweight.text.analyzer import Analyzer
from termweight.text.documents import cut_at_spaces, running_sizes
from termweight.text.lexicon import HASH_SEED, SCRATCH_SIZE, HashTable, Lexicon, probe
from termweight.text.ngrams import slide
from termweight.text.scanning import code_points
from termweight.text.spans import PADDING
from termweight.text.stemming import Stems

CHARACTERS_PER_CHUNK = 1 << 18
_SLOTS_PER_TERM, _FEWEST_SLOTS = 8, 1 << 13

MOST_CHARACTERS = 1 << 14
_MOST_TERMS = scanning.MOST_TOKENS_PER_CHARACTER * MOST_CHARACTERS


def count(
    documents: list[Any],
    sizes: Array,
    analyzer: Analyzer,
    stems: Stems | None,
    lexicon: Lexicon,
    grow: bool,
    n_jobs: int | None,
) -> list[SparseRows]:
    """Blocks with a row for each document, and a column for each number of the lexicon.

    With `grow`, new terms join the lexicon, in an order that depends on the threads' timing.
    """

    def count_all(texts: list[Any], sizes: Array) -> list[SparseRows]:
        return run(
            lambda span: count_chunk(texts[span[0] : span[1]], analyzer, stems, lexicon, grow),
            blocks(sizes, chunk_size),
            1 if analyzer.runs_python else n_jobs,
        )

    chunk_size = CHARACTERS_PER_CHUNK // analyzer.expansion
    if not analyzer.stops_at_spaces or (sizes[1:] - sizes[:-1]).max(initial=0) < 2 * chunk_size:
        return count_all(documents, sizes)
    pieces, bounds = cut_at_spaces(documents, chunk_size)
    counts = stacked(count_all(pieces, running_sizes(pieces)), len(lexicon))
    whole = reduce_groups(counts, bounds, np.arange(len(pieces)), Reduction.SUM, n_jobs)
    whole.n_read = np.add.reduceat(counts.n_read, bounds[:-1])
    return [whole]


def stacked(parts: list[SparseRows], n_columns: int) -> SparseRows:
    counts = SparseRows.stack(parts, n_columns)
    counts.n_read = np.hstack([part.n_read for part in parts])
    return counts


def coverage(counts: SparseRows) -> Array:
    """The share of each document's terms that have a column, or 0 if it has no terms."""
    totals = np.concatenate([[0], counts.data.cumsum()])[counts.indptr]
    return np.asarray((totals[1:] - totals[:-1]) / np.maximum(counts.n_read, 1))


def count_chunk(
    documents: list[Any], analyzer: Analyzer, stems: Stems | None, lexicon: Lexicon, grow: bool
) -> SparseRows:
    """As `count`, but on this thread and in one block."""
    spans, bounds = analyzer.terms(documents, stems)
    numbers = lexicon.add(spans) if grow else lexicon.find(spans)
    n_terms, n_columns = len(numbers), len(lexicon)
    if n_terms >= 2**31:
        raise ValueError("A document has more than 2**31 - 1 terms. Split it.")
    indptr, counts = np.empty(len(bounds), np.int64), np.empty(n_terms, np.int32)
    size = add_up(numbers, bounds, slots_for(min(n_terms, n_columns + 1)), indptr, counts)
    return SparseRows(
        indptr,
        numbers[:size].copy(),
        counts[:size].copy(),
        n_columns,
        False,
        bounds[1:] - bounds[:-1],
    )


def slots_for(n_distinct: int) -> Array:
    return np.empty(1 << (_FEWEST_SLOTS + 3 * n_distinct // 2).bit_length(), np.int32)


@kernel
def add_up(numbers: Array, bounds: Array, slots: Array, indptr: Array, counts: Array) -> int:
    """Gather each document's distinct numbers at the front of `numbers`, and count them.

    A slot holds where a number was put. One from before the document's start counts as empty.
    Unknown terms, which are -1, are put where the next number overwrites them.
    """
    size = cleared = indptr[0] = 0
    for document in range(1, len(bounds)):
        first, last, start = bounds[at(document - 1)], bounds[at(document)], size
        n_slots = 16
        while n_slots < _SLOTS_PER_TERM * (last - first) and n_slots < len(slots):
            n_slots *= 2
        while cleared < n_slots:
            slots[at(cleared)] = -1
            cleared += 1
        for i in range(first, last):
            number = int64(numbers[at(i)])
            slot = number * 0x9E3779B97F4A7C1 >> 28 & n_slots - 1
            numbers[at(size)], counts[at(size)] = number, 0
            while True:
                held = int64(slots[at(slot)])
                position = held + (size - held & held - start >> 63)
                if numbers[at(position)] == number:
                    break
                slot = slot + 1 & n_slots - 1
            slots[at(slot)] = position | number >> 63
            counts[at(position)] += 1
            size += (held < start) & (number >= 0)
        indptr[at(document)] = size
    return size


class _Workspace(threading.local):
    """Arrays that each thread keeps. For one document, making them takes longer than filling."""

    def __init__(self) -> None:
        buffer = np.empty(scanning.MOST_BYTES_PER_CHARACTER * MOST_CHARACTERS + PADDING, np.uint8)
        starts, edges = np.empty((2, _MOST_TERMS), np.int64)
        bounds, ngram_bounds = np.empty((2, 2), np.int64)
        self.units = buffer, starts, edges, edges[1:], bounds
        self.ngrams = *np.empty((2, _MOST_TERMS), np.int64), ngram_bounds
        self.tables = np.empty(SCRATCH_SIZE, np.int64), slots_for(_MOST_TERMS)
        self.counts = tuple(np.empty((2, _MOST_TERMS), np.int32))


_workspace = _Workspace()


def count_one(document: str, analyzer: Analyzer, table: HashTable) -> SparseRows | None:
    """Count the known terms of one document, as a server does for each request.

    It runs the same kernels as `count_chunk`, on the thread's workspace. Returns None if the
    document, or the analyzer, needs more than scanning and n-grams.
    """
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
    probe(buffer, starts[:n_terms], ends, *table, HASH_SEED, False, scratch, numbers)
    indptr = np.empty(2, np.int64)
    size = add_up(numbers, bounds, slots, indptr, counts)
    return SparseRows(
        indptr, numbers[:size].copy(), counts[:size].copy(), table.size, False, n_terms
    )
