import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class SquareRoot(tw.CountFactor):
    """√tf."""

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return np.sqrt(c.tf)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"sqrt_tf": SquareRoot}
