import math

import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import (
    log_or_zero,
    ratio,
    shares,
    without_noise,
)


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
        return without_noise(np.sum(p * log_or_zero(ratio(p, q)), axis=0) / math.log(2))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"kl": InformationWeight}
