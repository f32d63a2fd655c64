"""A searchable collection: from the text of documents and queries to hits.

An edit changes the statistics, and so every weight. It therefore only edits the counts. The weights
are derived from those when they are next needed, by the code that a new fit runs.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight._support.caching import Caching
from termweight._support.errors import EmptyVocabularyError, FactorError, check_whole, is_whole
from termweight._support.threads import check_n_jobs, run
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.state import VectorizerState
from termweight.reports.report import Report, number, quoted_if_padded, signed
from termweight.reports.tables import Table
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting, warn_if_emptied, weighted_matrix
from termweight.search.collection import Collection, Fields
from termweight.search.ids import Id, Ids
from termweight.search.inverted_index import EVERY_DOCUMENT, Hits, InvertedIndex
from termweight.search.queries import as_queries, weigh_counts, weigh_queries, with_feedback
from termweight.search.vectors import hashed
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.sparse import SparseRows
from termweight.text.spans import Spans
from termweight.text.vocabulary import Vocabulary

DOCUMENT_SCHEME, QUERY_SCHEME = "bm25_tf*bm25_idf|none", "tf|none"
# After an edit, so many queries weigh only their own terms. Together they cost about as much as
# deriving every weight does.
_QUERIES_BEFORE_DERIVING = 8


class SearchResult(Hits):
    """The best documents for each query, best first. It unpacks into `indices, scores`.

    Attributes
    ----------
    indices : ndarray of int64 of shape (n_queries, k)
        The documents' rows. Where a query has fewer than k hits, the rest are -1.
    scores : ndarray of float64 of shape (n_queries, k)
        Their scores, and 0 past the last hit. Equal scores go by row.
    ids : list of list
        The ids of each query's hits, without padding.
    """

    # The ids of all the hits, and where they stand. The caller may have edited `indices` since.
    _found: tuple[Array, Array]

    @cached_property
    def ids(self) -> list[list[Id]]:
        # Listed only when asked for, since that is a large part of a short query's time.
        flat_ids, is_hit = self._found
        ids = iter(flat_ids.tolist())
        return [list(islice(ids, size)) for size in is_hit.sum(axis=1).tolist()]

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, ids={self.ids!r})"


@attrs.frozen(eq=False)
class IndexWeights:
    """The documents' terms and weighting, the queries' weighting, and the documents' weights."""

    vectorizer: VectorizerState
    query_weighting: Weighting
    index: InvertedIndex

    @staticmethod
    def from_collection(collection: Collection, warn: bool = False) -> IndexWeights:
        config, counts = collection.config, collection.in_blocks()
        vectorizer = VectorizerState.from_statistics(config, collection.statistics, counts)
        weighting, (query_scheme,) = vectorizer.weighting, config.other_schemes
        matrix = weighted_matrix(weighting, counts, np.float64, config.n_jobs)
        if warn:
            warn_if_emptied(weighting, counts, matrix, stacklevel=5)
        del counts
        return IndexWeights(
            attrs.evolve(vectorizer, accumulator=None),
            Weighting.fit(query_scheme, weighting.corpus, config.pos_label, config.n_jobs),
            InvertedIndex.from_matrix(matrix),
        )

    def of_queries(self, queries: list[Any], n_jobs: int | None) -> SparseRows:
        extractor = self.vectorizer.config.extractor
        return weigh_queries(queries, extractor, self.query_weighting, n_jobs)


