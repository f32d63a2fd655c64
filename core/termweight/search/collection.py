"""The counts of an index's documents. They depend on no other document, so they can be edited."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, blocks
from termweight._support.caching import Caching
from termweight._support.threads import run
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.term_statistics import TermStatistics
from termweight.models.classifier.inputs import open_frame
from termweight.models.classifier.roles import listed, read_texts
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows
from termweight.text.documents import as_documents
from termweight.text.extractor import FeatureExtractor
from termweight.text.lexicon import Lexicon
from termweight.text.vocabulary import Vocabulary

# New counts join the last part while it is smaller than this, so that parts stay few.
_SMALL_PART = 1 << 16
_COUNTS_PER_JOB = 1 << 18


@attrs.frozen(eq=False)
class Fields:
    """What each column's counts are multiplied by. Plain documents have no columns."""

    weights: Mapping[str, float] = attrs.field(factory=dict)

    @staticmethod
    def from_input(documents: Any, weights: Any, extractor: FeatureExtractor) -> Fields:
        if not isinstance(weights, Mapping | None):
            raise TypeError(
                f'field_weights must be a dict such as {{"title": 3}}, not {weights!r}.'
            )
        names = open_frame(documents, bool(weights) or not extractor.analyzer.any_object)[0]
        given = {str(name): weight for name, weight in (weights or {}).items()}
        for name, weight in given.items():
            if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
                raise ValueError(f"The weight of {name!r} must be 0 or more, not {weight!r}.")
            if name not in names:
                found = f"only the columns {listed(names)}" if names else "no columns"
                raise ValueError(f"field_weights names {name!r}, but the documents have {found}.")
        is_plain = len(names) < 2 and not given and not isinstance(documents, list | tuple)
        return Fields({} if is_plain else {name: float(given.get(name, 1)) for name in names})

    def count(
        self, documents: Any, config: VectorizerConfig, lexicon: Lexicon, grow: bool
    ) -> list[SparseRows]:
        """In parts. With `grow`, new terms join the lexicon."""

        def counted(texts: Any) -> list[SparseRows]:
            batches = config.extractor.count_batches(texts, lexicon, grow, config.n_jobs)
            return list(chain.from_iterable(batches))

        if not self.weights:
            return counted(as_documents(documents))
        documents = list(documents) if isinstance(documents, Iterator) else documents
        names, cells_of = open_frame(documents, True)
        if (not names and len(documents)) or names.keys() - self.weights.keys():
            raise ValueError(
                f"The index was fitted on the columns {listed(self.weights)}, but these documents "
                f"have {listed(names) or 'none'}."
            )
        used = [name for name, weight in self.weights.items() if weight and name in names]
        by_column = [counted(read_texts(name, cells_of(name))) for name in used]
        total = sp.csr_array((len(documents), n_terms := len(lexicon)))
        for name, parts in zip(used, by_column, strict=True):
            total += self.weights[name] * SparseRows.stack(parts, n_terms).to_scipy()
        return [SparseRows(total.indptr, total.indices, total.data, n_terms)]


@attrs.frozen(eq=False, slots=False)
class Collection(Caching):
    """Unpruned counts, in parts, with the terms in the order of their arrival.

    Terms are only appended, so every version of a collection can share one lexicon. A term may be
    in no document.
    """

    config: VectorizerConfig
    fields: Fields
    terms: Vocabulary
    parts: tuple[SparseRows, ...] = ()
    labels: Labels | None = None

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    @cached_property
    def statistics(self) -> TermStatistics:
        counts = SparseRows.stack(self.parts, len(self.terms))
        gathered = self.config.requirements().gather(counts, self.labels, self.config.n_jobs)
        return TermStatistics(self.terms, gathered, self.config.extractor.fixed is not None)

    def plus(self, documents: Any, y: Any) -> Collection:
        if len(self) and 2 * len(self._used_columns()) < len(self.terms):
            # Most terms were those of removed documents, and would otherwise pile up.
            terms, counts = self.in_order()
            return attrs.evolve(self, terms=Vocabulary(terms.spans), parts=(counts,)).plus(
                documents, y
            )
        labels, lexicon = self.config.requirements().labels(y), self.terms.lexicon
        grow = self.config.extractor.fixed is None
        parts = self.fields.count(documents, self.config, lexicon, grow)
        terms = Vocabulary.from_lexicon(lexicon) if grow else self.terms
        counts = SparseRows.stack(parts, len(terms))
        new = Collection(self.config, self.fields, terms, (counts,), labels)
        if labels is not None:
            labels.check_length(len(new))
        if not len(self):
            return new
        if not len(new):
            return self
        kept = list(self.parts)
        if len(kept[-1].data) < _SMALL_PART:
            counts = SparseRows.stack([kept.pop(), counts], len(terms))
        labels = labels and self.labels and self.labels.followed_by(labels)
        both = attrs.evolve(new, parts=(*kept, counts), labels=labels)
        merged = self.statistics.statistics.merge(new.statistics.statistics)
        vars(both)["statistics"] = attrs.evolve(new.statistics, statistics=merged)
        return both

    def where(self, is_kept: Array) -> Collection:
        def cut(pair: tuple[SparseRows, Array]) -> SparseRows:
            part, mask = pair
            return part if mask.all() else part.take(np.flatnonzero(mask))

        masks = np.split(is_kept, np.cumsum(list(map(len, self.parts)))[:-1])
        parts = run(cut, list(zip(self.parts, masks, strict=True)), self.config.n_jobs)
        labels = self.labels and self.labels.take(np.flatnonzero(is_kept))
        return attrs.evolve(self, parts=tuple(filter(len, parts)) or (parts[0],), labels=labels)

    def in_blocks(self) -> list[SparseRows]:
        """The counts, cut into jobs for threads."""
        return [p.rows(*span) for p in self.parts for span in blocks(p.indptr, _COUNTS_PER_JOB)]

    def in_order(self) -> tuple[Vocabulary, SparseRows]:
        """The terms that some document has, sorted as a new fit's are, and the counts of them."""
        counts = SparseRows.stack(self.parts, len(self.terms))
        if self.statistics.is_fixed:
            return self.terms, counts
        columns = self.terms.in_order(self._used_columns())
        return self.terms.take(columns, is_sorted=True), counts.select(columns)

    def _used_columns(self) -> Array:
        """Of the terms that some document has, or of all that a given vocabulary has."""
        df = self.statistics.statistics.per_term("documents")
        return np.flatnonzero(df + self.statistics.is_fixed)
