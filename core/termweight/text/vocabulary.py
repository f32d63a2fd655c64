"""Distinct terms in the order of their columns, and sorting them without building strings."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from termweight._support.arrays import Array
from termweight._support.compiled import at, kernel, load8, prefetch
from termweight._support.threads import run
from termweight.text.lexicon import Lexicon
from termweight.text.spans import PADDING, SPACE, Spans

STRINGS_PER_BLOCK = 1 << 15
# Up to this many strings are sorted by Python, which is quick even if they share a long prefix.
FEW_STRINGS = 200
_LOOK_AHEAD = 16
# In place of a key's number of bytes, if the string has more.
_GOES_ON = 7


class Vocabulary(Sequence[str]):
    """Kept as UTF-8. Strings and lookup tables are built on first use, and never pickled."""

    def __init__(self, spans: Spans, is_sorted: bool = False) -> None:
        self.spans = spans
        self.is_sorted = is_sorted

    @staticmethod
    def from_strings(terms: Sequence[str]) -> Vocabulary:
        return Vocabulary(Spans.from_strings(terms))

    @staticmethod
    def from_lexicon(lexicon: Lexicon) -> Vocabulary:
        """Its terms so far. It stays the lookup table, and so may come to know later ones too."""
        vocabulary = Vocabulary(lexicon.spans())
        vocabulary.lexicon = lexicon
        return vocabulary

    @staticmethod
    def from_utf8(utf8: bytes, lengths: Array, is_sorted: bool = False) -> Vocabulary:
        """The inverse of `to_utf8`. Raises ValueError unless the lengths cover the bytes."""
        if lengths.min(initial=0) < 0 or lengths.max(initial=0) > len(utf8):
            raise ValueError("a term's length is out of range")
        if lengths.sum(dtype=np.int64) != len(utf8):
            raise ValueError("the terms' lengths don't add up to their bytes")
        offsets = np.concatenate([[0], lengths.cumsum(dtype=np.int64)])
        buffer = np.frombuffer(bytearray(utf8 + bytes([SPACE] * PADDING)), np.uint8)
        return Vocabulary(Spans(buffer, offsets[:-1], offsets[1:]), is_sorted)

    def to_utf8(self) -> tuple[bytes, Array]:
        """All the terms' bytes, and how many each has."""
        buffer, starts, ends = self.spans.joined(gap=0)
        return buffer[:-PADDING].tobytes(), (ends - starts).astype(np.uint32)

    def __getstate__(self) -> dict[str, Any]:
        utf8, lengths = self.to_utf8()
        return {"utf8": np.frombuffer(utf8, np.uint8), "lengths": lengths, "sorted": self.is_sorted}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.spans = Vocabulary.from_utf8(state["utf8"].tobytes(), state["lengths"]).spans
        self.is_sorted = state["sorted"]

    def __len__(self) -> int:
        return len(self.spans.starts)

    def __getitem__(self, column: Any) -> Any:
        if isinstance(column, slice):
            return self.spans.take(column).strings()
        buffer, starts, ends = self.spans
        return str(buffer[starts[column] : ends[column]].data, "utf-8", "surrogatepass")

    def __iter__(self) -> Iterator[str]:
        return iter(self.spans.strings())

    @cached_property
    def columns(self) -> dict[str, int]:
        return dict(zip(self, range(len(self)), strict=True))

    @cached_property
    def most_words(self) -> int:
        return max((term.count(" ") + 1 for term in self), default=0)

    @cached_property
    def lexicon(self) -> Lexicon:
        """It numbers each term by its column."""
        lexicon = Lexicon()
        lexicon.add(self.spans)
        if len(lexicon) != len(self):
            raise ValueError("A term is repeated in the vocabulary.")
        return lexicon

    def in_order(self, columns: Array, n_jobs: int | None = None) -> Array:
        """Some ascending columns, rearranged by their terms' code points."""
        if self.is_sorted:
            return columns
        return columns[sorting_order(self.spans.take(columns), n_jobs)]

    def take(self, columns: Array, is_sorted: bool) -> Vocabulary:
        return Vocabulary(self.spans.take(columns).joined(gap=0), is_sorted)


