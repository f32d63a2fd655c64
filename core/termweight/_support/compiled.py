"""How the hot loops are compiled.

Kernels allocate nothing and check no bounds: their callers size every array. That keeps them
quick to compile and lets them run without the GIL.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numba
import numpy as np

Kernel: TypeAlias = Callable[..., Any]

# Indexing with an unsigned number spares numba's test for a negative index.
at: Any = np.uint64
# numba needs each variable to keep one type, and mypy needs that type to pass for `int`.
int64: Any = np.int64


def kernel(function: Kernel) -> Kernel:
    """Compile on first call, and keep the result on disk if any cache folder is writable."""
    options = {
        "nogil": True,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
        "_nrt": False,
    }
    compiled: Kernel
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:
        compiled = numba.njit(**options)(function)
    return compiled
