"""The fitted state of the two transformers: all that they have learnt, and how they learn it."""

import threading
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, cast

import attrs
import numpy as np

from termweight._support.errors import FactorError, is_whole
from termweight._support.threads import check_n_jobs
from termweight.fitting.config import VectorizerConfig, text_options
from termweight.fitting.pending import PendingBatches, kind_of_batch, listed_labels
from termweight.fitting.term_explanation import TermExplanation, explain_term
from termweight.fitting.term_statistics import TermStatistics
from termweight.schemes.grammar import parse
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting, warn_if_emptied, weighted_matrix
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.gathering import Accumulator, Statistics
from termweight.statistics.sparse import SparseRows
from termweight.text.documents import as_documents
from termweight.text.spans import Spans
from termweight.text.vocabulary import Vocabulary

_NOTHING_PENDING = PendingBatches()


@attrs.frozen(eq=False, slots=False, repr=False)
class TransformerState(ABC):
    """What the vectoriser's state and the weighter's share: the weighting, and explaining it.

    `fit` stores the weighting in `fitted`. After `partial_fit` that is None, since more batches may
    come, and the weighting is derived on first use.
    """

    fitted: Weighting | None = attrs.field(default=None, kw_only=True)

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    @property
    def weighting(self) -> Weighting:
        """Raises ValueError if the batches give no weights yet, as when they hold one class."""
        if self.fitted is not None:
            return self.fitted
        cache = vars(self)
        if "_derived" not in cache:
            with cache.setdefault("_lock", threading.Lock()):
                if "_derived" not in cache:
                    cache["_derived"] = self._derive()
        derived: Weighting = cache["_derived"]
        return derived

    def weighting_so_far(self) -> Weighting | None:
        """None if the batches give no weights yet."""
        try:
            return self.weighting
        except FactorError:
            raise
        except ValueError:
            return None

    def explain(self, term: str | int) -> TermExplanation:
        """The cells and the global factors of a term, or of a column."""
        names = self.terms
        if isinstance(term, str):
            if (column := self._find(term)) < 0:
                raise ValueError(f"{term!r} is not among the {len(names)} fitted terms.")
        elif not is_whole(term):
            raise TypeError(f"term must be a string or a column number, not {term!r}.")
        elif not 0 <= (column := int(term)) < len(names):
            raise ValueError(f"There is no column {term}: they run from 0 to {len(names) - 1}.")
        return explain_term(self.weighting, names[column], column, self._pos_label())

    @property
    @abstractmethod
    def terms(self) -> Sequence[str]:
        """The name of each column."""

    @abstractmethod
    def _find(self, term: str) -> int:
        """The term's column, or -1."""

    @abstractmethod
    def _pos_label(self) -> Any: ...

    @abstractmethod
    def _derive(self) -> Weighting: ...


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
        # If the pending batches have been counted meanwhile, keep that work.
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


@attrs.frozen(eq=False, slots=False, repr=False)
class WeighterState(TransformerState):
    """The fitted state of a `TermWeighter`. No method changes it.

    Attributes
    ----------
    scheme, pos_label, given_terms, n_jobs : the parameters as they were at the fit.
    accumulator : the statistics of all that was read.
    feature_names : the names that the input's columns had, if any.
    """

    scheme: Scheme
    pos_label: Any = None
    given_terms: tuple[str, ...] | None = None
    n_jobs: int | None = None
    accumulator: Accumulator[Statistics] = attrs.field(factory=Accumulator)
    feature_names: tuple[str, ...] | None = None

    @staticmethod
    def empty(
        scheme: str | Scheme, pos_label: Any, terms: Sequence[str] | None, n_jobs: int | None
    ) -> WeighterState:
        """The state before the first batch, with its parameters checked."""
        check_n_jobs(n_jobs)
        parsed = parse(scheme)
        RequiredStatistics((parsed,)).check_pos_label(pos_label)
        return WeighterState(parsed, pos_label, _checked_terms(terms, parsed), n_jobs)

    def fit(self, counts: SparseRows, y: Any = None) -> WeighterState:
        """As `partial_fit`, but the weights are derived at once."""
        state = self.partial_fit(counts, y)
        return attrs.evolve(state, fitted=state.weighting)

    def partial_fit(self, counts: SparseRows, y: Any = None) -> WeighterState:
        """The state after one more batch."""
        if self.given_terms is not None and len(self.given_terms) != counts.n_columns:
            raise ValueError(
                f"terms has {len(self.given_terms)} strings, but X has {counts.n_columns} columns."
            )
        statistics = RequiredStatistics((self.scheme,)).gather(counts, y, self.n_jobs)
        return attrs.evolve(self, accumulator=self.accumulator.add(statistics), fitted=None)

    @property
    def n_features(self) -> int:
        return self.accumulator.parts[0].n_terms

    @property
    def terms(self) -> Sequence[str]:
        return self.feature_names or self.given_terms or [f"x{j}" for j in range(self.n_features)]

    def corpus(self) -> CorpusStatistics:
        return CorpusStatistics(self.accumulator.merged(), self.given_terms)

    def _derive(self) -> Weighting:
        return Weighting.fit(self.scheme, self.corpus(), self.pos_label, self.n_jobs)

    def _pos_label(self) -> Any:
        return self.pos_label

    def _find(self, term: str) -> int:
        names = self.terms
        return names.index(term) if term in names else -1


def _checked_terms(terms: Any, scheme: Scheme) -> tuple[str, ...] | None:
    if terms is None:
        for part in scheme.parts:
            if part.traits.needs_terms:
                raise ValueError(
                    f"{part.entry.name!r} reads the terms' strings: pass them as terms=, "
                    "or use TermVectorizer."
                )
        return None
    terms = terms.tolist() if isinstance(terms, np.ndarray) else terms
    if isinstance(terms, str | dict | set | frozenset) or not all(
        issubclass(kind, str) for kind in set(map(type, terms))
    ):
        raise TypeError("terms must be a sequence of strings, in the order of the columns.")
    return tuple(terms)
