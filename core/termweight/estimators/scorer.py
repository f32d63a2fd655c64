"""Any global factor as a score function for scikit-learn's feature selectors."""

from collections.abc import Hashable, Sequence

import attrs

from termweight._support.arrays import FloatArray
from termweight.estimators.base import LabelsLike, Matrix
from termweight.estimators.weighter import read_counts
from termweight.fitting.pruning import round_robin_scores
from termweight.fitting.state import WeighterState
from termweight.schemes.grammar import parse_ranking
from termweight.schemes.scheme import Scheme


@attrs.frozen
class Scorer:
    """What `scorer` makes: called with counts and labels, it gives each column's score."""

    ranking: Scheme
    pos_label: Hashable = None
    terms: Sequence[str] | None = None

    def __call__(self, X: Matrix, y: LabelsLike | None = None) -> FloatArray:
        state = WeighterState.empty(self.ranking, self.pos_label, self.terms, None)
        state = state.partial_fit(read_counts(X, None)[0], y)
        if self.ranking.is_round_robin:
            return round_robin_scores(self.ranking, state.corpus(), state.n_features)
        return state.weighting.global_weights


def scorer(
    ranking: str | Scheme, *, pos_label: Hashable = None, terms: Sequence[str] | None = None
) -> Scorer:
    """Make a `score_func` for `SelectKBest` from a global factor.

    Parameters
    ----------
    ranking : str or Scheme
        A global factor or a product of them, such as ``"ig_max"`` or ``"chi2_round_robin"``.
    pos_label : label, default=None
    terms : sequence of str of shape (n_features,), default=None
        As for `TermWeighter`.

    Returns
    -------
    callable
        It takes counts of shape (n_samples, n_features) and labels, and gives scores of shape
        (n_features,).

    Examples
    --------
    >>> import termweight as tw
    >>> from sklearn.feature_selection import SelectKBest
    >>> selector = SelectKBest(tw.scorer("ig_max"), k=1)
    >>> selector.fit([[1, 2], [1, 1], [1, 0]], [0, 0, 1]).get_support()
    array([False,  True])
    """
    return Scorer(parse_ranking(ranking), pos_label, terms)
