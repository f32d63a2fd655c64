"""Dropping stop words and short words."""

import numpy as np

from termweight._support.arrays import Array
from termweight._support.compiled import at, kernel
from termweight.text.ngrams import ngrams
from termweight.text.spans import Spans, Tokens
from termweight.text.vocabulary import Vocabulary

_NO_STOPS = np.zeros(0, np.int32)
# A character's bytes in UTF-8, by the first four bits of its first.
_WIDTHS = np.array([1] * 12 + [2, 2, 3, 4], np.uint8)


def filter_tokens(
    words: Tokens, stop_words: Vocabulary | None, phrases: bool, min_length: int
) -> Tokens:
    """With `phrases`, a stop word of several words drops them where they follow one another."""
    stops = stop_words.lexicon.find(words.spans) if stop_words else _NO_STOPS
    if stop_words and phrases and stop_words.most_words > 1:
        joined = ngrams(words, 2, stop_words.most_words).spans
        _, starts, ends = joined.take(stop_words.lexicon.find(joined) >= 0)
        first, last = words.spans.starts.searchsorted(starts), words.spans.ends.searchsorted(ends)
        for step in range(stop_words.most_words):
            stops[np.minimum(first + step, last)] = 0
    starts, ends = np.empty((2, len(words.spans.starts)), np.int64)
    bounds = np.zeros(len(words.bounds), np.int64)
    shortest = min(min_length, len(words.spans.buffer))
    count = _filter(*words.spans, words.bounds, stops, shortest, starts, ends, bounds)
    return Tokens(Spans(words.spans.buffer, starts[:count], ends[:count]), bounds)


@kernel
def _filter(
    buffer: Array,
    starts: Array,
    ends: Array,
    bounds: Array,
    stops: Array,
    min_length: int,
    new_starts: Array,
    new_ends: Array,
    new_bounds: Array,
) -> int:
    count = 0
    for document in range(1, len(bounds)):
        for i in range(bounds[document - 1], bounds[document]):
            start, end = starts[at(i)], ends[at(i)]
            byte, missing = start, min_length - 1
            while missing > 0 and byte < end:
                byte += _WIDTHS[at(buffer[at(byte)] >> 4)]
                missing -= 1
            keep = byte < end or min_length == 0
            if len(stops):
                keep &= stops[at(i)] < 0
            new_starts[at(count)], new_ends[at(count)] = start, end
            count += keep
        new_bounds[document] = count
    return count
