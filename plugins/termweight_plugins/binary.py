import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class Binary(tw.CountFactor):
    """Presence: 1.

    Origin: SMART b.
    Checked: yes; tested against scikit-learn and gensim.
    """

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return np.ones_like(c.tf)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"binary": Binary}
