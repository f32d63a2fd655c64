"""Documents counted once, for any number of fits on parts of them."""

from collections.abc import Sequence
from itertools import batched, chain
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array, blocks
from termweight._support.threads import run
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.pruning import Pruning
from termweight.fitting.term_statistics import TermStatistics
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import COUNTS_PER_BLOCK
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.gathering import gather
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows, positions_of
from termweight.text.documents import as_documents
from termweight.text.lexicon import Lexicon
from termweight.text.vocabulary import Vocabulary

_CELLS_PER_BLOCK = 1 << 22


@attrs.frozen(eq=False)
class CountedCorpus:
    """The counts of every term, unpruned, in sorted rows. No label has touched them."""

    config: VectorizerConfig
    terms: Vocabulary
    counts: SparseRows

    @staticmethod
    def from_documents(
        config: VectorizerConfig, documents: Any, most_with_singletons: int | None = None
    ) -> CountedCorpus:
        """Above `most_with_singletons` terms, drop the terms that only one document holds."""
        extractor, n_jobs, is_open = config.extractor, config.n_jobs, config.extractor.fixed is None
        lexicon = Lexicon() if extractor.fixed is None else extractor.fixed.lexicon
        # Small parts are copied as they come: the allocator would never give their memory back.
        batches = extractor.count_batches(as_documents(documents), lexicon, is_open, n_jobs)
        unnumbered = SparseRows.collect(chain.from_iterable(batches), 0, 0)
        raw = SparseRows.stack([unnumbered], len(lexicon))
        terms = extractor.fixed or Vocabulary(lexicon.spans())
        everything, pruning = (
            TermStatistics(terms, gather(raw, n_jobs=n_jobs), not is_open),
            Pruning(),
        )
        if most_with_singletons and len(terms) > most_with_singletons:
            pruning = Pruning(min_df=2)
            config = attrs.evolve(config, pruning=attrs.evolve(config.pruning, min_df=2))
        ordered, columns = pruning.apply(everything, extractor.options, n_jobs=n_jobs)
        positions = positions_of(columns, len(terms))

        def sort(span: tuple[int, int]) -> SparseRows:
            """Floats would take more memory and recompile kernels."""
            rows = raw.rows(*span).renumbered(positions, len(columns)).sorted_floats()
            return SparseRows(rows.indptr, rows.indices, rows.data.astype(np.int32), len(columns))

        spans = batched(
            blocks(raw.indptr, COUNTS_PER_BLOCK), _CELLS_PER_BLOCK // COUNTS_PER_BLOCK, strict=False
        )
        parts = chain.from_iterable(run(sort, each, n_jobs) for each in spans)
        counts = SparseRows.collect(parts, len(raw.data), len(columns))
        counts.is_sorted = True
        return CountedCorpus(config, ordered.terms, counts)

    def fold(
        self,
        train: Array | None,
        labels: Labels | None,
        schemes: Sequence[Scheme],
        chosen: Array | None = None,
    ) -> Fold:
        """What a vectoriser fitted on the rows `train` (or all), with their `labels`, learns.

        `chosen` cuts its terms further, to these of its columns.
        """
        config, counts = self.config, self.rows(train)
        statistics = config.requirements(*schemes).gather(counts, labels, config.n_jobs)
        is_fixed = config.extractor.fixed is not None
        kept, columns = config.prune(TermStatistics(self.terms, statistics, is_fixed))
        terms, statistics = kept.terms, kept.statistics
        if chosen is not None:
            terms, columns = terms.take(chosen, terms.is_sorted), columns[chosen]
            statistics = statistics.select(chosen)
        corpus = CorpusStatistics(statistics, terms)
        if train is not None and len(counts.data) > _CELLS_PER_BLOCK:
            # A third copy of the counts would be the peak of a fit's memory.
            spans, room = blocks(counts.indptr, _CELLS_PER_BLOCK), len(counts.data)
            del counts
            parts = (_in_columns(self.rows(train[slice(*span)]), columns) for span in spans)
            counts = SparseRows.collect(parts, room, len(columns))
            counts.is_sorted = True
        return Fold(self, terms, corpus, columns, _in_columns(counts, columns))

    def rows(self, rows: Array | None) -> SparseRows:
        return self.counts if rows is None else self.counts.take(rows)


@attrs.frozen(eq=False)
class Fold:
    """The terms and statistics of some training rows, and those rows' counts of those terms."""

    counted: CountedCorpus
    terms: Vocabulary
    corpus: CorpusStatistics
    columns: Array
    train_counts: SparseRows

    def counts(self, rows: Array) -> SparseRows:
        """Any rows' counts of the fold's terms."""
        return _in_columns(self.counted.rows(rows), self.columns)


def _in_columns(counts: SparseRows, columns: Array) -> SparseRows:
    """The columns ascend, so the rows stay sorted."""
    if len(columns) < counts.n_columns:
        counts = counts.select(columns)
        counts.is_sorted = True
    return counts
