"""Every check, in the order to run them, with the way to mend what it finds."""

from collections.abc import Callable

import attrs

from termweight.schemes.registry import Entry
from termweight.testing import contract, invariance
from termweight.testing.subject import Subject


@attrs.frozen
class Check:
    """After an `essential` check fails, the later ones could only repeat its finding."""

    name: str
    test: Callable[[Subject], None]
    remedy: str
    applies: Callable[[Entry], bool] = lambda entry: True
    essential: bool = False


CHECKS = (
    Check(
        "documented",
        contract.is_documented,
        "Give the class a docstring that opens with its formula.",
    ),
    Check(
        "defaults",
        contract.has_defaults,
        "Give every parameter a valid default: a number, True or False.",
        essential=True,
    ),
    Check(
        "spelling",
        contract.survives_spelling,
        "Choose a name that no other plugin provides, with or without a pooling suffix, and "
        "ASCII parameter names that differ by more than their case.",
    ),
    Check(
        "input_untouched",
        contract.leaves_input_untouched,
        "Build new arrays: write `x = t.a + 1`, not `t.a += 1`, and copy before sorting.",
        essential=True,
    ),
    Check(
        "declared_reads",
        contract.declares_what_it_reads,
        "Traits are class attributes; set them to match what the method reads.",
        essential=True,
    ),
    Check(
        "vocabulary",
        contract.passes_sound_formulas,
        "Leave the reducing to `vocabulary`, and read only the function's own argument.",
        essential=True,
    ),
    Check(
        "runs",
        contract.runs,
        "The method gets a view, and may read only the quantities that the view lists.",
        essential=True,
    ),
    Check(
        "shape",
        contract.returns_the_right_shape,
        "Return an array with one number per count (weigh), per row (divisor), per term (score) "
        "or, from a PerClassFactor, per class and term.",
        essential=True,
    ),
    Check(
        "finite",
        contract.stays_finite,
        "Guard each division and logarithm before it happens, as in `np.maximum(1, t.c)`; "
        "`np.where` computes both of its branches.",
        essential=True,
    ),
    Check(
        "sign",
        contract.declares_its_sign,
        "Declare `signed = True`, or floor the result with `np.maximum(0, ...)`.",
        applies=lambda entry: entry.traits.kind != "normaliser",
    ),
    Check(
        "nonzero",
        contract.is_not_always_zero,
        "Look for cells that cancel, a floor that hides a wrong sign, or a default of 0.",
        applies=lambda entry: entry.traits.kind != "normaliser",
    ),
    Check(
        "positive_divisor",
        contract.gives_positive_divisors,
        "A divisor must be above 0 unless the row is all zeros. Weights may be negative, "
        "so take `np.abs(r.weights)`.",
        applies=lambda entry: entry.traits.kind == "normaliser",
    ),
    Check(
        "declared_norm",
        contract.is_the_declared_norm,
        "Remove `norm_order`, or correct it: the engine uses it in place of the method.",
        applies=lambda entry: entry.traits.norm_order is not None,
    ),
    Check(
        "needless_traits",
        contract.reads_what_it_declares,
        "Remove the trait, or use TermFactor as the base: users would pay for it, or have to "
        "supply it, for nothing.",
        # With other parameters than its defaults, a factor may read more.
        applies=lambda entry: not entry.defaults,
    ),
    Check(
        "stateless",
        invariance.keeps_no_state,
        "Keep nothing between calls and draw no random numbers: a factor holds only parameters.",
        essential=True,
    ),
    Check(
        "pickle",
        contract.survives_pickling,
        "Define the class at the top level of a module, and store only its parameters.",
    ),
    Check(
        "row_order",
        invariance.ignores_row_order,
        "Weigh each document by its own counts, never by its position or its neighbours.",
    ),
    Check(
        "term_order",
        invariance.ignores_term_order,
        "Weigh each term by its own statistics, never by its position or its neighbours.",
    ),
    Check(
        "class_names",
        invariance.ignores_class_names,
        "Treat all classes alike: don't index one, as in `t.a[0]`, and don't leave ties to "
        "`argmax`. For a positive class, write a PerClassFactor.",
        applies=lambda entry: entry.traits.needs_labels,
    ),
    Check(
        "block_size",
        invariance.ignores_block_size,
        "A view holds only some terms or documents, so don't reduce across them. Use the "
        "corpus totals, `vocabulary` for all terms, `axis=0` for classes and `rows` for documents.",
    ),
    Check(
        "batches",
        invariance.ignores_batches,
        "Sums of fractional counts differ in their last digits from one batching to another; "
        "don't compare them for equality or otherwise magnify that.",
    ),
    Check(
        "shortcuts",
        invariance.allows_shortcuts,
        "Terms with the same statistics must score the same, and a `tf_only` factor must map "
        "each count to one value. Otherwise declare `needs_terms`, or remove `tf_only`.",
        applies=lambda entry: entry.traits.kind != "normaliser",
    ),
)
