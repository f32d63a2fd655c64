import math
from functools import cache

import attrs
import numpy as np

import termweight as tw
from termweight_plugins._parameters import SMALLEST, positive

_LARGE_SAMPLE = 30


@cache
def _students_t(z: float) -> tw.FloatArray:
    """For each n below 30, the t that leaves the same tail as z does."""
    from scipy.special import stdtrit  # slow to import, and needed only for small classes

    tail = max(SMALLEST, math.erfc(z / math.sqrt(2)) / 2)
    return np.asarray(-stdtrit(np.maximum(1, np.arange(_LARGE_SAMPLE) - 1), tail))


@attrs.frozen
class ConfWeight(tw.PerClassFactor):
    """ConfWeight: (log2(2·lo / (lo + hi)))² where lo > hi, else 0. For x of n,
    p = (x + z²/2) / (n + z²) and h = z·√(p(1 − p) / (n + z²)); lo = p − h for a of a + b;
    hi = p + h for c of c + d. Where n < 30, z becomes Student's t at the same confidence, with
    max(1, n − 1) degrees of freedom.

    Origin: Soucy & Mineau 2005; the rule for small n is as in JaTeCS.
    Empty cells: smoothed by z.
    Checked: yes.
    """

    z: float = attrs.field(default=1.96, validator=positive)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        lo = self._bound(t.a, t.n_k, side=-1)
        hi = self._bound(t.c, t.N - t.n_k, side=+1)
        lo = np.maximum(lo, hi)  # makes the logarithm 0 wherever lo ≤ hi
        return np.log2(2 * lo / (lo + hi)) ** 2

    def _bound(self, x: tw.FloatArray, n: tw.FloatArray, side: int) -> tw.FloatArray:
        z, is_small = np.full_like(n, self.z), n < _LARGE_SAMPLE
        if is_small.any():
            z[is_small] = _students_t(self.z)[n[is_small].astype(int)]
        p = (x + z**2 / 2) / (n + z**2)
        return p + side * z * np.sqrt(p * (1 - p) / (n + z**2))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"conf": ConfWeight}
