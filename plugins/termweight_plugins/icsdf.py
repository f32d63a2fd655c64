import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import sum_k


@attrs.frozen
class InverseClassSpaceDensity(tw.AllClassFactor):
    """Inverse class space density frequency: 1 + ln(K / Σ a_k / n_k).

    Origin: Ren & Sohrab 2013.
    Checked: yes.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return 1 + np.log(t.K / sum_k(t.a / t.n_k))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"icsdf": InverseClassSpaceDensity}
