import math

import attrs

import termweight as tw
from termweight_plugins._maths import entropy, rate_gap, ratio, shares, without_noise


def _concentration(p: tw.FloatArray, K: float) -> tw.FloatArray:
    return without_noise(1 - entropy(p) / math.log2(K))


@attrs.frozen
class DistributionalConcentration(tw.AllClassFactor):
    """Distributional concentration: 1 − H(p) / log K, p ∝ F_k.

    Origin: Wang et al. 2015.
    Empty cells: 0·log 0 = 0.
    Checked: yes; tested against Wang et al. 2015, Table I.
    """

    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return _concentration(shares(t.F_k), t.K)


@attrs.frozen
class BalancedConcentration(tw.AllClassFactor):
    """Balanced distributional concentration: 1 − H(p) / log K, p ∝ F_k / T_k.

    Origin: Wang et al. 2015.
    Empty cells: 0·log 0 = 0; F_k / T_k is 0 where T_k = 0.
    Checked: yes.
    """

    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return _concentration(shares(ratio(t.F_k, t.T_k)), t.K)


@attrs.frozen
class Eccd(tw.PerClassFactor):
    """Entropy-based category coverage difference: (a / (a + b) − c / (c + d))·`dc`.

    Origin: Largeron et al. 2011.
    Empty cells: 0·log 0 = 0.
    Checked: no; the formula is from a single third-party implementation.
    """

    signed = True
    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return rate_gap(t) * DistributionalConcentration().score(t)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"dc": DistributionalConcentration, "bdc": BalancedConcentration, "eccd": Eccd}
