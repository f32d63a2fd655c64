import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class ClassIdf(tw.AllClassFactor):
    """Class-based IDF: ln(1 + (T / K) / ctf).

    Origin: the global part of c-TF-IDF.
    Checked: yes.
    """

    reads = ("tokens",)

    def score(self, t: tw.Contingency) -> tw.FloatArray:
        return np.log1p((t.T / t.K) / t.ctf)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"class_idf": ClassIdf}
