"""The k nearest training documents by cosine, voting with their similarities."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from termweight._support.arrays import Array
from termweight._support.threads import check_n_jobs
from termweight.estimators.base import LabelsLike, Matrix
from termweight.evaluation.classifiers.base import CosineClassifier, check_count, dense, in_blocks
from termweight.search.inverted_index import InvertedIndex
from termweight.statistics.sparse import SparseRows

# A term in this share of the documents is multiplied faster as a dense column, since the queries
# are whole documents and share many such terms.
_DENSE_SHARE = 0.08
# Rounding keeps equal cosines equal, in whatever order their terms were added.
_COSINE = np.float32
_SMALLEST_COSINE = np.finfo(_COSINE).tiny


class NeighbourVote(CosineClassifier):
    """Predicts from the shares of a vote. `y` may be a multi-label indicator matrix."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def predict(self, X: Matrix) -> Array:
        """Give the class with most of the vote, or each label that has over half of it.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,), or indicator of shape (n_samples, n_classes)
        """
        return self._decide(self.predict_proba(X))

    def _decide(self, shares: Array) -> Array:
        if self.multi_label_:
            return np.asarray(shares > 0.5, np.int64)
        return np.asarray(self.classes_[shares.argmax(axis=-1)])


class CosineNeighbours(NeighbourVote):
    """Cosine kNN, in which each neighbour's vote is its similarity.

    Rows that tie for the last place all vote, so the order of the training set doesn't matter.
    A row with no similarity to any gets the classes' shares of the training set.

    Parameters
    ----------
    n_neighbors : int, default=15
    n_jobs : int, default=None
        Threads. None means every usable core, or one inside a joblib worker.
    """

    def __init__(self, n_neighbors: int = 15, *, n_jobs: int | None = None) -> None:
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: LabelsLike) -> Self:
        """Index the rows.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
        y : array of shape (n_samples,), or indicator of shape (n_samples, n_classes)

        Returns
        -------
        self
        """
        check_count("n_neighbors", self.n_neighbors)
        check_n_jobs(self.n_jobs)
        self._neighbours = NeighbourIndex(*self._training_set(X, y))
        return self

    def predict_proba(self, X: Matrix) -> Array:
        """Give each class's share of the vote.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        X = self._checked(X)
        return self._neighbours.shares(X, [self.n_neighbors], self.n_jobs)[:, 0]

    def staged_predict(self, X: Matrix, n_neighbors: Sequence[int]) -> list[Array]:
        """Predict with each of several numbers of neighbours, for the price of one search.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
        n_neighbors : list of int

        Returns
        -------
        list of ndarray
            What `predict` would give with each number.
        """
        X = self._checked(X)
        for each in n_neighbors if len(n_neighbors) else [None]:
            check_count("n_neighbors", each)

        def decide(rows: Any) -> Array:
            return self._decide(self._neighbours.shares(rows, n_neighbors, self.n_jobs))

        return list(in_blocks(decide, X, len(n_neighbors) * len(self.classes_)).swapaxes(0, 1))


class NeighbourIndex:
    """Training rows, laid out for searching, and their classes."""

    def __init__(self, X: Any, membership: Any) -> None:
        rows = _unit_rows(X)
        self._is_dense = np.ones(X.shape[1], bool)
        if sp.issparse(X):
            self._is_dense = (
                np.bincount(rows.indices, None, X.shape[1]) >= _DENSE_SHARE * X.shape[0]
            )
        self._dense = dense(rows[:, self._is_dense]).T
        self._index = InvertedIndex.from_matrix(sp.csr_array(rows[:, ~self._is_dense]))
        self._classes = sp.csr_array(membership.T)
        self._priors = self._classes.mean(axis=0)

    def shares(self, X: Any, n_neighbors: Sequence[int], n_jobs: int | None = None) -> Array:
        """Of shape (rows, numbers of neighbours, classes)."""
        ks = [min(k, self._index.n_documents) for k in n_neighbors]

        def vote(block: Any) -> Array:
            rows = _unit_rows(block)
            offsets = dense(rows[:, self._is_dense]) @ self._dense
            depth = 3 * max(ks) // 2 + 1
            return self._vote(sp.csr_array(rows[:, ~self._is_dense]), offsets, ks, depth, n_jobs)

        return in_blocks(vote, X, max(*self._dense.shape, *self._classes.shape))

    def _vote(
        self, rows: Any, offsets: Array, ks: list[int], depth: int, n_jobs: int | None
    ) -> Array:
        """Where the tie for the k-th place outlasts the `depth` best, it searches deeper."""
        queries = SparseRows(rows.indptr, rows.indices, rows.data, rows.shape[1])
        voters, scores = self._index.search(queries, depth, n_jobs, offsets)
        cosines, is_tied = scores.astype(_COSINE), np.zeros(len(scores), bool)
        shares = np.empty((len(scores), len(ks), len(self._priors)))
        for number, k in enumerate(ks):
            is_near = cosines >= np.maximum(cosines[:, [k - 1]], _SMALLEST_COSINE)
            cells = cosines[is_near], voters[is_near], np.append(0, is_near.sum(axis=1).cumsum())
            votes = sp.csr_array(cells, shape=offsets.shape, dtype=np.float64)
            totals = votes.sum(axis=1)[:, None]
            own = dense(votes @ self._classes) / np.where(totals, totals, 1)
            shares[:, number] = np.where(totals, own, self._priors)
            is_tied |= is_near[:, -1]
        if len(tied := np.flatnonzero(is_tied)):
            deeper = min(8 * depth, self._index.n_documents + 1)
            shares[tied] = self._vote(rows[tied], offsets[tied], ks, deeper, n_jobs)
        return shares


def _unit_rows(X: Any) -> Any:
    return normalize(sp.csr_array(X) if sp.issparse(X) else X)
