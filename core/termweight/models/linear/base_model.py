"""A base model: one scheme and one learner. What the learner is given, and what it gives back."""

from functools import cached_property
from typing import Any, Protocol

import attrs
import numpy as np

from termweight._support.arrays import Array, FloatArray
from termweight.fitting.counted import Fold
from termweight.models.linear.class_weighting import ClassWeighting
from termweight.models.linear.loss_weights import LossWeights
from termweight.models.linear.scoring import Hyperplane, LinearModels
from termweight.models.linear.targets import Targets
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighted, warn_if_emptied, weighted_matrix
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows

_SIGNIFICANT_BITS = 5


class FittedLearner(Protocol):
    def scores(
        self, weighting: ClassWeighting, counts: SparseRows, n_jobs: int | None
    ) -> FloatArray:
        """Of shape (rows, models)."""


class Learner(Protocol):
    @property
    def is_thread_safe(self) -> bool:
        """Whether several problems may be solved at once."""

    @property
    def class_weight(self) -> object:
        """The class weights that it applies by itself, or None."""

    def for_folds(self) -> Learner:
        """As it trains the models that only score held-out documents, which may stop early."""

    def fit(self, problem: Problem) -> FittedLearner:
        """A model for each of the problem's classes. For two classes, one or two."""


class LearnerError(ValueError):
    """A scikit-learn estimator refused its training set."""


@attrs.frozen(eq=False, slots=False)
class Problem:
    """A fold's training rows under one scheme.

    Attributes
    ----------
    levels : if given, coefficients are rounded to so many steps, and global factors to a few bits.
    support : if given, a boolean `csc_array` of the terms that each model may use.
    """

    weighting: ClassWeighting
    counts: SparseRows
    labels: Labels
    targets: Targets
    weights: LossWeights
    seed: int
    n_jobs: int | None
    levels: int | None = None
    support: Any = None

    @staticmethod
    def from_fold(
        fold: Fold,
        labels: Labels,
        scheme: Scheme,
        seed: int = 0,
        n_jobs: int | None = None,
        weights: LossWeights | None = None,
        levels: int | None = None,
        support: Any = None,
    ) -> Problem:
        """`labels` and `weights` are those of the fold's training rows."""
        targets, pos_label = Targets.from_labels(labels), fold.counted.config.pos_label
        rounded = with_few_bits if levels else np.asarray
        weighting = ClassWeighting.fit(scheme, fold.corpus, pos_label, n_jobs, rounded)
        counts, weights = fold.train_counts, weights or LossWeights()
        return Problem(weighting, counts, labels, targets, weights, seed, n_jobs, levels, support)

    @property
    def models(self) -> range:
        """The indices in `targets.learnt` that need a model. One tells two classes apart."""
        skips_first = self.targets.is_binary and self.weighting.is_mirrored
        return range(int(skips_first), len(self.targets.learnt))

    @cached_property
    def shared(self) -> Weighted:
        """The rows under the factors that every model shares."""
        return self.weighting.shared.apply(
            self.counts, self._dtype, self.n_jobs, with_indices=False
        )

    def rows(self, model: int) -> SparseRows:
        """What one model is trained on. It may hold zeros."""
        weighting, counts = self.weighting, self.counts
        if weighting.n_divisors > 1:
            data = weighting.for_model(model).apply(counts, self._dtype, 1, with_indices=False).data
        elif weighting.table is not None:
            own: Array = weighting.own_factors(model, slice(None)).astype(self._dtype)
            data = own[counts.indices]  # `take` would widen all the indices at once
            data *= self.shared.data
        else:
            data = self.shared.data
        rows = SparseRows(counts.indptr, counts.indices, data, counts.n_columns, True)
        if self.support is None:
            return rows
        allowed = np.where(self.allowed(model), np.arange(counts.n_columns), -1)
        return rows.renumbered(allowed, counts.n_columns)

    def allowed(self, model: int) -> Array:
        """Which terms the model may use."""
        if self.support is None:
            return np.ones(self.counts.n_columns, bool)
        column = model - len(self.targets.learnt) + self.support.shape[1]
        return np.asarray(self.support[:, [column]].toarray()[:, 0])

    def hyperplane(self, model: int, coefficients: FloatArray, intercept: float) -> Hyperplane:
        """From the coefficients of the model's own weights to those of the shared ones."""
        if self.weighting.table is not None:
            coefficients = coefficients * self.weighting.own_factors(model, slice(None))
        if self.support is not None:
            coefficients = coefficients * self.allowed(model)
        return Hyperplane.from_dense(coefficients, intercept, self.levels)

    def warn_if_emptied(self) -> None:
        if self.shared.has_zeros:
            weighting = self.weighting.shared
            matrix = weighted_matrix(weighting, self.counts, n_jobs=self.n_jobs)
            warn_if_emptied(weighting, self.counts, matrix)

    @property
    def _dtype(self) -> type:
        return np.float32 if self.levels else np.float64


