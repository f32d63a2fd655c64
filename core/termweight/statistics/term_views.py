"""What a global factor reads: a block of terms, each held by some training document."""

from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.statistics.all_terms import AllTerms
from termweight.statistics.independence import isolate_term
from termweight.statistics.view import Undeclared, View, quantity

if TYPE_CHECKING:
    from termweight.statistics.class_table import ClassTable


class Terms(View):
    """A block of terms without labels. Arrays have shape (terms,), and `df` is never 0."""

    @property
    def vocabulary(self) -> AllTerms[Self]:
        """For a sum, mean, minimum or maximum over all terms, not only this block's."""
        return AllTerms(self._corpus, self._traits, partial(type(self), self._corpus, self._traits))

    def isolate(self, position: int) -> tuple[Self, Array]:
        view_of = partial(type(self), self._corpus, self._traits)
        return isolate_term(view_of, self._columns, position)


class Contingency(Terms):
    """A block of terms with their cells, each class against the rest.

    Cells have shape (classes, terms), class totals (classes, 1) and term totals (terms,), so
    they broadcast together. Some class holds each term.
    """

    @property
    def _table(self) -> ClassTable:
        if not self._traits.needs_labels:
            raise Undeclared("it reads statistics by class: declare `needs_labels = True`")
        return self._corpus.by_class

    @quantity
    def a(self) -> FloatArray:
        """The class's documents with the term."""
        return self._table.block("documents", self._columns)

    @quantity
    def b(self) -> FloatArray:
        """The class's documents without the term."""
        return self.n_k - self.a

    @quantity
    def c(self) -> FloatArray:
        """Other documents with the term."""
        return self.df - self.a

    @quantity
    def d(self) -> FloatArray:
        """Other documents without the term."""
        return (self.N - self.n_k) - self.c

    @quantity
    def K(self) -> float:
        """Classes."""
        return float(len(self._table.classes))

    @quantity
    def kf(self) -> FloatArray:
        """Classes that hold the term."""
        return self._of_columns(self._table.kf).astype(np.float64)

    @quantity
    def n_k(self) -> FloatArray:
        """The class's documents: a + b."""
        return self._table.sizes

    @quantity
    def a_total(self) -> FloatArray:
        """Σ a over all the corpus's terms."""
        return self.vocabulary.sum(lambda t: t.a)

    @quantity
    def c_total(self) -> FloatArray:
        """Σ c over all the corpus's terms."""
        return self.vocabulary.sum(lambda t: t.df) - self.a_total

    @quantity
    def F_k(self) -> FloatArray:
        """The term's count in the class. Reads "tokens"."""
        self._reading("tokens")
        return self._table.block("tokens", self._columns)

    @quantity
    def T_k(self) -> FloatArray:
        """The class's tokens. Reads "tokens"."""
        self._reading("tokens")
        return self._table.totals("tokens")

    @quantity
    def tf_squared_k(self) -> FloatArray:
        """Σ tf² over the class's documents. Reads "tf_squared"."""
        self._reading("tf_squared")
        return self._table.block("tf_squared", self._columns)

    @quantity
    def max_tf(self) -> FloatArray:
        """The term's largest count in a document of the class. Reads "max_tf"."""
        self._reading("max_tf")
        return self._table.block("max_tf", self._columns)
