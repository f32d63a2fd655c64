"""The types of what the estimators take and give."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any, Protocol

import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray

type Documents = Iterable[str]
type SparseMatrix = sp.csr_matrix | sp.csr_array
type Matrix = ArrayLike | sp.spmatrix | sp.sparray
type Targets = Iterable[object] | Matrix
type Predictions = NDArray[Any] | SparseMatrix | list[Collection[Hashable]]


class DataFrame(Protocol):
    """A pandas or Polars frame."""

    @property
    def columns(self) -> Iterable[Hashable]: ...

    def __getitem__(self, name: Any, /) -> Any: ...
