import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class RelevanceFrequency(tw.PerClassFactor):
    """log2(2 + a / max(1, c))."""

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log2(2 + t.a / np.maximum(1, t.c))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"rf": RelevanceFrequency}
