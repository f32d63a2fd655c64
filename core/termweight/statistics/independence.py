"""Finding out whether a function's value for a term or document depends on the rest of its block.

Blocks are cut wherever it suits the engine, so such a value would be wrong without any sign.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from termweight._support.arrays import Array, FloatArray

_ALL_ARE_TRIED_UP_TO = 20
# Wide enough for a function that rounds to float32, or whose sums change their order.
_RELATIVE_ROUNDING, _ROUNDING_OF_LARGEST, _ROUNDING_OF_ZERO = 1e-6, 1e-9, 1e-14


# For a position among a block's values: a view of only the term or document that it belongs to,
# and the positions in the block of that view's values.
type Isolate[View] = Callable[[int], tuple[View, Array | slice]]


def is_independent[View](
    function: Callable[[View], Any], values: FloatArray, isolate: Isolate[View]
) -> bool:
    """Whether members of a block get their `values`, which `function` gave, when alone too."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    margin = max(_ROUNDING_OF_LARGEST * largest, _ROUNDING_OF_ZERO)
    for position in _positions_to_try(values):
        alone, positions = isolate(position)
        expected = values[..., positions]
        with np.errstate(all="ignore"):
            found = np.asarray(function(alone), np.float64)
            if found.shape != expected.shape or not (
                np.array_equal(found, expected)
                or np.allclose(found, expected, _RELATIVE_ROUNDING, margin, equal_nan=True)
            ):
                return False
    return True


def isolate_term[View](
    view_of: Callable[[Array], View], terms: Array, position: int
) -> tuple[View, Array]:
    """A view that holds one term twice. NumPy would round the sum of a lone column differently."""
    positions = np.array([position, position])
    return view_of(terms[positions]), positions


def _positions_to_try(values: FloatArray) -> set[int]:
    """The extremes, which clipping and scaling change first, and a few from all over."""
    size = values.shape[-1]
    if size <= _ALL_ARE_TRIED_UP_TO:
        return set(range(size))
    extremes = int(values.argmin()) % size, int(values.argmax()) % size
    return {*extremes, 0, size // 3, 2 * size // 3, size - 1}
