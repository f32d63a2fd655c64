"""Training and testing one scheme, with each classifier, on one split."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from time import perf_counter
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp
from threadpoolctl import ThreadpoolController

from termweight._support.arrays import Array
from termweight.estimators.classifying.class_costs import among_all
from termweight.estimators.classifying.foreign import ForeignModels, fit_each
from termweight.estimators.classifying.member import Member
from termweight.estimators.classifying.targets import class_sizes, stand_ins
from termweight.evaluation.classifiers.neighbours import NeighbourVote
from termweight.evaluation.dataset import target_of
from termweight.evaluation.learners import Learner
from termweight.evaluation.metrics import Marks
from termweight.evaluation.trial import Setting, Trial
from termweight.fitting.counted import Fold
from termweight.fitting.matrix import warn_if_emptied, weighted_matrix
from termweight.schemes.scheme import Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.labels import Labels
from termweight.statistics.sparse import SparseRows

# The fitted estimators, and a function that gives their class numbers or indicator matrix.
Trained = tuple[Sequence[Any], Callable[[], Array]]


@attrs.frozen(eq=False)
class Problem:
    """One split at one number of features. `fold` has seen the training rows alone."""

    fold: Fold
    train_labels: Labels
    test_counts: SparseRows
    test_labels: Labels
    seed: int
    n_jobs: int | None

    @property
    def multi_label(self) -> bool:
        return self.train_labels.form != "single"

    def trials(self, scheme: Scheme, learners: Sequence[Learner]) -> list[Trial]:
        # How BLAS rounds depends on its threads, which joblib sets by n_jobs.
        with _thread_pools().limit(limits=1, user_api="blas"):
            return [trial for learner in learners for trial in self._attempt(scheme, learner)]

    def _attempt(self, scheme: Scheme, learner: Learner) -> list[Trial]:
        limit = self.fold.counted.config.pruning.max_features
        n_features = None if limit is None else int(limit)
        trials = [Trial(str(scheme), Setting(name, n_features)) for name in learner.variants]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore")
            for category in (UserWarning, RuntimeWarning, FutureWarning):
                warnings.simplefilter("always", category)
            try:
                outcomes = list(self._outcomes(scheme, learner))
            except Exception as error:
                failure = f"{type(error).__name__}: {_one_line(error)}"
                return [attrs.evolve(trial, failure=failure) for trial in trials]
        messages = tuple(dict.fromkeys(_one_line(each.message) for each in caught))
        return [
            attrs.evolve(trial, marks=(marks,), seconds=seconds, warnings=messages)
            for trial, (marks, seconds) in zip(trials, outcomes, strict=True)
        ]

    def _outcomes(self, scheme: Scheme, learner: Learner) -> Iterator[tuple[Marks, float]]:
        start = perf_counter()
        estimators, predict = self._train(scheme, learner.estimator)
        training = perf_counter() - start
        for parameters in learner.variants.values():
            start = perf_counter()
            for estimator in estimators:
                estimator.set_params(**parameters)
            predicted = predict()
            seconds = training + perf_counter() - start
            yield self._marks(predicted), seconds

    def _train(self, scheme: Scheme, estimator: Any) -> Trained:
        present = np.flatnonzero(class_sizes(self.train_labels))
        if len(present) == 1 and not self.multi_label:
            warnings.warn("A training set had one class, which was predicted.", stacklevel=1)
            return (), lambda: np.full(len(self.test_counts), present[0])
        per_class = scheme.stays_per_class and self.fold.counted.config.pos_label is None
        # Neighbours are the same for every label, so one search serves them all.
        per_label = self.multi_label and not isinstance(estimator, NeighbourVote)
        if estimator is None or per_class or per_label:
            return self._as_term_classifier(scheme, estimator)
        return self._as_pipeline(scheme, estimator)

    def _as_term_classifier(self, scheme: Scheme, estimator: Any) -> Trained:
        member = Member.fit(self.fold, self.train_labels, scheme, estimator, self.seed, self.n_jobs)
        estimators = member.models.estimators if isinstance(member.models, ForeignModels) else ()
        return estimators, lambda: member.predict(self.test_counts, self.n_jobs)

    def _as_pipeline(self, scheme: Scheme, estimator: Any) -> Trained:
        config, counts = self.fold.counted.config, self.fold.train_counts
        weighting = Weighting.fit(scheme, self.fold.corpus, config.pos_label, self.n_jobs)
        train = weighted_matrix(weighting, counts, config.dtype, self.n_jobs)
        test = weighted_matrix(weighting, self.test_counts, config.dtype, self.n_jobs)
        warn_if_emptied(weighting, counts, train)
        problem = train, target_of(self.train_labels), among_all(estimator, self.train_labels)
        ((fitted, _),) = fit_each(estimator, [problem], self.seed, 1)

        def predict() -> Array:
            predicted = np.asarray(fitted.predict(test))
            if self.multi_label:
                return predicted
            return np.searchsorted(stand_ins(self.train_labels), predicted)

        return (fitted,), predict

    def _marks(self, predicted: Array) -> Marks:
        truth = sp.csr_array(self.test_labels.membership.T)
        if self.multi_label:
            return Marks.of(truth, sp.csr_array(predicted.astype(bool)), True)
        cells = np.ones(len(predicted), bool), predicted, np.arange(len(predicted) + 1)
        return Marks.of(truth, sp.csr_array(cells, shape=truth.shape), False)


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


def _one_line(message: object) -> str:
    return " ".join(str(message).split())
