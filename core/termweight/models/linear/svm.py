"""The default learner: a linear SVM for each class against the rest, in threads.

It solves `LinearSVC`'s problem, without the GIL or a shared random generator.

It minimises ½‖w‖² + ½b² + Σ cᵢ·max(0, 1 − yᵢ(w·xᵢ + b))² by dual coordinate descent with
shrinking (Hsieh et al. 2008). That is slow on long rows that have few features, so Newton's
method on the primal problem takes over where it has not converged.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np
import scipy.sparse as sp

from termweight._support.arrays import Array, FloatArray
from termweight._support.compiled import at, kernel, prefetch
from termweight._support.threads import run
from termweight.models.linear.base_model import Problem
from termweight.models.linear.loss_weights import LossWeights
from termweight.models.linear.scoring import LinearModels
from termweight.models.linear.targets import Targets
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows

_MOST_PASSES, _MOST_NEWTON_STEPS, _MOST_HALVINGS = 200, 200, 40
_NEWTON_TOLERANCE = 1e-3
# A document this far past the margin is set aside until the next full pass. Doing so from the
# start halves the work when a class is a small part of the corpus.
_SAFE_MARGIN = 0.1
_GAIN_BETWEEN_FULL_PASSES = 0.1
# Rows come in random order, so the start of each is asked for this many rows early.
_AHEAD, _FETCHED = 2, 512
# It leaves scores that are off by a few hundredths.
APPROXIMATE = 0.5


class Solution(NamedTuple):
    """`coefficients` ends with the intercept, and is Σ dualsᵢ·yᵢ·xᵢ."""

    coefficients: FloatArray
    duals: FloatArray
    converged: bool


def solve(
    rows: SparseRows,
    positive: Array,
    costs: FloatArray,
    tolerance: float,
    seed: int,
    start: Solution | None = None,
) -> Solution:
    """Separate the `positive` rows from the rest. `costs` holds C times each row's weight."""
    signs, size = np.where(positive, 1.0, -1.0), len(rows)
    w, duals = np.zeros(rows.n_columns + 1), np.zeros(size)
    if start is not None:
        w, duals = start.coefficients.copy(), start.duals.copy()
    order, ridges = np.flatnonzero(costs), 0.5 / np.where(costs, costs, 1)
    matrix = rows.indptr, rows.indices, rows.data
    if _descend(*matrix, signs, ridges, tolerance, seed, order, np.zeros(size), duals, w):
        return Solution(w, duals, True)
    w, converged = _newton(rows, signs, costs, w)
    duals = 2 * costs * np.maximum(0, 1 - signs * (rows.to_scipy() @ w[:-1] + w[-1]))
    return Solution(w, duals, converged)


def _newton(
    rows: SparseRows, signs: FloatArray, costs: FloatArray, w: FloatArray
) -> tuple[FloatArray, bool]:
    """The objective grows at least as ½‖w‖², so the gradient bounds the distance to the best w."""
    from scipy.sparse import diags_array, hstack
    from scipy.sparse.linalg import LinearOperator, cg

    X = hstack([rows.to_scipy(), np.ones((len(rows), 1))], "csr", np.float64)

    def objective(w: FloatArray) -> tuple[float, FloatArray]:
        slack = np.maximum(0, 1 - signs * (X @ w))
        return np.square(w).sum() / 2 + (costs * slack * slack).sum(), slack

    value, slack = objective(w)
    for _ in range(_MOST_NEWTON_STEPS):
        gradient = w - X.T @ (2 * costs * slack * signs)
        if np.abs(gradient).max() <= _NEWTON_TOLERANCE * np.abs(w).max():
            return w, True
        A, c = X[slack > 0], 2 * costs[slack > 0]
        hessian = LinearOperator((len(w),) * 2, lambda v, A=A, c=c: v + A.T @ (c * (A @ v)))
        # Full scaling by the diagonal slows sparse problems down (Hsia, Chiang and Lin 2018).
        scaling = diags_array(1 / (1 + 0.01 * (A.power(2).T @ c)))
        step = cg(hessian, -gradient, rtol=0.01, maxiter=1000, M=scaling)[0]
        for _ in range(_MOST_HALVINGS):
            lower, lower_slack = objective(w + step)
            if lower < value:
                break
            step /= 2
        else:
            return w, bool(np.isfinite(value))  # as low as rounding lets it go
        w, value, slack = w + step, lower, lower_slack
    return w, False


