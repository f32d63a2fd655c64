import math

import attrs
import numpy as np

import termweight as tw
from termweight_plugins._parameters import log_base


@attrs.frozen
class LogFrequency(tw.CountFactor):
    """Log frequency: log(1 + tf).

    Origin: Xuan & Quang 2014; survey eq 46.
    Checked: yes; tested against gensim.
    """

    base: float = attrs.field(default=2.0, validator=log_base)

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return np.log1p(c.tf) / math.log(self.base)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"logtf": LogFrequency}
