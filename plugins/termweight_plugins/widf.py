import attrs

import termweight as tw


@attrs.frozen
class WeightedIdf(tw.TermFactor):
    """Weighted IDF: 1 / ctf.

    Origin: Tokunaga & Iwayama 1994; survey eq 4.
    Checked: yes.
    """

    reads = ("tokens",)

    def score(self, t: tw.Terms) -> tw.FloatArray:
        return 1 / t.ctf


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"widf": WeightedIdf}