@kernel
def _descend(
    indptr: Array,
    indices: Array,
    data: Array,
    signs: Array,
    ridges: Array,
    tolerance: float,
    seed: int,
    order: Array,
    steps: Array,
    duals: Array,
    w: Array,
) -> bool:
    """The last of `w` is the intercept. Rows past `active` in `order` are set aside for now."""
    size = active = len(order)
    visits, intercept, goal = 0, w[len(w) - 1], 0.0
    while visits <= _MOST_PASSES * size:
        highest = lowest = 0.0
        kept, sees_all = 0, active == size
        visits += active + 1
        for i in range(active):
            seed = seed * 6364136223846793005 + 1442695040888963407
            drawn = at(i + ((seed >> 33 & 0x7FFFFFFF) * (active - i) >> 31))
            order[drawn], order[at(i)] = order[at(i)], order[drawn]
        for position in range(active):
            if position + 2 * _AHEAD < size:
                prefetch(indptr, order[at(position + 2 * _AHEAD)])
                soon = at(order[at(position + _AHEAD)])
                i, last = indptr[soon], min(indptr[soon + at(1)], indptr[soon] + _FETCHED)
                while i < last:
                    prefetch(indices, i)
                    prefetch(data, i)
                    i += 16
            row = at(order[at(position)])
            first, last = indptr[row], indptr[row + at(1)]
            # Two sums, so that each addition need not wait for the one before.
            even, odd, i = intercept, 0.0, first
            while i + 1 < last:
                even += w[at(indices[at(i)])] * data[at(i)]
                odd += w[at(indices[at(i + 1)])] * data[at(i + 1)]
                i += 2
            if i < last:
                even += w[at(indices[at(i)])] * data[at(i)]
            dual = duals[row]
            slope = signs[row] * (even + odd) - 1 + ridges[row] * dual
            if dual == 0 and slope > _SAFE_MARGIN:
                continue
            order[at(position)], order[at(kept)] = order[at(kept)], row
            kept += 1
            if dual == 0 and slope >= 0:
                continue
            highest = slope if slope > highest else highest
            lowest = slope if slope < lowest else lowest
            if steps[row] == 0:
                square, i = 1 + ridges[row], first
                while i < last:
                    square += np.float64(data[at(i)]) * data[at(i)]
                    i += 1
                steps[row] = 1 / square
            moved = dual - slope * steps[row]
            duals[row] = moved if moved > 0 else 0.0
            change = (duals[row] - dual) * signs[row]
            intercept += change
            while first < last:
                w[at(indices[at(first)])] += change * data[at(first)]
                first += 1
        w[len(w) - 1], active = intercept, kept
        violation = highest - lowest
        if sees_all:
            if violation <= tolerance:
                return True
            goal = violation * _GAIN_BETWEEN_FULL_PASSES
        elif violation <= goal or violation <= tolerance:
            active = size
    return False


@attrs.frozen
class Svm:
    """The defaults are `LinearSVC`'s."""

    C: float = 1.0
    tolerance: float = 1e-4

    is_thread_safe: ClassVar[bool] = True
    class_weight: ClassVar[None] = None

    def for_folds(self) -> Svm:
        return attrs.evolve(self, tolerance=APPROXIMATE)

    def fit(self, problem: Problem) -> LinearModels:
        return self.fit_path(problem, [self.C])[0]

    def fit_path(self, problem: Problem, Cs: Sequence[float]) -> list[LinearModels]:
        """The models for each C. Each solve starts from the one before, so let them ascend."""
        if problem.weighting.n_divisors == 1:
            problem.shared  # noqa: B018 - before the threads, which would each work it out
        classes = {model: int(problem.targets.learnt[model]) for model in problem.models}
        paths = self.one_against_rest(
            problem.rows,
            classes,
            problem.labels,
            problem.weights,
            Cs,
            problem.hyperplane,
            problem.seed,
            problem.n_jobs,
        )
        n_terms = problem.counts.n_columns
        return [LinearModels.from_hyperplanes(each, n_terms) for each in zip(*paths, strict=True)]

    def one_against_rest[Kept](
        self,
        rows_of: Callable[[int], SparseRows],
        classes: dict[int, int],
        labels: Labels,
        weights: LossWeights,
        Cs: Sequence[float],
        keep: Callable[[int, FloatArray, float], Kept],
        seed: int,
        n_jobs: int | None,
    ) -> list[list[Kept]]:
        """For each model of `classes` and each C, `keep` of its coefficients and its intercept."""
        unconverged = []

        def path(model: int) -> list[Kept]:
            rows, positive = rows_of(model), labels.in_class(classes[model])
            costs, solution, kept = weights.costs(classes[model], positive), None, []
            for C in Cs:
                solution = solve(rows, positive, C * costs, self.tolerance, seed, solution)
                kept.append(keep(model, solution.coefficients[:-1], solution.coefficients[-1]))
                if not solution.converged:
                    unconverged.append(model)
            return kept

        paths = run(path, list(classes), n_jobs)
        if unconverged:
            warnings.warn(
                "The SVM did not converge. Normalise the weights, as with '|l2', or lower C.",
                stacklevel=2,
            )
        return paths


@attrs.frozen(eq=False)
class MatrixModel:
    """An SVM on a given matrix. `coefficients` has the shape (features, models)."""

    coefficients: FloatArray
    intercepts: FloatArray
    targets: Targets

    @staticmethod
    def fit_path(
        matrix: Any,
        labels: Labels,
        svm: Svm,
        Cs: Sequence[float],
        seed: int = 0,
        n_jobs: int | None = None,
        weights: LossWeights | None = None,
    ) -> list[MatrixModel]:
        """A model for each C, from a dense or sparse matrix of finite numbers."""
        csr, targets = sp.csr_array(matrix, dtype=np.float64), Targets.from_labels(labels)
        csr.check_format()
        rows = SparseRows(csr.indptr, csr.indices, csr.data, csr.shape[1])
        classes = dict(enumerate(targets.learnt[int(targets.is_binary) :].tolist()))
        paths = svm.one_against_rest(
            lambda model: rows,
            classes,
            labels,
            weights or LossWeights(),
            Cs,
            lambda model, coefficients, intercept: np.append(coefficients, intercept),
            seed,
            n_jobs,
        )
        tables = (np.column_stack(planes) for planes in zip(*paths, strict=True))
        return [MatrixModel(table[:-1], table[-1], targets) for table in tables]

    def scores(self, matrix: Any) -> FloatArray:
        """Of shape (rows, classes)."""
        if isinstance(matrix, np.ndarray):
            # BLAS would round a row in a batch differently from the row alone.
            products = np.einsum("ij,jk->ik", matrix, self.coefficients)
        else:
            products = matrix @ self.coefficients
        return self.targets.class_scores(products + self.intercepts)
