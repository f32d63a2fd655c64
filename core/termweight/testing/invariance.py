"""Checks that a weight depends on the counts and the statistics, and on nothing else."""

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight.schemes.global_weights import class_weights, global_weights
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_LOCAL
from termweight.schemes.weighting import Weighting
from termweight.statistics.counts import as_counts
from termweight.testing.samples import Sample, ordinary_samples
from termweight.testing.subject import Subject, require_same


def keeps_no_state(subject: Subject) -> None:
    veteran = attrs.evolve(subject)
    for sample in ordinary_samples():
        first_use = attrs.evolve(subject).values(sample)
        require_same(first_use, veteran.values(sample), "earlier calls change its values")


def ignores_row_order(subject: Subject) -> None:
    for sample in ordinary_samples():
        values = subject.values(sample.reversed_rows)
        values = values if subject.traits.kind == "global" else values[::-1]
        require_same(subject.values(sample), values, "reordering the rows changes its values")


def ignores_term_order(subject: Subject) -> None:
    for sample in ordinary_samples():
        values = subject.values(sample.reversed_terms)
        values = values if subject.traits.kind == "normaliser" else values[..., ::-1]
        require_same(subject.values(sample), values, "reordering the terms changes its values")


def ignores_class_names(subject: Subject) -> None:
    for sample in ordinary_samples():
        values = subject.values(sample.reversed_classes)
        values = values[::-1] if subject.traits.per_class else values
        require_same(subject.values(sample), values, "renaming the classes changes its values")


def ignores_block_size(subject: Subject) -> None:
    for sample, size in zip(ordinary_samples(), (1, 2, 3), strict=True):
        problem = f"blocks of {size} change its values"
        require_same(subject.values(sample), subject.values(sample, size), problem)


def ignores_batches(subject: Subject) -> None:
    for sample in ordinary_samples():
        problem = "merging the statistics of three batches changes its values"
        require_same(subject.values(sample), subject.values(sample.in_batches), problem)


def allows_shortcuts(subject: Subject) -> None:
    for sample in ordinary_samples():
        problem = "the engine's values differ from those of a direct call"
        require_same(subject.values(sample), _through_the_engine(subject, sample), problem)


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
