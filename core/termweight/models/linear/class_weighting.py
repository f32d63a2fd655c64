"""The weights that a classifier's models read: the same for all, or each class's own."""

from collections.abc import Callable, Mapping
from functools import cached_property, reduce

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.caching import Caching
from termweight.schemes.global_weights import class_weights, global_weights
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.sparse import SparseRows


@attrs.frozen(eq=False, slots=False)
class ClassWeighting(Caching):
    """Model k's global weight of term t is `shared.global_weights[t] * table[k, term_columns[t]]`.

    Attributes
    ----------
    shared : the factors that are the same for every model.
    factors : the values of each shared global factor, whose product is the shared global weights.
    table : the product of the per-class factors, or None. Terms with the same statistics share
        a column, and most terms are rare, so it is far narrower than the vocabulary.
    """

    scheme: Scheme
    shared: Weighting
    factors: Mapping[str, FloatArray]
    table: FloatArray | None = None
    term_columns: Array = attrs.field(factory=lambda: np.zeros(0, np.int32))

    @staticmethod
    def fit(
        scheme: Scheme,
        corpus: CorpusStatistics,
        pos_label: object,
        n_jobs: int | None,
        rounded: Callable[[FloatArray], FloatArray] = np.asarray,
    ) -> ClassWeighting:
        own = [part for part in scheme.global_parts if part.stays_per_class and pos_label is None]
        factors: dict[str, FloatArray] = {}
        for part in scheme.global_parts:
            if part not in own:
                alone = attrs.evolve(scheme, global_parts=[part])
                values = global_weights(alone, corpus, pos_label, n_jobs)
                factors[str(part)] = rounded(factors.get(str(part), 1.0) * values)
        shared = ClassWeighting.from_factors(scheme, corpus, factors)
        if not own:
            return shared
        table, term_columns = class_weights(own, corpus, n_jobs)
        return attrs.evolve(shared, table=table, term_columns=term_columns)

    @staticmethod
    def from_factors(
        scheme: Scheme, corpus: CorpusStatistics, factors: Mapping[str, FloatArray]
    ) -> ClassWeighting:
        with np.errstate(all="ignore"):
            product = reduce(np.multiply, factors.values(), np.ones(corpus.statistics.n_terms))
        if not np.isfinite(product).all():
            raise ValueError(f"The global factors of {str(scheme)!r} overflow on these counts.")
        return ClassWeighting(scheme, Weighting(scheme, corpus, product), factors)

    @property
    def is_mirrored(self) -> bool:
        """Whether there are two classes, whose weights differ at most in sign."""
        table = self.table
        return table is None or (
            len(table) == 2
            and any(np.allclose(table[0], sign * table[1], 1e-9, 1e-12) for sign in (1, -1))
        )

    @property
    def is_normalised(self) -> bool:
        return self.scheme.normaliser.traits.norm_order != 0

    @property
    def n_divisors(self) -> int:
        """How many divisors a document has: one, or one for each model."""
        return len(self.table) if self.table is not None and self.is_normalised else 1

    @cached_property
    def tables(self) -> tuple[FloatArray, FloatArray, bool] | None:
        """The weights by count and by term, and whether rows are divided by their Euclidean norm.

        None unless the factors' traits declare that this is all there is to the weighting.
        """
        shared, order = self.shared, self.scheme.normaliser.traits.norm_order
        is_plain = order == 0 or (order == 2 and self.table is None)
        if not (is_plain and len(shared.local_table)):
            return None
        return shared.local_table, shared.term_table, order == 2

    def own_factors(self, models: Array | int, terms: Array | slice) -> FloatArray:
        """The product of the per-class factors for pairs of a model and a term."""
        return np.ones(1) if self.table is None else self.table[models, self.term_columns[terms]]

    def for_model(self, model: int) -> Weighting:
        if self.table is None:
            return self.shared
        with np.errstate(all="ignore"):
            weights = self.shared.global_weights * self.table[model].take(self.term_columns)
        return Weighting(self.scheme, self.shared.corpus, weights)

    def divisors(self, block: SparseRows, shared: FloatArray) -> FloatArray:
        """Of shape (n_divisors, rows), for rows, none empty, and their `shared` weights.

        The normaliser is called once, on a copy of the rows for each model.
        """
        copies, size = self.n_divisors, len(shared)
        if self.table is None or not self.is_normalised:
            return self.shared.divisors(block, shared)[None]
        weights = self.table.take(self.term_columns.take(block.indices), axis=1)
        weights *= shared
        indptr = np.empty(copies * len(block) + 1, np.int64)
        indptr[:-1] = (np.arange(0, copies * size, size)[:, None] + block.indptr[:-1]).ravel()
        indptr[-1] = copies * size
        indices, data = (
            each[None].repeat(copies, 0).ravel() for each in (block.indices, block.data)
        )
        repeated = SparseRows(indptr, indices, data, block.n_columns)
        return self.shared.divisors(repeated, weights.ravel()).reshape(copies, -1)
