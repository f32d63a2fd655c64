import math

import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import log
from termweight_plugins._parameters import log_base


def s(x: tw.FloatArray, base: float) -> tw.FloatArray:
    """1 + log x; x itself below 1, where the logarithm would go negative."""
    result = np.minimum(x, 1)
    above_one = np.flatnonzero(x > 1)  # few counts are, and logarithms are dear
    result[above_one] = 1 + log(x[above_one], base)
    return result


@attrs.frozen
class Sublinear(tw.CountFactor):
    """Sublinear frequency: 1 + log tf; tf itself where tf < 1.

    Origin: SMART l; scikit-learn; survey eq 42.
    Checked: yes; tested against scikit-learn and gensim.
    """

    base: float = attrs.field(default=math.e, validator=log_base)

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return s(c.tf, self.base)


@attrs.frozen
class DoubleLog(tw.CountFactor):
    """Double logarithm: s(s(tf)), s being `sublinear_tf`.

    Origin: SMART d.
    Checked: yes; tested against gensim.
    """

    base: float = attrs.field(default=2.0, validator=log_base)

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return s(s(c.tf, self.base), self.base)


@attrs.frozen
class LogAverage(tw.CountFactor):
    """Log average: s(tf) / s(dl / u), s being `sublinear_tf`.

    Origin: SMART L.
    Checked: yes; tested against gensim.
    """

    base: float = attrs.field(default=2.0, validator=log_base)

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return s(c.tf, self.base) / c.spread(s(c.rows.dl / c.rows.u, self.base))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"sublinear_tf": Sublinear, "double_log_tf": DoubleLog, "log_avg_tf": LogAverage}
