import attrs

import termweight as tw


@attrs.frozen
class ModifiedIdf(tw.TermFactor):
    """Modified IDF, MIDF: df / ctf.

    Origin: Deisy et al. 2010; survey eq 5.
    Checked: no.
    """

    reads = ("tokens",)
    homonyms = (("mIDF", "missing_idf"),)

    def score(self, t: tw.Terms) -> tw.FloatArray:
        return t.df / t.ctf


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"midf": ModifiedIdf}
