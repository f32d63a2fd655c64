import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class InverseAverageDf(tw.TermFactor):
    """Inverse average document frequency: ln((N + 1) / (1 + (df − mean df)² / V)).

    Origin: Jiang et al. 2021.
    Checked: no; the formula is from a single third-party implementation.
    """

    signed = True

    def score(self, t: tw.Terms) -> tw.FloatArray:
        mean_df = t.vocabulary.mean(lambda v: v.df)
        return np.log((t.N + 1) / (1 + (t.df - mean_df) ** 2 / t.V))


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"iadf": InverseAverageDf}
