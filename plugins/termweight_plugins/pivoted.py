import attrs

import termweight as tw
from termweight_plugins._parameters import share


@attrs.frozen
class _Pivoted(tw.RowNormaliser):
    slope: float = attrs.field(default=0.25, validator=share)

    def pivoted(self, length: tw.FloatArray, mean_length: float) -> tw.FloatArray:
        return (1 - self.slope) * mean_length + self.slope * length


@attrs.frozen
class PivotedUnique(_Pivoted):
    """Pivoted unique length: (1 − slope)·(the training mean of u) + slope·u.

    Origin: SMART u.
    Checked: yes; tested against gensim.
    """

    def divisor(self, r: tw.Rows) -> tw.FloatArray:
        return self.pivoted(r.u, r.mean_u)


@attrs.frozen
class PivotedCharacters(_Pivoted):
    """Pivoted character length: as `pivoted_unique`, with Σ tf·(characters + 1) for u.

    Origin: SMART b.
    Checked: yes; tested against gensim.
    """

    needs_terms = True
    reads = ("tokens",)

    def divisor(self, r: tw.Rows) -> tw.FloatArray:
        return self.pivoted(r.sum(r.tf * (r.characters + 1)), r.mean_characters + r.avgdl)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"pivoted_unique": PivotedUnique, "pivoted_chars": PivotedCharacters}
