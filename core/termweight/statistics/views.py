"""What factors read: a block of terms or documents, under the names that the formulas use.

A global factor gets `Terms` or `Contingency`, a local factor `Counts`, and a normaliser `Rows`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from termweight._support.arrays import Array, FloatArray, read_only
from termweight.statistics.independence import is_independent, isolate_term

if TYPE_CHECKING:
    from termweight.statistics.corpus import ClassTable, CorpusStatistics
    from termweight.statistics.sparse import SparseRows
    from termweight.statistics.traits import Traits


class Undeclared(LookupError):
    """A factor read something that its traits don't ask for."""


class quantity[Value]:
    """An attribute of a view: computed on first use, kept, and read-only."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, view: object, owner: type) -> Value:
        if view is None:
            return self  # type: ignore[return-value]
        value = self._compute(view)
        if isinstance(value, np.ndarray):
            value.setflags(write=False)
        view.__dict__[self._compute.__name__] = value
        return value


class View(ABC):
    """Totals are always those of the whole training corpus, whatever block is in view."""

    def __init__(self, corpus: CorpusStatistics, traits: Traits, columns: Array) -> None:
        self._corpus = corpus
        self._traits = traits
        self._columns = columns

    @abstractmethod
    def isolate(self, position: int) -> tuple[Self, Array | slice]:
        """View one term or document alone, to check that its values don't depend on the others.

        Parameters
        ----------
        position : int
            A position on the last axis of a factor's values for this block.

        Returns
        -------
        view : a view of the same class
            Only the term or document that the position belongs to.
        positions : ndarray of shape (n_values,) or slice
            Where that view's values are among this block's.
        """

    def _reading(self, statistic: str) -> CorpusStatistics:
        if statistic not in self._traits.reads:
            raise Undeclared(f'it reads undeclared statistics: add "{statistic}" to its `reads`')
        return self._corpus

    def _spelling(self) -> CorpusStatistics:
        if not self._traits.needs_terms:
            raise Undeclared("it reads the terms' strings: declare `needs_terms = True`")
        return self._corpus

    def _of_columns(self, values: Array) -> Array:
        return values.take(self._columns)

    @quantity
    def N(self) -> float:
        """Training documents, empty ones included."""
        return float(self._corpus.statistics.n_documents)

    @quantity
    def V(self) -> float:
        """Terms that some training document holds."""
        return float(self._corpus.n_seen_terms)

    @quantity
    def mean_u(self) -> float:
        """Distinct terms in the mean training document."""
        return self._corpus.total_df / self.N

    @quantity
    def T(self) -> float:
        """Training tokens. Reads "tokens"."""
        return self._reading("tokens").total_tokens

    @quantity
    def avgdl(self) -> float:
        """Tokens in the mean training document. Reads "tokens"."""
        return self.T / self.N

    @quantity
    def mean_characters(self) -> float:
        """Characters in the tokens of the mean training document. Reads "tokens"; needs terms."""
        self._spelling()
        return self._reading("tokens").total_characters / self.N

    @quantity
    def df(self) -> FloatArray:
        """Training documents with the term."""
        return self._of_columns(self._corpus.df)

    @quantity
    def ctf(self) -> FloatArray:
        """The term's count in all training documents. Reads "tokens"."""
        return self._of_columns(self._reading("tokens").ctf)

    @quantity
    def tf_log_tf(self) -> FloatArray:
        """Σ tf·ln tf over the training documents. Reads "tf_log_tf"."""
        return self._of_columns(self._reading("tf_log_tf").tf_log_tf)

    @quantity
    def tf_squared(self) -> FloatArray:
        """Σ tf² over the training documents. Reads "tf_squared"."""
        return self._of_columns(self._reading("tf_squared").tf_squared)

    @quantity
    def terms(self) -> Array:
        """The term's string, in an array of objects. Needs terms."""
        return self._of_columns(self._spelling().strings)

    @quantity
    def characters(self) -> FloatArray:
        """The term's length in code points. Needs terms."""
        return self._of_columns(self._spelling().characters)

    @quantity
    def letters(self) -> FloatArray:
        """The term's length without combining marks and spaces. Needs terms."""
        return self._of_columns(self._spelling().letters)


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


class _DocumentView(View):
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


class Rows(_DocumentView):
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


