"""The documents of a comparison, and which of them train and which test."""

import warnings
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import attrs
import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import KFold, StratifiedKFold

from termweight._support.arrays import Array, to_numpy
from termweight._support.errors import is_whole
from termweight.estimators.adapter import encoded_classes
from termweight.fitting.counted import CountedCorpus
from termweight.holdout.duplicates import duplicate_groups
from termweight.holdout.folds import assign_folds
from termweight.statistics.labels import LabelForm, Labels, as_labels, is_missing, sorted_classes
from termweight.text.documents import as_documents, check_documents

DEFAULT_FOLDS = 5


@attrs.frozen(eq=False)
class Dataset:
    """The last `n_given_tests` documents are the test set that the user gave, if any."""

    documents: list[Any]
    labels: Labels
    n_given_tests: int = 0

    @staticmethod
    def from_inputs(texts: Any, labels: Any, test: Any, any_object: bool) -> Dataset:
        data = _read(texts, labels, any_object)
        if len(data.labels.classes) < 2:
            raise ValueError(
                "A comparison needs at least 2 classes, but the labels have "
                f"{len(data.labels.classes)} class."
            )
        if test is None:
            return data
        if not isinstance(test, tuple | list) or len(test) != 2:
            raise TypeError("test must be a pair: (texts, labels).")
        try:
            given = _read(test[0], test[1], any_object)
            joined = _joined(data.labels, given.labels)
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"In the test set: {error}") from None
        return Dataset(data.documents + given.documents, joined, len(given.documents))


def target_of(labels: Labels) -> Array:
    """Labels as scikit-learn takes them: one for each document, or an indicator matrix."""
    if not labels.is_multilabel:
        return np.asarray(encoded_classes(labels)[labels.class_indices])
    return np.asarray(labels.membership.T.toarray(), np.int8)


def _read(texts: Any, y: Any, any_object: bool) -> Dataset:
    documents = list(as_documents(texts))
    check_documents(documents, 0, any_object)
    if not documents:
        raise ValueError("There are no documents.")
    labels = as_labels(y)
    labels.check_length(len(documents))
    return Dataset(documents, labels)


def _joined(train: Labels, test: Labels) -> Labels:
    if train.is_indicator != test.is_indicator:
        raise ValueError("An indicator matrix needs one with the same columns in the other set.")
    if test.is_indicator:
        if train.columns is None and len(train.classes) != len(test.classes):
            raise ValueError("An indicator matrix without names needs the same columns in both.")
        test = test.matched_to(train.columns or train.classes)
    classes = sorted_classes(train.classes + test.classes)
    if len(classes) == len(train.classes) + len(test.classes):
        raise ValueError("None of the labels occurs in the training set.")
    form = train.form if train.form == test.form else LabelForm.COLLECTIONS
    return Labels(
        classes, sp.csr_array(sp.hstack([train.among(classes), test.among(classes)])), form
    )


class Split(NamedTuple):
    """The rows that train, and the rows that test."""

    train: Array
    test: Array


@attrs.frozen(eq=False)
class Splitter:
    """Makes folds. `copies` and `groups` number the rows that belong on one side of each."""

    labels: Labels
    copies: Array
    groups: Array | None
    seed: int

    @staticmethod
    def from_dataset(
        data: Dataset, groups: Any, seed: int, counted: CountedCorpus | None
    ) -> Splitter:
        numbers = None if groups is None else _group_numbers(groups, len(data.labels))
        return Splitter(data.labels, duplicate_groups(data.documents, counted), numbers, seed)

    def folds(self, n_folds: int, rows: Array) -> list[Split]:
        """Split these rows into folds. There are fewer folds if there are fewer groups."""
        labels, n_folds = self.labels.take(rows), min(n_folds, len(rows))
        groups = self._joined_groups(n_folds, rows)
        if groups is not None:
            n_folds = min(n_folds, len(np.unique(groups)))
            if n_folds < 2:
                raise ValueError("Tuning needs at least two groups in each training set.")
            folds = assign_folds(labels, groups, n_folds, self.seed)
            return [Split(rows[folds != k], rows[folds == k]) for k in range(n_folds)]
        can_stratify = not labels.is_multilabel and labels.class_sizes.max() >= n_folds
        kind = StratifiedKFold if can_stratify else KFold
        with warnings.catch_warnings():
            # The comparison's own notes name the classes that a training set lacks.
            warnings.filterwarnings("ignore", "The least populated class")
            warnings.filterwarnings("ignore", "The number of unique classes")
            pairs = kind(n_folds, shuffle=True, random_state=self.seed).split(
                rows, labels.class_indices if can_stratify else None
            )
            return [Split(rows[train], rows[test]) for train, test in pairs]

    def subsample(self, rows: Array, size: int) -> Array:
        """A stratified sample, which holds every smaller one, and every class that fits."""
        rows = np.random.default_rng(self.seed).permutation(rows)
        if not self.labels.is_multilabel:
            classes = self.labels.class_indices[rows]
            sizes = np.bincount(classes)
            turns = (
                np.argsort(np.argsort(classes, kind="stable")) - (sizes.cumsum() - sizes)[classes]
            )
            rows = rows[np.argsort(turns / sizes[classes], kind="stable")]
        return np.sort(rows[:size])

    def _joined_groups(self, n_folds: int, rows: Array) -> Array | None:
        """Number the rows that must stay together, or give None if there are none.

        Copies are not kept together if that would leave too few groups for the folds.
        """
        copies = self.copies[rows]
        if self.groups is None:
            can_split = min(n_folds, DEFAULT_FOLDS) <= len(np.unique(copies)) < len(rows)
            return copies if can_split and not self._are_whole_classes(rows) else None
        groups = self.groups[rows]
        size = len(self.copies)
        links = sp.csr_matrix((np.ones(len(rows)), (groups, size + copies)), (2 * size, 2 * size))
        joined = connected_components(links, directed=False)[1][groups]
        # One common text, such as "ok", can link all the groups. Then the copies are ignored.
        sizes = np.bincount(joined)
        most = max(int(np.bincount(groups).max()), 1.5 * len(rows) / n_folds)
        enough = min(n_folds, len(np.unique(groups)))
        return joined if sizes.max() <= most and np.count_nonzero(sizes) >= enough else groups

    def _are_whole_classes(self, rows: Array) -> bool:
        """Whether for most rows, holding out their copies would leave nothing of their class."""
        if self.labels.is_multilabel:
            return False
        classes = self.labels.class_indices[rows]
        n_texts = np.bincount(np.unique([classes, self.copies[rows]], axis=1)[0])
        return bool(np.mean(n_texts[classes] == 1) > 0.5)


