import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import at_least_half


@attrs.frozen
class DeltaIdf(tw.PerClassFactor):
    """Delta IDF: log2(a⁺·(c + d) / (c⁺·(a + b))).

    Origin: Martineau & Finin 2009; survey eq 29. Eq 28 is its negative.
    Empty cells: a = 0 and c = 0 are read as ½.
    Checked: yes.
    """

    signed = True

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log2(at_least_half(t.a) * (t.c + t.d) / (at_least_half(t.c) * (t.a + t.b)))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"delta_idf": DeltaIdf}
