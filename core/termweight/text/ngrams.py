"""N-grams of words or of characters, as longer spans of the same buffer. No string is built."""

import re
from collections.abc import Sequence

import numpy as np

from termweight._support.arrays import Array
from termweight._support.compiled import at, kernel
from termweight.text.spans import SPACE, Spans, Tokens, character_starts

_LONG_SPACE = re.compile(r"\s\s+")


def word_ngrams(words: Tokens, low: int, high: int) -> Tokens:
    """The words must follow one another in their buffer, one space apart."""
    return _ngrams(words.spans, words.bounds[:-1], words.bounds[1:], low, high)


def character_ngrams(documents: Sequence[str], low: int, high: int) -> Tokens:
    buffer, starts, ends = Spans.from_strings(
        [_LONG_SPACE.sub(" ", document) for document in documents]
    )
    places = character_starts(buffer)
    characters = Spans(buffer, places[:-1], places[1:])
    return _ngrams(characters, places.searchsorted(starts), places.searchsorted(ends), low, high)


def ngrams_within_words(words: Tokens, low: int, high: int) -> Tokens:
    """Of each word between its two spaces, as the scanner leaves them."""
    buffer, _, ends = words.spans
    if not len(ends):
        return words
    places = np.append(character_starts(buffer[: ends[-1] + 1]), ends[-1] + 1)
    characters = Spans(buffer, places[:-1], places[1:])
    spaces = np.flatnonzero(buffer[characters.starts] == SPACE)
    spans, bounds = _ngrams(characters, spaces[:-1], spaces[1:] + 1, low, high, keep_short=True)
    return Tokens(spans, bounds[words.bounds])


def _ngrams(
    units: Spans, firsts: Array, lasts: Array, low: int, high: int, keep_short: bool = False
) -> Tokens:
    """The n-grams of each group of units. With `keep_short`, a group too short is one n-gram."""
    lengths = lasts - firsts
    longest = int(lengths.max(initial=0))
    low, high = min(low, longest + 1), min(high, longest + 1)
    starts, ends = np.empty((2, int(lengths.sum()) * (high - low + 1)), np.int64)
    bounds = np.zeros(len(firsts) + 1, np.int64)
    count = _slide(*units[1:], firsts, lengths, low, high, keep_short, starts, ends, bounds)
    return Tokens(Spans(units.buffer, starts[:count], ends[:count]), bounds)


@kernel
def _slide(
    unit_starts: Array,
    unit_ends: Array,
    firsts: Array,
    lengths: Array,
    low: int,
    high: int,
    keep_short: bool,
    starts: Array,
    ends: Array,
    bounds: Array,
) -> int:
    count = 0
    for group in range(len(firsts)):
        first, length = firsts[group], lengths[group]
        n = length if keep_short and length < low else low
        while n <= high and n <= length:
            i = first
            while i + n <= first + length:
                starts[at(count)], ends[at(count)] = unit_starts[at(i)], unit_ends[at(i + n - 1)]
                count, i = count + 1, i + 1
            n += 1
        bounds[group + 1] = count
    return count