def with_few_bits(values: FloatArray) -> FloatArray:
    """Within about 3% of the values, and few enough different ones to compress well."""
    fractions, exponents = np.frexp(values)
    digits = np.rint(np.ldexp(fractions, _SIGNIFICANT_BITS))
    return np.asarray(np.ldexp(digits, exponents - _SIGNIFICANT_BITS))


@attrs.frozen(eq=False)
class BaseModel:
    """What `TermClassifier` is for one scheme, and what it stacks for several."""

    weighting: ClassWeighting
    scorer: FittedLearner
    targets: Targets

    @staticmethod
    def fit(problem: Problem, learner: Learner) -> BaseModel:
        return BaseModel.from_scorer(problem, learner.fit(problem))

    @staticmethod
    def from_scorer(problem: Problem, scorer: FittedLearner) -> BaseModel:
        """It keeps only what predicting and explaining need."""
        weighting = problem.weighting
        corpus = without_classes(weighting.shared.corpus)
        kept = ClassWeighting.from_factors(weighting.scheme, corpus, weighting.factors)
        is_linear = isinstance(scorer, LinearModels)
        # Rounded coefficients include the table, so then only a normaliser needs it.
        if weighting.table is not None and not (
            is_linear and problem.levels and not weighting.is_normalised
        ):
            n_models = len(scorer.intercepts) if isinstance(scorer, LinearModels) else 0
            table = weighting.table[-n_models:]
            kept = attrs.evolve(kept, table=table, term_columns=weighting.term_columns)
        return BaseModel(kept, scorer, problem.targets)

    def scores(self, counts: SparseRows, n_jobs: int | None = None) -> FloatArray:
        """Of shape (rows, classes), for counts of the fold's terms. Two classes get -s and s."""
        return self.targets.class_scores(self.scorer.scores(self.weighting, counts, n_jobs))

    def predict(self, counts: SparseRows, n_jobs: int | None = None) -> Array:
        """Each row's class index; for several labels, booleans of the shape of `scores`."""
        return self.targets.decide(self.scores(counts, n_jobs))

    def __str__(self) -> str:
        is_naive_bayes = isinstance(self.scorer, LinearModels) and self.scorer.is_naive_bayes
        return str(self.weighting.scheme) + (", naive Bayes" if is_naive_bayes else "")

    @property
    def linear(self) -> LinearModels:
        if not isinstance(self.scorer, LinearModels):
            raise TypeError(f"{self.scorer} is not linear, so its scores are not a sum over terms.")
        return self.scorer


def without_classes(corpus: CorpusStatistics) -> CorpusStatistics:
    """Local factors and normalisers read no labels, and global factors are not run again."""
    overall = attrs.evolve(corpus.statistics, by_class={}, classes=(), class_sizes=np.zeros(0, int))
    return CorpusStatistics(overall, corpus.terms)
