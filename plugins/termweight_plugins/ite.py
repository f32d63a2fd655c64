import math

import attrs

import termweight as tw
from termweight_plugins._maths import entropy, shares, without_noise
from termweight_plugins._parameters import share


@attrs.frozen
class InverseTermEntropy(tw.AllClassFactor):
    """Inverse term entropy: b0 + (1 − b0)(log2 K + Σ p·log2 p), p ∝ (a_k + 1) / n_k.

    Origin: Gu & Gu 2017; survey eq 37. The default of b0 is termweight's.
    Empty cells: smoothed by adding 1.
    Checked: yes.
    """

    b0: float = attrs.field(default=0.5, validator=share)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        p = shares((t.a + 1) / t.n_k)
        return self.b0 + (1 - self.b0) * without_noise(math.log2(t.K) - entropy(p))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"ite": InverseTermEntropy}
