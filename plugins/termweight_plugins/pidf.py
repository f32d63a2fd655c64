import math

import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import at_least_half, log
from termweight_plugins._parameters import log_base


@attrs.frozen
class ProbabilisticIdf(tw.TermFactor):
    """Probabilistic IDF: log((N − df)⁺ / df), floored at 0 with `clip`.

    Origin: Wu & Salton 1981; survey eq 3.
    Empty cells: N − df = 0 is read as ½.
    Checked: yes; tested against gensim.
    """

    base: float = attrs.field(default=math.e, validator=log_base)
    clip: bool = False

    signed = True

    def score(self, t: tw.Terms) -> tw.FloatArray:
        pidf = log(at_least_half(t.N - t.df) / t.df, self.base)
        return np.maximum(0, pidf) if self.clip else pidf


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"pidf": ProbabilisticIdf}
