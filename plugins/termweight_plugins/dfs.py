import attrs

import termweight as tw
from termweight_plugins._maths import sum_k


@attrs.frozen
class DistinguishingFeatureSelector(tw.AllClassFactor):
    """Distinguishing feature selector: Σ_k (a / (a + c)) / (1 + b / (a + b) + c / (c + d)).

    Origin: Uysal & Gunal 2012.
    Checked: yes.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        a, b, c, d = t.a, t.b, t.c, t.d
        return sum_k((a / (a + c)) / (1 + b / (a + b) + c / (c + d)))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"dfs": DistinguishingFeatureSelector}
