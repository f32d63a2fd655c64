import attrs

import termweight as tw
from termweight_plugins._maths import log_or_zero, max_k
from termweight_plugins._parameters import positive


def mi(t: tw.Contingency) -> tw.FloatArray:
    return log_or_zero(t.a * t.N / ((t.a + t.b) * (t.a + t.c)))


@attrs.frozen
class MutualInformation(tw.PerClassFactor):
    """Pointwise mutual information: ln(a·N / ((a + b)(a + c))).

    Origin: Yang & Pedersen 1997; survey eq 23.
    Empty cells: 0 where a = 0.
    Checked: yes.
    """

    signed = True

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return mi(t)


@attrs.frozen
class SampleVarianceInformation(tw.AllClassFactor):
    """MI using sample variance: max_k m_k·`mi`_k / ((a − a / (a + c))² / (N − 1) + eps).

    Origin: Agnihotri et al. 2017; survey eqs 26–27. The print is ambiguous: this reading, and
    the default of eps, are termweight's.
    Empty cells: a class with a = 0 scores 0.
    Checked: no.
    """

    eps: float = attrs.field(default=0.1, validator=positive)

    signed = True
    reads = ("max_tf",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        variance = (t.a - t.a / (t.a + t.c)) ** 2 / (t.N - 1) + self.eps
        return max_k(t.max_tf * mi(t) / variance)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"mi": MutualInformation, "miusv": SampleVarianceInformation}
