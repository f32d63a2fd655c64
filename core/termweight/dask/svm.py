"""The SVM's problem over partitions, solved by L-BFGS on the sum of their gradients.

That sum is the whole problem's gradient, so neither the number of partitions nor the order of the
documents changes the solution. All classes take their steps together, in one pass over the data.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import attrs
import numpy as np
import scipy.sparse as sp
from dask import delayed

from termweight._support.arrays import Array, FloatArray, blocks
from termweight._support.compiled import at, int64, kernel, prefetch
from termweight.dask.partitions import reduced
from termweight.dask.scheduling import Job
from termweight.models.linear.base_model import Problem
from termweight.models.linear.scoring import Hyperplane
from termweight.schemes.weighting import COUNTS_PER_BLOCK
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows
from termweight.text.vocabulary import Vocabulary

# L-BFGS remembers so many steps. It stops once as many have gained under this share of the loss.
_MEMORY, _LEAST_GAIN = 5, 0.005
_MOST_STEPS = 500
# Steps are scaled by this power of the Hessian's diagonal. With 0.5 or 1 they were more.
_SCALING = -0.75
_AHEAD = 16


@attrs.frozen(eq=False)
class Rows:
    """A partition's training rows under the factors that all models share.

    Attributes
    ----------
    cells : they have only the partition's own terms, which are the `columns` of the whole problem.
    scales : what the normaliser multiplies a row by, in one column or in one for each model.
    signs, costs : of shape (rows, models), or with one cost for all models.
    """

    cells: SparseRows
    columns: Array
    scales: Array
    signs: Array
    costs: Array

    @staticmethod
    def from_counts(counts: SparseRows, labels: Labels, problem: Problem, models: range) -> Rows:
        weighting, classes = problem.weighting, problem.targets.learnt[models]
        data = np.empty(len(counts.data), np.float32)
        scales = np.ones((len(counts), weighting.n_divisors), np.float32)
        for start, stop in blocks(counts.indptr, max(1, COUNTS_PER_BLOCK // weighting.n_divisors)):
            if len(block := counts.rows(start, stop).without_empty_rows()):
                weights = weighting.shared.unnormalised(block)
                divisors = weighting.divisors(block, weights).T
                data[counts.indptr[start] : counts.indptr[stop]] = weights
                filled = start + np.flatnonzero(np.diff(counts.indptr[start : stop + 1]))
                scales[filled] = 1 / np.where(divisors > 0, divisors, np.inf)
        columns = np.flatnonzero(np.bincount(counts.indices))
        own = SparseRows(counts.indptr, counts.indices, data, counts.n_columns).select(columns)
        inside = labels.membership[classes].T.toarray()
        costs = np.ones((len(counts), 1), np.float32)
        if problem.weights.inside is not None:
            costs = np.array(
                [*map(problem.weights.costs, classes, inside.T, strict=True)], np.float32
            ).T
        signs = np.where(inside, 1, -1).astype(np.int8)
        scales = scales[:, models] if weighting.n_divisors > 1 else scales
        return Rows(own, columns, *map(np.ascontiguousarray, (scales, signs, costs)))

    def __sizeof__(self) -> int:
        """For Dask, which spills and places tasks by size."""
        return int(8 * (len(self.cells.data) + len(self.columns)) + 5 * self.signs.size)

    def moment(self, power: int) -> Sum:
        """The sum of each feature's powers, weighted by the costs. The intercept's feature is 1."""
        cells = self.cells.data**power, self.cells.indices, self.cells.indptr
        costs = np.broadcast_to(
            self.costs, (len(self.signs), max(self.costs.shape[1], self.scales.shape[1]))
        )
        of_terms = sp.csr_array(cells, (len(costs), len(self.columns))).T @ (
            costs * self.scales**power
        )
        return Sum(self.columns, of_terms, costs.sum(axis=0), np.zeros(1))

    def gradient(self, coefficients: Array) -> Sum:
        """The loss, and half of its gradient. The last row of `coefficients` has the intercepts."""
        own, cells = coefficients.take(np.append(self.columns, -1), axis=0), self.cells
        gradient, loss = np.zeros_like(own), np.zeros(own.shape[1])
        by_row = self.scales, self.signs, self.costs
        _add_gradients(
            cells.indptr, cells.indices, cells.data, *by_row, own, own[0].copy(), gradient, loss
        )
        return Sum(self.columns, gradient[:-1], gradient[-1], loss)


@kernel
def _add_gradients(
    indptr: Array,
    terms: Array,
    values: Array,
    scales: Array,
    signs: Array,
    costs: Array,
    coefficients: Array,
    scratch: Array,
    gradient: Array,
    loss: Array,
) -> None:
    """SciPy's two products would read each row twice, and every model's terms for the gradient."""
    n_models, last = len(loss), len(gradient) - 1
    for row in range(len(signs)):
        for k in range(n_models):
            scratch[k] = 0
        for i in range(indptr[row], indptr[row + 1]):
            if i + _AHEAD < len(terms):
                prefetch(coefficients, int64(terms[at(i + _AHEAD)]) * n_models)
            term, value = at(terms[at(i)]), values[at(i)]
            for k in range(n_models):
                scratch[k] += value * coefficients[term, k]
        for k in range(n_models):
            scale, cost = scales[row, k % scales.shape[1]], costs[row, k % costs.shape[1]]
            slack = 1 - signs[row, k] * (scratch[k] * scale + coefficients[last, k])
            if not slack <= 0:
                loss[k] += cost * slack * slack
                slope = -cost * slack * signs[row, k]
                gradient[last, k] += slope
                for i in range(indptr[row], indptr[row + 1]):
                    gradient[at(terms[at(i)]), k] += np.float32(slope * scale) * values[at(i)]


class Sum(NamedTuple):
    """Values for some terms and for the intercept, and a loss, of one partition or of several."""

    columns: Array
    of_terms: Array
    of_intercept: Array
    loss: FloatArray

    def plus(self, *others: Sum) -> Sum:
        columns, of_terms, of_intercepts, losses = zip(self, *others, strict=True)
        size = 1 + max(each.max(initial=-1) for each in columns)
        total = np.zeros((size, self.of_terms.shape[1]), np.float32)
        for rows, values in zip(columns, of_terms, strict=True):
            total[rows] += values
        return Sum(np.arange(size), total, np.sum(of_intercepts, axis=0), np.sum(losses, axis=0))

    def dense(self, n_terms: int) -> Array:
        values = np.zeros((n_terms + 1, self.of_terms.shape[1]), np.float32)
        values[self.columns], values[-1] = self.of_terms, self.of_intercept
        return values


def _dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->j", a, b))


@attrs.frozen(eq=False)
class Lbfgs:
    """Each column is one model's. A step that does not lower its loss is shortened.

    Attributes
    ----------
    own : the product of each model's per-class factors, and 0 for a term that it may not use.
    scaling : times `gamma`, a guess at the inverse Hessian for features without their `means`.
    trial : the coefficients to try next; `best` has the lowest `loss` so far, with its `gradient`.
    history : each earlier step, the change of the gradient, and the inverse of their product.
    """

    C: float
    own: Array
    scaling: Array
    means: Array
    trial: Array
    best: Any = None
    loss: Any = None
    gradient: Any = None
    gamma: Any = None
    history: tuple[tuple[Array, Array, Array], ...] = ()

    @staticmethod
    def start(problem: Problem, models: range, C: float, moments: list[Sum], earlier: Any) -> Lbfgs:
        """`earlier` is None, or the terms and the last state of a similar problem."""
        n_terms, own = problem.counts.n_columns, np.ones((1, 1), np.float32)
        if problem.weighting.table is not None or problem.support is not None:
            own = np.ones((n_terms + 1, len(models)), np.float32)
            for k, model in enumerate(models):
                own[:-1, k] = problem.weighting.own_factors(model, slice(None)) * problem.allowed(
                    model
                )
        sums, squares = (each.dense(n_terms) for each in moments)
        means = sums / np.maximum(sums[-1], 1e-30)
        means[-1] = 0
        spreads = np.maximum(squares - sums * means, 0) * np.square(own)
        scaling, means = (1 + np.float32(2 * C) * spreads) ** _SCALING, means * own
        trial = np.zeros((n_terms + 1, len(models)), np.float32)
        sizes = problem.labels.class_sizes[problem.targets.learnt[models]]
        trial[-1] = 2 * sizes / len(problem.labels) - 1
        if earlier is not None:
            columns = cast(Vocabulary, problem.weighting.shared.corpus.terms).lexicon.find(
                earlier[0].spans
            )
            trial[columns[columns >= 0]] = earlier[1][:-1][columns >= 0]
            trial[-1] = earlier[1][-1]
        return Lbfgs(C, own, scaling, means, trial * (own != 0))

    def __sizeof__(self) -> int:
        return int(self.trial.nbytes * (4 + 2 * len(self.history)))

    def coefficients(self) -> Array:
        """The trial's, for the shared weights."""
        return np.asarray(self.trial * self.own)

    def step(self, total: Sum) -> Lbfgs:
        """From the partitions' sum at the trial to the next trial."""
        loss = _dot(self.trial, self.trial) / 2 + self.C * total.loss
        gradient = total.dense(len(self.trial) - 1)
        gradient *= np.float32(2 * self.C) * self.own
        gradient += self.trial
        if not np.isfinite(loss).all():
            raise ValueError(
                "The weights are too large for the SVM. Normalise them, as with '|l2'."
            )
        if self.best is None:
            slope = _dot(gradient, self._scaled(gradient))
            gamma = (loss / np.maximum(slope, loss)).astype(np.float32)
            return attrs.evolve(
                self, best=self.trial, loss=loss, gradient=gradient, gamma=gamma
            ).aimed()
        moved, change = self.trial - self.best, gradient - self.gradient
        product, size = _dot(moved, change), _dot(change, self._scaled(change))
        is_curved, is_lower = (product > 1e-30) & (size > 1e-30), loss <= self.loss
        best = self.trial
        if not is_lower.all():
            best = np.where(is_lower, best, self.best)
            gradient = np.where(is_lower, gradient, self.gradient)
        inverse = is_curved / np.where(is_curved, product, 1)
        state = attrs.evolve(
            self,
            best=best,
            loss=np.minimum(loss, self.loss),
            gradient=gradient,
            gamma=np.where(is_curved, product / np.where(is_curved, size, 1), self.gamma),
            history=(*self.history, (moved, change, inverse))[-_MEMORY:],
        ).aimed()
        # Back to where the slope along the step is 0, if it is linear.
        share = (-_dot(self.gradient, moved) * inverse).clip(0.001, 0.5)[~is_lower]
        state.trial[:, ~is_lower] = best[:, ~is_lower] + share * moved[:, ~is_lower]
        return state

    def _scaled(self, gradient: Array) -> Array:
        """Centring keeps common terms from standing in for the intercept, and halves the steps."""
        scaled: Array = (gradient - self.means * gradient[-1]) * self.scaling
        scaled[-1] -= (self.means * scaled).sum(axis=0)
        return scaled

    def aimed(self) -> Lbfgs:
        """The two-loop recursion (Nocedal 1980)."""
        direction, shares = self.gradient.copy(), []
        for moved, change, inverse in reversed(self.history):
            shares.append(inverse * _dot(moved, direction))
            direction -= shares[-1] * change
        direction = self.gamma * self._scaled(direction)
        for moved, change, inverse in self.history:
            direction += (shares.pop() - inverse * _dot(change, direction)) * moved
        return attrs.evolve(self, trial=self.best - direction)


