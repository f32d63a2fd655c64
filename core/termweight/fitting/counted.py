"""Documents counted once, for any number of fits on parts of them."""

from collections.abc import Sequence
from typing import Any

import attrs

from termweight._support.arrays import Array
from termweight._support.threads import run
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.pruning import Pruning
from termweight.fitting.term_statistics import TermStatistics
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_LOCAL, Scheme
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows
from termweight.text.vocabulary import Vocabulary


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
        parts: list[SparseRows] = []
        counting = attrs.evolve(config, pruning=Pruning(), scheme=parse(DEFAULT_LOCAL))
        everything = counting.gather(documents, None, parts)
        if most_with_singletons and len(everything.terms) > most_with_singletons:
            counting = attrs.evolve(counting, pruning=Pruning(min_df=2))
            config = attrs.evolve(config, pruning=attrs.evolve(config.pruning, min_df=2))
        ordered, columns = counting.prune(everything)
        config.keep_columns(parts, columns, len(everything.terms))

        def sort(index: int) -> None:
            parts[index] = _sorted(parts[index])

        run(sort, range(len(parts)), config.n_jobs)
        counts = SparseRows.stack(parts, len(columns))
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


def _sorted(counts: SparseRows) -> SparseRows:
    """Sort each row, keeping the dtype. Floats would take more memory and recompile kernels."""
    rows = counts.sorted_floats()
    return SparseRows(
        rows.indptr, rows.indices, rows.data.astype(counts.data.dtype), rows.n_columns
    )


def _in_columns(counts: SparseRows, columns: Array) -> SparseRows:
    """The columns ascend, so the rows stay sorted."""
    if len(columns) < counts.n_columns:
        counts = counts.select(columns)
        counts.is_sorted = True
    return counts
