import math

import attrs
import numpy as np

import termweight as tw


def _rarity(t: tw.Terms) -> tw.FloatArray:
    return np.log(math.sqrt(t.T) / t.ctf)


@attrs.frozen
class ModifiedFrequency(tw.CountFactor):
    """Modified frequency: tf·ln(√T / ctf) / max(1, ln(Σ tf²·u² / √T)), Σ over the document.

    Origin: Sabbah et al. 2017; survey eqs 6–8. The floor of 1 is termweight's: without it,
    short documents flip sign or divide by zero.
    Empty cells: 0 where ctf = 0.
    Checked: yes.
    """

    signed = True
    reads = ("tokens",)

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        length = np.log(c.rows.sum(c.tf**2) * c.rows.u**2 / math.sqrt(c.T))
        return c.tf * c.per_term(_rarity) / c.spread(np.maximum(1, length))


@attrs.frozen
class MissingIdf(tw.TermFactor):
    """The modified IDF, mIDF: ln(N·(N − df + 1)).

    Origin: Sabbah et al. 2017; survey eq 9, whose brackets don't balance.
    Checked: no.
    """

    def score(self, t: tw.Terms) -> tw.FloatArray:
        return np.log(t.N * (t.N - t.df + 1))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"mtf": ModifiedFrequency, "missing_idf": MissingIdf}