def sorting_order(spans: Spans, n_jobs: int | None = None) -> Array:
    """The order that sorts the strings: by a few bytes, then ties by the next few."""
    order = np.arange(len(spans.starts))
    if len(order) <= FEW_STRINGS:
        return _compared_whole(spans, order)
    keys, positions, strings = order | _GOES_ON << 32, order.copy(), order.copy()
    _, bits, depth = _next_keys(*spans, keys, 32, 0, positions, strings, strings, order)
    keys.sort()

    def settle(block: tuple[int, int]) -> None:
        part = slice(*block)
        tied_keys, tied, state, source = keys[part], positions[part], (bits, depth), strings
        target = np.empty(len(tied), np.int64)
        while True:
            count, *state = _next_keys(*spans, tied_keys, *state, tied, source, target, order)
            tied_keys, tied, source = tied_keys[:count], tied[:count], target
            if count <= FEW_STRINGS:
                order[tied] = _compared_whole(spans, target[:count])
                return
            tied_keys.sort()

    cuts = keys.searchsorted(keys[::STRINGS_PER_BLOCK] >> bits << bits).tolist()
    run(settle, list(pairwise(sorted({*cuts, len(keys)}))), n_jobs)
    return order


def _compared_whole(spans: Spans, chosen: Array) -> Array:
    strings = spans.take(chosen).strings()
    return chosen[sorted(range(len(strings)), key=strings.__getitem__)]


@kernel
def _next_keys(
    buffer: Array,
    starts: Array,
    ends: Array,
    keys: Array,
    index_bits: int,
    depth: int,
    positions: Array,
    strings: Array,
    tied_strings: Array,
    order: Array,
) -> tuple[int, int, int]:
    """Put strings in `order`, at `positions`, by their sorted keys. Give those that tie new keys.

    A key holds the number of its group of ties, the string's bytes from `depth` on, how many of
    those it has, and its index in `strings`: numbers sort far quicker than `argsort` orders them.
    Returns how many tie, with the new keys' `index_bits` and `depth`.
    """
    count, n_groups, previous = 0, 0, -1
    for i in range(len(keys)):
        key, position = keys[at(i)], positions[at(i)]
        order[at(position)] = strings[at(key & (1 << index_bits) - 1)]
        prefix, following = key >> index_bits, keys[at(i + 1)] if i + 1 < len(keys) else -1
        goes_on = prefix & 7 == _GOES_ON
        ties_back = goes_on & (prefix == previous)
        ties_on = goes_on & (prefix == following >> index_bits)
        n_groups += ties_on & (not ties_back)
        keys[at(count)], positions[at(count)] = n_groups - 1, position
        count, previous = count + (ties_back | ties_on), prefix
    index_bits = group_bits = 0
    while count >> index_bits:
        index_bits, group_bits = index_bits + 1, group_bits + (n_groups - 1 >> group_bits > 0)
    n_bytes = (60 - index_bits - group_bits) // 8
    n_bytes -= n_bytes == _GOES_ON
    for i in range(count):
        if i + 2 * _LOOK_AHEAD < count:
            prefetch(starts, order[at(positions[at(i + 2 * _LOOK_AHEAD)])])
            prefetch(buffer, starts[at(order[at(positions[at(i + _LOOK_AHEAD)])])] + depth)
        string = tied_strings[at(i)] = order[at(positions[at(i)])]
        left = ends[at(string)] - starts[at(string)] - depth
        left, whole = (_GOES_ON, n_bytes) if left > n_bytes else (left, left)
        kept = load8(buffer, starts[at(string)] + depth) & (1 << 8 * whole) - 1
        kept = (kept & 0x00FF00FF00FF00FF) << 8 | kept >> 8 & 0x00FF00FF00FF00FF
        kept = (kept & 0x0000FFFF0000FFFF) << 16 | kept >> 16 & 0x0000FFFF0000FFFF
        kept = (kept << 32 | kept >> 32 & 0xFFFFFFFF) >> 64 - 8 * n_bytes & (1 << 8 * n_bytes) - 1
        keys[at(i)] = ((keys[at(i)] << 8 * n_bytes | kept) << 3 | left) << index_bits | i
    return count, index_bits, depth + n_bytes
