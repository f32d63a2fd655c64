import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class Sublinear(tw.CountFactor):
    """1 + ln tf."""

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return np.where(c.tf < 1, c.tf, 1 + np.log(c.tf))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"sublinear_tf": Sublinear}
