"""Training a competitor on one set of documents, and scoring it on another."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.utils import check_array

from termweight._support.arrays import Array
from termweight.estimators.adapter import (
    EstimatorLearner,
    EstimatorModels,
    encoded_classes,
    one_blas_thread,
    parameters_named,
    seeded,
)
from termweight.estimators.classifier import TermClassifier
from termweight.estimators.vectorizer import TermVectorizer
from termweight.evaluation.classifiers import CosineNeighbours
from termweight.evaluation.classifiers.base import check_count
from termweight.evaluation.classifiers.neighbours import NeighbourVote
from termweight.evaluation.dataset import target_of
from termweight.evaluation.learners import with_parameters
from termweight.fitting.counted import Fold
from termweight.models.base_model import BaseModel
from termweight.models.dense import MatrixModel
from termweight.models.loss_weights import LossWeights
from termweight.models.problem import Problem
from termweight.models.svm import Svm
from termweight.models.targets import Targets
from termweight.reports.scores import ConfusionCounts, one_hot
from termweight.schemes.weighting import warn_if_emptied, weighted_matrix
from termweight.statistics.labels import Labels, as_labels, label_array
from termweight.statistics.sparse import SparseRows

type Variants = Sequence[Mapping[str, Any]]
# Each variant's predictions, and the model's number of terms if it tells.
type Predicted = tuple[list[Array], int | None]
# The fitted estimators, and a function that gives their predictions.
type Fitted = tuple[Sequence[Any], Callable[[], Array]]


@attrs.frozen(eq=False)
class HoldOut(ABC):
    """Some training documents, and some to test."""

    train_labels: Labels
    test_labels: Labels
    seed: int
    n_jobs: int | None

    def outcomes(
        self, model: Any, estimator: Any, variants: Variants
    ) -> tuple[list[ConfusionCounts], int | None]:
        """How the model does with each variant of the estimator, and its number of terms."""
        labels = self.train_labels
        present = np.flatnonzero(labels.class_sizes)
        if len(present) == 1 and not labels.is_multilabel:
            warnings.warn("A training set had one class, which was predicted.", stacklevel=1)
            predictions = [np.full(len(self.test_labels), present[0])] * len(variants)
            n_terms = None
        else:
            if isinstance(estimator, CosineNeighbours) and estimator.n_jobs is None:
                estimator = with_parameters(estimator, {"n_jobs": self.n_jobs})
            with one_blas_thread():
                predictions, n_terms = self._predictions(model, estimator, variants)
        truth = sp.csr_array(self.test_labels.membership.T)
        return [
            ConfusionCounts(truth, sp.csr_array(each.astype(bool)), True)
            if labels.is_multilabel
            else ConfusionCounts(truth, one_hot(each, len(labels.classes)), False)
            for each in predictions
        ], n_terms

    @abstractmethod
    def _predictions(self, model: Any, estimator: Any, variants: Variants) -> Predicted:
        """Class indices of shape (rows,), or for multi-label data a matrix of (rows, classes)."""

    def _each_variant(
        self, estimator: Any, variants: Variants, fit: Callable[[EstimatorLearner], Fitted]
    ) -> Iterator[Array]:
        """One fit at the largest k or rank serves all the smaller ones."""
        keys = {key for each in variants for key in each}
        if isinstance(estimator, NeighbourVote) and keys in ({"n_neighbors"}, {"rank"}):
            (key,) = keys
            for each in variants:
                check_count(key, each[key])
            largest = max(variants, key=lambda each: each[key])
            estimators, predict = fit(EstimatorLearner(with_parameters(estimator, largest)))
            for each in variants:
                for fitted in estimators:
                    fitted.set_params(**each)
                yield predict()
        else:
            for each in variants:
                yield fit(EstimatorLearner(with_parameters(estimator, each)))[1]()

    def _on_matrix(self, estimator: Any, variants: Variants, train: Any, test: Any) -> list[Array]:
        labels = self.train_labels
        if type(estimator) is CosineNeighbours and all(
            v.keys() == {"n_neighbors"} for v in variants
        ):
            y = target_of(labels) if labels.is_multilabel else labels.class_indices
            ks = [each["n_neighbors"] for each in variants]
            fitted: CosineNeighbours = clone(estimator).fit(train, y)
            return fitted.staged_predict(test, ks)
        fit = partial(self._fit_matrix, train=train, test=test)
        return list(self._each_variant(estimator, variants, fit))

    def _fit_matrix(self, learner: EstimatorLearner, train: Any, test: Any) -> Fitted:
        """As the last step of a `Pipeline`, inside one-against-rest if the labels need it."""
        labels = self.train_labels
        if not labels.is_multilabel:
            ((one, _),) = learner.fit_each([learner.among_all(train, labels)], self.seed, 1)
            return [one], lambda: np.searchsorted(encoded_classes(labels), one.predict(test))
        if isinstance(learner.estimator, NeighbourVote):
            vote = learner.estimator.fit(train, target_of(labels))
            return [vote], lambda: vote.predict(test)
        targets = Targets.from_labels(labels)
        sets = (learner.against_rest(train, labels, k, LossWeights()) for k in targets.learnt)
        fitted = [each for each, _ in learner.fit_each(sets, self.seed, 1)]
        return fitted, lambda: targets.decide(
            targets.class_scores(np.column_stack([each.predict(test) for each in fitted]))
        )


@attrs.frozen(eq=False)
class CountedHoldOut(HoldOut):
    """For schemes. `fold` has seen the training rows alone."""

    fold: Fold
    test_counts: SparseRows

    def _predictions(self, model: Any, estimator: Any, variants: Variants) -> Predicted:
        config, counts = self.fold.counted.config, self.fold.train_counts
        problem = Problem.from_fold(self.fold, self.train_labels, model, self.seed, self.n_jobs)
        # Neighbours are the same for every label, so one search serves them all.
        per_label = self.train_labels.is_multilabel and not isinstance(estimator, NeighbourVote)
        if isinstance(estimator, Svm) or problem.weighting.table is not None or per_label:
            return self._as_term_classifier(problem, estimator, variants), len(self.fold.columns)
        weighting = problem.weighting.shared
        train = weighted_matrix(weighting, counts, config.dtype, self.n_jobs)
        test = weighted_matrix(weighting, self.test_counts, config.dtype, self.n_jobs)
        warn_if_emptied(weighting, counts, train)
        return self._on_matrix(estimator, variants, train, test), len(self.fold.columns)

    def _as_term_classifier(
        self, problem: Problem, estimator: Any, variants: Variants
    ) -> list[Array]:
        problem.warn_if_emptied()
        if isinstance(estimator, Svm):
            path, positions = _path(estimator, variants)
            models = [BaseModel.from_scorer(problem, s) for s in estimator.fit_path(problem, path)]
            return [models[k].predict(self.test_counts, self.n_jobs) for k in positions]

        def fit(learner: EstimatorLearner) -> Fitted:
            model = BaseModel.fit(problem, learner)
            estimators = (
                model.scorer.estimators if isinstance(model.scorer, EstimatorModels) else ()
            )
            return estimators, lambda: model.predict(self.test_counts, self.n_jobs)

        return list(self._each_variant(estimator, variants, fit))


@attrs.frozen(eq=False)
class TextHoldOut(HoldOut):
    """For models that read the text themselves. `n_features` sets their `max_features`."""

    train_texts: list[Any]
    test_texts: list[Any]
    n_features: int | None

    def _predictions(self, model: Any, estimator: Any, variants: Variants) -> Predicted:
        model, labels = self._prepared(model), self.train_labels
        if labels.is_multilabel:
            y = target_of(labels)
        else:
            y = label_array(labels.classes)[labels.class_indices]
        if isinstance(model, TermClassifier):
            predicted = model.fit(self.train_texts, y).predict(self.test_texts)
            if labels.is_multilabel:
                return [np.asarray(predicted)], None
            return [sp.csr_array(as_labels(predicted).among(labels.classes).T).indices], None
        train, test = model.fit_transform(self.train_texts, y), model.transform(self.test_texts)
        fit = self._svm_on_matrix if isinstance(estimator, Svm) else self._on_matrix
        steps = [model, *model.get_params().values()]
        sizes = [len(each.vocabulary_) for each in steps if hasattr(each, "vocabulary_")]
        return fit(estimator, variants, train, test), sizes[0] if len(sizes) == 1 else None

    def _svm_on_matrix(self, svm: Svm, variants: Variants, train: Any, test: Any) -> list[Array]:
        train, test = (check_array(each, accept_sparse="csr") for each in (train, test))
        if train.shape[0] != len(self.train_labels):
            raise ValueError(f"It gave {train.shape[0]} rows for {len(self.train_labels)} texts.")
        path, positions = _path(svm, variants)
        models = MatrixModel.fit_path(train, self.train_labels, svm, path, self.seed, self.n_jobs)
        return [models[k].targets.decide(models[k].scores(test)) for k in positions]

    def _prepared(self, model: Any) -> Any:
        """A seeded copy, with the number of features."""
        model = seeded(model, self.seed)
        if self.n_features is None:
            return model
        if isinstance(model, TermClassifier) and model.vectorizer is None:
            model.set_params(vectorizer=TermVectorizer())
        limits = dict(parameters_named(model, "max_features"))
        if len(limits) == 1:
            return model.set_params(**dict.fromkeys(limits, self.n_features))
        warnings.warn("It has no single max_features, so n_features is not applied.", stacklevel=1)
        return model


def _path(svm: Svm, variants: Variants) -> tuple[list[float], list[int]]:
    """The values of C in ascending order, for warm starts, and where each variant's is."""
    path, positions = np.unique([float(v.get("C", svm.C)) for v in variants], return_inverse=True)
    return path.tolist(), positions.tolist()
