"""From the base models' held-out scores to the stacker, the calibration and the threshold.

One logistic model is fitted: a positive weight for each base model and an offset for each class,
shrunk towards a prior. Its log-odds are the calibration. The decision scores are the same mixture,
with weights that add up to 1 and offsets that stay within a part of an SVM's margin.
"""

from typing import NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import FloatArray
from termweight.models.classifier.abstaining import PrecisionCurve
from termweight.models.classifier.calibration import Calibration, Fallback
from termweight.models.classifier.logistic import ScoredDocuments, fit_logistic, sigmoid
from termweight.models.linear.loss_weights import LossWeights, to_effective_size
from termweight.models.linear.targets import ClassTotals, learnable_classes

# Scores that vary less than this tell nothing, and must not be magnified into certainty.
_LEAST_SPREAD = 0.02
# Larger offsets could outvote the scores of a text that the models have been trained on.
_LARGEST_OFFSET = 0.4
# Decisions discount the base rates by this power (Menon et al. 2021), which lifts macro-F1.
_BALANCE = 0.25
# Classes of one document are taken for typing errors while they hold less than this share.
_MOST_STRAY_LABELS = 0.02
# So many held-out labels weigh as much as the threshold of 0.5 does.
_LABELS_TO_MOVE_THE_THRESHOLD = 20


class HeldOutScore(NamedTuple):
    """How the classifier did on training documents that were held out from it.

    Attributes
    ----------
    metric : "accuracy", or "micro_f1" for several labels.
    value : the score, from 0 to 1.
    n_documents : how many distinct documents it was measured on.
    """

    metric: str
    value: float
    n_documents: int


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


class HeldOut(NamedTuple):
    """The base models' scores, the last `n_columns` being column models'; each group's coverage."""

    documents: ScoredDocuments
    coverage: FloatArray
    n_columns: int = 0


class Stacking(NamedTuple):
    """`threshold` is the probability from which one of several labels is given; otherwise None.

    `answers` are the held-out documents, with their probabilities as the scores of one model.
    """

    stacker: Stacker
    calibration: Calibration
    threshold: float | None
    held_out: HeldOutScore | None
    precision_curve: PrecisionCurve | None
    answers: ScoredDocuments


def stack(
    evidence: HeldOut,
    shares: FloatArray,
    labels: ClassTotals,
    weights: LossWeights,
    threshold: float | None,
    class_shift: FloatArray | float = 0.0,
) -> Stacking:
    """`shares` are the models' expected parts in the mixture, once their scores vary alike.

    `labels` and `weights` describe the training documents. `class_shift` is added to
    the log-odds.
    """
    held_out = evidence.documents
    is_multilabel, totals, total = labels.is_multilabel, labels.documents[:-1], labels.documents[-1]
    rates = _log_odds((totals + 0.5) / (total + 1), is_multilabel)
    guess = shares / shares.sum() / np.maximum(_spreads(held_out, is_multilabel), _LEAST_SPREAD)
    teaching = held_out if is_multilabel else _with_stand_ins(held_out)
    by_model, by_class = fit_logistic(teaching, guess, rates, is_multilabel)
    scale, class_weights = float(by_model.sum()), _ignoring_strays(weights.log_odds(labels), labels)
    by_class, offsets = by_class + class_weights, np.zeros(len(totals))
    mixed = Stacker(by_model / scale, offsets).combine(held_out.scores)

    # A lone model keeps its own decisions, as a scikit-learn estimator would make them.
    if is_multilabel and not (threshold == 0.5 and len(shares) == 1):
        # A learnt threshold only adds labels, unless class weights make the models give too many.
        least = 0 if threshold is None and weights.inside is None else -np.inf
        threshold = threshold or _best_threshold(sigmoid(scale * mixed + by_class), held_out)
        learnt, excess = learnable_classes(labels), by_class - np.log(threshold / (1 - threshold))
        offsets[learnt] = np.maximum(excess[learnt] / scale, least)
    elif len(shares) > 1:
        # Class weights state the balance that the user wants.
        balance, limit = (_BALANCE, _LARGEST_OFFSET) if weights.inside is None else (0, np.inf)
        offsets = _ignoring_strays(by_class - balance * rates, labels) / scale
        offsets = (offsets - np.average(offsets, weights=totals)).clip(-limit, limit)
        offsets -= offsets.mean()

    # Blank training texts show what a text without terms means. The base rates smooth them.
    smoothing = len(totals)
    usual = smoothing * (totals + 0.5) / (total + 1)
    without_terms = (labels.blanks[:-1] + usual) / (labels.blanks[-1] + smoothing)
    without_terms = _log_odds(without_terms, is_multilabel) + class_weights + class_shift
    fallback = Fallback.fit(without_terms, evidence.coverage)
    calibration = Calibration(scale, by_class - scale * offsets, fallback)
    stacker = Stacker(by_model / scale, offsets + class_shift / scale)
    if np.any(class_shift):
        in_use = held_out.weights * (held_out.truth @ np.exp(class_shift))
        in_use *= to_effective_size(in_use).sum() / in_use.sum()
        held_out = held_out._replace(weights=in_use)
    return Stacking(
        stacker,
        calibration,
        threshold,
        *_assess(stacker, calibration, threshold, evidence._replace(documents=held_out)),
    )


