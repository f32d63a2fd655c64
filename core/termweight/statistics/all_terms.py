"""Sums, means and extremes over the whole vocabulary, for factors that see only a block of it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.statistics.independence import is_independent, isolate_term

if TYPE_CHECKING:
    from termweight.statistics.corpus import CorpusStatistics
    from termweight.statistics.traits import Traits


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
