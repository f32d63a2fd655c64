import math

import attrs

import termweight as tw
from termweight_plugins._maths import log
from termweight_plugins._parameters import log_base


@attrs.frozen
class ShiftedIdf(tw.TermFactor):
    """Shifted IDF: log((N + 1) / df).

    Origin: gensim's SMART t; BM25+.
    Checked: yes; tested against gensim and bm25s.
    """

    base: float = attrs.field(default=math.e, validator=log_base)

    def score(self, t: tw.Terms) -> tw.FloatArray:
        return log((t.N + 1) / t.df, self.base)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"shifted_idf": ShiftedIdf}
