import attrs
import numpy as np

import termweight as tw
from termweight_plugins._parameters import SMALLEST, between


@attrs.frozen
class BiNormalSeparation(tw.PerClassFactor):
    """Bi-normal separation: abs(Φ⁻¹(a / (a + b)) − Φ⁻¹(c / (c + d))).

    Origin: Forman 2003; survey eq 19, printed without the clip.
    Empty cells: both rates are held between clip and 1 − clip.
    Checked: yes.
    """

    clip: float = attrs.field(default=0.0005, validator=between(SMALLEST, 0.5))

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return abs(self._probit(t.a / (t.a + t.b)) - self._probit(t.c / (t.c + t.d)))

    def _probit(self, rate: tw.FloatArray) -> tw.FloatArray:
        from scipy.special import ndtri  # slow to import, and needed nowhere else

        # Φ⁻¹ is dear and most rates are clipped, so only the others go through it.
        z: tw.FloatArray = np.where(rate < 0.5, ndtri(self.clip), -ndtri(self.clip))
        unclipped = np.minimum(rate, 1 - rate) > self.clip
        z[unclipped] = ndtri(rate[unclipped])
        return z


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"bns": BiNormalSeparation}
