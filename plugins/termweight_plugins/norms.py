import math

import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class Euclidean(tw.RowNormaliser):
    """Euclidean length: √Σ w², over the row's weights w.

    Origin: SMART c, the cosine normalisation.
    Checked: yes; tested against scikit-learn and gensim.
    """

    norm_order = 2

    def divisor(self, r: tw.Rows) -> tw.FloatArray:
        return r.norm(r.weights)


@attrs.frozen
class Manhattan(tw.RowNormaliser):
    """Manhattan length: Σ abs(w), over the row's weights w.

    Origin: scikit-learn's `norm="l1"`.
    Checked: yes; tested against scikit-learn.
    """

    norm_order = 1

    def divisor(self, r: tw.Rows) -> tw.FloatArray:
        return r.sum(np.abs(r.weights))


@attrs.frozen
class Largest(tw.RowNormaliser):
    """Largest weight: max abs(w), over the row's weights w.

    Origin: scikit-learn's `norm="max"`.
    Checked: yes; tested against scikit-learn.
    """

    norm_order = math.inf

    def divisor(self, r: tw.Rows) -> tw.FloatArray:
        return r.max(np.abs(r.weights))


@attrs.frozen
class Unnormalised(tw.RowNormaliser):
    """No normalisation: 1.

    Origin: SMART n.
    Checked: yes; tested against scikit-learn and gensim.
    """

    norm_order = 0

    def divisor(self, r: tw.Rows) -> tw.FloatArray:
        return np.ones_like(r.u)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"l2": Euclidean, "l1": Manhattan, "max": Largest, "none": Unnormalised}
