"""One scheme and one kind of estimator, trained on a fold: counts in, scores out."""

from __future__ import annotations

import warnings
from typing import Any

import attrs
import numpy as np
from sklearn.exceptions import ConvergenceWarning

from termweight._support.arrays import Array, FloatArray
from termweight._support.threads import run
from termweight.estimators.classifying.class_costs import against_rest, among_all
from termweight.estimators.classifying.class_weighting import (
    ClassWeighting,
    fit_weighting,
    weighting_of,
)
from termweight.estimators.classifying.foreign import ForeignModels, fit_each
from termweight.estimators.classifying.linear import LinearModels
from termweight.estimators.classifying.svm import MOST_PASSES, Hyperplane, Svm
from termweight.estimators.classifying.targets import (
    Targets,
    class_numbers,
    decide,
    inside,
    stand_ins,
)
from termweight.fitting.counted import Fold
from termweight.fitting.matrix import weighted_matrix
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows


@attrs.frozen
class Voting:
    """An estimator that needs no training: a term's coefficient is its per-class `factor`."""

    factor: Scheme


def is_ours(estimator: Any) -> bool:
    """If so, it is safe in threads."""
    return isinstance(estimator, Svm | Voting)


@attrs.frozen(eq=False)
class Member:
    """What `TermClassifier` is for one scheme, and what it combines for several."""

    weighting: Weighting | ClassWeighting
    models: LinearModels | ForeignModels
    targets: Targets
    pos_label: Any = None

    @staticmethod
    def fit(
        fold: Fold,
        labels: Labels,
        scheme: Scheme,
        estimator: Any = None,
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> Member:
        """Train on the fold's training rows, whose `labels` these are.

        `estimator` is None for the default SVM, which is safe in threads, one of ours, or a
        scikit-learn classifier, which is cloned and gets `seed` if its `random_state` is None.
        """
        targets, pos_label = Targets.of(labels), fold.counted.config.pos_label
        weighting = fit_weighting(scheme, fold.corpus, pos_label, n_jobs)
        estimator = Svm() if estimator is None else estimator
        if isinstance(estimator, Voting):
            votes = ClassWeighting.fit(estimator.factor, fold.corpus, n_jobs)
            return Member(weighting, LinearModels.of_table(votes.table, votes.places), targets)
        classes = targets.learnt
        if isinstance(weighting, Weighting):
            classes = classes[1:] if targets.is_binary else classes
        elif targets.is_binary and isinstance(estimator, Svm) and weighting.is_mirrored:
            weighting, classes = attrs.evolve(weighting, table=weighting.table[1:]), classes[1:]
        task = _Task(weighting, fold.train_counts, labels, classes, seed, n_jobs)
        train = task.svms if isinstance(estimator, Svm) else task.foreign_models
        return Member(weighting, train(estimator), targets, pos_label)

    def scores(self, counts: SparseRows, n_jobs: int | None = None) -> FloatArray:
        """Of shape (rows, classes), for counts of the fold's terms. Two classes get -s and s."""
        return self.targets.widen(self.models.scores(self.weighting, counts, n_jobs))

    def predict(self, counts: SparseRows, n_jobs: int | None = None) -> Array:
        """Each row's place in `labels.classes`; for multi-label, booleans like `scores`."""
        return decide(self.scores(counts, n_jobs), self.targets.exclusive)

    def __str__(self) -> str:
        votes = isinstance(self.models, LinearModels) and self.models.places is not None
        return str(self.weighting.scheme) + (", naive Bayes" if votes else "")

    @property
    def linear(self) -> LinearModels:
        if isinstance(self.models, ForeignModels):
            name = type(self.models.estimators[0]).__name__
            raise TypeError(f"{name} is not linear, so its scores are not a sum over terms.")
        return self.models

    def coefficients(self, columns: Array) -> Any:
        """What multiplies these terms' weights: a `coo_array` of shape (columns, models)."""
        cells = self.linear.of_terms(columns).tocoo()
        if isinstance(self.weighting, ClassWeighting):
            own = self.weighting.table[cells.col, self.weighting.places[columns[cells.row]]]
            cells.data /= np.where(own == 0, np.inf, own)
        return cells


@attrs.frozen(eq=False)
class _Task:
    """Training a model for each of `classes` against the rest."""

    weighting: Weighting | ClassWeighting
    counts: SparseRows
    labels: Labels
    classes: Array
    seed: int
    n_jobs: int | None

    def svms(self, svm: Svm) -> LinearModels:
        def weigh(weighting: Weighting, n_jobs: int | None) -> tuple[SparseRows, FloatArray]:
            data, indices, indptr, _ = weighting.apply(self.counts, np.float64, n_jobs)
            rows = SparseRows(indptr, indices, data, self.counts.n_columns)
            return rows, rows.row_norms(data)

        weighting = self.weighting
        shared = weigh(weighting, self.n_jobs) if isinstance(weighting, Weighting) else None

        def solve(model: int) -> Hyperplane:
            rows, lengths = shared or weigh(weighting_of(weighting, model), 1)
            return svm.solve(rows, lengths, inside(self.labels, self.classes[model]), self.seed)

        planes = run(solve, range(len(self.classes)), self.n_jobs)
        if not all(plane.converged for plane in planes):
            warnings.warn(
                f"The SVM did not converge in {MOST_PASSES} passes on {str(weighting.scheme)!r}. "
                "Normalise the weights, as with '|l2', or pass another estimator.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return LinearModels.of(planes, weighting)

    def foreign_models(self, estimator: Any) -> LinearModels | ForeignModels:
        def weigh(model: int) -> Any:
            return weighted_matrix(weighting_of(weighting, model), self.counts, n_jobs=self.n_jobs)

        weighting, labels = self.weighting, self.labels
        shared = weigh(0) if isinstance(weighting, Weighting) else None
        if shared is not None and labels.form == "single":
            target = stand_ins(labels)[class_numbers(labels)]
            problem = shared, target, among_all(estimator, labels)
            fitted = fit_each(estimator, [problem], self.seed, 1)
        else:
            problems = (
                (
                    weigh(model) if shared is None else shared,
                    inside(labels, k).astype(np.int64),
                    against_rest(estimator, labels, k),
                )
                for model, k in enumerate(self.classes)
            )
            fitted = fit_each(estimator, problems, self.seed, self.n_jobs)
        if any(planes is None for _, planes in fitted):
            return ForeignModels(tuple(each for each, _ in fitted))
        return LinearModels.of([plane for _, planes in fitted for plane in planes or ()], weighting)
