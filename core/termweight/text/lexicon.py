"""Numbering distinct strings: the hash table behind every count."""

import secrets
import threading
from typing import NamedTuple

import numpy as np

from termweight._support.arrays import Array, grown
from termweight._support.compiled import at, int64, kernel, load8, mix, prefetch, store8
from termweight.text.spans import PADDING, Spans

MOST_TERMS = 1 << 30
# New strings are added so many at a time, because room is reserved for all, repeats included.
_MISSES_PER_SLICE = 1 << 16
# Up to this many slots, the table has four for each term. Beyond it, two, to save memory.
_SPARE_SLOTS = 1 << 21
# So many strings go through each step together, so that their waits for memory overlap.
_TILE = 256
SCRATCH_SIZE = 4 * _TILE
# Random, so that no text can be written to collide. No result depends on it.
HASH_SEED = secrets.randbits(62) | 1 << 62 | 1
_SHORT_BYTES, _LONG = 15, -1 << 63
# The masks for the two halves of a key, by the string's length.
_MASKS = np.array(
    [(1 << 8 * min(max(n - done, 0), 8)) - 1 for n in range(16) for done in (0, 8)], np.uint64
).view(np.int64)


class HashTable(NamedTuple):
    """Term t has the key `keys[2 * t : 2 * t + 2]`, and starts at `offsets[t]` in `arena`.

    A key is a short string itself, with its length, or else a long string's start and hash.
    """

    slots: Array
    keys: Array
    offsets: Array
    arena: Array
    size: int


class Lexicon:
    """Strings numbered in the order of their arrival.

    Threads look up without a lock: terms are only ever appended, and a reader ignores those past
    the size that it started with.
    """

    def __init__(self) -> None:
        slots = np.full(4, -1, np.int32)
        keys, offsets = np.zeros(2, np.int64), np.zeros(1, np.int64)
        self.table = HashTable(slots, keys, offsets, np.empty(PADDING, np.uint8), 0)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self.table.size

    def spans(self) -> Spans:
        """Where each string lies, by number."""
        _, _, offsets, arena, size = self.table
        return Spans(arena, offsets[:size], offsets[1 : size + 1])

    def find(self, spans: Spans) -> Array:
        """Each string's number, or -1."""
        return _look_up(spans, self.table, False)[0]

    def add(self, spans: Spans) -> Array:
        """Each string's number, a new one if need be."""
        numbers = self.find(spans)
        missing = (numbers < 0).nonzero()[0]
        for start in range(0, len(missing), _MISSES_PER_SLICE):
            chosen = missing[start : start + _MISSES_PER_SLICE]
            new = spans.take(chosen)
            n_bytes = int((new.ends - new.starts).sum())
            with self._lock:
                table = _with_room(self.table, len(chosen), n_bytes)
                added, size = _look_up(new, table, True)
                self.table = HashTable(*table[:-1], size)
            numbers[chosen] = added
        return numbers


def _look_up(spans: Spans, table: HashTable, insert: bool) -> tuple[Array, int]:
    numbers, scratch = np.empty(len(spans.starts), np.int32), np.empty(SCRATCH_SIZE, np.int64)
    return numbers, probe(*spans, *table, HASH_SEED, insert, scratch, numbers)


def _with_room(table: HashTable, n_terms: int, n_bytes: int) -> HashTable:
    slots, keys, offsets, arena, size = table
    most, used = size + n_terms, offsets[size]
    if most > MOST_TERMS:
        raise ValueError(f"The documents hold more than {MOST_TERMS} distinct terms.")
    if len(slots) < (wanted := max(2 * most, min(4 * most, _SPARE_SLOTS))):
        slots = np.full(1 << (wanted - 1).bit_length(), -1, np.int32)
        _place(keys, size, HASH_SEED, slots)
    keys, offsets = grown(keys, 2 * size, 2 * most + 2), grown(offsets, size + 1, most + 1)
    return HashTable(slots, keys, offsets, grown(arena, used, used + n_bytes + PADDING), size)


@kernel
def _place(keys: Array, size: int, hash_seed: int, slots: Array) -> None:
    mask = len(slots) - 1
    for term in range(size):
        slot = mix(keys[at(2 * term)], keys[at(2 * term + 1)], hash_seed) & mask
        while slots[at(slot)] >= 0:
            slot = slot + 1 & mask
        slots[at(slot)] = term


