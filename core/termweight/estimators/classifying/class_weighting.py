"""A scheme fitted for each class against the rest."""

from __future__ import annotations

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.schemes.global_weights import class_weights
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.sparse import SparseRows

_NO_NORMALISER = "none"


@attrs.frozen(eq=False)
class ClassWeighting:
    """Class k's global weight of term t is `shared.global_weights[t] * table[k, places[t]]`.

    Terms with the same statistics share a column of `table`, and most terms are rare, so it is
    far narrower than the vocabulary.
    """

    scheme: Scheme
    shared: Weighting
    table: FloatArray
    places: Array

    @staticmethod
    def fit(scheme: Scheme, corpus: CorpusStatistics, n_jobs: int | None) -> ClassWeighting:
        own = [part for part in scheme.global_parts if part.stays_per_class]
        others = [part for part in scheme.global_parts if not part.stays_per_class]
        shared = Weighting.fit(attrs.evolve(scheme, global_parts=others), corpus, None, n_jobs)
        return ClassWeighting(scheme, shared, *class_weights(own, corpus, n_jobs))

    @property
    def corpus(self) -> CorpusStatistics:
        return self.shared.corpus

    @property
    def is_mirrored(self) -> bool:
        """Whether there are two classes, whose weights differ at most in sign."""
        return len(self.table) == 2 and any(
            np.allclose(self.table[0], sign * self.table[1], 1e-9, 1e-12) for sign in (1, -1)
        )

    def of_class(self, place: int) -> Weighting:
        with np.errstate(all="ignore"):
            weights = self.shared.global_weights * self.table[place].take(self.places)
        return Weighting(self.scheme, self.corpus, weights)

    def of_terms(self, columns: Array) -> FloatArray:
        """The product of the per-class factors, of shape (classes, columns)."""
        return self.table.take(self.places.take(columns), axis=1)

    def divisors(self, block: SparseRows, shared: FloatArray) -> FloatArray:
        """Of shape (classes, rows), for float64 rows, none empty, and their `shared` weights.

        The normaliser is called once, on a copy of the rows for each class.
        """
        copies, size = len(self.table), len(shared)
        if self.scheme.normaliser.entry.name == _NO_NORMALISER:
            return np.ones((copies, len(block)))
        weights = self.of_terms(block.indices)
        weights *= shared
        indptr = np.empty(copies * len(block) + 1, np.int64)
        indptr[:-1] = (np.arange(0, copies * size, size)[:, None] + block.indptr[:-1]).ravel()
        indptr[-1] = copies * size
        indices, data = (
            each[None].repeat(copies, 0).ravel() for each in (block.indices, block.data)
        )
        repeated = SparseRows(indptr, indices, data, block.n_columns)
        return self.shared.divisors(repeated, weights.ravel()).reshape(copies, -1)


def fit_weighting(
    scheme: Scheme, corpus: CorpusStatistics, pos_label: object, n_jobs: int | None
) -> Weighting | ClassWeighting:
    if scheme.stays_per_class and pos_label is None:
        return ClassWeighting.fit(scheme, corpus, n_jobs)
    return Weighting.fit(scheme, corpus, pos_label, n_jobs)


def weighting_of(weighting: Weighting | ClassWeighting, model: int) -> Weighting:
    """The weighting that one model reads."""
    return weighting.of_class(model) if isinstance(weighting, ClassWeighting) else weighting


def shared_part(weighting: Weighting | ClassWeighting) -> Weighting:
    """The factors that are the same for every model."""
    return weighting.shared if isinstance(weighting, ClassWeighting) else weighting
