"""How far to trust each base model, as learnt from held-out documents.

The held-out documents may be few, or unlike what the classifier will be asked. So the decision
stays a positive mixture of the models, and a class's offset stays a small part of a margin.
"""

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.models.calibration import usual_scale
from termweight.models.logistic import Prior, ScoredDocuments, fit_logistic
from termweight.models.loss_weights import to_effective_size
from termweight.statistics.labels import Labels

# A model whose scores hardly vary is not magnified by more than this.
_MOST_MAGNIFICATION = 4
# The spread of the offsets, in units of an SVM's margin.
_OFFSET_SPREAD = 0.05
# With fewer distinct documents than this, they move the prior's mixture only a little.
_FEW_DOCUMENTS = 20
_MOST_STRAY_LABELS = 0.02
# What the longest text gains over an empty one, in margins, and the length that gains 70% of that.
_LENGTH_BIAS, _LONG_TEXT = 0.2, 3000
# A class of about this many documents has half the bias: its SVM's intercept makes up for the rest.
_DOCUMENTS_TO_HALVE_THE_BIAS = 10


@attrs.frozen(eq=False)
class Stacker:
    """Decision scores are the base models' scores times `weights`, plus `offsets` by class."""

    weights: FloatArray
    offsets: FloatArray

    def combine(self, scores: list[FloatArray] | FloatArray) -> FloatArray:
        total = self.offsets
        for weight, each in zip(self.weights.tolist(), scores, strict=True):
            total = total + weight * each
        return total


def confidence_in(n_documents: float) -> float:
    """From 0 to 1: how far so many distinct documents may lead away from plain TF-IDF."""
    return n_documents**2 / (n_documents**2 + _FEW_DOCUMENTS**2)


def ignoring_strays(by_class: FloatArray, labels: Labels) -> FloatArray:
    """A few classes of one document are likely to be typing errors, so they get the usual value."""
    are_lone = labels.class_sizes == 1
    if labels.is_multilabel or are_lone.sum() >= _MOST_STRAY_LABELS * len(labels):
        return by_class
    return np.where(are_lone, np.average(by_class, weights=labels.class_sizes), by_class)


def length_biases(lengths: Array, labels: Labels) -> FloatArray:
    """How much each class's SVM scores owe to the length of its training texts alone.

    A longer text has more terms in common with any other, about as the square root of its length.
    With few examples, the class with the longest would draw the documents that match none.
    """
    reach, sizes = np.sqrt(lengths / (lengths + _LONG_TEXT)), labels.class_sizes
    excess = labels.membership @ (reach - reach.mean()) / np.maximum(sizes, 1)
    fading = (_DOCUMENTS_TO_HALVE_THE_BIAS + 1) / (_DOCUMENTS_TO_HALVE_THE_BIAS + sizes)
    biases = ignoring_strays(_LENGTH_BIAS * fading * excess, labels)
    return np.asarray(biases - biases.mean())


def fit_stacker(
    held_out: ScoredDocuments,
    spreads: FloatArray,
    shares: FloatArray,
    labels: Labels,
    rates: FloatArray,
    costs: FloatArray,
) -> Stacker:
    """`shares` are the models' expected parts in the mixture, once their `spreads` are equal.

    `rates` are the classes' base rates, and `costs` say how much a document of each counts.
    """
    n_classes, is_multilabel = len(labels.classes), labels.is_multilabel
    if len(shares) == 1:
        return Stacker(np.ones(1), np.zeros(n_classes))
    margin = float(np.median(spreads))
    units = np.maximum(spreads, margin / _MOST_MAGNIFICATION) / margin
    guess = usual_scale(margin, n_classes, is_multilabel) * shares / shares.sum() / units
    confidence = confidence_in(float(held_out.weights.sum()))
    if is_multilabel:
        # Calibration gives the offsets. These only keep the weights from standing in for them.
        prior = Prior(guess, rates, 1, 0.7 * confidence, 1, 0.5, 1)
        return Stacker(fit_logistic(held_out, prior, True)[0], np.zeros(n_classes))
    rates, costs = ignoring_strays(rates, labels), ignoring_strays(costs, labels)
    weights = held_out.weights * (held_out.truth * costs).max(axis=1, initial=0)
    weights *= min(held_out.weights.sum(), to_effective_size(weights).sum()) / (weights.sum() or 1)
    prior = Prior(guess, rates, 1, 0.7 * confidence, 1, confidence, 0, _OFFSET_SPREAD * units)
    weights, offsets = fit_logistic(held_out._replace(weights=weights), prior, False)
    return Stacker(weights, offsets - offsets.mean())
