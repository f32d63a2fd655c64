import attrs
import numpy as np

import termweight as tw
from termweight_plugins._parameters import positive


@attrs.frozen
class FightinWords(tw.PerClassFactor):
    """Fightin' Words, the z-score of a log odds ratio:
    (ln(x / (T_k + A − x)) − ln(y / (T − T_k + A − y))) / √(1/x + 1/y), x = F_k + alpha,
    y = ctf − F_k + alpha, A = alpha·V.

    Origin: Monroe et al. 2008, with a uniform prior.
    Empty cells: smoothed by alpha; 0 where V = 1.
    Checked: yes.
    """

    alpha: float = attrs.field(default=0.01, validator=positive)

    signed = True
    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        if t.V == 1:
            return np.zeros_like(t.F_k)
        x, inside = self._log_odds(t.F_k, t.T_k, t.V)
        y, outside = self._log_odds(t.ctf - t.F_k, t.T - t.T_k, t.V)
        return (inside - outside) / np.sqrt(1 / x + 1 / y)

    def _log_odds(
        self, count: tw.FloatArray, total: tw.FloatArray, V: float
    ) -> tuple[tw.FloatArray, tw.FloatArray]:
        """The smoothed count, and its log odds. Rounding can take either difference below 0."""
        smoothed = np.maximum(0, count) + self.alpha
        return smoothed, np.log(smoothed / (np.maximum(0, total - count) + self.alpha * (V - 1)))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"fightin_words": FightinWords}
