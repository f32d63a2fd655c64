"""One factor of each kind."""

import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class CappedCount(tw.CountFactor):
    """min(tf, cap)."""

    cap: float = attrs.field(default=3.0, validator=attrs.validators.gt(0))

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return np.minimum(c.tf, self.cap)


@attrs.frozen
class RootIdf(tw.TermFactor):
    """√(N / df)."""

    def score(self, t: tw.Terms) -> tw.FloatArray:
        return np.sqrt(t.N / t.df)


@attrs.frozen
class RateGap(tw.PerClassFactor):
    """a / (a + b) − c / (c + d).

    Origin: Youden's J statistic.
    """

    signed = True

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return t.a / (t.a + t.b) - t.c / (t.c + t.d)


@attrs.frozen
class Purity(tw.AllClassFactor):
    """Σ p², p ∝ F_k."""

    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        p = t.F_k / t.F_k.sum(axis=0)
        return np.asarray((p**2).sum(axis=0))


@attrs.frozen
class RootLength(tw.RowNormaliser):
    """√dl."""

    def divisor(self, r: tw.Rows) -> tw.FloatArray:
        return np.sqrt(r.dl)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {
        "capped_tf": CappedCount,
        "root_idf": RootIdf,
        "rate_gap": RateGap,
        "purity": Purity,
        "root_length": RootLength,
    }
