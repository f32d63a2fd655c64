"""Latent semantic indexing, then the nearest training document by cosine."""

from typing import Any, Self

import attrs
import numpy as np
from scipy.sparse.linalg import svds

from termweight._support.arrays import Array
from termweight.estimators.base import LabelsLike, Matrix
from termweight.evaluation.classifiers.base import check_count, dense
from termweight.evaluation.classifiers.neighbours import NeighbourIndex, NeighbourVote


class LsiNeighbour(NeighbourVote):
    """Project rows on the leading singular vectors, and take the nearest training row's class.

    Parameters
    ----------
    rank : int, default=100
        How many dimensions to keep, if the training matrix has so many. Lowering it after `fit`
        takes effect at once, since a lower rank's vectors are the first of a higher one's.

    Attributes
    ----------
    components_ : ndarray of shape (rank, n_features)
    """

    def __init__(self, rank: int = 100) -> None:
        self.rank = rank

    def fit(self, X: Matrix, y: LabelsLike) -> Self:
        """Decompose the training matrix.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
        y : array of shape (n_samples,), or indicator of shape (n_samples, n_classes)

        Returns
        -------
        self
        """
        check_count("rank", self.rank)
        X, self._membership = self._training_set(X, y)
        if self.rank < min(X.shape):
            _, values, vectors = svds(X, self.rank, random_state=0)
        else:
            _, values, vectors = np.linalg.svd(dense(X), full_matrices=False)
        self.components_ = vectors[np.argsort(-values, kind="stable")]
        self._documents = X @ self.components_.T
        return self

    def predict_proba(self, X: Matrix) -> Array:
        """Give 1 to the nearest training row's class, and share it if rows tie.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        projected = self._checked(X) @ self.components_[: self.rank].T
        neighbours = NeighbourIndex(self._documents[:, : self.rank], self._membership)
        return neighbours.shares(projected, [1])[:, 0]


def _as_ranks(ranks: Any) -> tuple[int, ...]:
    ranks = tuple(ranks)
    for rank in ranks or (None,):
        check_count("Each rank", rank)
    return tuple(sorted({int(rank) for rank in ranks}))


@attrs.frozen
class RankSweep:
    """For `compare`: `LsiNeighbour` at each of these ranks, for the price of one decomposition."""

    ranks: tuple[int, ...] = attrs.field(default=range(10, 101, 10), converter=_as_ranks)
