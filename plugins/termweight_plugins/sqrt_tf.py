import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class SquareRoot(tw.CountFactor):
    """Root frequency: √tf.

    Origin: Chen et al. 2016; survey eq 33.
    Checked: yes.
    """

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return np.sqrt(c.tf)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"sqrt_tf": SquareRoot}
