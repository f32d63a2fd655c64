"""The classifiers of the term weighting literature that scikit-learn lacks."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import attrs
import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import svds
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from termweight._support.arrays import Array
from termweight._support.errors import check_whole
from termweight._support.threads import check_n_jobs
from termweight.estimators.base import LabelsLike, Matrix
from termweight.search.inverted_index import InvertedIndex
from termweight.statistics.labels import as_labels
from termweight.statistics.sparse import SparseRows

__all__ = ["CosineCentroid", "CosineNeighbours", "LsiNeighbour", "RankSweep"]

_CELLS_PER_BLOCK = 1 << 21
# Up to here a dense table of terms by classes is small, and faster than a sparse one.
_MOST_DENSE_CLASSES = 24
# A term in this share of the documents is multiplied faster as a dense column, since the queries
# are whole documents and share many such terms.
_DENSE_SHARE = 0.08
# Rounding keeps equal cosines equal, in whatever order their terms were added.
_COSINE = np.float32
_SMALLEST_COSINE = np.finfo(_COSINE).tiny


class CosineClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of sparse or dense rows."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.poor_score = True  # Angles ignore how far apart points are.
        return tags

    def _training_set(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The checked rows, and which of them each class holds. Sets `classes_`."""
        takes_many = self.__sklearn_tags__().classifier_tags.multi_label
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, multi_output=takes_many
        )
        self.multi_label_ = y.ndim == 2 and y.shape[1] > 1
        labels = as_labels(y if self.multi_label_ else column_or_1d(y, warn=True))
        self.classes_ = np.array(labels.classes, None if self.multi_label_ else y.dtype)
        return X, labels.membership.astype(np.float64)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)


def _in_blocks(work: Callable[[Any], Array], X: Any, cells_per_row: int) -> Array:
    """Apply `work` to blocks of rows, so that memory stays bounded, and join the results."""
    step = max(1, _CELLS_PER_BLOCK // cells_per_row)
    if step >= X.shape[0]:
        return work(X)
    return np.concatenate([work(X[start : start + step]) for start in range(0, X.shape[0], step)])


def _to_dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if sp.issparse(matrix) else matrix)