class Counts(_DocumentView):
    """Stored counts, for a local factor. Every array has a value for each, and `tf` is never 0.

    `df` and `ctf` are 0 for a term that no training document holds. For a quantity of the whole
    document, compute it once per document on `rows`, then `spread` it.
    """

    def __init__(
        self,
        corpus: CorpusStatistics,
        traits: Traits,
        block: SparseRows,
        whole: SparseRows | None = None,
    ) -> None:
        super().__init__(corpus, traits, block)
        # The block may hold only some cells of these rows, as when a query follows an edit.
        self._whole = block if whole is None else whole

    @quantity
    def rows(self) -> Rows:
        """The same block, one value for each document."""
        self._refuse_if_tf_only()
        whole = self._whole.floats()
        return Rows(self._corpus, self._traits, whole, whole.data)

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


class BadFormula(ValueError):
    """A function that a factor handed to its view does not give each term a value of its own."""


class AllTerms[View]:
    """Every term that some training document holds. A view's `vocabulary` is one of these.

    Each method takes a function of a view of terms, which is a `Contingency` if the factor needs
    labels and a `Terms` otherwise. The result is worked out once for the corpus, on first use.
    """

    def __init__(
        self, corpus: CorpusStatistics, traits: Traits, view_of: Callable[[Array], View]
    ) -> None:
        self._corpus = corpus
        self._traits = traits
        self._view_of = view_of

    def sum(self, formula: Callable[[View], FloatArray]) -> FloatArray:
        """Add up a function's values over the vocabulary.

        Parameters
        ----------
        formula : callable
            From a view of terms to an array of shape (n_terms,) or (n_classes, n_terms).

        Returns
        -------
        float or ndarray of shape (n_classes, 1)
            The sum, for each class if the function has a row for each.
        """
        return self._reduced(np.add, formula)

    def mean(self, formula: Callable[[View], FloatArray]) -> FloatArray:
        """Average a function's values over the vocabulary.

        Parameters
        ----------
        formula : callable
            As for `sum`.

        Returns
        -------
        float or ndarray of shape (n_classes, 1)
            The sum divided by `V`.
        """
        return self.sum(formula) / self._corpus.n_seen_terms

    def min(self, formula: Callable[[View], FloatArray]) -> FloatArray:
        """Find a function's smallest value over the vocabulary.

        Parameters
        ----------
        formula : callable
            As for `sum`.

        Returns
        -------
        float or ndarray of shape (n_classes, 1)
            The smallest value.
        """
        return self._reduced(np.minimum, formula)

    def max(self, formula: Callable[[View], FloatArray]) -> FloatArray:
        """Find a function's largest value over the vocabulary.

        Parameters
        ----------
        formula : callable
            As for `sum`.

        Returns
        -------
        float or ndarray of shape (n_classes, 1)
            The largest value.
        """
        return self._reduced(np.maximum, formula)

    def _reduced(self, how: np.ufunc, formula: Callable[[View], FloatArray]) -> FloatArray:
        use = how, self._traits
        return self._corpus.formulas.get(use, formula, lambda: self._reduce(how, formula))[()]

    def _reduce(self, how: np.ufunc, formula: Callable[[View], FloatArray]) -> FloatArray:
        corpus, traits = self._corpus, self._traits
        copies = (corpus.df > 0).astype(np.int64)
        if traits.needs_labels and not traits.needs_terms:
            copies *= corpus.by_class.copies
        terms = np.flatnonzero(copies)
        results: list[FloatArray] = []
        for block in corpus.by_class.in_blocks(terms) if traits.needs_labels else [terms]:
            values = self._values(formula, block, check=not results)
            results.append(how.reduce(values * copies[block] if how is np.add else values, axis=-1))
        result = np.asarray(how.reduce(results))
        return result[..., None] if result.ndim else result

    def _values(
        self, formula: Callable[[View], FloatArray], terms: Array, check: bool
    ) -> FloatArray:
        values = np.asarray(formula(self._view_of(terms)), np.float64)
        isolate = partial(isolate_term, self._view_of, terms)
        has_value_per_term = values.ndim in (1, 2) and values.shape[-1] == len(terms)
        if not has_value_per_term or (check and not is_independent(formula, values, isolate)):
            raise BadFormula(
                "a function given to `vocabulary` must give one value for each term of its own "
                "argument, from that term alone, as in `t.vocabulary.max(lambda v: v.df)`"
            )
        return values
