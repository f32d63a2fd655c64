import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import at_least_half


@attrs.frozen
class OddsRatio(tw.PerClassFactor):
    """Log odds ratio: ln(a⁺·d⁺ / (b⁺·c⁺)).

    Origin: Mladenić & Grobelnik 1998; survey eq 15.
    Empty cells: read as ½.
    Checked: yes; tested against SciPy.
    """

    signed = True

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        a, b, c, d = map(at_least_half, (t.a, t.b, t.c, t.d))
        return np.log(a * d / (b * c))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"or": OddsRatio}
