"""A small logistic model over other models' scores, behind both stacking and calibration.

    logit[k] = Σ weights[m] · scores[m][k] + offsets[k]

Gaussian priors hold it near a first guess, which is all that a handful of documents can support.
"""

from typing import NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.models.lbfgs import minimize

_TOLERANCE = 0.1
_LARGEST_EXPONENT = 30
_NEVER = -1e9


class ScoredDocuments(NamedTuple):
    """Several models' scores of the same documents, and what was true of them.

    Attributes
    ----------
    scores : of shape (models, documents, classes).
    truth : booleans of shape (documents, classes). With one label for each document, a row that
        marks several says that it was one of them.
    possible : like `truth`; False where the document's models never met the class.
    weights : how much each document counts.
    """

    scores: FloatArray
    truth: Array
    possible: Array
    weights: FloatArray

    def take(self, rows: Array) -> ScoredDocuments:
        return ScoredDocuments(self.scores[:, rows], *(each[rows] for each in self[1:]))


@attrs.frozen(eq=False)
class Prior:
    """The first guess, and the standard deviations about it.

    Attributes
    ----------
    weights, scale, own_scale : the guess, and the spread of the logarithm of a factor common to
        all the weights and of each one's own.
    base_rates, share : each class's log-odds, and the spread of the multiple of them in the
        offsets.
    shift, own_offset : the spread of an offset common to all the classes, and of each one's own.
    offset_units : if given, the offsets are multiplied by `offset_units @ weights`. They then
        shrink with the weights, and can't outvote the scores where those tell little.
    """

    weights: FloatArray
    base_rates: FloatArray
    scale: float
    own_scale: float
    share: float
    own_offset: float
    shift: float = 0.0
    offset_units: FloatArray | None = None


def fit_logistic(
    data: ScoredDocuments, prior: Prior, is_multilabel: bool
) -> tuple[FloatArray, FloatArray]:
    """The most probable weights and offsets."""
    loss = NegativeLogPosterior(data, prior, is_multilabel)
    parameters = np.zeros(3 + len(prior.weights) + len(prior.base_rates))
    if len(data.weights):
        parameters = minimize(loss, parameters, _TOLERANCE)
    return loss.unpack(parameters)[:2]


@attrs.frozen(eq=False)
class NegativeLogPosterior:
    """Called with the parameters, in standard deviations, it gives its value and its gradient.

    They are the common scale, the share, the shift, the own scales and the own offsets.
    """

    data: ScoredDocuments
    prior: Prior
    is_multilabel: bool

    def unpack(self, parameters: FloatArray) -> tuple[FloatArray, FloatArray, float]:
        """The weights, the offsets, and the offsets' unit."""
        prior = self.prior
        (scale, share, shift), own_scales, own = np.split(parameters, [3, 3 + len(prior.weights)])
        exponents = prior.scale * scale + prior.own_scale * own_scales
        weights = prior.weights * np.exp(exponents.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        unit = 1.0 if prior.offset_units is None else float((prior.offset_units * weights).sum())
        offsets = prior.share * share * prior.base_rates + prior.shift * shift
        return weights, unit * (offsets + prior.own_offset * own), unit

    def __call__(self, parameters: FloatArray) -> tuple[float, FloatArray]:
        # einsum and not BLAS, whose sums vary with its threads.
        prior, scores = self.prior, self.data.scores
        weights, offsets, unit = self.unpack(parameters)
        logits = np.einsum("m,mik->ik", weights, scores) + offsets
        loss, errors = cross_entropy(logits, self.data, self.is_multilabel)
        by_model, by_class = np.einsum("mik,ik->m", scores, errors), errors.sum(axis=0)
        if prior.offset_units is not None:
            by_model += (by_class * offsets).sum() / unit * prior.offset_units
        by_model *= weights
        by_class *= unit
        share = prior.share * (by_class * prior.base_rates).sum()
        common = [prior.scale * by_model.sum(), share, prior.shift * by_class.sum()]
        gradient = np.concatenate([common, prior.own_scale * by_model, prior.own_offset * by_class])
        return loss + float(np.square(parameters).sum()) / 2, gradient + parameters


def cross_entropy(
    logits: FloatArray, data: ScoredDocuments, is_multilabel: bool
) -> tuple[float, FloatArray]:
    """The weighted loss, and its slope at each logit."""
    if not data.possible.all():
        logits = np.where(data.possible, logits, _NEVER)
    if is_multilabel:
        signs = np.where(data.truth, -1.0, 1.0)
        right = sigmoid(-signs * logits)
        losses, errors = -np.log(right).sum(axis=1), signs * (1 - right)
    else:
        errors = softmax(logits)
        rows, classes = np.divmod(np.flatnonzero(data.truth), logits.shape[1])
        right = errors[rows, classes] + 1e-300
        totals = np.bincount(rows, right, len(logits))
        losses = -np.log(totals)
        errors[rows, classes] -= right / totals[rows]
    errors *= data.weights[:, None]
    return float((losses * data.weights).sum()), errors


# Importing scipy.special for these two would add a tenth to the time of `termweight predict`.
def softmax(logits: FloatArray) -> FloatArray:
    shares: FloatArray = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def sigmoid(logits: FloatArray) -> FloatArray:
    return np.asarray(1 / (1 + np.exp(np.minimum(-logits, 700))))