def solve(
    job: Job,
    parts: list[Any],
    problem: Any,
    models: range,
    C: float,
    earlier: Any,
    report: Callable[[str], None],
) -> Any:
    """The coefficients of some models. `parts` are pairs of counts and labels. All is delayed."""
    rows = job.persist(*(delayed(Rows.from_counts)(p[0], p[1], problem, models) for p in parts))
    moments = [reduced(Sum.plus, [each.moment(power) for each in rows]) for power in (1, 2)]
    state, losses = delayed(Lbfgs.start)(problem, models, C, moments, earlier), list[float]()
    while len(losses) <= _MEMORY or losses[-1 - _MEMORY] > (1 + _LEAST_GAIN) * losses[-1]:
        if len(losses) == _MOST_STEPS:
            warnings.warn(
                "The SVM did not converge. Normalise the weights, as with '|l2'.", stacklevel=2
            )
            break
        coefficients = state.coefficients()
        (state,) = job.persist(
            state.step(reduced(Sum.plus, [r.gradient(coefficients) for r in rows]))
        )
        losses.append(state.loss.sum().compute())
        report(f"step {len(losses)}, loss {losses[-1]:,.1f}")
    return job.persist(state.best)[0]


def hyperplanes(problem: Problem, models: range, solution: Array) -> list[Hyperplane]:
    columns = solution.T.astype(np.float64)
    return [
        problem.hyperplane(m, each[:-1], each[-1]) for m, each in zip(models, columns, strict=True)
    ]
