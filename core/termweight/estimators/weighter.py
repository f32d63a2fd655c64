"""Count matrix in, weights out."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Self

import attrs
import numpy as np
import scipy.sparse as sp
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils.validation import check_array, validate_data

from termweight._support.arrays import Array
from termweight.estimators.base import LabelsLike, Matrix, SchemeTransformer, SparseMatrix
from termweight.fitting.state import WeighterState
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.schemes.weighting import warn_if_emptied, weighted_matrix
from termweight.statistics.counts import as_counts
from termweight.statistics.sparse import SparseRows


def read_counts(X: Any, n_jobs: int | None, min_rows: int = 1) -> tuple[SparseRows, Any]:
    """Any count matrix in the engine's form, and the type that its weights should have."""
    matrix = X
    # scikit-learn's checks have nothing to add to ours here, and take longer than a row's weights.
    if not (_is_csr(X) and X.dtype.kind in "iuf" and min(X.shape) > 0):
        matrix = check_array(
            X, accept_sparse=True, ensure_all_finite=False, ensure_min_samples=min_rows
        )
    return as_counts(matrix, n_jobs), np.float32 if matrix.dtype == np.float32 else np.float64


def _is_csr(X: Any) -> bool:
    return isinstance(X, sp.csr_matrix | sp.csr_array) and X.ndim == 2


class TermWeighter(SchemeTransformer[WeighterState], auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Weigh a matrix of counts by a term weighting scheme.

    Parameters
    ----------
    scheme : str or Scheme, default="sublinear_tf*smooth_idf"
        Such as ``"logtf*rf_max"``. `termweight list` shows the factors.
    pos_label : label, default=None
        The class whose scores a per-class factor without a pooling suffix takes. With None,
        such a factor takes each term's largest score.
    terms : sequence of str of shape (n_features,), default=None
        The columns' strings, for factors that read them.
    n_jobs : int, default=None
        Threads. None means every usable core, or one inside a joblib worker. The result never
        depends on it.

    Attributes
    ----------
    scheme_ : Scheme
    statistics_ : Statistics
    global_weights_ : ndarray of shape (n_features,)
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,), if X had string column names
    state_ : WeighterState
        All that the fit learnt, as one record.

    Examples
    --------
    >>> import termweight as tw
    >>> counts = [[2, 0, 1], [1, 0, 1], [0, 3, 1]]
    >>> weighter = tw.TermWeighter("logtf*rf_max").fit(counts, ["cat", "cat", "dog"])
    >>> weighter.global_weights_.round(2)
    array([2.  , 1.58, 2.  ])
    """

    def __init__(
        self,
        scheme: str | Scheme = DEFAULT_SCHEME,
        *,
        pos_label: Hashable = None,
        terms: Sequence[str] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.scheme = scheme
        self.pos_label = pos_label
        self.terms = terms
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @classmethod
    def from_state(cls, state: WeighterState, **parameters: object) -> Self:
        weighter = super().from_state(state, **parameters)
        weighter.n_features_in_ = state.n_features
        if state.feature_names is not None:
            weighter.feature_names_in_ = np.array(state.feature_names, object)
        return weighter

    def fit(self, X: Matrix, y: LabelsLike | None = None) -> Self:
        """Learn the global weights.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
            The counts, which may be fractions but not negative.
        y : iterable of shape (n_samples,), or matrix of shape (n_samples, n_classes), default=None
            One label for each row, a collection of labels for each, or an indicator matrix.
            An unsupervised scheme ignores it.

        Returns
        -------
        self
        """
        counts, _ = read_counts(X, self.n_jobs)
        return self._start(X, self._empty_state().fit(counts, y))

    def fit_transform(self, X: Matrix, y: LabelsLike | None = None) -> SparseMatrix:
        """Fit, and weigh the same counts.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
        y : labels, default=None
            As for `fit`.

        Returns
        -------
        CSR matrix of shape (n_samples, n_features)
        """
        counts, dtype = read_counts(X, self.n_jobs)
        state = self._empty_state().fit(counts, y)
        matrix = weighted_matrix(state.weighting, counts, dtype, self.n_jobs)
        warn_if_emptied(state.weighting, counts, matrix)
        self._start(X, state)
        return matrix

    def partial_fit(self, X: Matrix, y: LabelsLike | None = None) -> Self:
        """Add a batch. After any batches, in any order, the model equals one fit on them all.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)
        y : labels, default=None
            As for `fit`.

        Returns
        -------
        self
        """
        is_first = not self.__sklearn_is_fitted__()
        counts, _ = read_counts(X, self.n_jobs, min_rows=int(is_first))
        if is_first:
            return self._start(X, self._empty_state().partial_fit(counts, y))
        self._check_columns(X)
        so_far = attrs.evolve(
            self._empty_state(),
            accumulator=self.state_.accumulator,
            feature_names=self.state_.feature_names,
        )
        self.state_ = so_far.partial_fit(counts, y)
        return self

    def transform(self, X: Matrix) -> SparseMatrix:
        """Weigh counts.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        CSR matrix of shape (n_samples, n_features)
            Of float32 if `X` is, and otherwise of float64.
        """
        weighting = self._state.weighting
        counts, dtype = read_counts(X, self.n_jobs, min_rows=0)
        self._check_columns(X)
        return weighted_matrix(weighting, counts, dtype, self.n_jobs)

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Array:
        """Give the names of the input's columns, or `terms` if they had none.

        Parameters
        ----------
        input_features : sequence of str of shape (n_features,), default=None
            Names to give instead. They must equal `feature_names_in_`, if there is one.

        Returns
        -------
        ndarray of str objects of shape (n_features,)
        """
        given = self._state.terms if input_features is None else input_features
        names: Array = OneToOneFeatureMixin.get_feature_names_out(self, given)
        return names

    def _empty_state(self) -> WeighterState:
        return WeighterState.empty(self.scheme, self.pos_label, self.terms, self.n_jobs)

    def _start(self, X: Any, state: WeighterState) -> Self:
        validate_data(self, X, skip_check_array=True)
        if hasattr(self, "feature_names_in_"):
            state = attrs.evolve(state, feature_names=tuple(self.feature_names_in_))
        self.state_ = state
        return self

    def _check_columns(self, X: Any) -> None:
        is_plain = _is_csr(X) and self.state_.feature_names is None
        if not (is_plain and X.shape[1] == self.n_features_in_):
            validate_data(self, X, reset=False, skip_check_array=True)
