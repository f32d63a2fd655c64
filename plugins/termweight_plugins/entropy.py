import math

import attrs
import numpy as np

import termweight as tw


@attrs.frozen
class Entropy(tw.TermFactor):
    """Entropy weight: 1 + Σ p·ln p / ln(N + 1) over documents, p = tf / ctf.

    Origin: gensim's log-entropy model.
    Checked: yes; tested against gensim.
    """

    reads = ("tokens", "tf_log_tf")

    def score(self, t: tw.Terms) -> tw.FloatArray:
        # Σ p·ln p, written with sums that can be merged across batches.
        sum_p_ln_p = t.tf_log_tf / t.ctf - np.log(t.ctf)
        return 1 + sum_p_ln_p / math.log(t.N + 1)


@tw.hookimpl
def termweight_factors() -> dict[str, type]:
    return {"entropy": Entropy}
