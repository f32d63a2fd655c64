"""What every factor may read: the corpus totals, under the names that the formulas use."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from termweight._support.arrays import Array, FloatArray

if TYPE_CHECKING:
    from termweight.statistics.corpus import CorpusStatistics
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
