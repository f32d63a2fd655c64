"""A parsed scheme, its parts, and the suffixes that pool a part's scores over the classes."""

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight._support.errors import FactorError
from termweight.protocols import METHODS
from termweight.schemes.registry import Entry, Value
from termweight.statistics.traits import Traits

if TYPE_CHECKING:
    from termweight.statistics.views import View

DEFAULT_SCHEME = "sublinear_tf*smooth_idf"
DEFAULT_LOCAL, DEFAULT_NORMALISER, DEFAULT_POOLING = "tf", "l2", "max"

# For each class and its arguments, the size of block above which `block_check` tries it again.
_trusted_up_to: dict[tuple[type, object], int] = {}

_ROUNDING_NOISE = 1e-12

POOLINGS: dict[str, Callable[[FloatArray, FloatArray], FloatArray]] = {
    "max": lambda scores, sizes: scores.max(axis=0),
    "sum": lambda scores, sizes: scores.sum(axis=0),
    "mean": lambda scores, sizes: scores.mean(axis=0),
    "wmean": lambda scores, sizes: (scores * (sizes / sizes.sum())).sum(axis=0),
    "absmax": lambda scores, sizes: np.abs(scores).max(axis=0),
}
# A further suffix, for rankings only: the classes take turns to choose terms.
ROUND_ROBIN = "round_robin"
SUFFIXES = (*POOLINGS, ROUND_ROBIN)


def spell(value: Value) -> str:
    """A value as the grammar writes it."""
    if isinstance(value, bool):
        return str(value).lower()
    return "e" if value == math.e else repr(value).removesuffix(".0")


@attrs.frozen(repr=False)
class Part:
    """One factor or normaliser of a scheme.

    Attributes
    ----------
    entry : Entry
        The factor's name and class.
    arguments : tuple of (str, bool or int or float)
        The arguments that are not the default.
    pooling : str or None
        The suffix that pools a per-class factor, such as "max".
    power : float
        The exponent.
    written : tuple of str
        The parameters that the string gave, even at their default.
    factor : object
        The instance of the factor's class.
    """

    entry: Entry
    arguments: tuple[tuple[str, Value], ...] = ()
    pooling: str | None = None
    power: float = 1.0
    written: tuple[str, ...] = attrs.field(default=(), eq=False)
    factor: Any = attrs.field(init=False, eq=False)

    @factor.default
    def _build(self) -> Any:
        return self.entry.cls(**dict(self.arguments))

    def __str__(self) -> str:
        arguments = ",".join(f"{key}={spell(value)}" for key, value in self.arguments)
        return (
            self.entry.name
            + (f"_{self.pooling}" if self.pooling else "")
            + (f"({arguments})" if arguments else "")
            + (f"^{spell(self.power)}" if self.power != 1 else "")
        )

    __repr__ = __str__

    @property
    def traits(self) -> Traits:
        return self.entry.traits

    @property
    def stays_per_class(self) -> bool:
        return self.traits.per_class and self.pooling is None

    def fault(self, problem: str) -> FactorError:
        """Make an error that names the factor and its provider.

        Parameters
        ----------
        problem : str
            The rest of the sentence, such as "returned NaN".

        Returns
        -------
        FactorError
            The error, for the caller to raise.
        """
        return FactorError(f"The factor {self.entry.name!r} of {self.entry.provider} {problem}.")

    @property
    def method(self) -> Callable[[Any], Any]:
        return getattr(self.factor, METHODS[self.traits.kind])  # type: ignore[no-any-return]

    def evaluate(self, view: View, shape: tuple[int, ...]) -> FloatArray:
        """As `values`, and refuse a factor whose values depend on where the block ends.

        Parameters
        ----------
        view : Counts, Terms, Contingency or Rows
            The block that the factor reads.
        shape : tuple of int
            The shape that its values must have.

        Returns
        -------
        ndarray of that shape
            The values, before pooling and the power.
        """
        values = self.values(view, shape)
        factor = self.entry.cls, self.arguments
        if values.size > _trusted_up_to.get(factor, 0):
            from termweight.schemes import block_check  # parsing alone must not import numba

            passes = block_check.passes(self.method, view, values)
            if passes and factor not in _trusted_up_to:
                passes = block_check.passes_on_made_up_data(self.method, self.traits)
            if not passes:
                raise self.fault(block_check.ADVICE[self.traits.kind])
            _trusted_up_to[factor] = 2 * values.size
        return values

    def values(self, view: View, shape: tuple[int, ...]) -> FloatArray:
        """Call the factor, and hold it to finite numbers of this shape.

        Parameters
        ----------
        view : Counts, Terms, Contingency or Rows
            The block that the factor reads.
        shape : tuple of int
            The shape that its values must have.

        Returns
        -------
        ndarray of that shape
            The values, before pooling and the power.
        """
        try:
            result = np.asarray(self.method(view))
        except Exception as error:
            raise self.fault(f"failed: {type(error).__name__}: {error}") from error
        if result.shape != shape:
            raise self.fault(f"returned the shape {result.shape}, where {shape} is needed")
        if result.dtype.kind not in "biuf":
            raise self.fault(f"returned {result.dtype} values, where real numbers are needed")
        if not np.isfinite(result).all():
            raise self.fault("returned NaN or infinity, where finite numbers are needed")
        return result.astype(np.float64, copy=False)

    def raised(self, values: FloatArray) -> FloatArray:
        """Raise values to this part's power, keeping their signs.

        Parameters
        ----------
        values : ndarray of any shape
            The factor's values.

        Returns
        -------
        ndarray of the same shape
            The powers.
        """
        if self.power == 1:
            return values
        with np.errstate(over="ignore", under="ignore"):
            return np.copysign(np.abs(values) ** self.power, values)


