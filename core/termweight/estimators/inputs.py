"""The types of what the estimators take and give."""

from collections.abc import Iterable
from typing import TypeAlias

import scipy.sparse as sp
from numpy.typing import ArrayLike

Documents: TypeAlias = Iterable[str]
SparseMatrix: TypeAlias = sp.csr_matrix | sp.csr_array
Matrix: TypeAlias = ArrayLike | sp.spmatrix | sp.sparray
Targets: TypeAlias = Iterable[object] | Matrix
