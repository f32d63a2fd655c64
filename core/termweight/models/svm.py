"""The default learner: a linear SVM for each class against the rest, in threads."""

import warnings
from collections.abc import Callable, Sequence
from typing import ClassVar

import attrs

from termweight._support.arrays import FloatArray
from termweight._support.threads import run
from termweight.models.linear import LinearModels
from termweight.models.loss_weights import LossWeights
from termweight.models.problem import Problem
from termweight.models.svm_solver import solve
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows

# It leaves scores that are off by a few hundredths.
APPROXIMATE = 0.5


@attrs.frozen
class Svm:
    """The defaults are `LinearSVC`'s."""

    C: float = 1.0
    tolerance: float = 1e-4

    is_thread_safe: ClassVar[bool] = True
    class_weight: ClassVar[None] = None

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
