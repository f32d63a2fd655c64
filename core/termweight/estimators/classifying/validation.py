"""Choosing the training documents to hold out, in turn, for blending and calibration."""

import math
from typing import Any, NamedTuple

import numpy as np

from termweight._support.arrays import Array
from termweight.estimators.classifying.targets import class_numbers
from termweight.statistics.labels import Labels

_FOLDS = 5
# A few weights are learnt from them, so more folds than give this many would only cost time.
_ENOUGH_DOCUMENTS = 2000
_MOST_DOCUMENTS = 5000
_MOST_SCORES = 2_000_000


class HeldOut(NamedTuple):
    """The rows that are kept from training, and one of each distinct document among them."""

    rows: Array
    scored: Array


def held_out_folds(documents: list[Any], labels: Labels, seed: int) -> list[HeldOut]:
    """Disjoint sets of rows. Single labels are stratified, and no class is ever held out whole.

    Copies of a document go together, or a model would be trusted for what it has memorised. They
    are scored once, since they are no further evidence of how it does on new text.
    """
    originals = _originals(documents)
    rows = np.random.default_rng(seed).permutation(len(labels))
    rows = rows[np.sort(np.unique(originals[rows], return_index=True)[1])]
    folds = np.arange(len(rows)) % _FOLDS
    if labels.form == "single":
        numbers = class_numbers(labels)[rows]
        # Classes are dealt in the order that they turn up, so their names don't matter.
        _, first_seen, places = np.unique(numbers, return_index=True, return_inverse=True)
        folds[np.argsort(first_seen[places], kind="stable")] = folds.copy()
        fold_of = np.empty(len(labels), np.int64)
        fold_of[originals[rows]] = folds
        needed = originals[_in_a_class_of_one_fold(labels, fold_of[originals])]
        folds[np.isin(originals[rows], needed)] = -1
    most = min(_MOST_DOCUMENTS, math.ceil(_MOST_SCORES / len(labels.classes)))
    chosen: list[HeldOut] = []
    for fold in np.unique(folds[folds >= 0]):
        scored = np.sort(rows[folds == fold][:most])
        chosen.append(HeldOut(np.flatnonzero(np.isin(originals, originals[scored])), scored))
        if sum(len(each.scored) for each in chosen) >= min(_ENOUGH_DOCUMENTS, most):
            break
    return chosen


def _originals(documents: list[Any]) -> Array:
    """The row in which each document first occurs. Lists of tokens and the like have no hash."""
    first: dict[str, int] = {}
    keys = (each if isinstance(each, str) else repr(each) for each in documents)
    return np.array([first.setdefault(key, row) for row, key in enumerate(keys)])


def _in_a_class_of_one_fold(labels: Labels, folds: Array) -> Array:
    numbers = class_numbers(labels)
    is_in = np.zeros((len(labels.classes), _FOLDS), bool)
    is_in[numbers, folds] = True
    return np.asarray(is_in.sum(axis=1)[numbers] == 1)
