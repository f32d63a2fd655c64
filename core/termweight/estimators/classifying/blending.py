"""From members' scores to log-odds: a logistic model fitted on held-out documents.

    logit[k] = Σ weights[m] · scores[m][k] + offsets[k]

With one member this is calibration, and with several it is stacking too. Gaussian priors hold
it near a plain sum of the scores, which is all that a handful of documents can support.
"""

from __future__ import annotations

import attrs
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from termweight._support.arrays import Array, FloatArray
from termweight.estimators.classifying.targets import Targets, class_sizes, decide
from termweight.statistics.labels import Labels

# Log-odds per unit of an SVM's margin, before any evidence.
_USUAL_SCALE = 3.0
# The prior's standard deviation for a class's own offset. For the other parameters it is 1.
_OFFSET_SPREAD = 0.5
_MOST_STEPS = 100
_NUDGE = 1e-9


@attrs.frozen(eq=False)
class Blend:
    """A weight above 0 for each member, and an offset for each class."""

    weights: FloatArray
    offsets: FloatArray

    @staticmethod
    def neutral(n_classes: int) -> Blend:
        """Leaves one member's scores as they are."""
        return Blend(np.ones(1), np.zeros(n_classes))

    @staticmethod
    def fit(scores: FloatArray, rows: Array, labels: Labels) -> Blend:
        """`scores`, of shape (members, rows, classes), are those of the held-out `rows`."""
        targets, sizes = Targets.of(labels), class_sizes(labels)
        truth = labels.take(rows).membership.T.toarray()
        if targets.exclusive:
            base_rates = np.log(sizes) - np.log(sizes).mean()
            seen = np.flatnonzero(truth.any(axis=0))
        else:
            base_rates = np.log((sizes + 0.5) / (len(labels) - sizes + 0.5))
            seen = targets.learnt
        loss = _Loss.of(scores[:, :, seen], truth[:, seen], base_rates[seen], targets.exclusive)
        parameters = np.zeros(3 + len(scores) + len(seen))
        if len(rows):
            # TNC calls no BLAS, so it gives the same bits in any process.
            options = {"maxfun": _MOST_STEPS, "ftol": 1e-2}
            parameters = minimize(loss, parameters, jac=True, method="TNC", options=options).x
        offsets = base_rates * parameters[1] if targets.exclusive else base_rates.copy()
        weights, offsets[seen] = loss.unpack(parameters)
        return Blend(weights, targets.widen(offsets[None])[0] if targets.is_binary else offsets)

    def logits(self, scores: list[FloatArray]) -> FloatArray:
        total = self.offsets
        for weight, each in zip(self.weights.tolist(), scores, strict=True):
            total = total + weight * each
        return total


@attrs.frozen(eq=False)
class _Loss:
    """The negative log posterior and its gradient.

    The parameters are the log of a common scale, the share of the base rates, a common offset,
    the log of each member's own scale, and each class's own offset. Scores that tell nothing
    send the scale to 0 and the share to 1, which leaves the base rates.
    """

    scores: FloatArray
    truth: FloatArray
    base_rates: FloatArray
    exclusive: bool
    usual_weights: FloatArray

    @staticmethod
    def of(scores: FloatArray, truth: Array, base_rates: FloatArray, exclusive: bool) -> _Loss:
        # Scores far wider than an SVM's, as naive Bayes gives, start from a smaller weight.
        spreads = np.ones(len(scores))
        if truth.size:
            centred = scores - scores.mean(axis=2, keepdims=True) if exclusive else scores
            spreads = np.maximum(1, np.sqrt(np.square(centred).mean(axis=(1, 2))))
        usual = _USUAL_SCALE / len(scores) / spreads
        scores, truth = np.ascontiguousarray(scores), np.ascontiguousarray(truth, np.float64)
        return _Loss(scores, truth, base_rates, exclusive, usual)

    def unpack(self, parameters: FloatArray) -> tuple[FloatArray, FloatArray]:
        (scale, share, shift), own_scales, own_offsets = np.split(
            parameters, [3, 3 + len(self.scores)]
        )
        weights = self.usual_weights * np.exp(np.minimum(scale + own_scales, 50))
        return weights, share * self.base_rates + shift + _OFFSET_SPREAD * own_offsets

    def __call__(self, parameters: FloatArray) -> tuple[float, FloatArray]:
        # einsum and not BLAS, whose sums vary with its threads.
        weights, offsets = self.unpack(parameters)
        logits = np.einsum("m,mik->ik", weights, self.scores) + offsets
        if self.exclusive:
            errors, log_totals = _softmax(logits)
        else:
            errors, log_totals = expit(logits), np.logaddexp(0, logits)
        loss = log_totals.sum() - np.einsum("ik,ik", logits, self.truth)
        errors -= self.truth
        by_member = weights * np.einsum("mik,ik->m", self.scores, errors)
        by_class = errors.sum(axis=0)
        common = [by_member.sum(), (by_class * self.base_rates).sum(), by_class.sum()]
        gradient = np.concatenate([common, by_member, _OFFSET_SPREAD * by_class])
        return float(loss + np.square(parameters).sum() / 2), gradient + parameters


def _softmax(logits: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each row's shares, and the log of what they were divided by."""
    largest = logits.max(axis=1, keepdims=True)
    shares = np.exp(logits - largest)
    totals = shares.sum(axis=1, keepdims=True)
    shares /= totals
    return shares, np.log(totals) + largest


def probabilities(logits: FloatArray, scores: FloatArray, exclusive: bool) -> FloatArray:
    """The probabilities nearest to those of `logits` that make the same decisions as `scores`."""
    chosen = decide(scores, exclusive)
    if not exclusive:
        shares: FloatArray = expit(logits)
        return np.where(chosen, np.maximum(shares, 0.5 + _NUDGE), np.minimum(shares, 0.5 - _NUDGE))
    shares = _softmax(logits)[0]
    rows = np.flatnonzero(shares.argmax(axis=1) != chosen)
    if len(rows):
        shares[rows] = _levelled(shares[rows], chosen[rows])
    return shares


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
