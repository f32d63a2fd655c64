import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import at_least_half


@attrs.frozen
class ProbabilityBased(tw.PerClassFactor):
    """Probability-based weight: ln(1 + a² / (b⁺·c⁺)).

    Origin: Liu & Loh 2007; survey eq 45, printed without the log.
    Empty cells: b = 0 and c = 0 are read as ½.
    Checked: yes.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log1p(t.a**2 / (at_least_half(t.b) * at_least_half(t.c)))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"prob": ProbabilityBased}
