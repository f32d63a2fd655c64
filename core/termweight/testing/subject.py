"""A factor under test, called directly, with none of the engine's shortcuts."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight.schemes.global_weights import is_seen
from termweight.schemes.registry import Entry, Registry
from termweight.schemes.scheme import Part
from termweight.statistics.counts import as_counts
from termweight.statistics.traits import Traits
from termweight.statistics.views import Contingency, Counts, Rows, View
from termweight.testing.samples import Sample, extreme_samples, one_document, ordinary_samples

_WHOLE = 1 << 30


class Fault(Exception):
    """What a check found wrong."""


class SampleView(NamedTuple):
    """A view, the shape of the answer to it, and where that goes in the sample's values."""

    view: View
    shape: tuple[int, ...]
    index: Any


@attrs.frozen(slots=False)
class Subject:
    """`registry` is the one that scheme strings are read with; it holds `entry`."""

    entry: Entry
    registry: Registry

    @cached_property
    def part(self) -> Part:
        return Part(self.entry)

    @property
    def traits(self) -> Traits:
        return self.entry.traits

    @property
    def samples(self) -> tuple[Sample, ...]:
        """Every sample that the factor must cope with."""
        smallest = () if self.traits.needs_labels else (one_document(),)
        return ordinary_samples() + extreme_samples() + smallest

    def blocks(self, sample: Sample, size: int = _WHOLE) -> Iterator[SampleView]:
        """The sample, `size` terms or documents at a time."""
        corpus, traits = sample.corpus(), self.traits
        if traits.kind == "global":
            seen = np.flatnonzero(is_seen(self.part, corpus))
            for terms in np.split(seen, range(size, len(seen), size)):
                shape = (*self._shape(sample)[:-1], len(terms))
                yield SampleView(Contingency(corpus, traits, terms), shape, (..., terms))
            return
        for start in range(0, len(sample.documents), size):
            documents = sample.documents[start : start + size]
            counts, (rows, terms) = as_counts(documents), documents.nonzero()
            if traits.kind == "local":
                yield SampleView(Counts(corpus, traits, counts), terms.shape, (start + rows, terms))
            else:
                view = Rows(corpus, traits, counts, counts.data * sample.scales[terms])
                yield SampleView(view, (len(documents),), slice(start, start + size))

    def values(self, sample: Sample, size: int = _WHOLE) -> FloatArray:
        """Of shape (documents, terms), (classes, terms), (terms,) or (documents,)."""
        values = np.zeros(self._shape(sample))
        for view, shape, index in self.blocks(sample, size):
            values[index] = self.part.values(view, shape)
        return values

    def _shape(self, sample: Sample) -> tuple[int, ...]:
        documents, terms = sample.documents.shape
        if self.traits.per_class:
            return sample.membership.shape[1], terms
        shapes = {"local": (documents, terms), "global": (terms,), "normaliser": (documents,)}
        return shapes[self.traits.kind]


def require_same(first: FloatArray, second: FloatArray, problem: str) -> None:
    """Hold two results equal, but for rounding."""
    gap = np.abs(first - second).max()
    if gap > 1e-9 * np.abs(first).max():
        raise Fault(f"{problem}, by up to {gap:.3g}")