class CosineCentroid(CosineClassifier):
    """Give each row the class whose mean training row has the largest cosine with it."""

    def fit(self, X: Matrix, y: LabelsLike) -> Self:
        """Add up each class's rows.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
        y : array of shape (n_samples,)

        Returns
        -------
        self
        """
        X, membership = self._training_set(X, y)
        rows, classes = sp.csr_array(X), membership.tocsc().indices.astype(np.int32)
        # SciPy adds up the cells that repeat. With a row for each term, predicting reads less.
        cells = rows.data, (rows.indices, np.repeat(classes, np.diff(rows.indptr)))
        sums = sp.coo_array(cells, shape=(X.shape[1], len(self.classes_)))
        self._sums = sums.toarray() if len(self.classes_) <= _MOST_DENSE_CLASSES else sums.tocsr()
        self._lengths = _lengths(self._sums.T)
        return self

    def decision_function(self, X: Matrix) -> Array:
        """Give each row's cosine with each class, or for two classes the difference.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes), or (n_samples,) for two classes
        """
        cosines = self._cosines(self._checked(X))
        return cosines[:, 1] - cosines[:, 0] if len(self.classes_) == 2 else cosines

    def predict(self, X: Matrix) -> Array:
        """Give the nearest class, or of equally near ones the first.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        X = self._checked(X)
        nearest = _in_blocks(lambda rows: self._cosines(rows).argmax(axis=1), X, len(self.classes_))
        return np.asarray(self.classes_[nearest])

    def _cosines(self, rows: Any) -> Array:
        return np.asarray(_to_dense(rows @ self._sums) / self._lengths / _lengths(rows)[:, None])


def _lengths(rows: Any) -> Array:
    """1 for an empty row, whose cosines are then 0."""
    lengths = row_norms(rows)
    return np.where(lengths, lengths, 1)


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
        check_whole("n_neighbors", self.n_neighbors)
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
            check_whole("n_neighbors", each)

        def decide(rows: Any) -> Array:
            return self._decide(self._neighbours.shares(rows, n_neighbors, self.n_jobs))

        return list(_in_blocks(decide, X, len(n_neighbors) * len(self.classes_)).swapaxes(0, 1))


class NeighbourIndex:
    """Training rows, laid out for searching, and their classes."""

    def __init__(self, X: Any, membership: Any) -> None:
        rows = _unit_rows(X)
        self._is_dense = np.ones(X.shape[1], bool)
        if sp.issparse(X):
            self._is_dense = (
                np.bincount(rows.indices, None, X.shape[1]) >= _DENSE_SHARE * X.shape[0]
            )
        self._dense = _to_dense(rows[:, self._is_dense]).T
        self._index = InvertedIndex.from_matrix(sp.csr_array(rows[:, ~self._is_dense]))
        self._classes = sp.csr_array(membership.T)
        self._priors = self._classes.mean(axis=0)

    def shares(self, X: Any, n_neighbors: Sequence[int], n_jobs: int | None = None) -> Array:
        """Of shape (rows, numbers of neighbours, classes)."""
        ks = [min(k, self._index.n_documents) for k in n_neighbors]

        def vote(block: Any) -> Array:
            rows = _unit_rows(block)
            offsets = _to_dense(rows[:, self._is_dense]) @ self._dense
            depth = 3 * max(ks) // 2 + 1
            return self._vote(sp.csr_array(rows[:, ~self._is_dense]), offsets, ks, depth, n_jobs)

        return _in_blocks(vote, X, max(*self._dense.shape, *self._classes.shape))

    def _vote(
        self, rows: Any, offsets: Array, ks: list[int], depth: int, n_jobs: int | None
    ) -> Array:
        """Vote among the `depth` nearest rows, and search deeper where ties go past them."""
        queries = SparseRows(rows.indptr, rows.indices, rows.data, rows.shape[1])
        voters, scores = self._index.search(queries, depth, n_jobs, offsets)
        cosines, is_tied = scores.astype(_COSINE), np.zeros(len(scores), bool)
        shares = np.empty((len(scores), len(ks), len(self._priors)))
        for number, k in enumerate(ks):
            is_near = cosines >= np.maximum(cosines[:, [k - 1]], _SMALLEST_COSINE)
            cells = cosines[is_near], voters[is_near], np.append(0, is_near.sum(axis=1).cumsum())
            votes = sp.csr_array(cells, shape=offsets.shape, dtype=np.float64)
            totals = votes.sum(axis=1)[:, None]
            own = _to_dense(votes @ self._classes) / np.where(totals, totals, 1)
            shares[:, number] = np.where(totals, own, self._priors)
            is_tied |= is_near[:, -1]
        if len(tied := np.flatnonzero(is_tied)):
            deeper = min(8 * depth, self._index.n_documents + 1)
            shares[tied] = self._vote(rows[tied], offsets[tied], ks, deeper, n_jobs)
        return shares


def _unit_rows(X: Any) -> Any:
    return normalize(sp.csr_array(X) if sp.issparse(X) else X)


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
        check_whole("rank", self.rank)
        X, self._membership = self._training_set(X, y)
        if self.rank < min(X.shape):
            _, values, vectors = svds(X, self.rank, random_state=0)
        else:
            _, values, vectors = np.linalg.svd(_to_dense(X), full_matrices=False)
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
        check_whole("Each rank", rank)
    return tuple(sorted({int(rank) for rank in ranks}))


@attrs.frozen
class RankSweep:
    """For `compare`: `LsiNeighbour` at each of these ranks, for the price of one decomposition."""

    ranks: tuple[int, ...] = attrs.field(default=range(10, 101, 10), converter=_as_ranks)
