"""A vectoriser's parameters, checked: the steps from documents to a fitted weighting."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight._support.threads import check_n_jobs, run
from termweight.fitting.pruning import Pruning
from termweight.fitting.term_statistics import TermStatistics
from termweight.schemes.grammar import parse, parse_ranking
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.gathering import Accumulator, Statistics
from termweight.statistics.labels import LabelStream
from termweight.statistics.sparse import SparseRows, positions_of
from termweight.text.documents import as_documents
from termweight.text.extractor import FeatureExtractor
from termweight.text.lexicon import Lexicon
from termweight.text.options import TextOptions
from termweight.text.vocabulary import Vocabulary

_TEXT_DEFAULTS = attrs.asdict(TextOptions(), recurse=False)
# Every parameter of `TermVectorizer`.
DEFAULTS: Mapping[str, Any] = {
    "scheme": DEFAULT_SCHEME,
    **_TEXT_DEFAULTS,
    **attrs.asdict(Pruning(), recurse=False),
    "pos_label": None,
    "dtype": np.float64,
    "n_jobs": None,
}


def parameters_of(vectorizer: object) -> dict[str, Any]:
    return {name: getattr(vectorizer, name) for name in DEFAULTS}


def text_options(parameters: Mapping[str, Any]) -> TextOptions:
    return TextOptions(**{name: parameters[name] for name in _TEXT_DEFAULTS if name in parameters})


@attrs.frozen(eq=False)
class VectorizerConfig:
    """A snapshot, so that `set_params` changes nothing in a model until it is fitted again."""

    extractor: FeatureExtractor
    pruning: Pruning
    scheme: Scheme
    pos_label: Any
    dtype: Any
    n_jobs: int | None
    # Schemes that are not applied here but will read the same statistics, such as the queries'.
    other_schemes: tuple[Scheme, ...] = ()
    source: Mapping[str, Any] | None = attrs.field(default=None, repr=False)

    @staticmethod
    def from_parameters(
        parameters: Mapping[str, Any], extractor: FeatureExtractor | None = None
    ) -> VectorizerConfig:
        """From any of `TermVectorizer`'s parameters. An `extractor` replaces the text options."""
        if unknown := parameters.keys() - DEFAULTS.keys():
            raise TypeError(f"A vectoriser has no parameter {min(unknown)!r}.")
        given = {**DEFAULTS, **parameters}
        check_n_jobs(given["n_jobs"])
        scheme = parse(given["scheme"])
        select = None if given["select"] is None else parse_ranking(given["select"])
        pruning = Pruning(given["min_df"], given["max_df"], given["max_features"], select)
        extractor = extractor or FeatureExtractor.from_options(text_options(parameters))
        config = VectorizerConfig(
            extractor,
            pruning if extractor.fixed is None else Pruning(),
            scheme,
            given["pos_label"],
            _float_type(given["dtype"]),
            given["n_jobs"],
            source=given,
        )
        config.requirements().check_pos_label(config.pos_label)
        return config

    @staticmethod
    def from_attributes(vectorizer: object) -> VectorizerConfig:
        return VectorizerConfig.from_parameters(parameters_of(vectorizer))

    def was_made_from(self, parameters: Mapping[str, Any]) -> bool:
        """Whether `from_parameters` was given these very objects."""
        given = self.source
        return given is not None and all(
            given[name] is parameters.get(name, default) for name, default in DEFAULTS.items()
        )

    def requirements(self, *schemes: Scheme) -> RequiredStatistics:
        """What to gather for pruning and for these schemes, or for the config's own."""
        applied = schemes or (self.scheme, *self.other_schemes)
        return RequiredStatistics((*applied, *self.pruning.rankings), self.pruning.reads)

    def gather(
        self, documents: Any, y: Any, kept: list[SparseRows] | None = None
    ) -> TermStatistics:
        """Every term's statistics. The counts are added to `kept`, in parts, or else dropped."""
        documents = as_documents(documents)
        required, fixed = self.requirements(), self.extractor.fixed
        required.check_has_labels(y)
        labels = LabelStream(y) if required.needs_labels else None
        if labels and isinstance(documents, list):
            labels.check_length(len(documents))
        lexicon = Lexicon() if fixed is None else fixed.lexicon
        accumulator: Accumulator[Statistics] = Accumulator()
        for parts in self.extractor.count_batches(documents, lexicon, fixed is None, self.n_jobs):
            rows = labels and labels.take(sum(map(len, parts)))
            counts = SparseRows.stack(parts, len(lexicon))
            if kept is not None:
                kept += parts
            parts.clear()
            statistics = required.gather(counts, rows, self.n_jobs)
            del counts
            accumulator = accumulator.add(statistics)
            del statistics
        if labels:
            labels.check_exhausted()
        terms = Vocabulary(lexicon.spans()) if fixed is None else fixed
        del lexicon  # the last merge needs its memory
        return TermStatistics(terms, accumulator.merged(), fixed is not None)

    def prune(self, statistics: TermStatistics) -> tuple[TermStatistics, Array]:
        """The surviving terms, and the columns that they had."""
        return self.pruning.apply(statistics, self.extractor.options, self.pos_label, self.n_jobs)

    def weighting(self, pruned: TermStatistics) -> Weighting:
        corpus = CorpusStatistics(pruned.statistics, pruned.terms)
        return Weighting.fit(self.scheme, corpus, self.pos_label, self.n_jobs)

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
