"""Choosing the training documents whose scores teach the stacker and the calibration."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.fitting.counted import CountedCorpus
from termweight.holdout.duplicates import duplicate_groups, merged_groups
from termweight.holdout.folds import assign_folds
from termweight.models.classifier.inputs import Inputs
from termweight.models.classifier.logistic import ScoredDocuments
from termweight.models.linear.loss_weights import to_effective_size
from termweight.models.linear.targets import ClassSizes, learnable_classes
from termweight.statistics.labels import Labels

N_FOLDS = 5
# A few weights are learnt from them, so more folds than give this many would only cost time.
_ENOUGH_DOCUMENTS, _ENOUGH_TO_CALIBRATE = 2000, 1000
MOST_DOCUMENTS, _MOST_SCORES = 5000, 2_000_000
# A text with more copies than this is a stock phrase, whose rows are separate cases.
_MOST_COPIES_OF_A_RECORD = 10


class HeldOutSplit(NamedTuple):
    """The rows that train (None for all), and the rows that are scored.

    The models of the one that `is_final` are kept. `labels` are those of the rows that train, where
    self-training has given some of them theirs.
    """

    train: Array | None
    scored: Array
    is_final: bool = False
    labels: Labels | None = None


@attrs.frozen(eq=False)
class Validation:
    """Near-duplicates are held out together, or a model would be trusted for what it memorised.

    Attributes
    ----------
    splits : the first trains on everything, and the others score held-out documents. If none can
        be held out, the first scores some of its own, which show only how far the scores vary.
    groups : each row's group of near-duplicates that agree in their numbers and categories too.
    weights : each row's weight.
    """

    splits: tuple[HeldOutSplit, ...]
    labels: Labels
    groups: Array
    weights: FloatArray

    @staticmethod
    def from_groups(
        labels: Labels,
        by_text: Array,
        groups: Array,
        weights: FloatArray,
        pos_label: object,
        seed: int,
        only_calibrates: bool,
    ) -> Validation:
        most = min(MOST_DOCUMENTS, math.ceil(_MOST_SCORES / len(labels.classes)))
        enough = (
            _ENOUGH_TO_CALIBRATE
            if only_calibrates and not labels.is_multilabel
            else _ENOUGH_DOCUMENTS
        )
        shuffled = np.random.default_rng(seed).permutation(len(labels))
        n_folds = max(N_FOLDS, math.ceil((groups.max() + 1) / most))
        folds, splits, n_scored = assign_folds(labels, by_text, n_folds, seed), [], 0
        for fold in range(n_folds):
            train = np.flatnonzero(folds != fold)
            if 0 < len(train) < len(labels) and can_train(labels.take(train), labels, pos_label):
                scored = np.sort(shuffled[folds[shuffled] == fold][:most])
                splits.append(HeldOutSplit(train, scored))
                n_scored += len(np.unique(groups[scored]))
            if n_scored >= min(enough, most / 2):
                break
        whole = HeldOutSplit(None, np.sort(shuffled[: 0 if splits else most]), is_final=True)
        return Validation((whole, *splits), labels, groups, to_effective_size(weights))

    @property
    def rows(self) -> Array:
        """The scored rows of every split."""
        return np.concatenate([split.scored for split in self.splits])

    def scored_documents(self, scores: FloatArray) -> ScoredDocuments:
        """From the models' scores of `rows`."""
        rows, possible = self.rows, np.isfinite(scores).all(axis=0)
        truth = self.labels.take(rows).membership.T.toarray()
        # Copies are no further evidence of how a model does on new text, so a group counts once.
        copies = np.bincount(self.groups[rows])[self.groups[rows]]
        weights = self.weights[rows] / copies * (len(self.splits) > 1)
        return ScoredDocuments(np.where(possible, scores, 0), truth, possible, weights)


def text_groups(inputs: Inputs, counted: CountedCorpus, labels: Labels) -> Array:
    """Each row's group of near-duplicates, numbered from 0, in the whole text or in a column."""
    groups = duplicate_groups(inputs.documents, counted, labels)
    for texts in sorted(inputs.texts.values(), key=lambda each: -sum(map(len, each))):
        merged = merged_groups(groups, duplicate_groups(texts, None, labels))
        # Stock subjects, which chain most rows together, are not what a model would memorise.
        if 2 * merged.max() >= groups.max():
            groups = merged
    return groups


def record_groups(inputs: Inputs, groups: Array) -> Array:
    """The groups of the text. Those of stock phrases are divided by the rows' other columns."""
    if inputs.numbers is None and not inputs.categories:
        return groups
    numbers = [] if inputs.numbers is None else [np.nansum(inputs.numbers, axis=1)]
    records = np.column_stack([groups, *inputs.categories, *numbers])
    records[np.bincount(groups)[groups] <= _MOST_COPIES_OF_A_RECORD, 1:] = 0
    return np.unique(records, axis=0, return_inverse=True)[1].ravel()


def significance(data: ScoredDocuments) -> FloatArray:
    """For each model, the t statistic of the covariance of its scores with the true classes."""
    weights, total = data.weights, data.weights.sum()
    if total <= 1:
        return np.zeros(len(data.scores))
    truth = data.truth - np.average(data.truth, axis=0, weights=weights)
    means = np.average(data.scores, axis=1, weights=weights)
    products = np.einsum("mik,ik->mi", data.scores - means[:, None], truth)
    mean = np.average(products, axis=1, weights=weights)
    variance = np.average(np.square(products - mean[:, None]), axis=1, weights=weights)
    return np.asarray(mean * np.sqrt((total - 1) / (variance + np.square(mean) / total + 1e-300)))


def can_train(train: ClassSizes, everything: ClassSizes, pos_label: object) -> bool:
    learnt = [train.classes[k] for k in learnable_classes(train)]
    is_enough = len(learnt) >= min(2, len(learnable_classes(everything)))
    return is_enough and (pos_label is None or pos_label in learnt)
