"""The k nearest training documents by cosine, voting with their similarities."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.preprocessing import normalize

from termweight._support.arrays import Array
from termweight.evaluation.classifiers.base import CosineClassifier, check_count, dense, in_blocks

# A term in this share of the documents is multiplied faster as a dense column.
_COMMON_SHARE = 0.08


class NeighbourVote(CosineClassifier):
    """Predicts from the shares of a vote. `y` may be a multi-label indicator matrix."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def predict(self, X: Any) -> Array:
        """The class with most of the vote, or each label that has over half of it."""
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
    """

    def __init__(self, n_neighbors: int = 15) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any) -> Self:
        """Keep the rows."""
        check_count("n_neighbors", self.n_neighbors)
        self._voters = Voters(*self._training_set(X, y))
        return self

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote, of shape (n_samples, n_classes)."""
        X = self._checked(X)
        return self._voters.shares(X, self.n_neighbors)


class Voters:
    """Training rows, laid out for multiplying, and their classes."""

    def __init__(self, X: Any, membership: Any) -> None:
        by_term = sp.csr_array(normalize(X).T)
        self._is_common = np.diff(by_term.indptr) >= _COMMON_SHARE * X.shape[0]
        self._common = by_term[self._is_common].toarray()
        self._rare = by_term[~self._is_common]
        self._classes = sp.csr_array(membership.T)
        self._priors = self._classes.mean(axis=0)

    def shares(self, X: Any, n_neighbors: int) -> Array:
        size = max(*self._common.shape, *self._classes.shape)
        return in_blocks(lambda rows: self._vote(self._cosines(rows), n_neighbors), X, size)

    def _cosines(self, rows: Any) -> Array:
        rows = sp.csr_array(normalize(rows))
        cosines = dense(rows[:, self._is_common]) @ self._common
        if self._rare.nnz:
            cosines += dense(rows[:, ~self._is_common] @ self._rare)
        # Rounding keeps equal cosines equal, in whatever order their terms were added.
        return np.asarray(cosines, np.float32)

    def _vote(self, cosines: Array, n_neighbors: int) -> Array:
        last = max(0, cosines.shape[1] - n_neighbors)
        least = np.partition(cosines, last, axis=1)[:, [last]]
        places = np.flatnonzero(cosines >= np.maximum(least, np.finfo(np.float32).tiny))
        cells = cosines.take(places), np.divmod(places, cosines.shape[1])
        votes = sp.csr_array(cells, shape=cosines.shape, dtype=np.float64)
        totals = votes.sum(axis=1)[:, None]
        shares = dense(votes @ self._classes) / np.where(totals, totals, 1)
        return np.where(totals, shares, self._priors)
