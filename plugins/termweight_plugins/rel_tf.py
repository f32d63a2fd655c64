import attrs

import termweight as tw


@attrs.frozen
class RelativeFrequency(tw.CountFactor):
    """Relative frequency: tf / dl.

    Origin: survey eq 1.
    Checked: yes; tested against scikit-learn.
    """

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return c.tf / c.dl


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"rel_tf": RelativeFrequency}
