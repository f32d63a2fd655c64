"""The checks, in the order in which they run, each with the way to mend what it finds.

A factor must keep to its protocol and to what it declares, and its values must depend on the counts
and the statistics alone.
"""

import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight.schemes.catalogue import describe
from termweight.schemes.global_weights import class_weights, global_weights
from termweight.schemes.grammar import parse
from termweight.schemes.registry import Entry
from termweight.schemes.scheme import DEFAULT_LOCAL, POOLINGS, Part
from termweight.schemes.weighting import Weighting
from termweight.statistics.counts import as_counts
from termweight.statistics.traits import Traits
from termweight.statistics.views import BadFormula, Undeclared
from termweight.testing.samples import Sample, ordinary_samples
from termweight.testing.subject import Fault, Subject, require_same

type Test = Callable[[Subject], None]


@attrs.frozen
class Check:
    """After an `essential` check fails, the later ones could only repeat its finding."""

    name: str
    remedy: str
    test: Test
    applies: Callable[[Entry], bool] = lambda entry: True
    essential: bool = False


CHECKS: list[Check] = []


def _check(name: str, remedy: str, **options: Any) -> Callable[[Test], Test]:
    def add(test: Test) -> Test:
        CHECKS.append(Check(name, remedy, test, **options))
        return test

    return add


def _is_factor(entry: Entry) -> bool:
    return entry.traits.kind != "normaliser"


@_check("documented", "Give the class a docstring that opens with its formula.")
def is_documented(subject: Subject) -> None:
    formula = describe(subject.entry).formula
    # A dataclass without a docstring is given its signature as one.
    if not formula or formula.startswith(f"{subject.entry.cls.__name__}("):
        raise Fault("its class has no docstring")


@_check(
    "defaults", "Give every parameter a valid default: a number, True or False.", essential=True
)
def has_defaults(subject: Subject) -> None:
    for key, default in subject.entry.defaults.items():
        if type(default) not in (bool, int, float):
            raise Fault(f"the parameter {key!r} has no default that a scheme string can write")
    Part(subject.entry)


@_check(
    "spelling",
    "Choose a name that no other plugin provides, with or without a pooling suffix, and "
    "ASCII parameter names that differ by more than their case.",
)
def survives_spelling(subject: Subject) -> None:
    entry = subject.entry
    before = f"{DEFAULT_LOCAL}|" if entry.traits.kind == "normaliser" else ""
    arguments = ",".join(f"{key}={value}" for key, value in describe(entry).parameters.items())
    for suffix in ["", *(f"_{pooling}" for pooling in POOLINGS if entry.traits.per_class)]:
        short = parse(before + entry.name + suffix, subject.registry)
        for string in (str(short), f"{before}{entry.name}{suffix}({arguments})"):
            if parse(string, subject.registry) != short:
                raise Fault(f"{string!r} does not read back as {str(short)!r}")


@_check(
    "input_untouched",
    "Build new arrays: write `x = t.a + 1`, not `t.a += 1`, and copy before sorting.",
    essential=True,
)
def leaves_input_untouched(subject: Subject) -> None:
    sample = ordinary_samples()[0]
    (used,), (fresh,) = subject.blocks(sample), subject.blocks(sample)
    try:
        with np.errstate(all="ignore"):
            subject.part.method(used.view)
    except Exception as error:  # any other error is for a later check to explain
        if "read-only" in str(error):
            raise Fault("it writes to an array that it was given") from error
    for name, value in vars(used.view).items():
        is_input = isinstance(value, np.ndarray | float) and not name.startswith("_")
        if is_input and not np.array_equal(value, getattr(fresh.view, name, np.nan)):
            raise Fault(f"it changes `{name}` of the view that it was given")


@_check(
    "declared_reads",
    "Traits are class attributes; set them to match what the method reads.",
    essential=True,
)
def declares_what_it_reads(subject: Subject) -> None:
    if refusal := _refusal(subject):
        raise Fault(refusal)


