import math

import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import entropy, log_or_zero, rate_gap, ratio, shares


@attrs.frozen
class InformationGain(tw.PerClassFactor):
    """Information gain: Σ (x / N)·log2(x·N / (x's row total · x's column total)), x = a, b, c, d.

    Origin: Yang & Pedersen 1997; survey eq 13, printed with moved brackets and two cells.
    Empty cells: 0·log 0 = 0.
    Checked: yes; tested against scikit-learn.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        inside, outside, present, absent = t.n_k, t.N - t.n_k, t.df, t.N - t.df
        cells = [
            (t.a, inside, present),
            (t.b, inside, absent),
            (t.c, outside, present),
            (t.d, outside, absent),
        ]
        nats = sum(x * log_or_zero(ratio(x * t.N, row * column)) for x, row, column in cells)
        # Rounding can take a nearly independent term below 0.
        return np.maximum(0, np.divide(nats, t.N * math.log(2)))


@attrs.frozen
class GainRatio(InformationGain):
    """Gain ratio: `ig` / the entropy in bits of (a + b) / N and (c + d) / N.

    Origin: Debole & Sebastiani 2004; survey eq 17, printed with the term's entropy.
    Empty cells: 0·log 0 = 0.
    Checked: yes; tested against scikit-learn.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return super().score(t) / entropy(shares(np.stack([t.n_k, t.N - t.n_k])))


@attrs.frozen
class SignedIg(InformationGain):
    """Signed information gain: `ig`, negated where a / (a + b) < c / (c + d).

    Origin: Moreo et al.
    Empty cells: 0·log 0 = 0.
    Checked: yes.
    """

    signed = True

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.copysign(super().score(t), rate_gap(t))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"ig": InformationGain, "gr": GainRatio, "signed_ig": SignedIg}
