import attrs
import numpy as np

import termweight as tw
from termweight_plugins._parameters import positive


@attrs.frozen
class LogCountRatio(tw.PerClassFactor):
    """Naive Bayes log-count ratio: ln((p / Σp) / (q / Σq)), p = a + alpha, q = c + alpha, Σ over
    the terms with df > 0.

    Origin: Wang & Manning 2012.
    Empty cells: smoothed by alpha.
    Checked: yes; tested against scikit-learn.
    """

    alpha: float = attrs.field(default=1.0, validator=positive)

    signed = True

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        sum_a, sum_df = t.vocabulary.sum(lambda v: v.a), t.vocabulary.sum(lambda v: v.df)
        p, sum_p = t.a + self.alpha, sum_a + self.alpha * t.V
        q, sum_q = t.c + self.alpha, sum_df - sum_a + self.alpha * t.V
        return np.log((p / sum_p) / (q / sum_q))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"nb": LogCountRatio}
