"""From decision scores to probabilities, and from a probability to a threshold on the scores."""

import math

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.models.logistic import (
    Prior,
    ScoredDocuments,
    cross_entropy,
    fit_logistic,
    sigmoid,
    softmax,
)

_NUDGE = 1e-9
# Log-odds for each unit of an SVM's margin, with several labels, before any evidence.
_MULTILABEL_SCALE = 3.0
# Of new documents, this share score below the knee.
_BELOW_THE_KNEE = 0.97
# The log-odds that a typical repeated document may gain.
_BOOSTS = (0, 0.5, 1, 2, 3, 4, 6, 9, 14)
# So many held-out labels weigh as much as the threshold of 0.5 does.
_LABELS_TO_MOVE_THE_THRESHOLD = 20


@attrs.frozen(eq=False)
class Calibration:
    """logit = scale · score + offsets + boost · max(0, score − knees)

    A document that repeats a training document scores higher than new ones do, and is more often
    right. Where the training set repeats itself, the last term says by how much.
    """

    scale: float
    offsets: FloatArray
    boost: float
    knees: FloatArray

    def logits(self, scores: FloatArray) -> FloatArray:
        logits = self.scale * scores + self.offsets
        return logits + self.boost * np.maximum(0, scores - self.knees) if self.boost else logits

    def scores_at(self, probability: float) -> FloatArray:
        """Each label's score at which it has this probability."""
        straight = (math.log(probability / (1 - probability)) - self.offsets) / self.scale
        bent = self.knees + (straight - self.knees) * self.scale / (self.scale + self.boost)
        return np.minimum(straight, bent)

    def of_shifted(self, factor: float, shifts: FloatArray) -> Calibration:
        """The same probabilities, from `factor * (score - shifts)`."""
        offsets, knees = self.offsets + self.scale * shifts, factor * (self.knees - shifts)
        return Calibration(self.scale / factor, offsets, self.boost / factor, knees)

    def probabilities(self, scores: FloatArray, threshold: float | None) -> FloatArray:
        """The nearest to the calibrated ones that make the same decisions as the scores do.

        `threshold` is None if each document has one label.
        """
        if threshold is not None:
            shares = sigmoid(self.logits(scores))
            above, below = threshold + _NUDGE * (1 - threshold), threshold * (1 - _NUDGE)
            return np.where(scores > 0, np.maximum(shares, above), np.minimum(shares, below))
        shares, chosen = softmax(self.logits(scores)), scores.argmax(axis=1)
        rows = np.flatnonzero(shares.argmax(axis=1) != chosen)
        if len(rows):
            shares[rows] = _levelled(shares[rows], chosen[rows])
        return shares


def base_rates(class_totals: FloatArray, total: float, is_multilabel: bool) -> FloatArray:
    if is_multilabel:
        return np.log((class_totals + 0.5) / (np.maximum(total - class_totals, 0) + 0.5))
    logs = np.log(np.maximum(class_totals, 0.1))
    return np.asarray(logs - logs.mean())


def usual_scale(spread: float, n_classes: int, is_multilabel: bool) -> float:
    """Log-odds for each unit of a score that has this spread on new documents.

    With one label, the rule is what fitted best on corpora with one or two examples of a class.
    """
    if is_multilabel:
        return _MULTILABEL_SCALE / max(1, spread)
    return 0.16 * math.log(n_classes) / spread


def fit_calibration(
    held_out: ScoredDocuments,
    repeated: ScoredDocuments,
    spread: float,
    rates: FloatArray,
    is_multilabel: bool,
) -> Calibration:
    """Both sets hold the decision scores alone. Those of `repeated` are of training documents."""
    guess = np.array([usual_scale(spread, len(rates), is_multilabel)])
    prior = Prior(guess, rates, 1.5, 0, 1, 0.5 if is_multilabel else 0.25, float(is_multilabel))
    (scale,), offsets = fit_logistic(held_out, prior, is_multilabel)
    plain = Calibration(float(scale), offsets, 0.0, np.zeros(len(rates)))
    if not (len(held_out.weights) and len(repeated.weights)):
        return plain
    highest = np.where(held_out.possible, held_out.scores[0], -np.inf).max(axis=1)
    knee = np.quantile(highest, _BELOW_THE_KNEE)
    lead = float(np.median(repeated.scores[0].max(axis=1)) - knee)
    if not lead > 0:
        return plain

    def loss(calibration: Calibration) -> float:
        return sum(
            cross_entropy(calibration.logits(data.scores[0]), data, is_multilabel)[0]
            for data in (held_out, repeated)
        )

    knees = np.full(len(rates), knee)
    return min((attrs.evolve(plain, boost=each / lead, knees=knees) for each in _BOOSTS), key=loss)


def best_threshold(logits: FloatArray, held_out: ScoredDocuments) -> float:
    """The probability from which to give a label, for the highest micro-F1."""
    weights = np.broadcast_to(held_out.weights[:, None], logits.shape)
    n_labels = float(weights[held_out.truth].sum())
    if not n_labels:
        return 0.5
    order = np.argsort(-logits, axis=None, kind="stable")
    given = weights.ravel()[order]
    f1 = 2 * (given * held_out.truth.ravel()[order]).cumsum() / (given.cumsum() + n_labels)
    # The middle of the plateau is steadier than its highest point.
    plateau = order[f1 >= 0.995 * f1.max()]
    best = float(np.median(sigmoid(logits.ravel()[plateau])))
    return 0.5 + (best - 0.5) * n_labels / (n_labels + _LABELS_TO_MOVE_THE_THRESHOLD)


def _levelled(shares: FloatArray, winners: Array) -> FloatArray:
    """Each winner and the classes above it share their total equally, the winner just ahead."""
    cells = np.arange(len(shares)), winners
    descending = np.sort(shares, axis=1)[:, ::-1]
    means = (shares[cells][:, None] + descending.cumsum(axis=1)) / np.arange(2, shares.shape[1] + 2)
    levels = means.max(axis=1)
    shares = np.minimum(shares, levels[:, None])
    shares[cells] = levels + _NUDGE
    levelled: FloatArray = shares / shares.sum(axis=1, keepdims=True)
    return levelled
