import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class VariantRf(tw.PerClassFactor):
    """A variant of relevance frequency: ln(1 + a) / ln(1 + max(1, c)).

    Origin: Quan et al. 2011. The rule for c = 0 is termweight's.
    Empty cells: c = 0 is read as 1.
    Checked: no; the formula is from a single third-party implementation.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log(1 + t.a) / np.log(1 + np.maximum(1, t.c))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"vrf": VariantRf}
