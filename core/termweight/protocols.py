"""What a factor is: one method, and traits that tell the engine what to prepare for it.

The protocols are structural. The base classes add nothing but default traits; a class that
inherits from none gets the defaults of `Traits`.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, ClassVar, Literal, Protocol, TypeAlias, runtime_checkable

import attrs

if TYPE_CHECKING:
    from termweight._support.arrays import FloatArray
    from termweight.statistics.document_views import Counts, Rows
    from termweight.statistics.term_views import Contingency

Kind: TypeAlias = Literal["local", "global", "normaliser"]
METHODS: dict[Kind, str] = {"local": "weigh", "global": "score", "normaliser": "divisor"}

# Document frequencies are always gathered. These cost more, so a factor asks for them.
OPTIONAL_STATISTICS = frozenset({"tokens", "max_tf", "tf_log_tf"})


@runtime_checkable
class LocalFactor(Protocol):
    """Weighs a term within one document."""

    def weigh(self, c: Counts, /) -> FloatArray:
        """One value for each stored count, of shape (counts,)."""


@runtime_checkable
class GlobalFactor(Protocol):
    """Weighs a term across the training corpus."""

    def score(self, t: Contingency, /) -> FloatArray:
        """Of shape (terms,), or (classes, terms) if the factor is `per_class`."""


@runtime_checkable
class Normaliser(Protocol):
    """Scales each weighted document."""

    def divisor(self, r: Rows, /) -> FloatArray:
        """What to divide each row by, of shape (rows,)."""


class _DefaultTraits:
    needs_labels: ClassVar[bool] = False
    needs_terms: ClassVar[bool] = False
    per_class: ClassVar[bool] = False
    signed: ClassVar[bool] = False
    tf_only: ClassVar[bool] = False
    reads: ClassVar[Collection[str]] = ()


class CountFactor(_DefaultTraits):
    """Base of a local factor: define ``weigh(self, c: Counts)``."""


class TermFactor(_DefaultTraits):
    """Base of a global factor without labels: define ``score(self, t: Terms)``."""


class AllClassFactor(_DefaultTraits):
    """Base of a factor with one score per term from all classes: ``score(t: Contingency)``."""

    needs_labels: ClassVar[bool] = True


class PerClassFactor(_DefaultTraits):
    """Base of a factor with one score per class and term: ``score(t: Contingency)``."""

    needs_labels: ClassVar[bool] = True
    per_class: ClassVar[bool] = True


class RowNormaliser(_DefaultTraits):
    """Base of a normaliser: define ``divisor(self, r: Rows)``."""


@attrs.frozen
class Traits:
    """What a factor's class declares, as class attributes of the same names.

    Attributes
    ----------
    kind : which protocol the class follows, told by its method.
    needs_labels : it reads statistics by class. Global factors only.
    needs_terms : it reads the terms' strings or lengths.
    per_class : it gives one score per class and term, which the core pools.
    signed : it may be negative.
    tf_only : a local factor that reads nothing of a document but `tf`. The engine then
        tabulates it for small counts.
    reads : which of "tokens", "max_tf" and "tf_log_tf" it needs gathered.
    """

    kind: Kind
    needs_labels: bool = False
    needs_terms: bool = False
    per_class: bool = False
    signed: bool = False
    tf_only: bool = False
    reads: frozenset[str] = frozenset()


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
    flags = {
        name: getattr(cls, name, False)
        for name in ("needs_labels", "needs_terms", "per_class", "signed", "tf_only")
    }
    reads = getattr(cls, "reads", ())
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
    return Traits(kinds[0], reads=frozenset(reads), **flags)
