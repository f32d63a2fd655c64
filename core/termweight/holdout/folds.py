"""Dealing documents into stratified folds, with each group of them kept whole."""

import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array
from termweight.statistics.labels import Labels


def assign_folds(labels: Labels, groups: Array, n_folds: int, seed: int) -> Array:
    """Choose a fold for each row.

    Single labels are stratified, also where a group mixes classes. With several labels for a
    document, only the folds' sizes are balanced. The names of classes and groups have no effect.

    Parameters
    ----------
    labels : the labels of the rows.
    groups : integers of shape (rows,). Rows with the same one get the same fold.
    n_folds : the number of folds. None is empty if there are at least as many groups.
    seed : the seed of the shuffle.

    Returns
    -------
    Integers from 0 to `n_folds` - 1, of shape (rows,).
    """
    order = np.random.default_rng(seed).permutation(len(labels))
    classes = np.zeros(len(labels), np.int64) if labels.is_multilabel else labels.class_indices
    classes, groups = _by_first_use(classes[order]), _by_first_use(np.asarray(groups)[order])
    class_sizes, group_sizes = np.bincount(classes), np.bincount(groups)
    filled = np.zeros((len(class_sizes), n_folds), np.int64)
    fold_sizes = np.zeros(n_folds, np.int64)
    fold_of_group = np.zeros(len(group_sizes), np.int64)

    # The largest groups go first, each to the fold that has the least share of its classes.
    contents = sp.coo_array((np.ones_like(groups), (groups, classes)), (len(order),) * 2).tocsr()
    for group in np.argsort(-group_sizes, kind="stable")[: np.count_nonzero(group_sizes > 1)]:
        cell = slice(contents.indptr[group], contents.indptr[group + 1])
        held, counts = contents.indices[cell], contents.data[cell]
        crowding = (counts * 2**30 // class_sizes[held]) @ filled[held]
        fold = fold_of_group[group] = np.lexsort((fold_sizes, crowding))[0]
        filled[held, fold] += counts
        fold_sizes[fold] += group_sizes[group]

    alone = np.flatnonzero(group_sizes[groups] == 1)
    alone = alone[np.argsort(classes[alone], kind="stable")]
    for rows in np.split(alone, np.flatnonzero(np.diff(classes[alone])) + 1) if len(alone) else ():
        chosen = _emptiest_folds(filled[classes[rows[0]]], fold_sizes, len(rows))
        fold_of_group[groups[rows]] = chosen
        fold_sizes += np.bincount(chosen, minlength=n_folds)

    folds = np.empty(len(order), np.int64)
    folds[order] = fold_of_group[groups]
    return folds


def _by_first_use(values: Array) -> Array:
    """The values renumbered from 0, in the order in which they first occur."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def _emptiest_folds(filled: Array, fold_sizes: Array, n_rows: int) -> Array:
    """Folds for more rows of a class: each joins the fold with fewest of them, or the smallest."""
    levels = np.arange((filled.sum() + n_rows) // len(filled) + 1)
    by_size = np.argsort(fold_sizes - filled, kind="stable")
    _, vacancies = np.nonzero(levels[:, None] >= filled[by_size])
    return by_size[vacancies[:n_rows]]
