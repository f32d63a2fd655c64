import attrs
import numpy as np

import termweight as tw
from termweight_plugins._maths import log_or_zero
from termweight_plugins._parameters import between


@attrs.frozen
class WordLength(tw.TermFactor):
    """Word length: (ln L)^power, L = the term's characters, less combining marks and spaces.

    Origin: the word-length variant of TF-IDF.
    Empty cells: 0 where L ≤ 1.
    Checked: yes; tested against the two values that its paper prints.
    """

    power: float = attrs.field(default=3.0, validator=between(0, 100))

    needs_terms = True

    def score(self, t: tw.Terms) -> tw.FloatArray:
        L = t.letters
        return np.where(L > 1, log_or_zero(L) ** self.power, 0.0)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"wordlen": WordLength}
