import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import ratio
from termweight_plugins._parameters import positive


@attrs.frozen
class Dirichlet(tw.CountFactor):
    """Dirichlet-smoothed language model: log2(1 + tf·T / (mu·ctf)) + log2(mu / (dl + mu)).

    Origin: Zhai & Lafferty, in Terrier's form.
    Empty cells: 0 where ctf = 0.
    Checked: yes.
    """

    mu: float = attrs.field(default=2500.0, validator=positive)

    signed = True
    reads = ("tokens",)

    def weigh(self, c: tw.Counts) -> tw.FloatArray:
        # The same as one logarithm, which can't overflow: the smoothed rate over the corpus's.
        in_corpus = c.ctf / c.T
        in_document = (c.tf + self.mu * in_corpus) / (c.dl + self.mu)
        return np.where(c.ctf > 0, np.log2(ratio(in_document, in_corpus)), 0.0)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"dirichlet": Dirichlet}
