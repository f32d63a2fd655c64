import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class SmoothIdf(tw.TermFactor):
    """Smoothed IDF: ln((1 + N) / (1 + df)) + 1.

    Origin: scikit-learn's default.
    Checked: yes; tested against scikit-learn.
    """

    def score(self, t: tw.Terms) -> tw.FloatArray:
        return np.log((1 + t.N) / (1 + t.df)) + 1


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"smooth_idf": SmoothIdf}