@_check(
    "vocabulary",
    "Leave the reducing to `vocabulary`, and read only the function's own argument.",
    essential=True,
)
def passes_sound_formulas(subject: Subject) -> None:
    if refusal := _refusal(subject, BadFormula):
        raise Fault(refusal)


@_check(
    "runs",
    "The method gets a view, and may read only the quantities that the view lists.",
    essential=True,
)
def runs(subject: Subject) -> None:
    for sample in ordinary_samples():
        for block in subject.blocks(sample):
            with np.errstate(all="ignore"):
                subject.part.method(block.view)


@_check(
    "shape",
    "Return an array with one number per count (weigh), per row (divisor), per term (score) "
    "or, from a PerClassFactor, per class and term.",
    essential=True,
)
def returns_the_right_shape(subject: Subject) -> None:
    for sample in ordinary_samples():
        for view, shape, _ in subject.blocks(sample):
            with np.errstate(all="ignore"):
                result = np.asarray(subject.part.method(view))
            if result.shape != shape or result.dtype.kind not in "biuf":
                raise Fault(
                    f"it returns {result.dtype} values of shape {result.shape}, "
                    f"where real numbers of shape {shape} are needed"
                )


@_check(
    "finite",
    "Guard each division and logarithm before it happens, as in `np.maximum(1, t.c)`; "
    "`np.where` computes both of its branches.",
    essential=True,
)
def stays_finite(subject: Subject) -> None:
    for sample in subject.samples:
        try:
            with _numpy_warnings_raised():
                subject.values(sample)
        except ValueError as error:
            problem = error.__cause__ or "it returns NaN or infinity, or the wrong shape"
            raise Fault(f"on {sample.description}: {problem}") from error


@_check(
    "sign",
    "Declare `signed = True`, or floor the result with `np.maximum(0, ...)`.",
    applies=_is_factor,
)
def declares_its_sign(subject: Subject) -> None:
    if subject.traits.signed:
        return
    for sample in subject.samples:
        least = subject.values(sample).min()
        if least < 0:
            raise Fault(f"it gives {least:.3g} on {sample.description}")


@_check(
    "nonzero",
    "Look for cells that cancel, a floor that hides a wrong sign, or a default of 0.",
    applies=_is_factor,
)
def is_not_always_zero(subject: Subject) -> None:
    if not any(subject.values(sample).any() for sample in subject.samples):
        raise Fault("it gives 0 everywhere, so it would empty every document")


@_check(
    "positive_divisor",
    "A divisor must be above 0 unless the row is all zeros. Weights may be negative, "
    "so take `np.abs(r.weights)`.",
    applies=lambda entry: entry.traits.kind == "normaliser",
)
def gives_positive_divisors(subject: Subject) -> None:
    for sample in subject.samples:
        divisors, has_weights = subject.values(sample), (sample.documents * sample.scales).any(1)
        bad = (divisors < 0) | ((divisors == 0) & has_weights)
        if bad.any():
            raise Fault(f"it gives the divisor {divisors[bad][0]:.3g} on {sample.description}")


@_check(
    "declared_norm",
    "Remove `norm_order`, or correct it: the engine uses it in place of the method.",
    applies=lambda entry: entry.traits.norm_order is not None,
)
def is_the_declared_norm(subject: Subject) -> None:
    order = subject.traits.norm_order
    for sample in ordinary_samples():
        norms = np.linalg.norm(sample.documents * sample.scales, order, axis=1)
        declared = norms if order else np.ones_like(norms)
        require_same(declared, subject.values(sample), "its divisors differ from that norm")


@_check(
    "needless_traits",
    "Remove the trait, or use TermFactor as the base: users would pay for it, or have to "
    "supply it, for nothing.",
    # With other parameters than its defaults, a factor may read more.
    applies=lambda entry: not entry.defaults,
)
def reads_what_it_declares(subject: Subject) -> None:
    for declaration, without in _weaker_traits(subject.traits):
        entry = attrs.evolve(subject.entry, traits=without)
        if not _refusal(attrs.evolve(subject, entry=entry)):
            raise Fault(f"it declares {declaration}, but makes no use of that")


