import attrs

import termweight as tw


@attrs.frozen
class GssCoefficient(tw.PerClassFactor):
    """GSS coefficient: (ad − bc) / N².

    Origin: Galavotti et al. 2000.
    Checked: yes.
    """

    signed = True

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return (t.a * t.d - t.b * t.c) / t.N**2


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"gss": GssCoefficient}
