"""What the fitted states of the two transformers share: weights that are derived on first use."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import attrs

from termweight._support.errors import FactorError
from termweight.fitting.term_explanation import TermExplanation, explain_term
from termweight.schemes.weighting import Weighting


@attrs.frozen(eq=False, slots=False, repr=False)
class TransformerState(ABC):
    """`fitted` is what a fit gave. After `partial_fit` it is None, since more batches may come."""

    fitted: Weighting | None = attrs.field(default=None, kw_only=True)

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    @property
    def weighting(self) -> Weighting:
        """Raises ValueError if the batches give no weights yet, as when they hold one class."""
        if self.fitted is not None:
            return self.fitted
        cache = vars(self)
        if "_derived" not in cache:
            with cache.setdefault("_lock", threading.Lock()):
                if "_derived" not in cache:
                    cache["_derived"] = self._derive()
        derived: Weighting = cache["_derived"]
        return derived

    def weighting_so_far(self) -> Weighting | None:
        """None if the batches give no weights yet."""
        try:
            return self.weighting
        except FactorError:
            raise
        except ValueError:
            return None

    def explain(self, term: str | int) -> TermExplanation:
        """The cells and the global factors of a term, or of a column."""
        names = self.terms
        if isinstance(term, str):
            if (column := self._find(term)) < 0:
                raise ValueError(f"{term!r} is not among the {len(names)} fitted terms.")
        elif not isinstance(term, Integral) or isinstance(term, bool):
            raise TypeError(f"term must be a string or a column number, not {term!r}.")
        elif not 0 <= (column := int(term)) < len(names):
            raise ValueError(f"There is no column {term}: they run from 0 to {len(names) - 1}.")
        return explain_term(self.weighting, names[column], column, self._pos_label())

    @property
    @abstractmethod
    def terms(self) -> Sequence[str]:
        """The name of each column."""

    @abstractmethod
    def _find(self, term: str) -> int:
        """The term's column, or -1."""

    @abstractmethod
    def _pos_label(self) -> Any: ...

    @abstractmethod
    def _derive(self) -> Weighting: ...
