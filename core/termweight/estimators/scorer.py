"""Any global factor as a score function for scikit-learn's feature selectors."""

from typing import Any

import attrs

from termweight._support.arrays import FloatArray
from termweight.estimators.weighter import TermWeighter
from termweight.schemes.grammar import parse_ranking
from termweight.schemes.scheme import Scheme


@attrs.frozen
class Scorer:
    """Called with counts and labels, it gives each column's score."""

    ranking: Scheme
    pos_label: Any = None
    terms: Any = None

    def __call__(self, X: Any, y: Any = None) -> FloatArray:
        weighter = TermWeighter(self.ranking, pos_label=self.pos_label, terms=self.terms)
        return weighter.fit(X, y).global_weights_.copy()


def scorer(ranking: str | Scheme, *, pos_label: Any = None, terms: Any = None) -> Scorer:
    """A `score_func` for `SelectKBest`, from a global factor or a product of them.

    `pos_label` and `terms` are as for `TermWeighter`.

    Examples
    --------
    >>> import termweight as tw
    >>> from sklearn.feature_selection import SelectKBest
    >>> selector = SelectKBest(tw.scorer("ig_max"), k=1)
    >>> selector.fit([[1, 2], [1, 1], [1, 0]], [0, 0, 1]).get_support()
    array([False,  True])
    """
    return Scorer(parse_ranking(ranking), pos_label, terms)
