"""Arrays as zlib streams.

An array is cut into n planes, of which plane k holds every nth byte from byte k on. With a plane
for each byte of a number, the high bytes of small integers and the exponents of floats lie
together, and shrink to little. A plane that would not shrink is stored as it is.
"""

import zlib
from itertools import accumulate

import numpy as np

from termweight._support.arrays import Array
from termweight._support.threads import run

_SMALLEST_WORTH_PACKING, _SMALLEST_IF_TIGHT = 1 << 13, 128
_SAMPLE_BYTES = 1 << 16
# Larger arrays are always packed for speed, and in threads.
_LARGE = 1 << 20
# Run-length coding is several times as fast, and on noisy numbers it is also tighter.
_STRATEGIES = (zlib.Z_RLE, zlib.Z_DEFAULT_STRATEGY)
_LEAST_SAVING = 0.03


def compress(array: Array, is_tight: bool) -> list[bytes] | None:
    """The planes of a contiguous array, or None if packing it gains nothing.

    With `is_tight` they are about 5% smaller, and take ten times as long.
    """
    if array.nbytes < (_SMALLEST_IF_TIGHT if is_tight else _SMALLEST_WORTH_PACKING):
        return None
    content, is_large = array.reshape(-1).view(np.uint8), array.nbytes > _LARGE
    level = 6 if is_tight and not is_large else 1
    items = content.reshape(-1, array.itemsize if array.dtype.kind in "iuf" else 1)
    strategies: list[int | None] = [zlib.Z_RLE] * items.shape[1]
    # Wide items may be noise, which is best left alone, or repeat whole, which planes would hide.
    if level > 1 or array.itemsize > 4:
        strategies = _best_strategies(items, level, _SAMPLE_BYTES if level > 1 else 1 << 12)
    planes = run(
        lambda k: _deflate(content[k :: len(strategies)].tobytes(), level, strategies[k]),
        range(len(strategies)),
        None if is_large else 1,
    )
    return planes if sum(map(len, planes)) < len(content) else None


def _best_strategies(items: Array, level: int, sample_bytes: int) -> list[int | None]:
    """One for each plane, or one for the whole, as a sample from the middle packs best."""

    def best(plane: Array) -> tuple[int, int | None]:
        sizes = ((len(_deflate(plane.tobytes(), level, s)), s) for s in (None, *_STRATEGIES))
        return min(sizes, key=lambda each: each[0])

    n_items = sample_bytes // items.shape[1]
    sample = items[max(0, len(items) - n_items) // 2 :][:n_items]
    trials = [list(map(best, sample.reshape(-1, n).T)) for n in sorted({1, items.shape[1]})]
    return [strategy for _, strategy in min(trials, key=lambda each: sum(n for n, _ in each))]


def _deflate(plane: bytes, level: int, strategy: int | None) -> bytes:
    if strategy is None:
        return plane
    deflater = zlib.compressobj(level, strategy=strategy)
    packed = deflater.compress(plane) + deflater.flush()
    return packed if len(packed) < (1 - _LEAST_SAVING) * len(plane) else plane


def decompress(packed: Array, sizes: list[int], n_bytes: int) -> Array:
    """The `n_bytes` of planes that have these sizes. No stream is inflated past its share."""
    if not sizes or not n_bytes or n_bytes % len(sizes):
        raise ValueError("an array has the wrong number of planes")
    content, starts = np.empty(n_bytes, np.uint8), [0, *accumulate(sizes)]
    length = n_bytes // len(sizes)

    def inflate(k: int) -> None:
        plane = packed[starts[k] : starts[k + 1]]
        if len(plane) != length:
            inflater = zlib.decompressobj()
            plane = np.frombuffer(inflater.decompress(plane.data, length + 1), np.uint8)
            if len(plane) != length or not inflater.eof:
                raise ValueError("a compressed array has the wrong length")
        content[k :: len(sizes)] = plane

    run(inflate, range(len(sizes)), None if n_bytes > 8 * _LARGE else 1)
    return content
