"""Deciding which documents train and which test."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from termweight._support.arrays import Array
from termweight.estimators.classifying.targets import class_sizes
from termweight.evaluation.dataset import Dataset, target_of

DEFAULT_FOLDS = 5


class Split(NamedTuple):
    """The rows that train, and the rows that test."""

    train: Array
    test: Array


def splits_of(data: Dataset, cv: Any, groups: Any, random_state: int) -> tuple[Split, ...]:
    size = len(data.labels)
    if data.n_given_tests:
        if cv is not None or groups is not None:
            raise ValueError("A given test set leaves no use for cv or groups. Pass one or other.")
        return (Split(*np.split(np.arange(size), [size - data.n_given_tests])),)
    if groups is not None and np.shape(groups) != (size,):
        raise ValueError(f"groups must hold one value for each of the {size} documents.")
    if cv is None or isinstance(cv, Integral):
        pairs = _folds(data, DEFAULT_FOLDS if cv is None else int(cv), groups, random_state)
    elif hasattr(cv, "get_n_splits"):
        pairs = cv.split(np.zeros(size), target_of(data.labels), groups)
    elif isinstance(cv, Iterable) and not isinstance(cv, str):
        pairs = cv
    else:
        raise TypeError(
            f"cv must be a number of folds, a splitter or (train, test) pairs of rows, not {cv!r}."
        )
    splits = tuple(_checked(pair, number, size) for number, pair in enumerate(pairs, 1))
    if not splits:
        raise ValueError("cv gave no split. A generator of splits can be used only once.")
    return splits


def _folds(data: Dataset, folds: int, groups: Any, random_state: int) -> Any:
    size = len(data.labels)
    if not 2 <= folds <= size:
        raise ValueError(f"cv must be from 2 folds to one per document ({size}), not {folds}.")
    if not data.multi_label and class_sizes(data.labels).max() >= folds:
        kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    else:
        kind = KFold if groups is None else GroupKFold
    with warnings.catch_warnings():
        # The comparison's own notes name the classes that a training set lacks.
        warnings.filterwarnings("ignore", "The least populated class")
        splitter = kind(folds, shuffle=True, random_state=random_state)
        return list(splitter.split(np.zeros(size), target_of(data.labels), groups))


def _checked(pair: Any, number: int, size: int) -> Split:
    try:
        split = Split(*(np.arange(size)[np.asarray(rows)].ravel() for rows in pair))
    except (IndexError, TypeError) as error:
        raise ValueError(
            f"Split {number} of cv is not a (train, test) pair of rows among {size}: {error}."
        ) from None
    if not (len(split.train) and len(split.test)):
        raise ValueError(f"Split {number} of cv has no training rows or no test rows.")
    if len(shared := np.intersect1d(*split)):
        raise ValueError(f"Split {number} of cv both trains and tests on row {shared[0]}.")
    return split
