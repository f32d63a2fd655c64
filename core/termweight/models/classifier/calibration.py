"""From decision scores to probabilities, which fall back on the base rates without evidence."""

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.models.classifier.logistic import sigmoid, softmax

_NUDGE = 1e-9
# The coverage that all but this share of the held-out texts reach is taken as usual.
_UNUSUAL_SHARE = 0.02


@attrs.frozen(eq=False)
class Fallback:
    """What to answer for a text of which the models know little, such as random letters.

    Normalising gives a text's few known terms the weight of a whole document, so its scores look
    like any other's. Its *coverage* shows the difference: the share of its terms that
    are known.

    Attributes
    ----------
    log_odds : each class's, for a text that tells nothing.
    usual_coverage : for each group of models, the coverage that nearly all held-out texts have,
        and at most half their median. A group with 0 is not asked.
    """

    log_odds: FloatArray
    usual_coverage: FloatArray

    @staticmethod
    def fit(log_odds: FloatArray, coverage: FloatArray) -> Fallback:
        """`coverage` has the shape (groups, held-out texts)."""
        known = coverage[:, coverage.any(axis=0)]
        if not known.size:
            return Fallback(log_odds, np.zeros(len(coverage)))
        least, median = np.quantile(known, [_UNUSUAL_SHARE, 0.5], axis=1)
        return Fallback(log_odds, np.minimum(least, median / 2))

    def trust(self, coverage: FloatArray) -> FloatArray:
        """From 0 to 1 for each text: the product of each group's coverage over the usual one."""
        asked = self.usual_coverage > 0
        ratios = np.minimum(coverage[asked] / self.usual_coverage[asked, None], 1)
        # Through their mean, so that a misspelt word keeps the ranking that its characters give.
        mean = ratios.sum(axis=0) / max(1, len(ratios))
        return np.asarray(coverage.any(axis=0) * mean ** len(ratios))


@attrs.frozen(eq=False)
class Calibration:
    """log-odds = scale · score + offsets

    A model of format 2 has no `fallback`, and may add boost · max(0, score − knees).
    """

    scale: float
    offsets: FloatArray
    fallback: Fallback | None = None
    boost: float = 0.0
    knees: FloatArray | None = None

    def probabilities(
        self,
        scores: FloatArray,
        threshold: float | None,
        coverage: FloatArray,
        of_columns: FloatArray | float = 0.0,
    ) -> FloatArray:
        """The nearest to the calibrated ones that make the same decisions as the scores do.

        `threshold` is None if each document has one label. `of_columns` is the part of the scores
        that comes from a frame's numbers and categories, which count whatever the text is.
        """
        link = softmax if threshold is None else sigmoid
        logits = self.scale * scores + self.offsets
        if self.boost and self.knees is not None:
            logits += self.boost * np.maximum(0, scores - self.knees)
        probabilities = link(logits)
        if self.fallback and (trust := self.fallback.trust(coverage)[:, None]).min(initial=1) < 1:
            without_text = link(self.fallback.log_odds[None] + self.scale * of_columns)
            probabilities = trust * probabilities + (1 - trust) * without_text
        if threshold is not None:
            above, below = threshold + _NUDGE * (1 - threshold), threshold * (1 - _NUDGE)
            return np.where(
                scores > 0, np.maximum(probabilities, above), np.minimum(probabilities, below)
            )
        chosen = scores.argmax(axis=1)
        rows = np.flatnonzero(probabilities.argmax(axis=1) != chosen)
        if len(rows):
            probabilities[rows] = _levelled(probabilities[rows], chosen[rows])
        return probabilities

    def scores_without_terms(self, threshold: float | None) -> FloatArray:
        """Those that decide as the fallback's log-odds do."""
        assert self.fallback
        log_odds = self.fallback.log_odds
        cutoff = log_odds.mean() if threshold is None else np.log(threshold / (1 - threshold))
        return np.asarray((log_odds - cutoff) / self.scale)


def _levelled(probabilities: FloatArray, winners: Array) -> FloatArray:
    """Each winner and the classes above it share their total equally, the winner just ahead."""
    cells = np.arange(len(probabilities)), winners
    descending = np.sort(probabilities, axis=1)[:, ::-1]
    means = (probabilities[cells][:, None] + descending.cumsum(axis=1)) / np.arange(
        2, probabilities.shape[1] + 2
    )
    levels = means.max(axis=1)
    probabilities = np.minimum(probabilities, levels[:, None])
    probabilities[cells] = levels + _NUDGE
    levelled: FloatArray = probabilities / probabilities.sum(axis=1, keepdims=True)
    return levelled