def splits_of(data: Dataset, cv: Any, groups: Any, splitter: Splitter) -> tuple[Split, ...]:
    size = len(data.labels)
    if data.n_given_tests:
        return (Split(*np.split(np.arange(size), [size - data.n_given_tests])),)
    pairs: Iterable[Any]
    if cv is None or isinstance(cv, Integral):
        n_folds = DEFAULT_FOLDS if cv is None else int(cv)
        if not 2 <= n_folds <= size:
            raise ValueError(
                f"cv must be from 2 folds to one per document ({size}), not {n_folds}."
            )
        if splitter.groups is not None and splitter.groups.max() + 1 < n_folds:
            raise ValueError(
                f"{n_folds} folds need as many groups, but there are {splitter.groups.max() + 1}."
            )
        return tuple(splitter.folds(n_folds, np.arange(size)))
    if hasattr(cv, "get_n_splits"):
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


def overlap(groups: Array | None, splits: Sequence[Split]) -> int:
    """How many documents are tested while another of their group trains."""
    if groups is None:
        return 0
    leaked = np.zeros(len(groups), bool)
    for train, test in splits:
        leaked[test] |= np.isin(groups[test], groups[train])
    return int(leaked.sum())


def n_tested(splits: Sequence[Split]) -> int:
    """How many distinct documents are tested. Testing one again adds no certainty."""
    return len(np.unique(np.concatenate([split.test for split in splits])))


def repeated_tests(copies: Array, splits: Sequence[Split]) -> int:
    """With one test set, how many of its documents copy another of them. Otherwise 0."""
    tested = copies[splits[0].test]
    return len(tested) - len(np.unique(tested)) if len(splits) == 1 else 0


def training_sizes(train_sizes: Any, splits: Sequence[Split]) -> dict[int | None, list[int]]:
    """Maps each setting's mean training size to its size in each split. None means all the rows."""
    whole = [len(split.train) for split in splits]
    if train_sizes is None:
        return {None: whole}
    sizes: dict[int | None, list[int]] = {}
    for each in train_sizes if isinstance(train_sizes, Iterable) else [train_sizes]:
        if is_whole(each, 2, min(whole)):
            own = [int(each)] * len(whole)
        elif isinstance(each, Real) and not isinstance(each, Integral) and 0 < float(each) <= 1:
            own = [min(size, max(2, round(float(each) * size))) for size in whole]
        else:
            raise ValueError(
                f"train_sizes takes numbers of documents from 2 to {min(whole)}, the size of the "
                f"smallest training set, or shares above 0 and up to 1.0, not {each!r}."
            )
        sizes[round(sum(own) / len(own))] = own
    if not sizes:
        raise ValueError("train_sizes is empty.")
    return sizes


def _group_numbers(groups: Any, size: int) -> Array:
    groups = to_numpy(groups)
    if np.shape(groups) != (size,):
        raise ValueError(f"groups must hold one value for each of the {size} documents.")
    numbers: dict[Any, int] = {}
    for row, group in enumerate(groups):
        if is_missing(group):
            raise ValueError(f"The group of row {row} is missing (None or NaN).")
        numbers.setdefault(group, len(numbers))
    return np.array([numbers[group] for group in groups])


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
