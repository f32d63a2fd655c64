"""Array types, and helpers for handing arrays around."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type FloatArray = NDArray[np.float64]


def to_numpy(values: Any) -> Any:
    """Another library's column or table as an array, nulls included. A list stays as it is."""
    if hasattr(type(values), "column_names") and values.num_columns:
        return np.column_stack([to_numpy(column) for column in values.columns])
    # pyarrow's own conversion gives the nulls of a dictionary column another row's value.
    if hasattr(type(values), "null_count") and hasattr(getattr(values, "type", None), "index_type"):
        values = values.cast(values.type.value_type)
    return np.asanyarray(values) if hasattr(values, "__array__") else values


def read_only(array: Array) -> Array:
    """A view that can't be written to."""
    view = array.view()
    view.setflags(False)  # type: ignore[call-arg]  # `write=` by name is slower
    return view


def blocks(offsets: Array, size: int) -> list[tuple[int, int]]:
    """Cut items, given by their running offsets, into ranges of about `size` each."""
    count = len(offsets) - 1
    if offsets[-1] - offsets[0] <= size:
        return [(0, count)]
    # An even number of equal ranges keeps two threads busy to the end.
    n_ranges = 2 * max(1, round(float(offsets[-1] - offsets[0]) / (2 * size)))
    cuts = np.searchsorted(
        offsets, np.linspace(offsets[0], offsets[-1], n_ranges + 1)[1:-1].astype(offsets.dtype)
    )
    return list(pairwise(sorted({0, *cuts.tolist(), count})))


def grown(array: Array, used: int, needed: int) -> Array:
    """The array if it holds `needed` items, or else a larger one with its first `used`."""
    if needed <= len(array):
        return array
    larger = np.empty(2 * needed, array.dtype)
    larger[:used] = array[:used]
    return larger
