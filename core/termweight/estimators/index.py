"""Documents in, ranked hits out."""

from typing import ClassVar, Self

from sklearn.utils.metadata_routing import UNUSED

from termweight.estimators.base import Documents, LabelsLike, ReadsText, StatefulEstimator
from termweight.estimators.vectorizer import (
    TermVectorizer,
    vectorizer_options,
    with_vectorizer_if_needed,
)
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.search.index_state import DOCUMENT_SCHEME, QUERY_SCHEME, HitExplanation, IndexState
from termweight.search.inverted_index import SearchResult


class TermIndex(ReadsText, StatefulEstimator[IndexState]):
    """Rank documents for a query, by the dot product of their weights.

    Parameters
    ----------
    scheme : str or Scheme, default="bm25_tf*bm25_idf|none"
        Weighs the documents. The default is BM25.
    query_scheme : str or Scheme, default="tf|none"
        Weighs the queries, with the documents' statistics.
    vectorizer : TermVectorizer, default=None
        Supplies the text options, the pruning and `pos_label`. It is not changed, and its scheme
        and `dtype` are not used.
    n_jobs : int, default=None
        Threads. None means every usable core, or one inside a joblib worker. The result never
        depends on it.

    Attributes
    ----------
    n_documents_ : int
    state_ : IndexState
        All that the fit learnt, as one record. It holds the documents' weights, not their text.

    Examples
    --------
    >>> import termweight as tw
    >>> index = tw.TermIndex().fit(["the cat purrs", "the dog barks", "a cat naps on a cat"])
    >>> index.search(["cat"], k=3).indices
    array([[ 2,  0, -1]])
    """

    __metadata_request__fit: ClassVar = {"documents": UNUSED}

    def __init__(
        self,
        scheme: str | Scheme = DOCUMENT_SCHEME,
        *,
        query_scheme: str | Scheme = QUERY_SCHEME,
        vectorizer: TermVectorizer | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.scheme = scheme
        self.query_scheme = query_scheme
        self.vectorizer = vectorizer
        self.n_jobs = n_jobs

    def set_params(self, **params: object) -> Self:
        """Set parameters, as in scikit-learn.

        Parameters
        ----------
        **params
            `vectorizer__min_df` and the like work without a `vectorizer` too.

        Returns
        -------
        self
        """
        super().set_params(**with_vectorizer_if_needed(params, self.vectorizer))
        return self

    def fit(self, documents: Documents, y: LabelsLike | None = None) -> Self:
        """Index the documents, in place of any earlier ones.

        Parameters
        ----------
        documents : iterable of str of shape (n_documents,)
            A generator is read once. Hits are numbered from 0 in this order.
        y : labels, default=None
            As for `TermVectorizer.fit`. Only a supervised scheme reads them.

        Returns
        -------
        self
        """
        options = vectorizer_options(self.vectorizer, self, [parse(self.scheme)])
        self.state_ = IndexState.fit(documents, y, self.scheme, self.query_scheme, options)
        return self

    def search(self, queries: Documents, k: int = 10) -> SearchResult:
        """Find the best documents for each query. A document whose score is 0 is not a hit.

        Parameters
        ----------
        queries : iterable of str of shape (n_queries,)
        k : int, default=10
            How many hits to give for each query. It may exceed the number of documents.

        Returns
        -------
        SearchResult
            A named tuple of `indices` and `scores`, each of shape (n_queries, k). The best hit
            comes first, and equal scores go by row. Past the last hit they hold -1 and 0.
        """
        return self._state.search(queries, k, self.n_jobs)

    def explain(self, query: str, index: int) -> HitExplanation:
        """Split a document's score for a query among the terms that they share.

        Parameters
        ----------
        query : str
        index : int
            The document's row, as in `search(...).indices`.

        Returns
        -------
        HitExplanation
            It prints as a table, and `to_dict()` gives plain data.
        """
        return self._state.explain(query, index)

    @property
    def n_documents_(self) -> int:
        """How many documents were indexed."""
        return self._state.index.n_documents
