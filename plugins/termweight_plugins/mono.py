import attrs

import termweight as tw
from termweight_plugins._maths import leading_class
from termweight_plugins._parameters import non_negative


@attrs.frozen
class MaxOccurrenceNonOccurrence(tw.AllClassFactor):
    """MONO: 1 + alpha·(a / (a + b))·(d / (c + d)), for the class with the largest a_k; on a tie,
    for the smallest such class.

    Origin: Dogan & Uysal 2020.
    Checked: no.
    """

    alpha: float = attrs.field(default=7.0, validator=non_negative)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        a, size = leading_class(t)
        b, c = size - a, t.df - a
        d = t.N - size - c
        return 1 + self.alpha * (a / (a + b)) * (d / (c + d))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"mono": MaxOccurrenceNonOccurrence}
