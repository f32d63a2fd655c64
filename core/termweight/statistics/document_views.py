"""What local factors and normalisers read: a block of documents, none of them empty."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from termweight._support.arrays import Array, FloatArray, read_only
from termweight.statistics.term_views import Terms
from termweight.statistics.view import Undeclared, View, quantity

if TYPE_CHECKING:
    from termweight.protocols import Traits
    from termweight.statistics.corpus import CorpusStatistics
    from termweight.statistics.sparse import SparseRows


class _Documents(View):
    def __init__(self, corpus: CorpusStatistics, traits: Traits, block: SparseRows) -> None:
        super().__init__(corpus, traits, block.indices)
        self._block = block
        self.tf: FloatArray = block.data

    def per_term(self, formula: Callable[[Terms], FloatArray]) -> FloatArray:
        """`formula` for each count's term, or 0 for a term that no training document holds.

        It is worked out once for each term, and kept for as long as the function lives.
        """
        known = self._corpus.formula_values
        if formula not in known:
            seen = np.flatnonzero(self._corpus.df)
            values = np.zeros(len(self._corpus.df))
            values[seen] = formula(Terms(self._corpus, self._traits, seen))
            known[formula] = values
        return self._of_columns(known[formula])

    def _of_columns(self, values: Array) -> Array:
        self._refuse_if_tf_only()
        return super()._of_columns(values)

    def _refuse_if_tf_only(self) -> None:
        if self._traits.tf_only:
            raise Undeclared("it reads more than tf: remove `tf_only = True`")


class Rows(_Documents):
    """Documents, for a normaliser.

    `dl`, `u` and `maxtf` have shape (rows,). `tf`, `weights` and the term's own quantities,
    such as `characters`, have a value for each stored count; `sum`, `max` and `norm` reduce
    those to one for each row.
    """

    def __init__(
        self, corpus: CorpusStatistics, traits: Traits, block: SparseRows, weights: FloatArray
    ) -> None:
        super().__init__(corpus, traits, block)
        self.weights = read_only(weights)

    def sum(self, values: FloatArray) -> FloatArray:
        """Each row's sum of `values`."""
        return self._block.row_sums(values)

    def max(self, values: FloatArray) -> FloatArray:
        """Each row's largest of `values`."""
        return self._block.row_maxima(values)

    def norm(self, values: FloatArray) -> FloatArray:
        """Each row's Euclidean length of `values`, safe from overflow and underflow."""
        return self._block.row_norms(values)

    @quantity
    def dl(self) -> FloatArray:
        """The document's sum of counts."""
        return self.sum(self.tf)

    @quantity
    def u(self) -> FloatArray:
        """The document's distinct terms."""
        return np.diff(self._block.indptr).astype(np.float64)

    @quantity
    def maxtf(self) -> FloatArray:
        """The document's largest count."""
        return self.max(self.tf)


class Counts(_Documents):
    """Stored counts, for a local factor. Every array has a value for each, and `tf` is never 0.

    `df` and `ctf` are 0 for a term that no training document holds. For a quantity of the whole
    document, compute it once per document on `rows`, then `spread` it.
    """

    @quantity
    def rows(self) -> Rows:
        """The same block, one value for each document."""
        self._refuse_if_tf_only()
        return Rows(self._corpus, self._traits, self._block, self.tf)

    def spread(self, values: FloatArray) -> FloatArray:
        """Repeat each document's value for each of its counts."""
        indptr = self._block.indptr
        return values.repeat(indptr[1:] - indptr[:-1])

    @quantity
    def dl(self) -> FloatArray:
        """The document's sum of counts."""
        return self.spread(self.rows.dl)

    @quantity
    def u(self) -> FloatArray:
        """The document's distinct terms."""
        return self.spread(self.rows.u)

    @quantity
    def maxtf(self) -> FloatArray:
        """The document's largest count."""
        return self.spread(self.rows.maxtf)
