"""Refusing a factor whose value for one term or document depends on the others in its block.

Nobody can be relied on to run the conformance checks first. So each factor is tried once, on a
small made-up corpus, and again on real data whenever it meets a much larger block than before.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.gathering import STATISTICS, Statistics
from termweight.statistics.grouping import Reduction
from termweight.statistics.independence import is_independent
from termweight.statistics.sparse import SparseRows
from termweight.statistics.traits import Traits
from termweight.statistics.views import Contingency, Counts, Rows, View

ADVICE = {
    "global": (
        "gives a term a score that depends on the other terms of its block, which is not the "
        "whole vocabulary. Reduce only over classes, with `axis=0`. For a quantity of all terms, "
        "write `t.vocabulary.sum(lambda v: v.a)` in place of `t.a.sum(axis=1, keepdims=True)`, "
        "or use `t.vocabulary.mean`, `.min` or `.max`"
    ),
    "local": (
        "gives a count a weight that depends on the other documents of its block. For a quantity "
        "of the count's own document, write `c.maxtf`, `c.dl` or `c.spread(c.rows.sum(values))` "
        "in place of `c.tf.max()` or `values.sum()`, and don't declare `tf_only`. For one of the "
        "corpus, use `c.avgdl` or `c.vocabulary.max(lambda v: v.df)`"
    ),
    "normaliser": (
        "gives a row a divisor that depends on the other rows of its block. For a quantity of the "
        "row, write `r.sum(values)`, `r.max(values)` or `r.norm(values)`. For one of the corpus, "
        "write `r.avgdl` or `r.mean_u` in place of `r.dl.mean()` or `r.u.mean()`"
    ),
}
# Rows and terms differ in each quantity that a factor can read, and the first is no extreme.
_TERMS = ("Zebra", "a", "x" * 30, "the", "two words", "2024")
_COUNTS = np.array(
    [
        [3, 2, 0, 0, 0, 0],
        [0, 1, 0, 0, 0, 0],
        [1, 7, 1, 2, 12, 0],
        [0, 0, 0, 0, 0, 90],
        [1, 1, 0, 1, 0, 0],
        [0, 30, 0, 0, 0, 0],
        [0, 5, 0, 4, 0, 1],
    ],
    np.int32,
)
_CLASS_SIZES = (4, 2, 1), (2, 5)


def passes(method: Callable[[Any], Any], view: View, values: FloatArray) -> bool:
    """Whether a factor's method, which gave `values` for `view`, is independent of that block."""
    try:
        return is_independent(method, values, view.isolate)
    except Exception:  # it took the block but fails on one member, so it depends on the others
        return False


def passes_on_made_up_data(method: Callable[[Any], Any], traits: Traits) -> bool:
    for view in _made_up_views(traits):
        try:
            with np.errstate(all="ignore"):
                values = np.asarray(method(view), np.float64)
        except Exception:  # some factors work on certain data only, such as one with a word list
            continue
        if not passes(method, view, values):
            return False
    return True


def _made_up_views(traits: Traits) -> Iterator[View]:
    corpus = CorpusStatistics(_made_up_statistics(_CLASS_SIZES[0]), _TERMS)
    rows, terms = _sparse(_COUNTS.astype(np.float64), _COUNTS > 0), np.arange(len(_TERMS))
    if traits.kind == "local":
        yield Counts(corpus, traits, rows)
    elif traits.kind == "normaliser":
        yield Rows(corpus, traits, rows, rows.data * (1 + rows.indices) / math.pi)
    else:
        yield Contingency(corpus, traits, terms)
    if traits.needs_labels:
        binary = CorpusStatistics(_made_up_statistics(_CLASS_SIZES[1]), _TERMS)
        yield Contingency(binary, traits, terms)


@cache
def _made_up_statistics(class_sizes: tuple[int, ...]) -> Statistics:
    """Worked out with NumPy, so that a process that only predicts loads no kernel of `gather`."""

    def tables(sizes: tuple[int, ...]) -> dict[str, SparseRows]:
        starts, found = np.cumsum([0, *sizes[:-1]]), {}
        for name, (of_count, how) in STATISTICS.items():
            values = np.zeros(_COUNTS.shape, of_count(_COUNTS[0, :1]).dtype)
            values[_COUNTS > 0] = 1 if how is Reduction.COUNT else of_count(_COUNTS[_COUNTS > 0])
            totals = (np.maximum if how is Reduction.MAX else np.add).reduceat(values, starts)
            found[name] = _sparse(totals.astype(values.dtype), np.add.reduceat(_COUNTS, starts) > 0)
        return found

    overall, classes = tables((len(_COUNTS),)), tuple(range(len(class_sizes)))
    return Statistics(len(_COUNTS), overall, tables(class_sizes), classes, np.array(class_sizes))


def _sparse(values: Array, stored: Array) -> SparseRows:
    indptr = np.append(0, stored.sum(axis=1).cumsum())
    return SparseRows(indptr, stored.nonzero()[1], values[stored], len(_TERMS), is_sorted=True)
