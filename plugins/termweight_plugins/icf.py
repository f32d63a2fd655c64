import attrs
import numpy as np

import termweight as tw
from termweight_plugins._parameters import non_negative


@attrs.frozen
class InverseClassFrequency(tw.AllClassFactor):
    """Inverse class frequency: ln(K / kf) + plus. With no `plus`, it erases the terms that occur
    in every class.

    Origin: Wang & Zhang 2013; survey eq 34. With plus = 1, Ren & Sohrab 2013.
    Checked: yes.
    """

    plus: float = attrs.field(default=0.0, validator=non_negative)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log(t.K / t.kf) + self.plus


@attrs.frozen
class SmoothIcf(tw.AllClassFactor):
    """Smoothed inverse class frequency: log2(1 + K / kf).

    Origin: the form used in practice, as in iqf·qf·icf.
    Checked: yes; tested against Wang et al. 2015, Table I.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log2(1 + t.K / t.kf)


@attrs.frozen
class IcfBased(tw.PerClassFactor):
    """ICF-based weight: log2(2 + a / max(1, c) · K / kf).

    Origin: Wang & Zhang 2013; survey eq 36.
    Empty cells: c = 0 is read as 1.
    Checked: no.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log2(2 + t.a / np.maximum(1, t.c) * (t.K / t.kf))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"icf": InverseClassFrequency, "smooth_icf": SmoothIcf, "icf_based": IcfBased}
