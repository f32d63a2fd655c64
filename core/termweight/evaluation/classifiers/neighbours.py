"""The k nearest training documents by cosine, voting with their similarities."""

from __future__ import annotations

from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from termweight._support.arrays import Array
from termweight._support.threads import check_n_jobs
from termweight.estimators.inputs import Matrix, Targets
from termweight.evaluation.classifiers.base import CosineClassifier, check_count, dense, in_blocks
from termweight.search.inverted_index import InvertedIndex
from termweight.statistics.sparse import SparseRows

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
        shares = self.predict_proba(X)
        if self.multi_label_:
            return np.asarray(shares > 0.5, np.int64)
        return np.asarray(self.classes_[shares.argmax(axis=1)])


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

    def fit(self, X: Matrix, y: Targets) -> Self:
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
        self._voters = Voters(*self._training_set(X, y))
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
        return self._voters.shares(X, self.n_neighbors, self.n_jobs)


class Voters:
    """Training rows and their classes. Sparse rows are indexed, and dense ones multiplied."""

    def __init__(self, X: Any, membership: Any) -> None:
        self._rows: Any = (
            InvertedIndex.from_matrix(_unit_rows(X)) if sp.issparse(X) else normalize(X)
        )
        self._classes = sp.csr_array(membership.T)
        self._priors = self._classes.mean(axis=0)

    def shares(self, X: Any, n_neighbors: int, n_jobs: int | None = None) -> Array:
        n_voters, n_classes = self._classes.shape
        k, is_indexed = min(n_neighbors, n_voters), isinstance(self._rows, InvertedIndex)

        def vote(rows: Any) -> Array:
            if is_indexed:
                return self._search(_unit_rows(rows), k, k + k // 2 + 1, n_jobs)
            cosines = np.asarray(normalize(rows) @ self._rows.T, _COSINE)
            return self._count(cosines, np.partition(cosines, -k, axis=1)[:, -k])

        return in_blocks(vote, X, max(n_classes, 2 * k if is_indexed else n_voters))

    def _search(self, rows: Any, k: int, depth: int, n_jobs: int | None) -> Array:
        """Where the tie for the k-th place outlasts the `depth` best, it searches deeper."""
        queries = SparseRows(rows.indptr, rows.indices, rows.data, rows.shape[1])
        voters, scores = self._rows.search(queries, depth, n_jobs)
        cosines = scores.astype(_COSINE)
        shares = self._count(cosines, cosines[:, k - 1], voters)
        tied = np.flatnonzero(cosines[:, -1] >= np.maximum(cosines[:, k - 1], _SMALLEST_COSINE))
        if len(tied):
            deeper = min(8 * depth, self._rows.n_documents + 1)
            again = partial(self._search, k=k, depth=deeper, n_jobs=n_jobs)
            shares[tied] = in_blocks(again, rows[tied], deeper)
        return shares

    def _count(self, cosines: Array, least: Array, voters: Array | None = None) -> Array:
        """The shares of the cosines from each row's `least` up. `voters` says whose each one is."""
        cells = np.flatnonzero(cosines >= np.maximum(least, _SMALLEST_COSINE)[:, None])
        rows, columns = np.divmod(cells, cosines.shape[1])
        coordinates = rows, columns if voters is None else voters.take(cells)
        shape = len(cosines), self._classes.shape[0]
        votes = sp.csr_array((cosines.take(cells), coordinates), shape=shape, dtype=np.float64)
        totals = votes.sum(axis=1)[:, None]
        shares = dense(votes @ self._classes) / np.where(totals, totals, 1)
        return np.where(totals, shares, self._priors)


def _unit_rows(X: Any) -> Any:
    rows = sp.csr_array(X, copy=True)
    rows.sum_duplicates()
    return normalize(rows, copy=False)
