"""What the two transformers share: fitted state that is swapped in whole, and derived lazily."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from termweight._support.arrays import FloatArray, read_only
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.gathering import Statistics

Value = TypeVar("Value")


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
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first."
            )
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
