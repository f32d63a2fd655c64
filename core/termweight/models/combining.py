"""From the base models' held-out scores to the stacker, the calibration and the threshold."""

from typing import TypedDict

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.models.calibration import Calibration, base_rates, best_threshold, fit_calibration
from termweight.models.classifier import HeldOutScore
from termweight.models.logistic import ScoredDocuments
from termweight.models.loss_weights import LossWeights
from termweight.models.stacking import Stacker, confidence_in, fit_stacker, ignoring_strays
from termweight.models.targets import learnable_classes
from termweight.models.validation import (
    Validation,
    spreads,
    with_misleading_openings,
    with_stand_ins,
)

# Scores that vary less than this tell nothing, and must not be magnified into certainty.
_LEAST_SPREAD = 0.02
# Small classes count a little more than their size, which lifts macro-F1 at no cost in accuracy.
_BALANCE = 0.25
_REACHES = (0.7, 0.4, 0.2)


class Combination(TypedDict):
    stacker: Stacker
    calibration: Calibration
    threshold: float | None
    held_out: HeldOutScore | None


def combine(
    scores: FloatArray,
    shares: FloatArray,
    openings: Array,
    biases: FloatArray,
    validation: Validation,
    weights: LossWeights,
    threshold: float | None,
) -> Combination:
    """`scores` has the shape (models, the scored rows of every split, classes).

    `openings` are the models that read only the start of a document. `biases`, of shape
    (models, classes), are taken off the scores.
    """
    labels = validation.labels
    is_multilabel, totals = labels.is_multilabel, labels.membership @ validation.weights
    repeated, held_out = validation.scored_documents(scores)
    evidence = held_out if is_multilabel else with_stand_ins(held_out)

    def spread_of(seen: ScoredDocuments, unseen: ScoredDocuments) -> FloatArray:
        data = unseen if len(unseen.weights) > 1 else seen
        return np.maximum(spreads(data, is_multilabel), _LEAST_SPREAD)

    by_model = spread_of(repeated, held_out)
    rates = base_rates(totals, validation.weights.sum(), is_multilabel)
    costs = np.maximum(totals, 1e-9) ** -_BALANCE if weights.inside is None else weights.inside
    misled = with_misleading_openings(evidence, openings)
    stacker = fit_stacker(misled, by_model, shares, labels, rates, costs)
    stacker = Stacker(stacker.weights, stacker.combine(-biases))
    repeated, held_out, evidence = (
        data._replace(scores=stacker.combine(data.scores)[None])
        for data in (repeated, held_out, evidence)
    )
    spread = float(spread_of(repeated, held_out)[0])
    calibration = fit_calibration(evidence, repeated, spread, rates, is_multilabel)
    offsets = calibration.offsets + ignoring_strays(weights.log_odds(labels), labels)
    calibration = attrs.evolve(calibration, offsets=offsets)
    decisions = held_out.scores[0]
    # At 0.5, a lone model's decisions are its own, as those of a scikit-learn estimator are.
    if is_multilabel and not (threshold == 0.5 and len(shares) == 1):
        # A handful of documents can't show where to cut better than the SVMs' own boundary.
        is_learnt = threshold is None
        trust = confidence_in(float(held_out.weights.sum())) if is_learnt else 1.0
        threshold = threshold or best_threshold(calibration.logits(decisions), held_out)
        cutoffs, learnt = np.zeros(len(totals)), learnable_classes(labels)
        cutoffs[learnt] = trust * calibration.scores_at(threshold)[learnt]
        if is_learnt and repeated.truth.any():
            cutoffs = _clipped(cutoffs, held_out, repeated)
        scale, decisions = calibration.scale, decisions - cutoffs
        stacker = Stacker(scale * stacker.weights, scale * (stacker.offsets - cutoffs))
        calibration = calibration.of_shifted(scale, cutoffs)
    score = (_micro_f1 if is_multilabel else _accuracy)(decisions, held_out)
    return Combination(
        stacker=stacker, calibration=calibration, threshold=threshold, held_out=score
    )


def _clipped(
    cutoffs: FloatArray, held_out: ScoredDocuments, repeated: ScoredDocuments
) -> FloatArray:
    """Held within the margin, if that gains more on recurring texts than it loses on new ones.

    Where new texts can't be told apart, the best cutoffs ignore the scores altogether.
    """
    both = ScoredDocuments(
        np.hstack([held_out.scores, repeated.scores]),
        *(np.concatenate(pair) for pair in zip(held_out[1:], repeated[1:], strict=True)),
    )
    margin = float(np.median(np.abs(repeated.scores)))
    choices = [cutoffs, *(cutoffs.clip(-reach * margin, reach * margin) for reach in _REACHES)]
    return max(choices, key=lambda each: _f1(both.scores[0] > each, both))


def _accuracy(scores: FloatArray, data: ScoredDocuments) -> HeldOutScore | None:
    """A document whose class was held out whole is wrong. None if all are such."""
    weights = data.weights
    if not (data.truth & data.possible)[weights > 0].any():
        return None
    chosen = np.where(data.possible, scores, -np.inf).argmax(axis=1)
    accuracy = np.average(data.truth[np.arange(len(chosen)), chosen], weights=weights)
    return HeldOutScore("accuracy", float(accuracy), max(1, round(weights.sum())))


def _micro_f1(scores: FloatArray, data: ScoredDocuments) -> HeldOutScore | None:
    if not data.truth.any():
        return None
    return HeldOutScore("micro_f1", _f1(scores > 0, data), max(1, round(data.weights.sum())))


def _f1(given: Array, data: ScoredDocuments) -> float:
    cells = given & data.truth, given, data.truth
    right, *sizes = ((each.sum(axis=1) * data.weights).sum() for each in cells)
    return float(2 * right / (sum(sizes) or 1))
