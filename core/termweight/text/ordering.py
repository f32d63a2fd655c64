"""Sorting strings by code point, which in UTF-8 is by byte, without building them."""

import numpy as np

from termweight._support.arrays import Array, blocks
from termweight._support.compiled import at, kernel, load8
from termweight._support.threads import run
from termweight.text.spans import Spans

STRINGS_PER_BLOCK = 1 << 15
# So few are quicker to compare whole, however long a prefix they share.
FEW_STRINGS = 200


def sorting_order(spans: Spans, n_jobs: int | None = None) -> Array:
    """The order that sorts distinct strings: by a few bytes, then ties by the next few."""
    order = np.arange(len(spans.starts))
    if len(order) <= FEW_STRINGS:
        return _compared_whole(spans, order)
    keys = _keys(spans, order, 0, 7)
    order = keys.argsort()
    keys = keys[order]
    groups = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))

    def settle(block: tuple[int, int]) -> None:
        part = slice(groups[block[0]], groups[block[1]])
        _settle_ties(spans, order[part], keys[part])

    run(settle, blocks(groups, STRINGS_PER_BLOCK), n_jobs)
    return order


def _settle_ties(spans: Spans, order: Array, keys: Array) -> None:
    positions, depth = np.arange(len(order)), 7
    while True:
        first = np.concatenate([[True], keys[1:] != keys[:-1], [True]])
        tied = np.flatnonzero(~(first[:-1] & first[1:]))
        positions = positions[tied]
        strings = order[positions]
        if len(positions) <= FEW_STRINGS:
            order[positions] = _compared_whole(spans, strings)
            return
        groups = first[tied].cumsum(dtype=np.int64)
        n_bytes = (59 - int(groups[-1]).bit_length()) // 8
        keys = groups << 8 * n_bytes + 4 | _keys(spans, strings, depth, n_bytes)
        by_key = keys.argsort()
        order[positions], keys, depth = strings[by_key], keys[by_key], depth + n_bytes


def _keys(spans: Spans, chosen: Array, depth: int, n_bytes: int) -> Array:
    """`n_bytes` bytes from `depth` on, then four bits for how many are left, up to one more."""
    keys = np.empty(len(chosen), np.int64)
    _fill_keys(*spans, chosen, depth, n_bytes, keys)
    return keys


@kernel
def _fill_keys(
    buffer: Array, starts: Array, ends: Array, chosen: Array, depth: int, n_bytes: int, keys: Array
) -> None:
    for i in range(len(keys)):
        start = starts[at(chosen[at(i)])] + depth
        left = ends[at(chosen[at(i)])] - start
        left, whole = (n_bytes + 1, n_bytes) if left > n_bytes else (left, left)
        kept = load8(buffer, start) & (1 << 8 * whole) - 1
        kept = (kept & 0x00FF00FF00FF00FF) << 8 | kept >> 8 & 0x00FF00FF00FF00FF
        kept = (kept & 0x0000FFFF0000FFFF) << 16 | kept >> 16 & 0x0000FFFF0000FFFF
        kept = kept << 32 | kept >> 32 & 0xFFFFFFFF
        keys[at(i)] = kept >> 60 - 8 * n_bytes & (16 << 8 * n_bytes) - 1 | left


def _compared_whole(spans: Spans, chosen: Array) -> Array:
    strings = spans.take(chosen).strings()
    return chosen[sorted(range(len(strings)), key=strings.__getitem__)]
