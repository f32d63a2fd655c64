"""All that a vectoriser has learnt, and how it learns it."""

import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import Any, cast

import attrs

from termweight.fitting.config import VectorizerConfig, text_options
from termweight.fitting.matrix import warn_if_emptied, weighted_matrix
from termweight.fitting.pending import PendingBatches, kind_of_batch, listed_labels
from termweight.fitting.state import TransformerState
from termweight.fitting.term_statistics import TermStatistics
from termweight.schemes.weighting import Weighting
from termweight.statistics.accumulator import Accumulator
from termweight.statistics.sparse import SparseRows
from termweight.text.documents import as_documents
from termweight.text.spans import Spans
from termweight.text.vocabulary import Vocabulary

_NOTHING_PENDING = PendingBatches()


@attrs.frozen(eq=False, slots=False, repr=False)
class VectorizerState(TransformerState):
    """The fitted state of a `TermVectorizer`. No method changes it.

    Attributes
    ----------
    config : the parameters as they were at the fit.
    accumulator : all that was read, for `partial_fit` to add to; None if `fit` has pruned terms.
    pending : the latest small batches, which are not in the accumulator yet.
    """

    config: VectorizerConfig
    accumulator: Accumulator[TermStatistics] | None
    pending: PendingBatches = _NOTHING_PENDING

    def __getstate__(self) -> dict[str, Any]:
        """No document is pickled."""
        counted = {"accumulator": self.accumulator and self.all_batches}
        return {"fitted": self.fitted, "config": self.config, **counted}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, pending=_NOTHING_PENDING)

    @staticmethod
    def empty(config: VectorizerConfig) -> VectorizerState:
        """The state before the first batch of `partial_fit`."""
        return VectorizerState(config, Accumulator())

    @staticmethod
    def fit(config: VectorizerConfig, documents: Any, y: Any = None) -> VectorizerState:
        return VectorizerState.from_statistics(config, config.gather(documents, y))

    @staticmethod
    def fit_transform(
        config: VectorizerConfig, documents: Any, y: Any = None
    ) -> tuple[VectorizerState, Any]:
        """The state, and the documents' weights as a CSR matrix."""
        counts: list[SparseRows] = []
        state = VectorizerState.from_statistics(config, config.gather(documents, y, counts), counts)
        matrix = weighted_matrix(state.weighting, counts, config.dtype, config.n_jobs)
        warn_if_emptied(state.weighting, counts, matrix, stacklevel=4)
        return state, matrix

    @staticmethod
    def from_statistics(
        config: VectorizerConfig, statistics: TermStatistics, counts: list[SparseRows] | None = None
    ) -> VectorizerState:
        """Prune and weigh the terms. `counts` are cut to the same columns, in place."""
        _warn_if_select_is_unused(config)
        n_terms = len(statistics.terms)
        statistics, columns = config.prune(statistics)
        if counts:
            config.keep_columns(counts, columns, n_terms)
        accumulator = Accumulator((statistics,)) if len(columns) == n_terms else None
        return VectorizerState(config, accumulator, fitted=config.weighting(statistics))

    def with_parameters(self, parameters: Mapping[str, Any]) -> VectorizerState:
        """The same batches, to be pruned and weighed by these parameters from now on."""
        if self.config.was_made_from(parameters):
            return self
        extractor = self.config.extractor
        if changed := extractor.options.differences(text_options(parameters)):
            raise ValueError(f"{' and '.join(changed)} can't change between batches.")
        config = VectorizerConfig.from_parameters(parameters, extractor)
        return VectorizerState(config, self.all_batches)

    def partial_fit(self, documents: Any, y: Any = None) -> VectorizerState:
        """The state after one more batch."""
        config, documents = self.config, as_documents(documents)
        labels = listed_labels(y) if config.requirements().needs_labels else None
        kind = None if config.extractor.analyzer.runs_python else kind_of_batch(documents, labels)
        if kind is None or kind != self.pending.kind:
            _warn_if_select_is_unused(config)
            accumulator = self.all_batches.add(config.gather(documents, y))
            return VectorizerState(config, accumulator, PendingBatches(kind))
        state = self._counted() if "all_batches" in vars(self) else self
        pending = state.pending.add(cast(list[str], documents), labels or [])
        state = VectorizerState(config, state.accumulator, pending)
        return state._counted() if pending.is_full else state

    def transform(self, documents: Any, n_jobs: int | None = None) -> Any:
        """The documents' weights, as a CSR matrix."""
        counts = self.config.extractor.count_in_parts(documents, self.terms, n_jobs)
        return weighted_matrix(self.weighting, counts, self.config.dtype, n_jobs)

    @property
    def terms(self) -> Vocabulary:
        return cast(Vocabulary, self.weighting.corpus.terms)

    @cached_property
    def all_batches(self) -> Accumulator[TermStatistics]:
        """The statistics of every term that was read, the pending batches' included."""
        if self.accumulator is None:
            raise ValueError(
                "fit discarded the terms that it pruned, so partial_fit can't go on from it. "
                "Use partial_fit from the first batch: it keeps them."
            )
        if not self.pending.batches:
            return self.accumulator
        return self.accumulator.add(self.config.gather(*self.pending.joined()))

    def _counted(self) -> VectorizerState:
        return VectorizerState(self.config, self.all_batches, PendingBatches(self.pending.kind))

    def _derive(self) -> Weighting:
        return self.config.weighting(self.config.prune(self.all_batches.merged())[0])

    def _pos_label(self) -> Any:
        return self.config.pos_label

    def _find(self, term: str) -> int:
        """The column of the term as it is written, or else of the one term that it is read as."""
        spellings, analyzer = [term], self.config.extractor.analyzer
        if analyzer.unit == "word" and not analyzer.any_object:
            spellings.append(" ".join(attrs.evolve(analyzer, ngram_range=(1, 1))(term)))
        columns = self.terms.lexicon.find(Spans.from_strings(spellings))
        return next((int(column) for column in columns if column >= 0), -1)


def _warn_if_select_is_unused(config: VectorizerConfig) -> None:
    if config.pruning.select is not None and config.pruning.max_features is None:
        warnings.warn("select will not be used: it ranks terms for max_features.", stacklevel=5)
