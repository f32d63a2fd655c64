"""Checks that a factor keeps to its protocol and to what it declares."""

import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import attrs
import numpy as np

from termweight.schemes.catalogue import describe
from termweight.schemes.grammar import parse
from termweight.schemes.pooling import POOLINGS
from termweight.schemes.scheme import DEFAULT_LOCAL, Part
from termweight.statistics.all_terms import BadFormula
from termweight.statistics.traits import Traits
from termweight.statistics.view import Undeclared
from termweight.testing.samples import ordinary_samples
from termweight.testing.subject import Fault, Subject, require_same


def has_defaults(subject: Subject) -> None:
    for key, default in subject.entry.defaults.items():
        if type(default) not in (bool, int, float):
            raise Fault(f"the parameter {key!r} has no default that a scheme string can write")
    Part(subject.entry)


def leaves_input_untouched(subject: Subject) -> None:
    sample = ordinary_samples()[0]
    (used,), (fresh,) = subject.blocks(sample), subject.blocks(sample)
    try:
        with np.errstate(all="ignore"):
            subject.call(used.view)
    except Exception as error:  # any other error is for a later check to explain
        if "read-only" in str(error):
            raise Fault("it writes to an array that it was given") from error
    for name, value in vars(used.view).items():
        is_input = isinstance(value, np.ndarray | float) and not name.startswith("_")
        if is_input and not np.array_equal(value, getattr(fresh.view, name, np.nan)):
            raise Fault(f"it changes `{name}` of the view that it was given")


def declares_what_it_reads(subject: Subject) -> None:
    if refusal := _refusal(subject):
        raise Fault(refusal)


def passes_sound_formulas(subject: Subject) -> None:
    if refusal := _refusal(subject, BadFormula):
        raise Fault(refusal)


def runs(subject: Subject) -> None:
    for sample in ordinary_samples():
        for block in subject.blocks(sample):
            with np.errstate(all="ignore"):
                subject.call(block.view)


def returns_the_right_shape(subject: Subject) -> None:
    for sample in ordinary_samples():
        for view, shape, _ in subject.blocks(sample):
            with np.errstate(all="ignore"):
                result = np.asarray(subject.call(view))
            if result.shape != shape or result.dtype.kind not in "biuf":
                raise Fault(
                    f"it returns {result.dtype} values of shape {result.shape}, "
                    f"where real numbers of shape {shape} are needed"
                )


def stays_finite(subject: Subject) -> None:
    for sample in subject.samples:
        try:
            with _numpy_warnings_raised():
                subject.values(sample)
        except ValueError as error:
            problem = error.__cause__ or "it returns NaN or infinity, or the wrong shape"
            raise Fault(f"on {sample.description}: {problem}") from error


def declares_its_sign(subject: Subject) -> None:
    if subject.traits.signed:
        return
    for sample in subject.samples:
        least = subject.values(sample).min()
        if least < 0:
            raise Fault(f"it gives {least:.3g} on {sample.description}")


def is_not_always_zero(subject: Subject) -> None:
    if not any(subject.values(sample).any() for sample in subject.samples):
        raise Fault("it gives 0 everywhere, so it would empty every document")


def gives_positive_divisors(subject: Subject) -> None:
    for sample in subject.samples:
        divisors, has_weights = subject.values(sample), (sample.documents * sample.scales).any(1)
        bad = (divisors < 0) | ((divisors == 0) & has_weights)
        if bad.any():
            raise Fault(f"it gives the divisor {divisors[bad][0]:.3g} on {sample.description}")


def is_the_declared_norm(subject: Subject) -> None:
    order = subject.traits.norm_order
    for sample in ordinary_samples():
        norms = np.linalg.norm(sample.documents * sample.scales, order, axis=1)
        declared = norms if order else np.ones_like(norms)
        require_same(declared, subject.values(sample), "its divisors differ from that norm")


def reads_what_it_declares(subject: Subject) -> None:
    for declaration, without in _weaker_traits(subject.traits):
        entry = attrs.evolve(subject.entry, traits=without)
        if not _refusal(attrs.evolve(subject, entry=entry)):
            raise Fault(f"it declares {declaration}, but makes no use of that")


def survives_pickling(subject: Subject) -> None:
    copy = attrs.evolve(subject)
    vars(copy)["part"] = pickle.loads(pickle.dumps(subject.part))
    sample = ordinary_samples()[0]
    require_same(subject.values(sample), copy.values(sample), "a pickled copy differs")


def survives_spelling(subject: Subject) -> None:
    entry = subject.entry
    before = f"{DEFAULT_LOCAL}|" if entry.traits.kind == "normaliser" else ""
    arguments = ",".join(f"{key}={value}" for key, value in describe(entry).parameters.items())
    for suffix in ["", *(f"_{pooling}" for pooling in POOLINGS if entry.traits.per_class)]:
        short = parse(before + entry.name + suffix, subject.registry)
        for string in (str(short), f"{before}{entry.name}{suffix}({arguments})"):
            if parse(string, subject.registry) != short:
                raise Fault(f"{string!r} does not read back as {str(short)!r}")


def is_documented(subject: Subject) -> None:
    formula = describe(subject.entry).formula
    # A dataclass without a docstring is given its signature as one.
    if not formula or formula.startswith(f"{subject.entry.cls.__name__}("):
        raise Fault("its class has no docstring")


def _refusal(subject: Subject, kind: type[Exception] = Undeclared) -> str | None:
    """What the views say, if they refuse the factor with this kind of error."""
    try:
        runs(subject)
    except Exception as error:
        return str(error) if isinstance(error, kind) else None
    return None


def _weaker_traits(traits: Traits) -> Iterator[tuple[str, Traits]]:
    for name in sorted(traits.reads):
        yield f'"{name}" in `reads`', attrs.evolve(traits, reads=traits.reads - {name})
    if traits.needs_terms:
        yield "`needs_terms`", attrs.evolve(traits, needs_terms=False)
    if traits.needs_labels:
        yield "`needs_labels`", attrs.evolve(traits, needs_labels=False)


@contextmanager
def _numpy_warnings_raised() -> Iterator[None]:
    with warnings.catch_warnings(), np.errstate(all="warn", under="ignore"):
        warnings.simplefilter("error", RuntimeWarning)
        yield
