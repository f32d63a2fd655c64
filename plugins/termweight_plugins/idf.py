import math

import attrs

import termweight as tw
from termweight_plugins._maths import log
from termweight_plugins._parameters import log_base, non_negative


@attrs.frozen
class Idf(tw.TermFactor):
    """Inverse document frequency: log(N / df) + plus.

    Origin: Spärck Jones 1972; survey eq 2.
    Checked: yes; tested against scikit-learn, gensim and Wang et al. 2015, Table I.
    """

    base: float = attrs.field(default=math.e, validator=log_base)
    plus: float = attrs.field(default=0.0, validator=non_negative)

    def score(self, t: tw.Terms) -> tw.FloatArray:
        return log(t.N / t.df, self.base) + self.plus


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"idf": Idf}
