import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class ShortTextFrequency(tw.CountFactor):
    """The local part of SW: (tf + 1) / (dl + u).

    Origin: Alsmadi & Hoon 2018; survey eq 41.
    Checked: no.
    """

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return (c.tf + 1) / c.spread(c.rows.dl + c.rows.u)


@attrs.frozen
class ShortTextWeight(tw.PerClassFactor):
    """The global part of SW: ln(1 + a / (b + c + 1)).

    Origin: Alsmadi & Hoon 2018; survey eq 41.
    Checked: no.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log1p(t.a / (t.b + t.c + 1))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"sw_tf": ShortTextFrequency, "sw": ShortTextWeight}
