import attrs
import numpy as np

import termweight as tw
from termweight_plugins._parameters import positive


@attrs.frozen
class ConfWeight(tw.PerClassFactor):
    """ConfWeight: (log2(2·lo / (lo + hi)))² where lo > hi, else 0. For x of n,
    p = (x + z²/2) / (n + z²) and h = z·√(p(1 − p) / (n + z²)); lo = p − h for a of a + b;
    hi = p + h for c of c + d.

    Origin: Soucy & Mineau 2005.
    Empty cells: smoothed by z.
    Checked: no.
    """

    z: float = attrs.field(default=1.96, validator=positive)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        lo = self._bound(t.a, t.n_k, side=-1)
        hi = self._bound(t.c, t.N - t.n_k, side=+1)
        lo = np.maximum(lo, hi)  # makes the logarithm 0 wherever lo ≤ hi
        return np.log2(2 * lo / (lo + hi)) ** 2

    def _bound(self, x: tw.FloatArray, n: tw.FloatArray, side: int) -> tw.FloatArray:
        z = self.z
        p = (x + z**2 / 2) / (n + z**2)
        return p + side * z * np.sqrt(p * (1 - p) / (n + z**2))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"conf": ConfWeight}
