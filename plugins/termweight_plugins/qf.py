import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class QuestionFrequency(tw.PerClassFactor):
    """Question frequency: log2(1 + a).

    Origin: Quan et al. 2011.
    Checked: yes; tested against Wang et al. 2015, Table I.
    """

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log2(1 + t.a)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"qf": QuestionFrequency}
