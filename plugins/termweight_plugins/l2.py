import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class Euclidean(tw.RowNormaliser):
    """Euclidean length."""

    def divisor(self, r: tw.Rows) -> tw.FloatArray:
        return r.norm(r.weights)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"l2": Euclidean}