@kernel
def probe(
    buffer: Array,
    starts: Array,
    ends: Array,
    slots: Array,
    keys: Array,
    offsets: Array,
    arena: Array,
    size: int,
    hash_seed: int,
    insert: bool,
    scratch: Array,
    numbers: Array,
) -> int:
    """Returns the table's new size.

    Most strings are short, and settled by the first slot that they try. Those take no branch that
    the processor must guess at. The others are listed in `scratch`, after the keys and slots.
    """
    mask, listed = len(slots) - 1, 3 * _TILE
    for first in range(0, len(starts), _TILE):
        count, pending = _TILE if first + _TILE < len(starts) else len(starts) - first, listed
        for i in range(count):
            start = starts[at(first + i)]
            length = ends[at(first + i)] - start
            kept = length if length < _SHORT_BYTES else _SHORT_BYTES
            head = load8(buffer, start) & _MASKS[at(2 * kept)]
            tail = load8(buffer, start + (kept & 8)) & _MASKS[at(2 * kept + 1)] | kept << 56
            slot = mix(head, tail, hash_seed) & mask
            prefetch(slots, slot)
            scratch[at(3 * i)], scratch[at(3 * i + 1)], scratch[at(3 * i + 2)] = head, tail, slot
            scratch[at(pending)] = i
            pending += length > _SHORT_BYTES
        for k in range(listed, pending):
            i = scratch[at(k)]
            start, end = starts[at(first + i)], ends[at(first + i)]
            tail = mix(end - start, load8(buffer, end - 8), hash_seed)
            while start + 16 < end:
                start += 8
                tail = mix(tail, load8(buffer, start), hash_seed)
            slot = mix(scratch[at(3 * i)], tail | _LONG, hash_seed) & mask
            prefetch(slots, slot)
            scratch[at(3 * i + 1)], scratch[at(3 * i + 2)] = tail | _LONG, slot
        for i in range(count):
            term = int64(slots[at(scratch[at(3 * i + 2)])])
            prefetch(keys, 2 * term)
            numbers[at(first + i)] = term
        pending = listed
        for i in range(count):
            term, tail = int64(numbers[at(first + i)]), scratch[at(3 * i + 1)]
            is_full = at(term) < at(size)
            key = 2 * term & -int64(is_full)
            differs = keys[at(key)] ^ scratch[at(3 * i)] | keys[at(key + 1)] ^ tail | tail & _LONG
            numbers[at(first + i)], scratch[at(pending)] = term | int64(is_full) - 1, i
            pending += is_full & (differs != 0) | insert & (not is_full)

        for k in range(listed, pending):
            i = scratch[at(k)]
            prefetch(keys, 2 * int64(slots[at(scratch[at(3 * i + 2)] + 1 & mask)]))
            term, is_long = int64(numbers[at(first + i)]), scratch[at(3 * i + 1)] < 0
            prefetch(arena, offsets[at(term * (is_long & (term >= 0)))])
        for k in range(listed, pending):
            i = scratch[at(k)]
            head, tail, slot = scratch[at(3 * i)], scratch[at(3 * i + 1)], scratch[at(3 * i + 2)]
            start = starts[at(first + i)]
            length = ends[at(first + i)] - start
            term = int64(slots[at(slot)])
            while at(term) < at(size):
                if keys[at(2 * term)] ^ head | keys[at(2 * term + 1)] ^ tail == 0:
                    if tail >= 0:
                        break
                    home, done = offsets[at(term)], length - 8
                    differs = offsets[at(term + 1)] - home ^ length
                    while done > 0 and differs == 0:
                        differs = load8(arena, home + done) ^ load8(buffer, start + done)
                        done -= 8
                    if differs == 0:
                        break
                slot = slot + 1 & mask
                term = int64(slots[at(slot)])
            if at(term) >= at(size):
                term = -1
                if insert:
                    term, home, done = size, offsets[at(size)], 0
                    while done < length:
                        store8(arena, home + done, load8(buffer, start + done))
                        done += 8
                    keys[at(2 * size)], keys[at(2 * size + 1)] = head, tail
                    offsets[at(size + 1)], slots[at(slot)] = home + length, term
                    size += 1
            numbers[at(first + i)] = term
    return size
