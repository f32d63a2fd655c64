"""What the two transformers share: fitted state that is swapped in whole, and derived lazily."""

from __future__ import annotations

import threading
from collections.abc import Callable
from numbers import Integral
from typing import Any, Generic, TypeVar

import attrs
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from termweight._support.arrays import FloatArray, read_only
from termweight.estimators.explaining.term import TermExplanation, explain_term
from termweight.fitting.config import VectorizerConfig
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.gathering import Statistics
from termweight.text.spans import Spans
from termweight.text.vocabulary import Vocabulary

Value = TypeVar("Value")


def not_fitted(estimator: object) -> Exception:
    name = type(estimator).__name__
    error: Exception = NotFittedError(f"This {name} instance is not fitted yet. Call 'fit' first.")
    return error


class Deferred(Generic[Value]):
    """A value that is derived once, by whichever thread needs it first."""

    def __init__(self, derive: Callable[[], Value]) -> None:
        self._derive = derive
        self._lock = threading.Lock()
        self._value: Value | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Deferred, (self._derive,)

    def get(self) -> Value:
        if self._value is None:
            with self._lock:
                if self._value is None:
                    self._value = self._derive()
        return self._value


class SchemeTransformer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """A transformer whose fitted state is a `Weighting`."""

    scheme: str | Scheme
    # `fit` stores the weighting itself; `partial_fit` stores the way to derive it.
    _fitted: Weighting | Deferred[Weighting]

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        try:
            tags.target_tags.required = parse(self.scheme).needs_labels
        except (TypeError, ValueError):
            tags.target_tags.required = False  # `fit` reports a bad scheme
        return tags

    @property
    def _weighting(self) -> Weighting:
        if not self.__sklearn_is_fitted__():
            raise not_fitted(self)
        return self._fitted.get() if isinstance(self._fitted, Deferred) else self._fitted

    @property
    def scheme_(self) -> Scheme:
        """The parsed scheme."""
        return self._weighting.scheme

    @property
    def statistics_(self) -> Statistics:
        """What was gathered from the training data, for the columns of the output."""
        return self._weighting.corpus.statistics

    @property
    def global_weights_(self) -> FloatArray:
        """The product of the global factors, one value per column."""
        return read_only(self._weighting.global_weights)

    def explain(self, term: str | int) -> TermExplanation:
        """A term's cells for each class, and each global factor's value.

        `term` is one of `get_feature_names_out()`, or a column number. A vectoriser also takes a
        word as the text would spell it.
        """
        weighting, config = self._weighting, getattr(self, "_config", None)
        names: Any = weighting.corpus.terms if config else self.get_feature_names_out().tolist()
        if isinstance(term, str):
            column = _column_in_text(config, names, term) if config else _place(names, term)
            if column < 0:
                raise ValueError(f"{term!r} is not among the {len(names)} fitted terms.")
        elif not isinstance(term, Integral) or isinstance(term, bool):
            raise TypeError(f"term must be a string or a column number, not {term!r}.")
        elif not 0 <= (column := int(term)) < len(names):
            raise ValueError(f"There is no column {term}: they run from 0 to {len(names) - 1}.")
        pos_label = (config or self).pos_label
        return explain_term(weighting, names[column], column, pos_label)


def _place(names: list[str], term: str) -> int:
    return names.index(term) if term in names else -1


def _column_in_text(config: VectorizerConfig, terms: Vocabulary, term: str) -> int:
    """The column of the term as it is written, or else of the one term that it is read as."""
    spellings, analyzer = [term], config.extractor.analyzer
    if analyzer.unit == "word" and not analyzer.any_object:
        spellings.append(" ".join(attrs.evolve(analyzer, ngram_range=(1, 1))(term)))
    return next((int(c) for c in terms.lexicon.find(Spans.from_strings(spellings)) if c >= 0), -1)
