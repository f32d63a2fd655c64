"""Making a classifier fit a number of bytes: keep the coefficients that matter most, and retrain.

Each held-out split chooses its coefficients by its own models, so the calibration stays honest.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import FloatArray
from termweight.models.classifier.state import ClassifierState, FeatureGroup
from termweight.models.classifier.training import Selection, TrainedColumns, TrainedGroup, Training
from termweight.models.linear.base_model import BaseModel

_LEVELS = 15
# A model's settings alone take about a quarter of these bytes.
_LEAST_FOR_A_MODEL = 5000
# First guesses. The measured size corrects them.
_BYTES_PER_COEFFICIENT, _BYTES_PER_TERM = 1.1, 5.0
_AIM, _CLOSE_ENOUGH, _MOST_TRIES = 0.96, 0.88, 8
# A term of one training document is in fewer new ones than that suggests.
_DISCOUNT = 0.7
# Retraining makes up for an SVM's lost coefficients, but naive Bayes gains less from its own.
_NAIVE_BAYES_WORTH = 0.5


def compress(
    training: Training,
    trained: Sequence[TrainedGroup],
    columns: Sequence[TrainedColumns],
    full: ClassifierState,
    file_size: Callable[[ClassifierState], int],
    max_bytes: int,
) -> ClassifierState:
    weights = np.split(full.stacker.weights, np.cumsum([len(each.spec.models) for each in trained]))
    weights = _of_the_best_models(full.groups, weights, max(1, max_bytes // _LEAST_FOR_A_MODEL))
    ranking = _Ranking.from_groups(full.groups, weights, max_bytes)

    counts = cache(lambda number: trained[number].training.count(trained[number].spec))

    def retrain(cutoff: float, n_splits: int | None) -> list[TrainedGroup]:
        groups = []
        for number, ((spec, by_split, *_, source), own) in enumerate(
            zip(trained, weights, strict=False)
        ):
            cells = [_importances(each, own) if each else [] for each in by_split[:n_splits]]
            kept = [m for m, each in enumerate(cells[0]) if (each.data >= cutoff).any()]
            if kept:
                selections = [_select([c[m] for m in kept], cutoff) if c else None for c in cells]
                smaller = spec._replace(models=[spec.models[m] for m in kept])
                groups.append(source.train_group(smaller, counts(number), _LEVELS, selections))
        return groups

    def size_at(cutoff: float) -> int:
        groups = tuple(g for each in retrain(cutoff, 1) if (g := each.by_split[0]))
        return file_size(attrs.evolve(full, groups=groups))

    budget = _largest_budget(lambda each: size_at(ranking.cutoff(each)), ranking.sizes, max_bytes)
    while True:
        state = training.state(retrain(ranking.cutoff(budget), None), columns)
        if (size := file_size(state)) <= max_bytes:
            return state
        if budget <= ranking.sizes[0]:
            raise ValueError(
                f"A limit of {max_bytes:,} bytes (max_bytes) is too small: with a single term, "
                f"this model's classes, columns and settings take {size:,} bytes."
            )
        budget = 0.9 * budget - (size - max_bytes)


def _of_the_best_models(
    groups: Sequence[FeatureGroup], weights: list[FloatArray], most: int
) -> list[FloatArray]:
    """The weights, with 0 for all but the models that move the decision scores most."""
    if sum(len(group.models) for group in groups) <= most:
        return weights
    pairs = list(zip(groups, weights, strict=False))
    totals = [np.array([each.sum() for each in _importances(*pair)]) for pair in pairs]
    least = np.sort(np.concatenate(totals))[-most]
    return [own * (each >= least) for (_, own), each in zip(pairs, totals, strict=True)]


def _largest_budget(size_at: Callable[[float], int], sizes: FloatArray, max_bytes: int) -> float:
    """A secant search, since each try trains every model."""
    fits, exceeds, last = 0.0, math.inf, (0.0, 0.0)
    budget = min(_AIM * max_bytes, float(sizes[-1]))
    for _ in range(_MOST_TRIES):
        size = size_at(budget)
        fits, exceeds = (budget, exceeds) if size <= max_bytes else (fits, budget)
        is_close = _CLOSE_ENOUGH * max_bytes <= size <= max_bytes
        if is_close or fits >= sizes[-1] or exceeds <= sizes[0]:
            break
        slope, last = (size - last[1]) / (budget - last[0]), (budget, size)
        guess = budget + (_AIM * max_bytes - size) / slope if slope > 0 else 2 * budget
        budget = min(guess if fits < guess < exceeds else (fits + exceeds) / 2, float(sizes[-1]))
    return fits


class _Ranking(NamedTuple):
    """Coefficients from the most important down, and about how many bytes they take so far."""

    importances: FloatArray
    sizes: FloatArray

    @staticmethod
    def from_groups(
        groups: Sequence[FeatureGroup], weights: Sequence[FloatArray], most: int
    ) -> _Ranking:
        values, terms, first = [], [], 0
        for group, own in zip(groups, weights, strict=False):
            for cells in _importances(group, own):
                values.append(cells.data[cells.data > 0])
                terms.append(cells.row[cells.data > 0] + first)
            first += len(group.terms)
        importances = np.concatenate(values)
        if not len(importances):
            raise ValueError("max_bytes is too small for this model's classes and settings.")
        best = np.argpartition(-importances, min(2 * most, len(importances) - 1))[: 2 * most + 1]
        best = best[np.argsort(-importances[best], kind="stable")]
        sizes = np.full(len(best), _BYTES_PER_COEFFICIENT)
        sizes[np.unique(np.concatenate(terms)[best], return_index=True)[1]] += _BYTES_PER_TERM
        return _Ranking(importances[best], sizes.cumsum())

    def cutoff(self, budget: float) -> float:
        return float(self.importances[max(0, int(self.sizes.searchsorted(budget)) - 1)])


def _importances(group: FeatureGroup, weights: FloatArray) -> list[Any]:
    return [_variances(*pair) for pair in zip(group.models, weights.tolist(), strict=False)]


def _variances(model: BaseModel, weight: float) -> Any:
    """About how much each coefficient moves the decision scores: a `coo_array` like the model's."""
    weighting, cells = model.weighting, model.linear.cells()
    corpus = weighting.shared.corpus
    squares = np.square(weighting.shared.global_weights) * np.maximum(corpus.df - _DISCOUNT, 0)
    if weighting.is_normalised:
        squares /= (squares.sum() or 1) / corpus.statistics.n_documents
    weight *= _NAIVE_BAYES_WORTH if model.linear.is_naive_bayes else 1
    cells.data = np.square(weight * cells.data) * squares[cells.row] / corpus.statistics.n_documents
    return cells


def _select(importances: Sequence[Any], cutoff: float) -> Selection | None:
    chosen = [
        sp.csr_array(sp.coo_array((c.data >= cutoff, c.coords), c.shape)) for c in importances
    ]
    terms = np.flatnonzero(sum(each.sum(axis=1) for each in chosen))
    for each in chosen:
        each.eliminate_zeros()
    return Selection(terms, [each[terms].tocsc() for each in chosen]) if len(terms) else None
