import attrs
import numpy as np

import termweight as tw
from termweight_plugins._parameters import non_negative, share


@attrs.frozen
class _Saturating(tw.CountFactor):
    k1: float = attrs.field(default=1.2, validator=non_negative)
    b: float = attrs.field(default=0.75, validator=share)

    reads = ("tokens",)

    def B(self, c: tw.Counts) -> tw.FloatArray:
        return c.spread(1 - self.b + self.b * c.rows.dl / c.avgdl)


@attrs.frozen
class Bm25(_Saturating):
    """BM25: (k1 + 1)·tf / (tf + k1·B), B = 1 − b + b·dl / avgdl.

    Origin: Robertson.
    Checked: yes; tested against bm25s.
    """

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return (self.k1 + 1) * c.tf / (c.tf + self.k1 * self.B(c))


@attrs.frozen
class Bm25L(_Saturating):
    """BM25L: (k1 + 1)(x + delta) / (k1 + x + delta), x = tf / B, B as in `bm25_tf`.

    Origin: Lv & Zhai.
    Checked: yes; tested against bm25s.
    """

    delta: float = attrs.field(default=0.5, validator=non_negative)

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        shifted = c.tf / self.B(c) + self.delta
        return (self.k1 + 1) * shifted / (self.k1 + shifted)


@attrs.frozen
class Bm25Plus(Bm25):
    """BM25+: `bm25_tf` + delta.

    Origin: Lv & Zhai.
    Checked: yes; tested against bm25s.
    """

    delta: float = attrs.field(default=1.0, validator=non_negative)

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return super().weigh(c) + self.delta


@attrs.frozen
class Bm25Idf(tw.TermFactor):
    """BM25's IDF: ln(1 + (N − df + ½) / (df + ½)).

    Origin: Lucene.
    Checked: yes; tested against bm25s.
    """

    def score(self, t: tw.Terms) -> tw.FloatArray:
        return np.log1p((t.N - t.df + 0.5) / (t.df + 0.5))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"bm25_tf": Bm25, "bm25l_tf": Bm25L, "bm25plus_tf": Bm25Plus, "bm25_idf": Bm25Idf}
