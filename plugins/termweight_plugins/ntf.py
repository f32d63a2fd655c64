import attrs

import termweight as tw
from termweight_plugins._parameters import share


@attrs.frozen
class NormalisedFrequency(tw.CountFactor):
    """Normalised frequency: tf / maxtf.

    Origin: Liu et al. 2009; survey eq 12.
    Checked: yes; tested against scikit-learn.
    """

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return c.tf / c.maxtf


@attrs.frozen
class AugmentedFrequency(tw.CountFactor):
    """Augmented frequency: k + (1 − k)·tf / maxtf.

    Origin: SMART a.
    Checked: yes; tested against gensim.
    """

    k: float = attrs.field(default=0.5, validator=share)

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        return self.k + (1 - self.k) * c.tf / c.maxtf


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"ntf": NormalisedFrequency, "aug_tf": AugmentedFrequency}
