"""A vectoriser's parameters, checked: the steps from documents to a fitted weighting."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight._support.threads import check_n_jobs, run
from termweight.fitting.label_stream import LabelStream
from termweight.fitting.pruning import Pruning
from termweight.fitting.term_statistics import TermStatistics
from termweight.schemes.grammar import parse, parse_ranking
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.accumulator import Accumulator
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.gathering import Statistics
from termweight.statistics.sparse import SparseRows, positions_of
from termweight.text.documents import as_documents
from termweight.text.extractor import FeatureExtractor
from termweight.text.lexicon import Lexicon
from termweight.text.options import TextOptions
from termweight.text.vocabulary import Vocabulary


@attrs.frozen(eq=False)
class VectorizerConfig:
    """A snapshot, so that `set_params` changes nothing in a model until it is fitted again."""

    extractor: FeatureExtractor
    pruning: Pruning
    scheme: Scheme
    pos_label: Any
    dtype: Any
    n_jobs: int | None

    @staticmethod
    def from_attributes(
        vectorizer: Any, extractor: FeatureExtractor | None = None
    ) -> VectorizerConfig:
        check_n_jobs(vectorizer.n_jobs)
        scheme = parse(vectorizer.scheme)
        select = None if vectorizer.select is None else parse_ranking(vectorizer.select)
        pruning = Pruning(vectorizer.min_df, vectorizer.max_df, vectorizer.max_features, select)
        extractor = extractor or FeatureExtractor.from_options(
            TextOptions.from_attributes(vectorizer)
        )
        config = VectorizerConfig(
            extractor,
            pruning if extractor.fixed is None else Pruning(),
            scheme,
            vectorizer.pos_label,
            _float_type(vectorizer.dtype),
            vectorizer.n_jobs,
        )
        config.requirements().check_pos_label(config.pos_label)
        return config

    def requirements(self, *schemes: Scheme) -> RequiredStatistics:
        """What to gather for pruning and for these schemes, or for the config's own."""
        return RequiredStatistics(
            (*(schemes or (self.scheme,)), *self.pruning.rankings), self.pruning.reads
        )

    def gather(
        self, documents: Any, y: Any, kept: list[SparseRows] | None = None
    ) -> TermStatistics:
        """Every term's statistics. The counts are added to `kept`, in parts, or else dropped."""
        documents, required, fixed = (
            as_documents(documents),
            self.requirements(),
            self.extractor.fixed,
        )
        required.check_has_labels(y)
        labels = LabelStream(y) if required.needs_labels else None
        if labels and isinstance(documents, list):
            labels.check_length(len(documents))
        lexicon = Lexicon() if fixed is None else fixed.lexicon
        accumulator: Accumulator[Statistics] = Accumulator()
        for parts in self.extractor.count_batches(documents, lexicon, fixed is None, self.n_jobs):
            rows = labels and labels.take(sum(map(len, parts)))
            counts = SparseRows.stack(parts, len(lexicon))
            accumulator = accumulator.add(required.gather(counts, rows, self.n_jobs))
            del counts
            if kept is not None:
                kept += parts
        if labels:
            labels.check_exhausted()
        terms = Vocabulary(lexicon.spans()) if fixed is None else fixed
        del lexicon  # the last merge needs its memory
        return TermStatistics(terms, accumulator.merged(), fixed is not None)

    def prune(self, tally: TermStatistics) -> tuple[TermStatistics, Array]:
        """The surviving terms, and the columns that they had."""
        return self.pruning.apply(tally, self.extractor.options, self.pos_label, self.n_jobs)

    def weighting(self, pruned: TermStatistics) -> Weighting:
        corpus = CorpusStatistics(pruned.statistics, pruned.terms)
        return Weighting.fit(self.scheme, corpus, self.pos_label, self.n_jobs)

    def derive(self, accumulator: Accumulator[TermStatistics]) -> Weighting:
        return self.weighting(self.prune(accumulator.merged())[0])

    def keep_columns(self, parts: list[SparseRows], columns: Array, n_terms: int) -> None:
        """Cut each part of the counts of `n_terms` terms to these columns, freeing the old one."""
        positions = positions_of(columns, n_terms)

        def move(index: int) -> None:
            parts[index] = parts[index].renumbered(positions, len(columns))

        run(move, range(len(parts)), self.n_jobs)


def _float_type(dtype: Any) -> Any:
    try:
        if np.dtype(dtype) in (np.float64, np.float32):
            return np.dtype(dtype)
    except TypeError:
        pass
    raise ValueError(f"Weights are fractions: dtype must be float64 or float32, not {dtype!r}.")
