import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class IdfcRf(tw.PerClassFactor):
    """IDFC-RF: log2(2 + max(a, c) / (2 + min(a, c))·√(b + d)). It is used with `sqrt_tf`.

    Origin: Carvalho & Guedes 2020.
    Checked: no; the formula is from a single third-party implementation.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        odds: tw.FloatArray = np.maximum(t.a, t.c) / (2 + np.minimum(t.a, t.c))
        return np.log2(2 + odds * np.sqrt(t.N - t.df))  # b + d is N − df


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"idfc_rf": IdfcRf}
