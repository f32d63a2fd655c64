import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import leading_class, max_k, sum_k
from termweight_plugins._parameters import non_negative


def _moment(t: tw.Contingency) -> tw.FloatArray:
    """Σ r·f_r, where f_r is the r-th largest a_k."""
    f, r = np.sort(t.a, axis=0), np.arange(t.K, 0, -1)[:, None]
    return sum_k(r * f)


@attrs.frozen
class InverseGravityMoment(tw.AllClassFactor):
    """Inverse gravity moment: 1 + lam·f₁ / Σ r·f_r, f_r being the a_k from the largest down.

    Origin: Chen et al. 2016; survey eqs 30–31, printed without the sort.
    Checked: yes.
    """

    lam: float = attrs.field(default=7.0, validator=non_negative)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return 1 + self.lam * max_k(t.a) / _moment(t)


@attrs.frozen
class ImprovedIgm(InverseGravityMoment):
    """Improved IGM: 1 + lam·f₁ / (Σ r·f_r + log10(n₁ / f₁)), n₁ being the size of the class
    with the largest a_k; on a tie, of the smallest such class.

    Origin: Dogan & Uysal 2019.
    Checked: yes; but for ties, it agrees with another implementation for two classes.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        f1, n1 = leading_class(t)
        return 1 + self.lam * f1 / (_moment(t) + np.log10(n1 / f1))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"igm": InverseGravityMoment, "igm_imp": ImprovedIgm}
