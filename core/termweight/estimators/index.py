"""Documents in, ranked hits out."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from sklearn.utils.metadata_routing import UNUSED

from termweight.estimators.base import Documents, LabelsLike, ReadsText, StatefulEstimator
from termweight.estimators.vectorizer import (
    TermVectorizer,
    vectorizer_options,
    with_vectorizer_if_needed,
)
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import Scheme
from termweight.search.ids import Id
from termweight.search.index_state import (
    DOCUMENT_SCHEME,
    QUERY_SCHEME,
    HitExplanation,
    IndexState,
    SearchResult,
)
from termweight.search.vectors import N_FEATURES

type Queries = Documents | Iterable[str | Mapping[str, float]]

# Of two edits at once, one would be lost. An estimator can't hold a lock, since it is pickled.
_EDITING = threading.RLock()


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
    field_weights : dict, default=None
        For a frame of text columns, what each one's counts are multiplied by. Others count 1.
    n_jobs : int, default=None
        Threads. None means every usable core, or one inside a joblib worker. The result never
        depends on it.

    Attributes
    ----------
    n_documents_ : int
    ids_ : list
    state_ : IndexState
        All that the fit learnt, as one record. It holds counts and weights, not text.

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
        field_weights: Mapping[str, float] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.scheme = scheme
        self.query_scheme = query_scheme
        self.vectorizer = vectorizer
        self.field_weights = field_weights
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

    def fit(
        self, documents: Documents, y: LabelsLike | None = None, ids: Iterable[Id] | None = None
    ) -> Self:
        """Index the documents, in place of any earlier ones.

        Parameters
        ----------
        documents : iterable of str, or a frame or records of text
        y : labels, default=None
            As for `TermVectorizer.fit`. Only a supervised scheme reads them.
        ids : iterable of str or int, default=None
            By default the documents are numbered from 0.

        Returns
        -------
        self
        """
        options = vectorizer_options(self.vectorizer, self, [parse(self.scheme)])
        schemes = self.scheme, self.query_scheme
        state = IndexState.fit(documents, y, *schemes, options, ids, self.field_weights)
        return self._with(state)

    def add(
        self, documents: Documents, y: LabelsLike | None = None, ids: Iterable[Id] | None = None
    ) -> Self:
        """Index more documents, after the others.

        Parameters
        ----------
        documents, y, ids
            As for `fit`.

        Returns
        -------
        self
        """
        with _EDITING:
            if not self.__sklearn_is_fitted__():
                return self.fit(documents, y, ids)
            return self._with(self.state_.add(documents, y, ids))

    def remove(self, ids: Iterable[Id]) -> Self:
        """Take documents out. The others keep their ids, and their rows close up.

        Parameters
        ----------
        ids : iterable of str or int

        Returns
        -------
        self
        """
        with _EDITING:
            return self._with(self._state.remove(ids))

    def _with(self, state: IndexState) -> Self:
        # The command line notes a file for each row, and the rows have changed.
        self.__dict__.pop("reading_", None)
        self.state_ = state
        return self

    def search(
        self, queries: Queries, k: int = 10, among: Any = None, feedback: int = 0
    ) -> SearchResult:
        """Find the best documents for each query. A document whose score is 0 is not a hit.

        Parameters
        ----------
        queries : iterable of str, or of dicts from term to weight
        k : int, default=10
            How many hits to give for each query. It may exceed the number of documents.
        among : boolean mask or collection of ids, default=None
            The only documents that may be hits.
        feedback : int, default=0
            Expands each query from so many of its best hits, by RM3.

        Returns
        -------
        SearchResult
        """
        return self._state.search(queries, k, self.n_jobs, among, feedback)

    def document_vectors(self, documents: Documents, n_features: int = N_FEATURES) -> Any:
        """Weigh documents for a vector database.

        Parameters
        ----------
        documents : as for `fit`
        n_features : int, default=2**29

        Returns
        -------
        CSR matrix of shape (n_documents, n_features)
            A term's column is the CRC-32 of its UTF-8 bytes, modulo `n_features`.
        """
        return self._state.document_vectors(documents, n_features, self.n_jobs)

    def query_vectors(self, queries: Queries, n_features: int = N_FEATURES) -> Any:
        """Weigh queries, so that the dot product with a document's vector is its score.

        Parameters
        ----------
        queries : as for `search`
        n_features : int, default=2**29

        Returns
        -------
        CSR matrix of shape (n_queries, n_features)
        """
        return self._state.query_vectors(queries, n_features, self.n_jobs)

    def explain(
        self, query: str, index: int | None = None, *, id: Id | None = None
    ) -> HitExplanation:
        """Split a document's score for a query among the terms that they share.

        Parameters
        ----------
        query : str
        index : int, default=None
            The document's row, as in `search(...).indices`.
        id : str or int, default=None
            Its id, in place of its row.

        Returns
        -------
        HitExplanation
            It prints as a table, and `to_dict()` gives plain data.
        """
        state = self._state
        if (index is None) == (id is None):
            raise TypeError("Give the document's row, or else its id as id=.")
        return state.explain(query, state.row_ids.row_of(id) if index is None else index)

    @property
    def n_documents_(self) -> int:
        """How many documents it holds."""
        return self._state.n_documents

    @property
    def ids_(self) -> list[Id]:
        """Each row's id."""
        return list(self._state.row_ids.values.tolist())