@attrs.frozen(eq=False, repr=False, slots=False)
class IndexState(Caching):
    """The fitted state of a `TermIndex`. No method changes it, so threads may share it.

    Attributes
    ----------
    collection : the documents' counts, which an index of format 2 lacks.
    fitted : the weights, or None after an edit.
    """

    collection: Collection | None
    row_ids: Ids
    fitted: IndexWeights | None = None

    @staticmethod
    def fit(
        documents: Any,
        y: Any = None,
        scheme: str | Scheme = DOCUMENT_SCHEME,
        query_scheme: str | Scheme = QUERY_SCHEME,
        options: Mapping[str, Any] | None = None,
        ids: Any = None,
        field_weights: Any = None,
    ) -> IndexState:
        """`options` are a vectoriser's parameters, of which `scheme` and `dtype` are not used."""
        for_documents, for_queries = parse(scheme), parse(query_scheme)
        # The config refuses a `pos_label` that has no effect, so show it the scheme that uses one.
        checked = for_queries if for_queries.stays_per_class else for_documents
        config = VectorizerConfig.from_parameters(
            {**(options or {}), "scheme": checked, "dtype": np.float64}
        )
        config = attrs.evolve(config, scheme=for_documents, other_schemes=(for_queries,))
        if field_weights and isinstance(documents, Iterator):
            documents = list(documents)
        fields = Fields.from_input(documents, field_weights, config.extractor)
        terms = config.extractor.fixed or Vocabulary(Spans.from_strings([]))
        collection = Collection(config, fields, terms).plus(documents, y)
        row_ids = Ids().plus(ids, len(collection))
        return IndexState(collection, row_ids, IndexWeights.from_collection(collection, warn=True))

    def add(self, documents: Any, y: Any = None, ids: Any = None) -> IndexState:
        collection = self._counted("be edited").plus(documents, y)
        return IndexState(collection, self.row_ids.plus(ids, len(collection) - self.n_documents))

    def remove(self, ids: Any) -> IndexState:
        collection, is_kept = self._counted("be edited"), self.row_ids.mask_without(ids)
        row_ids = Ids(self.row_ids.values[is_kept], self.row_ids.next_number)
        return IndexState(collection.where(is_kept), row_ids)

    @property
    def n_documents(self) -> int:
        return len(self.row_ids)

    @property
    def ids(self) -> list[Id] | None:
        """None where they are the documents' positions."""
        are_positions = self.row_ids.next_number == self.n_documents
        return None if are_positions else list(self.row_ids.values.tolist())

    @cached_property
    def weights(self) -> IndexWeights:
        """Raises EmptyVocabularyError if edits have left no term."""
        if not self.n_documents:
            raise EmptyVocabularyError("The index has no documents left. Add some first.")
        return self.fitted or IndexWeights.from_collection(self._counted("be weighed"))

    def search(
        self, queries: Any, k: int, n_jobs: int | None = None, among: Any = None, feedback: int = 0
    ) -> SearchResult:
        check_whole("k", k)
        check_whole("feedback", feedback, 0)
        check_n_jobs(n_jobs)
        queries, k = as_queries(queries), int(k)
        among = EVERY_DOCUMENT if among is None else self.row_ids.filter(among)
        try:
            index, rows = self._for_queries(queries, n_jobs, bool(feedback))
        except EmptyVocabularyError:
            hits = Hits(np.full((len(queries), k), -1), np.zeros((len(queries), k)))
        else:
            if feedback:
                best = index.search(rows, min(int(feedback), self.n_documents), n_jobs, among=among)
                rows = with_feedback(rows, *best, self._counts, self.weights.query_weighting)
            hits = index.search(rows, k, n_jobs, among=among)
        result, is_hit = SearchResult(*hits), hits.indices >= 0
        result._found = self.row_ids.values[hits.indices[is_hit]], is_hit  # noqa: SLF001
        return result

    def explain(self, query: Any, index: int) -> HitExplanation:
        if not is_whole(index):
            raise TypeError(
                f"index must be a document's row number, not {index!r}. Pass an id as id=."
            )
        if not 0 <= index < self.n_documents:
            padding = " In a result, -1 stands for no hit." if index == -1 else ""
            raise ValueError(
                f"There is no document {index}: they run from 0 to {self.n_documents - 1}.{padding}"
            )
        weights, terms = self.weights.of_queries([query], 1), self.weights.vectorizer.terms
        matches = [
            MatchedTerm(terms[column], in_query, in_document, in_query * in_document)
            for column, in_query in zip(
                weights.indices.tolist(), weights.data.tolist(), strict=True
            )
            if in_query and (in_document := self.weights.index.weight(column, index))
        ]
        matches.sort(key=lambda each: -each.contribution)
        score = math.fsum(each.contribution for each in matches)
        return HitExplanation(int(index), score, tuple(matches))

    def document_vectors(self, documents: Any, n_features: int, n_jobs: int | None) -> Any:
        vectorizer = self.weights.vectorizer
        weighting, fields = vectorizer.weighting, getattr(self.collection, "fields", Fields())
        if _is_unnormalised(weighting.scheme):
            ones = np.ones(len(vectorizer.terms))
            weighting = Weighting(weighting.scheme, weighting.corpus, ones)
        counts = fields.count(documents, vectorizer.config, vectorizer.terms.lexicon, False)
        return hashed(weigh_counts(weighting, counts, n_jobs), vectorizer.terms, n_features)

    def query_vectors(self, queries: Any, n_features: int, n_jobs: int | None) -> Any:
        """They take the documents' global weights if they can, since edits change those most."""
        vectorizer = self.weights.vectorizer
        rows = self.weights.of_queries(as_queries(queries), n_jobs)
        if _is_unnormalised(vectorizer.weighting.scheme):
            data = rows.data * vectorizer.weighting.global_weights[rows.indices]
            rows = SparseRows(rows.indptr, rows.indices, data, rows.n_columns)
        return hashed(rows, vectorizer.terms, n_features)

    def _counted(self, purpose: str) -> Collection:
        if self.collection is None:
            raise ValueError(
                f"This index can't {purpose}: version 0.2.0 saved it, without the documents' "
                "counts. Fit it again."
            )
        return self.collection

    @cached_property
    def _counts(self) -> SparseRows:
        """In the columns of the weights."""
        collection, terms = self._counted("give feedback"), self.weights.vectorizer.terms
        counts = SparseRows.stack(collection.parts, len(collection.terms))
        return counts.renumbered(terms.lexicon.find(collection.terms.spans), len(terms))

    @cached_property
    def _n_queries(self) -> list[int]:
        return [0]

    def _for_queries(
        self, queries: list[Any], n_jobs: int | None, needs_all: bool
    ) -> tuple[InvertedIndex, SparseRows]:
        if not (self.fitted or needs_all or "weights" in vars(self)) and self.collection:
            self._n_queries[0] += len(queries)
            are_few = self._n_queries[0] <= _QUERIES_BEFORE_DERIVING
            if are_few and all(isinstance(each, str) for each in queries):
                # A factor that needs all of a row's weights at once fails on some of its cells.
                with suppress(FactorError):
                    if found := _index_of_query_terms(self.collection, queries, n_jobs):
                        return found
        return self.weights.index, self.weights.of_queries(queries, n_jobs)


