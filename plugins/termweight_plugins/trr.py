import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import at_least_half
from termweight_plugins._parameters import LARGEST, between


@attrs.frozen
class TermRelevanceRatio(tw.PerClassFactor):
    """Term relevance ratio: log2(alpha + (a / (a + b)) / (c⁺ / (c + d))).

    Origin: Ko 2015; survey eqs 42–44, printed with b and c swapped.
    Empty cells: c = 0 is read as ½.
    Checked: yes.
    """

    homonyms = (("logTF*TRR", "sublinear_tf*trr"),)

    alpha: float = attrs.field(default=2.0, validator=between(1, LARGEST))

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log2(self.alpha + (t.a / (t.a + t.b)) / (at_least_half(t.c) / (t.c + t.d)))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"trr": TermRelevanceRatio}