@_check(
    "stateless",
    "Keep nothing between calls and draw no random numbers: a factor holds only parameters.",
    essential=True,
)
def keeps_no_state(subject: Subject) -> None:
    veteran = attrs.evolve(subject)
    for sample in ordinary_samples():
        first_use = attrs.evolve(subject).values(sample)
        require_same(first_use, veteran.values(sample), "earlier calls change its values")


@_check("pickle", "Define the class at the top level of a module, and store only its parameters.")
def survives_pickling(subject: Subject) -> None:
    copy = attrs.evolve(subject)
    vars(copy)["part"] = pickle.loads(pickle.dumps(subject.part))
    sample = ordinary_samples()[0]
    require_same(subject.values(sample), copy.values(sample), "a pickled copy differs")


@_check(
    "row_order", "Weigh each document by its own counts, never by its position or its neighbours."
)
def ignores_row_order(subject: Subject) -> None:
    for sample in ordinary_samples():
        values = subject.values(sample.reversed_rows)
        values = values if subject.traits.kind == "global" else values[::-1]
        require_same(subject.values(sample), values, "reordering the rows changes its values")


@_check(
    "term_order", "Weigh each term by its own statistics, never by its position or its neighbours."
)
def ignores_term_order(subject: Subject) -> None:
    for sample in ordinary_samples():
        values = subject.values(sample.reversed_terms)
        values = values if subject.traits.kind == "normaliser" else values[..., ::-1]
        require_same(subject.values(sample), values, "reordering the terms changes its values")


@_check(
    "class_names",
    "Treat all classes alike: don't index one, as in `t.a[0]`, and don't leave ties to "
    "`argmax`. For a positive class, write a PerClassFactor.",
    applies=lambda entry: entry.traits.needs_labels,
)
def ignores_class_names(subject: Subject) -> None:
    for sample in ordinary_samples():
        values = subject.values(sample.reversed_classes)
        values = values[::-1] if subject.traits.per_class else values
        require_same(subject.values(sample), values, "renaming the classes changes its values")


@_check(
    "block_size",
    "A view holds only some terms or documents, so don't reduce across them. Use the "
    "corpus totals, `vocabulary` for all terms, `axis=0` for classes and `rows` for documents.",
)
def ignores_block_size(subject: Subject) -> None:
    for sample, size in zip(ordinary_samples(), (1, 2, 3), strict=True):
        problem = f"blocks of {size} change its values"
        require_same(subject.values(sample), subject.values(sample, size), problem)


@_check(
    "batches",
    "Sums of fractional counts differ in their last digits from one batching to another; "
    "don't compare them for equality or otherwise magnify that.",
)
def ignores_batches(subject: Subject) -> None:
    for sample in ordinary_samples():
        problem = "merging the statistics of three batches changes its values"
        require_same(subject.values(sample), subject.values(sample.in_batches), problem)


@_check(
    "shortcuts",
    "Terms with the same statistics must score the same, and a `tf_only` factor must map "
    "each count to one value. Otherwise declare `needs_terms`, or remove `tf_only`.",
    applies=_is_factor,
)
def allows_shortcuts(subject: Subject) -> None:
    for sample in ordinary_samples():
        problem = "the engine's values differ from those of a direct call"
        require_same(subject.values(sample), _through_the_engine(subject, sample), problem)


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


def _through_the_engine(subject: Subject, sample: Sample) -> FloatArray:
    """The engine scores terms with the same statistics once, and tabulates `tf_only` factors."""
    plain, corpus = parse(DEFAULT_LOCAL, subject.registry), sample.corpus()
    if subject.traits.per_class:
        table, columns = class_weights([subject.part], corpus)
        return table.take(columns, axis=1)
    if subject.traits.kind == "global":
        return global_weights(attrs.evolve(plain, global_parts=[subject.part]), corpus)
    weighting = Weighting.fit(attrs.evolve(plain, local_parts=[subject.part]), corpus)
    values = np.zeros(sample.documents.shape)
    values[sample.documents.nonzero()] = weighting.unnormalised(as_counts(sample.documents))
    return values
