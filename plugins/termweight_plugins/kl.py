import math

import attrs

import termweight as tw
from termweight_plugins._maths import log_or_zero, ratio, shares, sum_k, without_noise


@attrs.frozen
class InformationWeight(tw.AllClassFactor):
    """Information weight: Σ p·log2(p / q), p ∝ F_k, q ∝ T_k.

    Origin: the Kullback–Leibler divergence of the term's classes from those of all tokens.
    Empty cells: 0·log 0 = 0.
    Checked: yes; tested against SciPy.
    """

    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        p, q = shares(t.F_k), shares(t.T_k)
        return without_noise(sum_k(p * log_or_zero(ratio(p, q))) / math.log(2))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"kl": InformationWeight}
