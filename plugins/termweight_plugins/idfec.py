import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class IdfExcludingCategory(tw.PerClassFactor):
    """IDF excluding the category: ln((c + d) / max(1, c)).

    Origin: Domeniconi et al. 2015; survey eq 39, printed with b for c.
    Empty cells: c = 0 is read as 1.
    Checked: yes.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log((t.c + t.d) / np.maximum(1, t.c))


@attrs.frozen
class IdfecBased(tw.PerClassFactor):
    """IDFEC-based weight: ln(2 + (a + c + d) / max(1, c)).

    Origin: Domeniconi et al. 2015; survey eq 40, printed with b for c.
    Empty cells: c = 0 is read as 1 in the divisor.
    Checked: no.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log(2 + (t.a + t.c + t.d) / np.maximum(1, t.c))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"idfec": IdfExcludingCategory, "idfec_based": IdfecBased}
