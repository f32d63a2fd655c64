"""A small logistic model over other models' scores, behind both stacking and calibration.

    logit[k] = Σ weights[m] · scores[m][k] + offsets[k]

Gaussian priors hold it near a first guess, which is all that a handful of documents can support.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray

_TOLERANCE = 0.1
_LARGEST_EXPONENT = 30
_NEVER = -1e9
# Before any evidence, the log-odds vary this much between a document's classes.
_PRIOR_SPREAD = 0.5
# The priors' standard deviations: of the logarithm of a factor that all the weights share, and of
# each one's own offset or factor. Those of the offsets that follow the base rates are 1.
_COMMON_DEVIATION, _OWN_DEVIATION = 1.5, 0.5
_MEMORY, _MOST_STEPS, _MOST_HALVINGS = 12, 60, 20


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


def fit_logistic(
    data: ScoredDocuments, guess: FloatArray, base_rates: FloatArray, is_multilabel: bool
) -> tuple[FloatArray, FloatArray]:
    """The most probable weights and offsets. The weights `guess` give scores that vary by 1."""
    loss = NegativeLogPosterior(data, _PRIOR_SPREAD * guess, base_rates, is_multilabel)
    parameters = np.zeros(3 + len(guess) + len(base_rates))
    return loss.unpack(minimize(loss, parameters, _TOLERANCE) if data.weights.any() else parameters)


@attrs.frozen(eq=False)
class NegativeLogPosterior:
    """Called with the parameters, in standard deviations, it gives its value and its gradient.

    They are the weights' common factor, the multiple of the base rates in the offsets, a shift of
    all the offsets, each weight's own factor, and each class's own offset.
    """

    data: ScoredDocuments
    guess: FloatArray
    base_rates: FloatArray
    is_multilabel: bool

    def unpack(self, parameters: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The weights and the offsets."""
        (common, multiple, shift), factors, own = np.split(parameters, [3, 3 + len(self.guess)])
        exponents = _COMMON_DEVIATION * common + _OWN_DEVIATION * factors
        weights = self.guess * np.exp(exponents.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        return weights, multiple * self.base_rates + shift + self._offset_deviation * own

    @property
    def _offset_deviation(self) -> float:
        """A softmax takes from one class what it gives to another, which doubles the effect."""
        return _OWN_DEVIATION if self.is_multilabel else _OWN_DEVIATION / 2

    def __call__(self, parameters: FloatArray) -> tuple[float, FloatArray]:
        # einsum and not BLAS, whose sums vary with its threads.
        scores, (weights, offsets) = self.data.scores, self.unpack(parameters)
        logits = np.einsum("m,mik->ik", weights, scores) + offsets
        loss, errors = cross_entropy(logits, self.data, self.is_multilabel)
        by_model, by_class = weights * np.einsum("mik,ik->m", scores, errors), errors.sum(axis=0)
        multiple = (by_class * self.base_rates).sum()
        shared = [_COMMON_DEVIATION * by_model.sum(), multiple, by_class.sum()]
        own = _OWN_DEVIATION * by_model, self._offset_deviation * by_class
        gradient = np.concatenate([shared, *own])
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


def minimize(
    function: Callable[[FloatArray], tuple[float, FloatArray]], x: FloatArray, tolerance: float
) -> FloatArray:
    """L-BFGS (Nocedal 1980), until three steps gain less than `tolerance`.

    `function` gives a value and a gradient. SciPy's would add 0.2 s of imports to `train`.
    """
    value, gradient = function(x)
    history: deque[tuple[FloatArray, FloatArray]] = deque(maxlen=_MEMORY)
    values = [value]
    for _ in range(_MOST_STEPS):
        step = -_times_inverse_hessian(gradient, history)
        step /= max(1, np.abs(step).max())
        for _ in range(_MOST_HALVINGS):
            value, next_gradient = function(x + step)
            if value <= values[-1] + 1e-4 * _dot(gradient, step):
                break
            step /= 2
        else:
            break
        if _dot(step, next_gradient - gradient) > 0:
            history.append((step, next_gradient - gradient))
        x, gradient = x + step, next_gradient
        values.append(value)
        if len(values) > 3 and values[-4] - value < tolerance:
            break
    return x


def _times_inverse_hessian(
    vector: FloatArray, history: deque[tuple[FloatArray, FloatArray]]
) -> FloatArray:
    multiples = []
    for step, change in reversed(history):
        multiples.append(_dot(step, vector) / _dot(step, change))
        vector = vector - multiples[-1] * change
    if history:
        step, change = history[-1]
        vector = vector * _dot(step, change) / _dot(change, change)
    for step, change in history:
        vector = vector + (multiples.pop() - _dot(change, vector) / _dot(step, change)) * step
    return vector


def _dot(one: FloatArray, other: FloatArray) -> float:
    return float(np.einsum("i,i", one, other))
