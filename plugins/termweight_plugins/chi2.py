import math

import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import ratio


def _margins(t: tw.Contingency) -> tw.FloatArray:
    """(a + b)(c + d)(a + c)(b + d)."""
    return t.n_k * (t.N - t.n_k) * (t.df * (t.N - t.df))


@attrs.frozen
class ChiSquare(tw.PerClassFactor):
    """Chi-square: N·(ad − bc)² / ((a + b)(c + d)(a + c)(b + d)).

    Origin: Debole & Sebastiani 2004; survey eq 10. scikit-learn's `chi2` is another statistic.
    Empty cells: 0 for a term in every document.
    Checked: yes; tested against SciPy.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return ratio(t.N * (t.a * t.d - t.b * t.c) ** 2, _margins(t))


@attrs.frozen
class CorrelationCoefficient(tw.PerClassFactor):
    """Correlation coefficient: √N·(ad − bc) / √((a + b)(c + d)(a + c)(b + d)).

    Origin: Ng et al. 1997; survey eq 12.
    Empty cells: 0 for a term in every document.
    Checked: yes; tested against SciPy.
    """

    signed = True

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return ratio(math.sqrt(t.N) * (t.a * t.d - t.b * t.c), np.sqrt(_margins(t)))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"chi2": ChiSquare, "cc": CorrelationCoefficient}
