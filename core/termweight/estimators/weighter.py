"""Count matrix in, weights out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from termweight._support.arrays import Array
from termweight._support.threads import check_n_jobs
from termweight.estimators.base import Deferred, SchemeTransformer
from termweight.fitting.matrix import warn_if_emptied, weighted_matrix
from termweight.schemes.grammar import parse
from termweight.schemes.requirements import RequiredStatistics
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.accumulator import Accumulator
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.counts import as_counts
from termweight.statistics.gathering import Statistics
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


class TermWeighter(SchemeTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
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

    Examples
    --------
    >>> import termweight as tw
    >>> counts = [[2, 0, 1], [1, 0, 1], [0, 3, 1]]
    >>> weighter = tw.TermWeighter("logtf*rf_max").fit(counts, ["cat", "cat", "dog"])
    >>> weighter.global_weights_.round(2)
    array([2.  , 1.58, 2.  ])
    """

    _accumulator: Accumulator[Statistics]

    def __init__(
        self,
        scheme: str | Scheme = DEFAULT_SCHEME,
        *,
        pos_label: Any = None,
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

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the global weights from counts of shape (n_samples, n_features).

        `y` holds one label per row, a collection of labels per row, or an indicator matrix.
        An unsupervised scheme ignores it.
        """
        counts, _ = read_counts(X, self.n_jobs)
        return self._keep(X, *self._learn(counts, y))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and weigh the same counts."""
        counts, dtype = read_counts(X, self.n_jobs)
        accumulator, weighting = self._learn(counts, y)
        matrix = weighted_matrix(weighting, counts, dtype, self.n_jobs)
        warn_if_emptied(weighting, counts, matrix)
        self._keep(X, accumulator, weighting)
        return matrix

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add a batch. After any batches, in any order, the model equals one fit on them all."""
        first = not self.__sklearn_is_fitted__()
        counts, _ = read_counts(X, self.n_jobs, min_rows=int(first))
        if not first:
            self._check_columns(X)
        accumulator, derive = self._add(Accumulator() if first else self._accumulator, counts, y)
        return self._keep(X, accumulator, Deferred(derive), reset=first)

    def transform(self, X: Any) -> Any:
        """Weigh counts of shape (n_samples, n_features). Returns a CSR matrix of that shape."""
        weighting = self._weighting
        counts, dtype = read_counts(X, self.n_jobs, min_rows=0)
        self._check_columns(X)
        return weighted_matrix(weighting, counts, dtype, self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the input's columns, or `terms` if it has none."""
        check_is_fitted(self)
        terms = self._weighting.corpus.terms
        if input_features is None and terms is not None and not hasattr(self, "feature_names_in_"):
            input_features = terms
        names: Array = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return names

    def _check_columns(self, X: Any) -> None:
        is_plain = _is_csr(X) and not hasattr(self, "feature_names_in_")
        if not (is_plain and X.shape[1] == self.n_features_in_):
            validate_data(self, X, reset=False, skip_check_array=True)

    def _learn(self, counts: SparseRows, y: Any) -> tuple[Accumulator[Statistics], Weighting]:
        accumulator, derive = self._add(Accumulator(), counts, y)
        return accumulator, derive()

    def _add(
        self, accumulator: Accumulator[Statistics], counts: SparseRows, y: Any
    ) -> tuple[Accumulator[Statistics], partial[Weighting]]:
        check_n_jobs(self.n_jobs)
        scheme = parse(self.scheme)
        required = RequiredStatistics((scheme,))
        required.check_pos_label(self.pos_label)
        terms = self._checked_terms(scheme, counts.n_columns)
        accumulator = accumulator.add(required.gather(counts, y, self.n_jobs))
        return accumulator, partial(
            _derive, scheme, accumulator, terms, self.pos_label, self.n_jobs
        )

    def _keep(
        self,
        X: Any,
        accumulator: Accumulator[Statistics],
        fitted: Weighting | Deferred[Weighting],
        reset: bool = True,
    ) -> Self:
        if reset:
            validate_data(self, X, skip_check_array=True)
        self._accumulator, self._fitted = accumulator, fitted
        return self

    def _checked_terms(self, scheme: Scheme, width: int) -> tuple[str, ...] | None:
        if self.terms is None:
            for part in scheme.parts:
                if part.traits.needs_terms:
                    raise ValueError(
                        f"{part.entry.name!r} reads the terms' strings: pass them as terms=, "
                        "or use TermVectorizer."
                    )
            return None
        terms = self.terms.tolist() if isinstance(self.terms, np.ndarray) else self.terms
        if isinstance(terms, str | dict | set | frozenset) or not all(
            issubclass(kind, str) for kind in set(map(type, terms))
        ):
            raise TypeError("terms must be a sequence of strings, in the order of the columns.")
        if len(terms) != width:
            raise ValueError(f"terms has {len(terms)} strings, but X has {width} columns.")
        return tuple(terms)


def _derive(
    scheme: Scheme,
    accumulator: Accumulator[Statistics],
    terms: Sequence[str] | None,
    pos_label: Any,
    n_jobs: int | None,
) -> Weighting:
    return Weighting.fit(scheme, CorpusStatistics(accumulator.merged(), terms), pos_label, n_jobs)
