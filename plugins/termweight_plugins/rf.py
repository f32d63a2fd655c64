import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class RelevanceFrequency(tw.PerClassFactor):
    """Relevance frequency: log2(2 + a / max(1, c)).

    Origin: Lan et al. 2009; survey eq 21, printed with b for c.
    Empty cells: c = 0 is read as 1.
    Checked: yes; tested against Wang et al. 2015, Table I.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log2(2 + t.a / np.maximum(1, t.c))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"rf": RelevanceFrequency}