def _is_unnormalised(scheme: Scheme) -> bool:
    return scheme.normaliser.traits.norm_order == 0


def _index_of_query_terms(
    collection: Collection, queries: list[str], n_jobs: int | None
) -> tuple[InvertedIndex, SparseRows] | None:
    """The weights of these queries' terms alone. None if they depend on those of other terms."""
    config, terms = collection.config, collection.terms
    schemes = config.scheme, *config.other_schemes
    if (
        config.pruning.may_drop_terms
        or config.extractor.fixed
        or not all(map(_is_unnormalised, schemes))
    ):
        return None
    corpus = CorpusStatistics(collection.statistics.statistics, terms)
    parts = Fields().count(queries, config, terms.lexicon, False)
    counts = SparseRows.stack(parts, len(terms.lexicon))
    columns = np.unique(counts.indices[counts.indices < len(terms)])
    # In a new fit's order, so that each score is added up to the same last bit.
    columns = terms.in_order(columns[corpus.df[columns] > 0])
    if not len(columns):
        raise EmptyVocabularyError
    of_documents, of_queries = (
        Weighting.fit(scheme, corpus, config.pos_label, n_jobs) for scheme in schemes
    )
    in_place = np.full(counts.n_columns, -1, np.int32)
    in_place[columns] = columns

    def weigh(rows: SparseRows) -> SparseRows:
        some = rows.renumbered(in_place, len(terms))
        is_filled = np.diff(rows.indptr) > 0
        indptr = np.append(0, some.indptr[1:][is_filled])
        block = SparseRows(indptr, some.indices, some.data, len(terms))
        whole = rows.without_empty_rows()
        data: FloatArray = (
            of_documents.unnormalised(block, whole) if len(block.data) else np.zeros(0)
        )
        return SparseRows(some.indptr, some.indices, data, len(terms))

    parts = run(weigh, collection.in_blocks(), n_jobs)
    matrix = SparseRows.stack(parts, len(terms)).select(columns).to_scipy()
    rows = weigh_counts(of_queries, [counts.renumbered(in_place, len(terms))], n_jobs)
    by_term = matrix.tocsc()
    by_term.eliminate_zeros()
    return InvertedIndex.from_matrix(by_term), rows.select(columns).sorted_floats()


@attrs.frozen
class MatchedTerm:
    """A term of both the query and the document. Its two weights multiply to `contribution`."""

    term: str
    query_weight: float
    document_weight: float
    contribution: float


@attrs.frozen(repr=False)
class HitExplanation(Report):
    """One document's score for one query, term by term.

    Attributes
    ----------
    index : int
        The document's row.
    score : float
        The sum of the terms' contributions.
    terms : tuple of MatchedTerm
        The largest contribution comes first. Each has a `term`, its `query_weight` and
        `document_weight`, and their product, `contribution`.
    """

    index: int
    score: float
    terms: tuple[MatchedTerm, ...]

    def to_dict(self) -> dict[str, Any]:
        return {**attrs.asdict(self), "terms": self.to_records()}

    def to_records(self) -> list[dict[str, Any]]:
        return list(map(attrs.asdict, self.terms))

    def tables(self) -> list[Table]:
        rows = [
            (
                quoted_if_padded(each.term),
                *map(number, (each.query_weight, each.document_weight)),
                signed(each.contribution),
            )
            for each in self.terms
        ]
        header = "term", "in query", "in document", "contribution"
        return [Table(header, rows, title=f"Document {self.index} scores {self.score:.4f}")]
