"""N-grams of words or of characters, as longer spans of the same buffer. No string is built."""

import numpy as np

from termweight._support.arrays import Array
from termweight._support.compiled import at, kernel
from termweight.text.spans import SPACE, Spans, Tokens

_USUAL_SIZES = 8


def ngrams(units: Tokens, low: int, high: int, within_words: bool = False) -> Tokens:
    """Units are words, one space apart in their buffer, or characters, with nothing between.

    `within_words` takes the characters of each word between its two spaces. If those are fewer
    than `low`, they make one n-gram.
    """
    size, bounds = len(units.spans.starts), np.empty(len(units.bounds), np.int64)
    if high > size:
        low, high = min(low, size + 1), size + 1
    room = size * min(high - low + 1, _USUAL_SIZES)
    while True:
        starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
        count = slide(*units.spans, units.bounds, low, high, within_words, starts, ends, bounds)
        if count <= room:
            return Tokens(Spans(units.spans.buffer, starts[:count], ends[:count]), bounds)
        room = count


@kernel
def slide(
    buffer: Array,
    unit_starts: Array,
    unit_ends: Array,
    unit_bounds: Array,
    low: int,
    high: int,
    within_words: bool,
    starts: Array,
    ends: Array,
    bounds: Array,
) -> int:
    """Returns the number of n-grams, and writes only as many as there is room for."""
    count = bounds[0] = 0
    for document in range(1, len(bounds)):
        first, last = unit_bounds[at(document - 1)], unit_bounds[at(document)]
        while first + within_words < last:
            stop, n = last, low
            if within_words:
                stop = first + 2
                while buffer[at(unit_starts[at(stop - 1)])] != SPACE:
                    stop += 1
                n = low if low < stop - first else stop - first
            while n <= high and n <= stop - first:
                i, total = first, count + stop - first - n + 1
                while count < total <= len(starts):
                    starts[at(count)] = unit_starts[at(i)]
                    ends[at(count)] = unit_ends[at(i + n - 1)]
                    count, i = count + 1, i + 1
                count, n = total, n + 1
            first = stop - within_words
        bounds[at(document)] = count
    return count
