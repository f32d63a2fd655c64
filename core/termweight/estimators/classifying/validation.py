"""Choosing the training documents to hold out, in turn, for blending and calibration."""

import math

import numpy as np

from termweight._support.arrays import Array
from termweight.estimators.classifying.targets import class_numbers, class_sizes
from termweight.statistics.labels import Labels

_FOLDS = 5
# A few weights are learnt from them, so more folds than give this many would only cost time.
_ENOUGH_DOCUMENTS = 2000
_MOST_DOCUMENTS = 5000
_MOST_SCORES = 2_000_000


def held_out_folds(labels: Labels, seed: int) -> list[Array]:
    """Disjoint sets of rows. Single labels are stratified, and no class is ever held out whole."""
    rows = np.random.default_rng(seed).permutation(len(labels))
    folds = np.arange(len(rows)) % _FOLDS
    if labels.form == "single":
        numbers = class_numbers(labels)[rows]
        # Classes are dealt in the order that they turn up, so their names don't matter.
        _, first_seen, places = np.unique(numbers, return_index=True, return_inverse=True)
        folds[np.argsort(first_seen[places], kind="stable")] = folds.copy()
        folds[class_sizes(labels)[numbers] == 1] = -1
    most = min(_MOST_DOCUMENTS, math.ceil(_MOST_SCORES / len(labels.classes)))
    chosen: list[Array] = []
    for fold in np.unique(folds[folds >= 0]):
        chosen.append(np.sort(rows[folds == fold][:most]))
        if sum(map(len, chosen)) >= min(_ENOUGH_DOCUMENTS, most):
            break
    return chosen