def _in_canonical_order(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(sorted(parts, key=lambda part: (part.traits.needs_labels, str(part))))


@attrs.frozen(repr=False)
class Scheme:
    """Local factors × global factors ÷ a normaliser. Make one with `termweight.parse`.

    It holds the factors themselves, so it works in processes whose registry lacks them.
    """

    local_parts: tuple[Part, ...] = attrs.field(converter=_in_canonical_order)
    global_parts: tuple[Part, ...] = attrs.field(converter=_in_canonical_order)
    normaliser: Part

    def __str__(self) -> str:
        product = "*".join(map(str, self.local_parts + self.global_parts))
        normaliser = str(self.normaliser)
        return product if normaliser == DEFAULT_NORMALISER else f"{product}|{normaliser}"

    def __repr__(self) -> str:
        return f"Scheme({str(self)!r})"

    @property
    def parts(self) -> tuple[Part, ...]:
        return (*self.local_parts, *self.global_parts, self.normaliser)

    @property
    def needs_labels(self) -> bool:
        return any(part.traits.needs_labels for part in self.parts)

    @property
    def needs_terms(self) -> bool:
        return any(part.traits.needs_terms for part in self.parts)

    @property
    def stays_per_class(self) -> bool:
        """Whether some per-class factor has no pooling suffix."""
        return any(part.stays_per_class for part in self.parts)

    @property
    def is_round_robin(self) -> bool:
        """Whether it is a ranking in which the classes take turns to choose terms."""
        return any(part.pooling == ROUND_ROBIN for part in self.global_parts)

    @property
    def reads(self) -> frozenset[str]:
        return frozenset().union(*(part.traits.reads for part in self.parts))


def split_pooling(name: str) -> tuple[str, str | None]:
    """A name without its pooling suffix, and that suffix if it has one."""
    for suffix in SUFFIXES:
        if name[1:].endswith(f"_{suffix}"):
            return name.removesuffix(f"_{suffix}"), suffix
    return name, None


def pool(scores: FloatArray, class_sizes: FloatArray, pooling: str) -> FloatArray:
    """Pool scores of shape (classes, terms).

    What is left when scores cancel becomes 0, or a normaliser would blow it up.
    """
    pooled = POOLINGS[pooling](scores, class_sizes)
    largest = np.maximum(scores.max(axis=0), -scores.min(axis=0))
    pooled[np.abs(pooled) < _ROUNDING_NOISE * largest] = 0.0
    return pooled
