import math

import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import log2_or_zero, ratio
from termweight_plugins._parameters import positive


@attrs.frozen
class Dph(tw.CountFactor):
    """DPH: (1 − f)² / (tf + 1)·(tf·log2(f·T / ctf) + ½·log2(2π·tf·(1 − f))), f = tf / dl.

    Origin: Amati's divergence from randomness, as in Terrier.
    Empty cells: 0 where f = 1 or ctf = 0.
    Checked: yes.
    """

    signed = True
    reads = ("tokens",)

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        f = c.tf / c.dl
        bits = c.tf * np.log2(f * ratio(c.T, c.ctf)) + log2_or_zero(math.tau * c.tf * (1 - f)) / 2
        return np.where(c.ctf > 0, (1 - f) ** 2 / (c.tf + 1) * bits, 0.0)


@attrs.frozen
class Pl2(tw.CountFactor):
    """PL2: (x·log2(x / λ) + (λ − x)·log2 e + ½·log2(2πx)) / (x + 1),
    x = tf·log2(1 + c·avgdl / dl), λ = ctf / N.

    Origin: Amati's divergence from randomness, as in Terrier.
    Empty cells: 0 where ctf = 0.
    Checked: yes.
    """

    c: float = attrs.field(default=1.0, validator=positive)

    signed = True
    reads = ("tokens",)

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        x = c.tf * c.spread(np.log1p(self.c * c.avgdl / c.rows.dl) / math.log(2))
        lam = c.ctf / c.N
        bits = x * log2_or_zero(ratio(x, lam)) + (lam - x) * math.log2(math.e)
        return np.where(lam > 0, (bits + log2_or_zero(math.tau * x) / 2) / (x + 1), 0.0)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"dph": Dph, "pl2": Pl2}
