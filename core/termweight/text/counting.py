"""Counting each document's terms, a chunk of documents to a thread."""

from collections.abc import Callable
from typing import Any

import numpy as np

from termweight._support.arrays import Array, blocks
from termweight._support.compiled import at, int64, kernel
from termweight._support.threads import run
from termweight.statistics.grouping import Reduction, reduce_groups
from termweight.statistics.sparse import SparseRows
from termweight.text.analyzer import Analyzer
from termweight.text.documents import cut_at_spaces, running_sizes
from termweight.text.lexicon import Lexicon
from termweight.text.spans import Spans
from termweight.text.stemming import Stems

CHARACTERS_PER_CHUNK = 1 << 18
_SLOTS_PER_TERM, _FEWEST_SLOTS = 8, 1 << 13


def count(
    documents: list[Any],
    analyzer: Analyzer,
    stems: Stems | None,
    lexicon: Lexicon,
    grow: bool,
    n_jobs: int | None,
) -> list[SparseRows]:
    """Blocks with a row for each document, and a column for each number of the lexicon.

    With `grow`, new terms join the lexicon, in an order that depends on the threads' timing.
    """
    number: Callable[[Spans], Array] = lexicon.add if grow else lexicon.find

    def count_chunk(chunk: list[Any]) -> SparseRows:
        spans, bounds = analyzer.terms(chunk, stems)
        return _rows(number(spans), bounds, len(lexicon))

    def count_all(texts: list[Any], sizes: Array) -> list[SparseRows]:
        chunks = [texts[start:stop] for start, stop in blocks(sizes, chunk_size)]
        return run(count_chunk, chunks, 1 if analyzer.runs_python else n_jobs)

    chunk_size = CHARACTERS_PER_CHUNK // analyzer.expansion
    if len(documents) == 1 and not (analyzer.stops_at_spaces and len(documents[0]) > chunk_size):
        return [count_chunk(documents)]
    sizes = running_sizes(documents, analyzer.opening)
    if not analyzer.stops_at_spaces or np.diff(sizes).max(initial=0) < 2 * chunk_size:
        return count_all(documents, sizes)
    pieces, bounds = cut_at_spaces(documents, chunk_size)
    counts = SparseRows.stack(count_all(pieces, running_sizes(pieces)), len(lexicon))
    return [reduce_groups(counts, bounds, np.arange(len(pieces)), Reduction.SUM, n_jobs)]


def _rows(numbers: Array, bounds: Array, width: int) -> SparseRows:
    if len(numbers) >= 2**31:
        raise ValueError("A document has more than 2**31 - 1 terms. Split it.")
    slots = np.empty(
        1 << (_FEWEST_SLOTS + 3 * min(len(numbers), width + 1) // 2).bit_length(), np.int64
    )
    indptr, counts = np.empty_like(bounds), np.empty_like(numbers)
    size = _add_up(numbers, bounds, slots, indptr, counts)
    return SparseRows(indptr, numbers[:size].copy(), counts[:size].copy(), width)


@kernel
def _add_up(numbers: Array, bounds: Array, slots: Array, indptr: Array, counts: Array) -> int:
    """Gather each document's distinct numbers at the front of `numbers`, and count them.

    A slot holds a number above its count, and is emptied again after each document. Unknown terms
    are counted as -1, and then dropped.
    """
    size = cleared = indptr[0] = 0
    for document in range(1, len(bounds)):
        first, last, start = bounds[document - 1], bounds[document], size
        width = 16
        while width < _SLOTS_PER_TERM * (last - first) and width < len(slots):
            width *= 2
        while cleared < width:
            slots[at(cleared)] = 0
            cleared += 1
        for i in range(first, last):
            number = int64(numbers[at(i)])
            slot = number * 0x9E3779B97F4A7C1 >> 28 & width - 1
            held = slots[at(slot)]
            # One test for "full, and with another number": either alone is a coin toss to predict.
            while (held >> 32 ^ number) * (held & 0xFFFFFFFF):
                slot = slot + 1 & width - 1
                held = slots[at(slot)]
            slots[at(slot)], counts[at(size)] = (held | number << 32) + 1, slot
            size += held == 0
        kept = start
        for i in range(start, size):
            slot = counts[at(i)]
            held, slots[at(slot)] = slots[at(slot)], 0
            numbers[at(kept)], counts[at(kept)] = held >> 32, held & 0xFFFFFFFF
            kept += held >= 0
        size = kept
        indptr[document] = size
    return size
