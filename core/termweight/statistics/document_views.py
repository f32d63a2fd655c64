"""What local factors and normalisers read: a block of documents, none of them empty."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from termweight._support.arrays import Array, FloatArray, read_only
from termweight.statistics.all_terms import AllTerms
from termweight.statistics.term_views import Terms
from termweight.statistics.view import Undeclared, View, quantity

if TYPE_CHECKING:
    from termweight.statistics.corpus import CorpusStatistics
    from termweight.statistics.sparse import SparseRows
    from termweight.statistics.traits import Traits


class _Documents(View):
    def __init__(self, corpus: CorpusStatistics, traits: Traits, block: SparseRows) -> None:
        super().__init__(corpus, traits, block.indices)
        self._block = block
        self.tf: FloatArray = block.data

    @property
    def vocabulary(self) -> AllTerms[Terms]:
        """For a sum, mean, minimum or maximum over all the training terms."""
        return AllTerms(self._corpus, self._traits, partial(Terms, self._corpus, self._traits))

    def per_term(self, formula: Callable[[Terms], FloatArray]) -> FloatArray:
        """Work out a function once for each training term, and look it up for each count.

        Parameters
        ----------
        formula : callable
            From a `Terms` view to an array of shape (n_terms,).

        Returns
        -------
        ndarray of shape (n_counts,)
            The value of each count's term, or 0 if no training document holds the term.
        """
        corpus = self._corpus

        def compute() -> FloatArray:
            seen, values = np.flatnonzero(corpus.df), np.zeros(len(corpus.df))
            values[seen] = formula(Terms(corpus, self._traits, seen))
            return values

        return self._of_columns(corpus.formulas.get(self._traits, formula, compute))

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
        """Add up each row's values.

        Parameters
        ----------
        values : ndarray of shape (n_counts,)
            A value for each stored count.

        Returns
        -------
        ndarray of shape (n_rows,)
            The sums.
        """
        return self._block.row_sums(values)

    def max(self, values: FloatArray) -> FloatArray:
        """Find each row's largest value.

        Parameters
        ----------
        values : ndarray of shape (n_counts,)
            A value for each stored count.

        Returns
        -------
        ndarray of shape (n_rows,)
            The largest values.
        """
        return self._block.row_maxima(values)

    def norm(self, values: FloatArray) -> FloatArray:
        """Find each row's Euclidean length, safe from overflow and underflow.

        Parameters
        ----------
        values : ndarray of shape (n_counts,)
            A value for each stored count.

        Returns
        -------
        ndarray of shape (n_rows,)
            The lengths.
        """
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

    def isolate(self, position: int) -> tuple[Self, slice]:
        row = self._block.rows(position, position + 1)
        weights = self.weights[slice(*self._block.indptr[position : position + 2])]
        return type(self)(self._corpus, self._traits, row, weights), slice(position, position + 1)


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
        """Repeat each document's value for each of its counts.

        Parameters
        ----------
        values : ndarray of shape (n_rows,)
            A value for each document.

        Returns
        -------
        ndarray of shape (n_counts,)
            The value of each count's document.
        """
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

    def isolate(self, position: int) -> tuple[Self, slice]:
        block, start, stop = self._block, position, position + 1
        # A factor that reads only tf must make do with the count alone.
        if not self._traits.tf_only:
            row = block.indptr.searchsorted(position, side="right") - 1
            start, stop = block.indptr[row : row + 2]
        counts = slice(start, stop)
        cells = np.array([0, stop - start]), block.indices[counts], block.data[counts]
        alone = type(block)(*cells, block.n_columns, is_sorted=True)
        return type(self)(self._corpus, self._traits, alone), counts