def _assess(
    stacker: Stacker, calibration: Calibration, threshold: float | None, evidence: HeldOut
) -> tuple[HeldOutScore | None, PrecisionCurve | None, ScoredDocuments]:
    """How the finished classifier answers the held-out documents."""
    data, first = evidence.documents, len(stacker.weights) - evidence.n_columns
    scores = np.where(data.possible, stacker.combine(data.scores), -np.inf)
    of_columns = np.einsum("m,mik->ik", stacker.weights[first:], data.scores[first:])
    if first > 1:  # as `ClassifierState` scores a text without terms
        usual = calibration.scores_without_terms(threshold) + of_columns
        scores = np.where(evidence.coverage.any(axis=0)[:, None], scores, usual)
    probabilities = calibration.probabilities(scores, threshold, evidence.coverage, of_columns)
    is_right = data.truth[np.arange(len(scores)), probabilities.argmax(axis=1)]
    curve = PrecisionCurve.fit(probabilities.max(axis=1), is_right, data.weights)
    score = (_accuracy if threshold is None else _micro_f1)(scores, data)
    return score, curve, data._replace(scores=probabilities[None])


def _log_odds(shares: FloatArray, is_multilabel: bool) -> FloatArray:
    logs: FloatArray = np.log(shares)
    return logs - (np.log1p(-shares) if is_multilabel else logs.mean())


def _spreads(data: ScoredDocuments, is_multilabel: bool) -> FloatArray:
    """How much each model's scores vary: between a document's classes, or a label's documents."""
    axis, possible = (1 if is_multilabel else 2), data.possible[None]
    sizes = np.maximum(possible.sum(axis=axis, keepdims=True), 1)
    means = (data.scores * possible).sum(axis=axis, keepdims=True) / sizes
    squares = np.square((data.scores - means) * possible).sum(axis=(1, 2))
    return np.asarray(np.sqrt(squares / max(1, possible.sum())))


def _with_stand_ins(held_out: ScoredDocuments) -> ScoredDocuments:
    """A document whose class was held out whole is counted for the other classes that can be.

    Otherwise no held-out document would belong to the smallest classes, and the rest would seem
    certain.
    """
    truth = held_out.truth & held_out.possible
    truth[~truth.any(axis=1)] = ~held_out.possible.all(axis=0)
    truth &= held_out.possible
    return held_out._replace(truth=truth).take(np.flatnonzero(truth.any(axis=1)))


def _ignoring_strays(by_class: FloatArray, labels: ClassTotals) -> FloatArray:
    """A class that is likely to be a typing error gets the usual value, and so no advantage."""
    are_lone = labels.class_sizes == 1
    if labels.is_multilabel or are_lone.sum() >= _MOST_STRAY_LABELS * len(labels):
        return by_class
    return np.where(are_lone, np.average(by_class, weights=labels.class_sizes), by_class)


def _best_threshold(probabilities: FloatArray, held_out: ScoredDocuments) -> float:
    """The probability from which to give a label, for the highest micro-F1."""
    weights = held_out.weights[:, None] * held_out.possible
    n_labels = float(weights[held_out.truth].sum())
    if not n_labels:
        return 0.5
    order = np.argsort(-probabilities, axis=None, kind="stable")
    given = weights.ravel()[order]
    f1 = 2 * (given * held_out.truth.ravel()[order]).cumsum() / (given.cumsum() + n_labels)
    last = f1.argmax()
    best = float(probabilities.ravel()[order[last : last + 2]].mean())
    return 0.5 + (best - 0.5) * n_labels / (n_labels + _LABELS_TO_MOVE_THE_THRESHOLD)


def _accuracy(scores: FloatArray, data: ScoredDocuments) -> HeldOutScore | None:
    """A document whose class was held out whole is wrong. None if all are such."""
    weights = data.weights
    if not (data.truth & data.possible)[weights > 0].any():
        return None
    chosen = scores.argmax(axis=1)
    accuracy = np.average(data.truth[np.arange(len(chosen)), chosen], weights=weights)
    return HeldOutScore("accuracy", float(accuracy), max(1, round(weights.sum())))


def _micro_f1(scores: FloatArray, data: ScoredDocuments) -> HeldOutScore | None:
    if not data.truth[data.weights > 0].any():
        return None
    cells = (scores > 0) & data.truth, scores > 0, data.truth
    right, *sizes = ((each.sum(axis=1) * data.weights).sum() for each in cells)
    return HeldOutScore(
        "micro_f1", float(2 * right / sum(sizes)), max(1, round(data.weights.sum()))
    )
