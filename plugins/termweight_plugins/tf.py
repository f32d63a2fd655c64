import attrs

import termweight as tw


@attrs.frozen
class RawCount(tw.CountFactor):
    """The raw count: tf.

    Origin: SMART n.
    Checked: yes; tested against scikit-learn and gensim.
    """

    tf_only = True

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return c.tf


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"tf": RawCount}
