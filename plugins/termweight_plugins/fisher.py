import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import at_least_half, ratio, without_noise


@attrs.frozen
class FisherScore(tw.PerClassFactor):
    """Fisher score: Σ n·(μ − ctf / N)² / (Σ n·σ²)⁺, Σ over the class and the rest; μ and σ² are
    the mean and variance of tf in their n documents, zeros included.

    Origin: Fisher's criterion, as in Moreo et al.
    Empty cells: x⁺.
    Checked: yes; tested against scikit-learn's analysis of variance.
    """

    reads = ("tokens", "tf_squared")

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        n_in, n_out = t.n_k, t.N - t.n_k
        mean_in, mean_out = t.F_k / n_in, (t.ctf - t.F_k) / n_out
        mean = t.ctf / t.N
        # For two groups, Σ n·(μ − mean)² is a multiple of the square of the gap between them.
        gap = mean * without_noise(ratio(np.abs(mean_in - mean_out), mean))
        between = n_in * n_out / t.N * gap**2
        within = t.tf_squared - n_in * mean_in**2 - n_out * mean_out**2
        return between / at_least_half(within)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"fisher": FisherScore}
