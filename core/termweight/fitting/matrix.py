"""Handing weights to the user as a SciPy matrix."""

import sys
import warnings
from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np
import scipy.sparse as sp

from termweight.schemes.weighting import Weighting
from termweight.statistics.sparse import Stacked, parts_of, stacked_indptr

_TOLERATED_SHARE_OF_EMPTIED_ROWS = 0.05


def csr_type() -> Any:
    """The class that scikit-learn's `sparse_interface` asks for."""
    # The setting can only have been changed if scikit-learn is loaded.
    settings = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}
    return sp.csr_array if settings.get("sparse_interface") == "sparray" else sp.csr_matrix


def weighted_matrix(
    weighting: Weighting, counts: Stacked, dtype: Any = np.float64, n_jobs: int | None = None
) -> Any:
    """CSR with sorted rows and no stored zeros, of the type that scikit-learn is set to give."""
    data, indices, indptr, has_zeros = weighting.apply(counts, dtype, n_jobs)
    kind = csr_type()
    index_type = np.int32 if len(data) < 2**31 else np.int64
    n_rows, n_columns = len(indptr) - 1, len(weighting.global_weights)
    # SciPy's constructor takes longer than all our work on one short document.
    matrix = copy(_empty_row(kind, n_columns)) if n_rows == 1 else kind((n_rows, n_columns))
    matrix.data = data
    matrix.indices = indices.astype(index_type, copy=False)
    matrix.indptr = indptr.astype(index_type)
    if has_zeros:
        matrix.eliminate_zeros()
    matrix.has_canonical_format = True
    return matrix


@lru_cache(maxsize=64)
def _empty_row(kind: type, n_columns: int) -> Any:
    return kind((1, n_columns))


def warn_if_emptied(
    weighting: Weighting, counts: Stacked, matrix: Any, stacklevel: int = 3
) -> None:
    parts = parts_of(counts)
    if matrix.nnz == sum(len(part.data) for part in parts):
        return
    filled = np.count_nonzero(np.diff(stacked_indptr(parts)))
    emptied = filled - np.count_nonzero(np.diff(matrix.indptr))
    if emptied > _TOLERATED_SHARE_OF_EMPTIED_ROWS * filled:
        warnings.warn(
            f"The scheme {str(weighting.scheme)!r} empties {emptied} of {filled} non-empty rows "
            f"({emptied / filled:.0%}): it gives all their terms the weight 0.",
            UserWarning,
            stacklevel=stacklevel,
        )
