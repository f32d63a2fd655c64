"""A searchable collection: from the text of documents and queries to hits."""

import math
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from termweight._support.errors import check_whole, is_whole
from termweight._support.threads import check_n_jobs
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.state import VectorizerState
from termweight.reports.report import Report, number, quoted_if_padded, signed
from termweight.reports.tables import Table
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.search.inverted_index import InvertedIndex, SearchResult
from termweight.statistics.sparse import SparseRows

DOCUMENT_SCHEME, QUERY_SCHEME = "bm25_tf*bm25_idf|none", "tf|none"


@attrs.frozen(eq=False, repr=False)
class IndexState:
    """The fitted state of a `TermIndex`.

    Attributes
    ----------
    vectorizer : how text is read, and the terms, statistics and weighting of the documents.
    query_weighting : the queries' scheme, on the same statistics.
    index : the documents' weights.
    """

    vectorizer: VectorizerState
    query_weighting: Weighting
    index: InvertedIndex

    @staticmethod
    def fit(
        documents: Any,
        y: Any = None,
        scheme: str | Scheme = DOCUMENT_SCHEME,
        query_scheme: str | Scheme = QUERY_SCHEME,
        options: Mapping[str, Any] | None = None,
    ) -> IndexState:
        """`options` are a vectoriser's parameters, of which `scheme` and `dtype` are not used."""
        for_documents, for_queries = parse(scheme), parse(query_scheme)
        # The config refuses a `pos_label` that has no effect, so show it the scheme that uses one.
        checked = for_queries if for_queries.stays_per_class else for_documents
        config = VectorizerConfig.from_parameters(
            {**(options or {}), "scheme": checked, "dtype": np.float64}
        )
        config = attrs.evolve(config, scheme=for_documents, other_schemes=(for_queries,))
        vectorizer, weights = VectorizerState.fit_transform(config, documents, y)
        corpus = vectorizer.weighting.corpus
        return IndexState(
            attrs.evolve(vectorizer, accumulator=None),
            Weighting.fit(for_queries, corpus, config.pos_label, config.n_jobs),
            InvertedIndex.from_matrix(weights),
        )

    def search(self, queries: Any, k: int, n_jobs: int | None = None) -> SearchResult:
        check_whole("k", k)
        check_n_jobs(n_jobs)
        return self.index.search(self._weigh(queries, n_jobs), int(k), n_jobs)

    def explain(self, query: Any, index: int) -> HitExplanation:
        if not is_whole(index):
            raise TypeError(f"index must be a document's row number, not {index!r}.")
        if not 0 <= index < self.index.n_documents:
            padding = " In a result, -1 stands for no hit." if index == -1 else ""
            raise ValueError(
                f"There is no document {index}: they run from 0 to "
                f"{self.index.n_documents - 1}.{padding}"
            )
        weights, terms = self._weigh([query], 1), self.vectorizer.terms
        matches = [
            MatchedTerm(terms[column], in_query, in_document, in_query * in_document)
            for column, in_query in zip(
                weights.indices.tolist(), weights.data.tolist(), strict=True
            )
            if in_query and (in_document := self.index.weight(column, index))
        ]
        matches.sort(key=lambda each: -each.contribution)
        score = math.fsum(each.contribution for each in matches)
        return HitExplanation(int(index), score, tuple(matches))

    def _weigh(self, queries: Any, n_jobs: int | None) -> SparseRows:
        terms = self.vectorizer.terms
        counts = self.vectorizer.config.extractor.count_in_parts(queries, terms, n_jobs)
        weighting = self.query_weighting
        is_one_query = len(counts) == 1 and len(counts[0]) == 1 and len(counts[0].data)
        if is_one_query and weighting.scheme.normaliser.traits.norm_order == 0:
            # With nothing to divide by, `apply`'s bookkeeping would take a fifth of the search.
            row = counts[0].sorted_floats()
            return SparseRows(
                row.indptr, row.indices, weighting.unnormalised(row), len(terms), True
            )
        data, indices, indptr, _ = weighting.apply(counts, np.float64, n_jobs)
        return SparseRows(indptr, indices, data, len(terms), is_sorted=True)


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
