import attrs

import termweight as tw
from termweight_plugins._maths import ratio, sum_k
from termweight_plugins._parameters import non_negative


@attrs.frozen
class Credibility(tw.AllClassFactor):
    """Credibility: ½ + (Σ F_k² + gamma·m) / (C² + gamma), C = Σ F_k; m is the mean of
    Σ F_k² / C² over the vocabulary, weighted by C.

    Origin: Kim & Zhang 2014, for two classes.
    Checked: yes.
    """

    gamma: float = attrs.field(default=1.0, validator=non_negative)

    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        m = t.vocabulary.sum(lambda v: ratio(sum_k(v.F_k**2), sum_k(v.F_k))) / sum_k(t.T_k)
        return 0.5 + (sum_k(t.F_k**2) + self.gamma * m) / (sum_k(t.F_k) ** 2 + self.gamma)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"cred": Credibility}
