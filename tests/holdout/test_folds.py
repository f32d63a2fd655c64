import numpy as np
import pytest

from termweight.holdout.folds import assign_folds
from termweight.statistics.labels import as_labels


def spread(y, folds):
    """The most by which two folds differ in their number of one class."""
    table = np.zeros((y.max() + 1, folds.max() + 1), int)
    np.add.at(table, (y, folds), 1)
    return np.ptp(table, axis=1).max()


def test_lone_rows_are_stratified_into_equal_folds():
    y = np.random.default_rng(0).zipf(1.5, 1003) % 200
    folds = assign_folds(as_labels(y), np.arange(len(y)), 5, 0)
    assert spread(y, folds) == 1
    assert np.ptp(np.bincount(folds)) == 1


def test_groups_with_mixed_labels_stay_whole_and_stratified():
    rng = np.random.default_rng(0)
    y, groups = rng.choice(3, 1000, p=[0.8, 0.17, 0.03]), rng.integers(300, size=1000)
    folds = assign_folds(as_labels(y), groups, 5, 0)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert spread(y, folds) <= 2


def test_only_the_seed_changes_the_folds_and_not_the_names():
    rng = np.random.default_rng(0)
    y, groups = rng.integers(7, size=200), rng.integers(150, size=200)
    folds = assign_folds(as_labels(y), groups, 4, 0).tolist()
    assert assign_folds(as_labels(-y), 999 - groups, 4, 0).tolist() == folds
    assert assign_folds(as_labels(y), groups, 4, 1).tolist() != folds


@pytest.mark.parametrize("y", [list("aaaabbbbcd"), [{"a"}, {"a", "b"}, set(), {"b"}, {"c"}] * 2])
def test_no_fold_is_empty_if_there_are_enough_groups(y):
    groups = np.array([0, 0, 0, 0, 1, 1, 2, 2, 3, 4])
    assert sorted(set(assign_folds(as_labels(y), groups, 5, 0))) == [0, 1, 2, 3, 4]
