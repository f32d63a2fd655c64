"""Sorting strings by code point, which in UTF-8 is by byte, without building them."""

import numpy as np

from termweight._support.arrays import Array, blocks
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
    keys = _keys(spans, 0, 7)
    order = keys.argsort()
    keys = keys[order]
    groups = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))

    def settle(block: tuple[int, int]) -> None:
        part = slice(groups[block[0]], groups[block[1]])
        _settle_ties(spans, order[part], keys[part])

    run(settle, blocks(groups, STRINGS_PER_BLOCK), n_jobs)
    return order


def _settle_ties(spans: Spans, order: Array, keys: Array) -> None:
    places, depth = np.arange(len(order)), 7
    while True:
        first = np.concatenate([[True], keys[1:] != keys[:-1], [True]])
        tied = np.flatnonzero(~(first[:-1] & first[1:]))
        places = places[tied]
        strings = order[places]
        if len(places) <= FEW_STRINGS:
            order[places] = _compared_whole(spans, strings)
            return
        groups = first[tied].cumsum(dtype=np.uint64)
        width = (60 - int(groups[-1]).bit_length()) // 8
        keys = groups << np.uint64(8 * width + 4) | _keys(spans.take(strings), depth, width)
        by_key = keys.argsort()
        order[places], keys, depth = strings[by_key], keys[by_key], depth + width


def _keys(spans: Spans, depth: int, width: int) -> Array:
    """`width` bytes from `depth` on, then four bits for how many are left, up to one more."""
    buffer, starts, ends = spans
    at_every_byte = np.ndarray(len(buffer) - 7, "<u8", buffer, strides=1)
    left = np.minimum(ends - starts - depth, width + 1)
    masks = np.array([(1 << 8 * min(n, width)) - 1 for n in range(width + 2)], np.uint64)
    keys: Array = at_every_byte[starts + depth] & masks[left]
    keys.byteswap(inplace=True)
    keys >>= np.uint64(60 - 8 * width)
    keys |= left.view(np.uint64)
    return keys


def _compared_whole(spans: Spans, chosen: Array) -> Array:
    buffer, starts, ends = spans.take(chosen)
    strings = [
        buffer.data[a:b].tobytes() for a, b in zip(starts.tolist(), ends.tolist(), strict=True)
    ]
    return chosen[sorted(range(len(strings)), key=strings.__getitem__)]
