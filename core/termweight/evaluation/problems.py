"""Training a model on one set of documents, and scoring it on another."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.svm import LinearSVC

from termweight.estimators.classifier import TermClassifier
from termweight.estimators.classifying.class_costs import among_all
from termweight.estimators.classifying.foreign import _thread_pools, fit_each
from termweight.estimators.classifying.member import Member
from termweight.estimators.classifying.svm import Svm
from termweight.estimators.classifying.targets import stand_ins
from termweight.estimators.vectorizer import TermVectorizer
from termweight.evaluation.classifiers.neighbours import NeighbourVote
from termweight.evaluation.dataset import target_of
from termweight.evaluation.learners import with_parameters
from termweight.fitting.counted import Fold
from termweight.fitting.matrix import warn_if_emptied, weighted_matrix
from termweight.reports.scores import ConfusionCounts, one_hot
from termweight.schemes.weighting import Weighting
from termweight.statistics.labels import Labels, as_labels, label_array
from termweight.statistics.sparse import SparseRows

Variants = Sequence[Mapping[str, Any]]


@attrs.frozen(eq=False)
class Problem(ABC):
    """Some training documents, and some to test."""

    train_labels: Labels
    test_labels: Labels
    seed: int
    n_jobs: int | None

    def outcomes(self, model: Any, estimator: Any, variants: Variants) -> list[ConfusionCounts]:
        """How the competitor's model does with the estimator, under each set of its parameters."""
        labels = self.train_labels
        present = np.flatnonzero(labels.class_sizes)
        if len(present) == 1 and not labels.is_multilabel:
            warnings.warn("A training set had one class, which was predicted.", stacklevel=1)
            predictions = [np.full(len(self.test_labels), present[0])] * len(variants)
        else:
            # How BLAS rounds depends on its threads, which joblib sets by n_jobs.
            with _thread_pools().limit(limits=1, user_api="blas"):
                predictions = list(self._predictions(model, estimator, variants))
        truth = sp.csr_array(self.test_labels.membership.T)
        return [
            ConfusionCounts(truth, sp.csr_array(each.astype(bool)), True)
            if labels.is_multilabel
            else ConfusionCounts(truth, one_hot(each, len(labels.classes)), False)
            for each in predictions
        ]

    @abstractmethod
    def _predictions(self, model: Any, estimator: Any, variants: Variants) -> Iterator[Any]:
        """Class indices of shape (rows,), or for multi-label data a matrix of (rows, classes)."""

    def _on_matrix(
        self, train: Any, test: Any, estimator: Any, variants: Variants
    ) -> Iterator[Any]:
        for each in variants:
            own = with_parameters(estimator, each)
            own = LinearSVC(C=own.cost) if isinstance(own, Svm) else own
            if self.train_labels.is_multilabel and not isinstance(own, NeighbourVote):
                from sklearn.multiclass import OneVsRestClassifier

                own = OneVsRestClassifier(own)
            problem = train, target_of(self.train_labels), among_all(own, self.train_labels)
            ((fitted, _),) = fit_each(own, [problem], self.seed, 1)
            predicted = np.asarray(fitted.predict(test))
            yield (
                predicted
                if self.train_labels.is_multilabel
                else np.searchsorted(stand_ins(self.train_labels), predicted)
            )


@attrs.frozen(eq=False)
class CountedProblem(Problem):
    """For schemes. `fold` has seen the training rows alone."""

    fold: Fold
    test_counts: SparseRows

    def _predictions(self, model: Any, estimator: Any, variants: Variants) -> Iterator[Any]:
        config, counts = self.fold.counted.config, self.fold.train_counts
        per_class = model.stays_per_class and config.pos_label is None
        per_label = self.train_labels.is_multilabel and not isinstance(estimator, NeighbourVote)
        if isinstance(estimator, Svm) or per_class or per_label:
            for each in variants:
                member = Member.fit(
                    self.fold,
                    self.train_labels,
                    model,
                    with_parameters(estimator, each),
                    self.seed,
                    self.n_jobs,
                )
                yield member.predict(self.test_counts, self.n_jobs)
            return
        weighting = Weighting.fit(model, self.fold.corpus, config.pos_label, self.n_jobs)
        train = weighted_matrix(weighting, counts, config.dtype, self.n_jobs)
        test = weighted_matrix(weighting, self.test_counts, config.dtype, self.n_jobs)
        warn_if_emptied(weighting, counts, train)
        yield from self._on_matrix(train, test, estimator, variants)


@attrs.frozen(eq=False)
class TextProblem(Problem):
    """For models that read the text themselves. `n_features` sets their `max_features`."""

    train_texts: list[Any]
    test_texts: list[Any]
    n_features: int | None

    def _predictions(self, model: Any, estimator: Any, variants: Variants) -> Iterator[Any]:
        model, labels = self._prepared(model), self.train_labels
        if labels.is_multilabel:
            y = target_of(labels)
        else:
            y = label_array(labels.classes)[labels.class_indices]
        if not isinstance(model, TermClassifier):
            train = model.fit_transform(self.train_texts, y)
            yield from self._on_matrix(train, model.transform(self.test_texts), estimator, variants)
        elif labels.is_multilabel:
            yield model.fit(self.train_texts, y).predict(self.test_texts)
        else:
            predicted = as_labels(model.fit(self.train_texts, y).predict(self.test_texts))
            yield sp.csr_array(predicted.among(labels.classes).T).indices

    def _prepared(self, model: Any) -> Any:
        """A seeded copy, with the problem's number of features."""
        model = clone(model)
        if self.n_features and isinstance(model, TermClassifier) and model.vectorizer is None:
            model.set_params(vectorizer=TermVectorizer())
        changes, parameters = {}, model.get_params()
        for name, value in parameters.items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                changes[name] = self.seed
        limits = [name for name in parameters if name.rpartition("__")[2] == "max_features"]
        if self.n_features and len(limits) == 1:
            changes[limits[0]] = self.n_features
        elif self.n_features:
            warnings.warn(
                "It has no single max_features, so n_features is not applied.", stacklevel=1
            )
        return model.set_params(**changes)
