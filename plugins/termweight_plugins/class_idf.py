import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import ratio


@attrs.frozen
class ClassIdf(tw.AllClassFactor):
    """Class-based IDF: ln(1 + (T / K) / ctf).

    Origin: the global part of c-TF-IDF.
    Checked: yes.
    """

    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log1p((t.T / t.K) / t.ctf)


@attrs.frozen
class ClassTfIdf(tw.PerClassFactor):
    """c-TF-IDF: (F_k / T_k)·`class_idf`.

    Origin: BERTopic.
    Empty cells: 0 where T_k = 0.
    Checked: yes.
    """

    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return ratio(t.F_k, t.T_k) * ClassIdf().score(t)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"class_idf": ClassIdf, "ctfidf": ClassTfIdf}
