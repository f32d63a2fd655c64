"""Counting each document's terms, a chunk of documents to a thread."""

from collections.abc import Callable
from typing import Any

import numpy as np

from termweight._support.arrays import Array, blocks
from termweight._support.compiled import at, kernel
from termweight._support.threads import run
from termweight.statistics.sparse import SparseRows
from termweight.text.analyzer import Analyzer
from termweight.text.documents import running_sizes
from termweight.text.lexicon import Lexicon
from termweight.text.spans import Spans
from termweight.text.stemming import Stems

CHARACTERS_PER_CHUNK = 1 << 18
_SLOTS_PER_TERM = 8


def count(
    documents: list[Any],
    analyzer: Analyzer,
    stems: Stems | None,
    lexicon: Lexicon,
    grow: bool,
    n_jobs: int | None,
) -> SparseRows:
    """A row for each document, and a column for each number of the lexicon.

    With `grow`, new terms join the lexicon, in an order that depends on the threads' timing.
    """
    number: Callable[[Spans], Array] = lexicon.add if grow else lexicon.find

    def count_chunk(chunk: tuple[int, int]) -> SparseRows:
        spans, bounds = analyzer.terms(documents[chunk[0] : chunk[1]], stems)
        return _rows(number(spans), bounds, len(lexicon))

    if len(documents) <= 1:
        return count_chunk((0, len(documents)))
    chunks = blocks(running_sizes(documents), CHARACTERS_PER_CHUNK // analyzer.expansion)
    parts = run(count_chunk, chunks, 1 if analyzer.runs_python else n_jobs)
    return SparseRows.stack(parts, len(lexicon))


def _rows(numbers: Array, bounds: Array, width: int) -> SparseRows:
    if len(numbers) > np.iinfo(np.int32).max:
        raise ValueError("A document has more than 2**31 - 1 terms. Split it.")
    slots = np.empty(2 << (_SLOTS_PER_TERM * min(len(numbers), width)).bit_length(), np.int32)
    indptr, counts = np.empty_like(bounds), np.empty_like(numbers)
    size = _add_up(numbers, bounds, slots, indptr, counts)
    return SparseRows(indptr, numbers[:size].copy(), counts[:size].copy(), width)


@kernel
def _add_up(numbers: Array, bounds: Array, slots: Array, indptr: Array, counts: Array) -> int:
    """Gather each document's distinct numbers at the front of `numbers`, and count them.

    A slot holds a number's place; one before the row's start is an earlier row's, and so free.
    """
    size = cleared = indptr[0] = 0
    for document in range(1, len(bounds)):
        first, last, start = bounds[document - 1], bounds[document], size
        width = 16
        while width < _SLOTS_PER_TERM * (last - first) and width < len(slots):
            width *= 2
        width = min(width, len(slots))
        while cleared < width:
            slots[at(cleared)] = -1
            cleared += 1
        for i in range(first, last):
            number = numbers[at(i)]
            if number < 0:
                continue
            slot = number * 0x9E3779B97F4A7C1 >> 28 & width - 1
            place = np.int64(slots[at(slot)])
            while (numbers[at(max(place, 0))] != number) & (place >= start):
                slot = slot + 1 & width - 1
                place = np.int64(slots[at(slot)])
            old = -np.int64(place >= start)
            place = place & old | size & ~old
            slots[at(slot)], numbers[at(place)] = place, number
            counts[at(place)] = (counts[at(place)] & old) + 1
            size += 1 + old
        indptr[document] = size
    return size
