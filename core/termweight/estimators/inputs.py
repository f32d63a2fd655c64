"""The types of what the estimators take and give."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any, Protocol, TypeAlias

import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray

Documents: TypeAlias = Iterable[str]
SparseMatrix: TypeAlias = sp.csr_matrix | sp.csr_array
Matrix: TypeAlias = ArrayLike | sp.spmatrix | sp.sparray
Targets: TypeAlias = Iterable[object] | Matrix
Predictions: TypeAlias = NDArray[Any] | SparseMatrix | list[Collection[Hashable]]


class DataFrame(Protocol):
    """A pandas or Polars frame."""

    @property
    def columns(self) -> Iterable[Hashable]: ...

    def __getitem__(self, name: Any, /) -> Any: ...
