"""What a factor is: one method, and traits that tell the engine what to prepare for it.

The protocols are structural. The base classes only set traits, and a trait that a class doesn't
set has its default from `Traits`.
"""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, runtime_checkable

import attrs

from termweight.statistics.traits import OPTIONAL_STATISTICS, Kind, Traits

if TYPE_CHECKING:
    from termweight._support.arrays import FloatArray
    from termweight.statistics.views import Contingency, Counts, Rows

METHODS: dict[Kind, str] = {"local": "weigh", "global": "score", "normaliser": "divisor"}
_NORM_ORDERS = (0, 1, 2, math.inf)
_DEFAULTS = {field.name: field.default for field in attrs.fields(Traits) if field.name != "kind"}


@runtime_checkable
class LocalFactor(Protocol):
    """Weighs a term within one document."""

    def weigh(self, c: Counts, /) -> FloatArray:
        """Weigh each stored count of some documents.

        Parameters
        ----------
        c : Counts
            A block of documents.

        Returns
        -------
        ndarray of shape (n_counts,)
            The local weights.
        """


@runtime_checkable
class GlobalFactor(Protocol):
    """Weighs a term across the training corpus."""

    def score(self, t: Contingency, /) -> FloatArray:
        """Score some terms from their statistics.

        Parameters
        ----------
        t : Contingency
            A block of terms. A factor without labels may read only what `Terms` has.

        Returns
        -------
        ndarray of shape (n_terms,) or (n_classes, n_terms)
            The scores, with a row for each class if the factor is `per_class`.
        """


@runtime_checkable
class Normaliser(Protocol):
    """Scales each weighted document."""

    def divisor(self, r: Rows, /) -> FloatArray:
        """Say what to divide each of some weighted documents by.

        Parameters
        ----------
        r : Rows
            A block of documents.

        Returns
        -------
        ndarray of shape (n_rows,)
            The divisors.
        """


class _Factor:
    needs_labels: ClassVar[bool]
    needs_terms: ClassVar[bool]
    per_class: ClassVar[bool]
    signed: ClassVar[bool]
    tf_only: ClassVar[bool]
    norm_order: ClassVar[float | None]
    reads: ClassVar[Collection[str]]


for _trait, _default in _DEFAULTS.items():
    setattr(_Factor, _trait, () if _trait == "reads" else _default)


class CountFactor(_Factor):
    """Base of a local factor: define ``weigh(self, c: Counts)``."""


class TermFactor(_Factor):
    """Base of a global factor without labels: define ``score(self, t: Terms)``."""


class AllClassFactor(_Factor):
    """Base of a factor with one score per term from all classes: ``score(t: Contingency)``."""

    needs_labels: ClassVar[bool] = True


class PerClassFactor(_Factor):
    """Base of a factor with one score per class and term: ``score(t: Contingency)``."""

    needs_labels: ClassVar[bool] = True
    per_class: ClassVar[bool] = True


class RowNormaliser(_Factor):
    """Base of a normaliser: define ``divisor(self, r: Rows)``."""


def traits_of(cls: type) -> Traits:
    """Read a class's traits. Raises TypeError if it follows no protocol, or they conflict."""
    if not isinstance(cls, type):
        raise TypeError(f"a factor must be given as a class, not as {cls!r}")
    kinds = [kind for kind, method in METHODS.items() if callable(getattr(cls, method, None))]
    if len(kinds) != 1:
        raise TypeError(
            f"{cls.__name__} must define exactly one of weigh (a local factor), "
            "score (a global factor) and divisor (a normaliser)"
        )
    flags: dict[str, Any] = {
        name: getattr(cls, name, default) for name, default in _DEFAULTS.items()
    }
    reads, norm_order = flags.pop("reads"), flags.pop("norm_order")
    if not all(isinstance(flag, bool) for flag in flags.values()):
        raise TypeError(
            f"the traits of {cls.__name__} must be True or False, and class attributes rather "
            "than fields: write `signed = True`, with no annotation"
        )
    if not isinstance(reads, Collection) or not set(reads) <= OPTIONAL_STATISTICS:
        raise TypeError(
            f"{cls.__name__}.reads must be a tuple of names among "
            f"{sorted(OPTIONAL_STATISTICS)}, not {reads!r}"
        )
    flags["needs_labels"] |= flags["per_class"]
    if flags["needs_labels"] and kinds != ["global"]:
        raise TypeError(f"{cls.__name__} is not a global factor, so it can't read labels")
    if norm_order is not None and (kinds != ["normaliser"] or norm_order not in _NORM_ORDERS):
        raise TypeError(f"{cls.__name__}.norm_order is for normalisers: 0, 1, 2 or math.inf")
    # A subclass with a divisor of its own is no longer the norm that its base declared.
    nearest = next((c for c in cls.__mro__ if {"norm_order", "divisor"} & set(vars(c))), cls)
    if "norm_order" not in vars(nearest):
        norm_order = None
    return Traits(kinds[0], norm_order=norm_order, reads=frozenset(reads), **flags)
