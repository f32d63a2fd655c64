"""Numbering distinct strings: the hash table behind every count."""

from __future__ import annotations

import secrets
import threading
from typing import NamedTuple

import numpy as np

from termweight._support.arrays import Array, grown
from termweight._support.compiled import at, int64, kernel, load8, prefetch, store8
from termweight.text.spans import PADDING, Spans

MOST_TERMS = 1 << 30
# Room is made for a slice's misses before their repeats are known, so slices are kept short.
_SPANS_PER_SLICE = 1 << 16
_SLOTS_PER_TERM = 2
_LOOK_AHEAD = 8
# Random, so that no text can be written to collide. No result depends on it.
HASH_SEED = secrets.randbits(62) | 1 << 62 | 1
_LONG = -1 << 63


class _Table(NamedTuple):
    """`entries` holds each term's key and its start in `arena`, then the last term's end.

    A key is a short string itself, with its length, or else a long string's hash.
    """

    slots: Array
    entries: Array
    arena: Array
    size: int


class Lexicon:
    """Strings numbered in the order of their arrival.

    Threads look up without a lock: terms are only ever appended, and a reader ignores those past
    the size that it started with.
    """

    def __init__(self) -> None:
        slots, entries = np.full(4, -1, np.int32), np.zeros(2, np.int64)
        self._table = _Table(slots, entries, np.empty(PADDING, np.uint8), 0)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._table.size

    def spans(self) -> Spans:
        """A copy of where each string lies, by number."""
        _, entries, arena, size = self._table
        offsets = entries[1 : 2 * size + 2 : 2].copy()
        return Spans(arena, offsets[:-1], offsets[1:])

    def spans_of(self, numbers: Array) -> Spans:
        _, entries, arena, _ = self._table
        places = 2 * numbers.astype(np.int64)
        return Spans(arena, entries[places + 1], entries[places + 3])

    def find(self, spans: Spans) -> Array:
        """Each string's number, or -1."""
        return _look_up(spans, self._table, insert=False)[0]

    def add(self, spans: Spans) -> Array:
        """Each string's number, a new one if need be."""
        if len(spans.starts) > _SPANS_PER_SLICE:
            starts = range(0, len(spans.starts), _SPANS_PER_SLICE)
            slices = (spans.take(slice(start, start + _SPANS_PER_SLICE)) for start in starts)
            return np.concatenate([self.add(each) for each in slices])
        numbers = self.find(spans)
        missing = np.flatnonzero(numbers < 0)
        if len(missing):
            new = spans.take(missing)
            n_bytes = int((new.ends - new.starts).sum())
            with self._lock:
                table = _with_room(self._table, len(missing), n_bytes)
                numbers[missing], size = _look_up(new, table, insert=True)
                self._table = table._replace(size=size)
        return numbers


def _look_up(spans: Spans, table: _Table, insert: bool) -> tuple[Array, int]:
    numbers = np.empty(len(spans.starts), np.int32)
    keys = np.empty(len(numbers), np.int64)
    return numbers, _probe(*spans, *table, HASH_SEED, insert, keys, numbers)


def _with_room(table: _Table, n_terms: int, n_bytes: int) -> _Table:
    slots, entries, arena, size = table
    if size + n_terms > MOST_TERMS:
        raise ValueError(f"The documents hold more than {MOST_TERMS} distinct terms.")
    used = entries[2 * size + 1]
    if len(slots) < (wanted := _SLOTS_PER_TERM * (size + n_terms)):
        slots = np.full(1 << (wanted - 1).bit_length(), -1, np.int32)
        _place(entries, size, HASH_SEED, slots)
    entries = grown(entries, 2 * size + 2, 2 * (size + n_terms) + 2)
    return _Table(slots, entries, grown(arena, used, used + n_bytes + PADDING), size)


@kernel
def _place(entries: Array, size: int, hash_seed: int, slots: Array) -> None:
    mask = len(slots) - 1
    for term in range(size):
        code = entries[at(2 * term)] * hash_seed
        slot = (code ^ code >> 32) * hash_seed >> 32 & mask
        while slots[at(slot)] >= 0:
            slot = slot + 1 & mask
        slots[at(slot)] = term


@kernel
def _probe(
    buffer: Array,
    starts: Array,
    ends: Array,
    slots: Array,
    entries: Array,
    arena: Array,
    size: int,
    hash_seed: int,
    insert: bool,
    keys: Array,
    numbers: Array,
) -> int:
    """Returns the table's new size."""
    mask, count = len(slots) - 1, len(starts)
    for i in range(count):
        start, length = starts[at(i)], ends[at(i)] - starts[at(i)]
        head, is_long = load8(buffer, start), -int64(length >= 8)
        code = (head + length) * hash_seed
        done = 8
        while done + 8 < length:
            code = (code ^ code >> 32 ^ load8(buffer, start + done)) * hash_seed
            done += 8
        code = (code ^ code >> 32 ^ load8(buffer, start + (length - 8 & is_long))) * hash_seed
        short = head & (1 << 8 * (length & 7)) - 1 | length << 56
        key = keys[at(i)] = (code | _LONG) & is_long | short & ~is_long
        code = key * hash_seed
        numbers[at(i)] = (code ^ code >> 32) * hash_seed >> 32 & mask

    for i in range(count):
        if i + 3 * _LOOK_AHEAD < count:
            prefetch(slots, numbers[at(i + 3 * _LOOK_AHEAD)])
            prefetch(entries, 2 * slots[at(numbers[at(i + _LOOK_AHEAD)])])
        key, slot = keys[at(i)], int64(numbers[at(i)])
        start, length = starts[at(i)], ends[at(i)] - starts[at(i)]
        term = int64(slots[at(slot)])
        while at(term) < at(size):
            if entries[at(2 * term)] == key:
                if key >= 0:
                    break
                home = entries[at(2 * term + 1)]
                if entries[at(2 * term + 3)] - home == length:
                    differs = load8(arena, home + length - 8) ^ load8(buffer, start + length - 8)
                    differs |= load8(arena, home) ^ load8(buffer, start)
                    done = 8
                    while done + 8 < length:
                        differs |= load8(arena, home + done) ^ load8(buffer, start + done)
                        done += 8
                    if differs == 0:
                        break
            slot = slot + 1 & mask
            term = int64(slots[at(slot)])
        if at(term) >= at(size):
            term = -1
            if insert:
                term, home, done = size, entries[at(2 * size + 1)], 0
                while done < length:
                    store8(arena, home + done, load8(buffer, start + done))
                    done += 8
                entries[at(2 * size)], entries[at(2 * size + 3)] = key, home + length
                slots[at(slot)] = term
                size += 1
        numbers[at(i)] = term
    return size
