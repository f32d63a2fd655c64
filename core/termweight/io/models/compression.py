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

_SMALLEST_WORTH_PACKING = 128
_SAMPLE_BYTES = 1 << 16
# Larger arrays are packed for speed and in threads, smaller ones for size.
_LARGE = 1 << 20
# Run-length coding is several times as fast, and on noisy numbers it is also tighter.
_STRATEGIES = (zlib.Z_RLE, zlib.Z_DEFAULT_STRATEGY)
_LEAST_SAVING = 0.03


def compress(array: Array) -> list[bytes] | None:
    """The planes of a contiguous array, or None if packing it gains nothing."""
    if array.nbytes < _SMALLEST_WORTH_PACKING:
        return None
    content, is_large = array.reshape(-1).view(np.uint8), array.nbytes > _LARGE
    level = 1 if is_large else 6
    items = content.reshape(-1, array.itemsize if array.dtype.kind in "iuf" else 1)
    start = max(0, len(content) - _SAMPLE_BYTES) // 2 // items.shape[1]
    sample = items[start : start + _SAMPLE_BYTES // items.shape[1]]
    trials = [
        [_try_strategies(plane.tobytes(), level) for plane in sample.reshape(-1, n_planes).T]
        for n_planes in sorted({1, items.shape[1]})
    ]
    best = min(trials, key=lambda trial: sum(len(packed) for packed, _ in trial))
    if len(sample) == len(items):
        planes = [packed for packed, _ in best]
    else:
        planes = run(
            lambda k: _deflate(content[k :: len(best)].tobytes(), level, best[k][1]),
            range(len(best)),
            None if is_large else 1,
        )
    return planes if sum(map(len, planes)) < len(content) else None


def _try_strategies(plane: bytes, level: int) -> tuple[bytes, int | None]:
    trials = ((_deflate(plane, level, strategy), strategy) for strategy in (None, *_STRATEGIES))
    return min(trials, key=lambda trial: len(trial[0]))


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
