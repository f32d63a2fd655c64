"""Text in, labels out."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from copy import copy
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state

from termweight._support.arrays import Array, FloatArray
from termweight._support.threads import check_n_jobs
from termweight.estimators.base import not_fitted
from termweight.estimators.classifying.answers import Answers
from termweight.estimators.classifying.auto import auto_lineup, is_auto, parse_listed
from termweight.estimators.classifying.foreign import check_estimator
from termweight.estimators.classifying.model import Model
from termweight.estimators.classifying.svm import Svm
from termweight.estimators.classifying.targets import Targets, decide
from termweight.estimators.classifying.training import Entrant, Training
from termweight.estimators.explaining.decision import Explanation
from termweight.estimators.explaining.text import explain_text
from termweight.estimators.explaining.top_terms import TopTerms, top_terms
from termweight.estimators.vectorizer import TermVectorizer
from termweight.fitting.config import VectorizerConfig
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.statistics.labels import as_labels
from termweight.text.documents import as_documents


class TermClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify documents by their weighted terms: binary, multi-class or multi-label.

    Parameters
    ----------
    scheme : "auto", str, Scheme, or a list of schemes, default="auto"
        A per-class factor without a pooling suffix, as in ``"logtf*rf"``, trains a model for each
        class on that class's weights. The scores of several schemes are added, with weights
        learnt on held-out folds. "auto" does that for a few kinds of terms and of models.
    vectorizer : TermVectorizer, default=None
        Supplies the text options and the pruning. It is not changed, and its scheme is not used.
    estimator : scikit-learn classifier, default=None
        With None, a linear SVM that gives the result of ``LinearSVC()``.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the SVM, and an `estimator` that has no seed.
    n_jobs : int, default=None
        Threads. None means every usable core, or one inside a joblib worker. A given `estimator`
        trains its classes in `n_jobs` processes. The result never depends on it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    members_ : list of (str, str, float)
        The terms, scheme and weight of each model whose scores are added.

    Examples
    --------
    >>> import termweight as tw
    >>> texts = ["the cat purrs", "a cat naps", "the dog barks", "a dog digs"]
    >>> classifier = tw.TermClassifier().fit(texts, ["cat", "cat", "dog", "dog"])
    >>> classifier.predict(["it barks"])
    array(['dog'], dtype='<U3')
    """

    _fitted: Model

    def __init__(
        self,
        scheme: str | Scheme | Sequence[str | Scheme] = "auto",
        *,
        vectorizer: TermVectorizer | None = None,
        estimator: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.scheme = scheme
        self.vectorizer = vectorizer
        self.estimator = estimator
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = True
        return tags

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. `vectorizer__min_df` and the like work without a `vectorizer` too."""
        is_needed = any(name.startswith("vectorizer__") for name in params)
        if is_needed and params.get("vectorizer", self.vectorizer) is None:
            params["vectorizer"] = TermVectorizer()
        nested = [name for name in params if name.startswith("estimator__")]
        if nested and params.get("estimator", self.estimator) is None:
            raise ValueError(
                f"{nested[0]} can't be set while estimator is None. "
                "Pass one too, such as estimator=LinearSVC()."
            )
        super().set_params(**params)
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from documents, and one label for each, a collection for each, or an indicator."""
        schemes = self._schemes()
        config = self._config(schemes)
        if self.estimator is not None:
            check_estimator(self.estimator)
        if y is None:
            raise ValueError("TermClassifier requires y to be passed, but the target y is None.")
        documents = list(as_documents(X))
        y = list(y) if isinstance(y, Iterator) else y
        labels = as_labels(y)
        labels.check_length(len(documents))
        Targets.of(labels)
        if schemes:
            estimator = Svm() if self.estimator is None else self.estimator
            lineup = {config.extractor: [Entrant(scheme, estimator) for scheme in schemes]}
        else:
            lineup = auto_lineup(config, documents, labels, self.estimator)
        training = Training(config, documents, labels, _seed(self.random_state))
        self._fitted = training.model(lineup, Answers.of(y, labels))
        return self

    def predict(self, X: Any) -> Any:
        """Each document's label. Several labels come in the form that `fit` was given."""
        model = self._model
        return model.answers.give(decide(self._scores(X), model.exclusive))

    def decision_function(self, X: Any) -> FloatArray:
        """Of shape (n_samples, n_classes); for two classes (n_samples,), the second's score."""
        scores = self._scores(X)
        return scores[:, 1].copy() if self._model.is_binary else self._in_order(scores)

    def predict_proba(self, X: Any) -> FloatArray:
        """Calibrated probabilities, of shape (n_samples, n_classes). They agree with `predict`."""
        return self._in_order(self._model.probabilities(self._scores(X)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. With several labels, the share of documents that get exactly theirs."""
        model = self._model
        right = model.answers.are_right(decide(self._scores(X), model.exclusive), y)
        return float(np.average(right, weights=sample_weight))

    def explain(self, text: Any, label: Any = None) -> Explanation:
        """The terms of one document, with contributions that add up to a class's decision score.

        The class is `label`, or else the one with the highest score. Of two classes it is the
        second, as in `decision_function`.
        """
        return explain_text(self._model, text, label)

    def top_terms(self, n: int = 10) -> TopTerms:
        """For each class, the `n` terms whose coefficients speak most for it."""
        return top_terms(self._model, n)

    @property
    def classes_(self) -> Array:
        """The labels, sorted; for an indicator matrix, its columns' names or else numbers."""
        answers = self._model.answers
        return np.asarray(answers.classes[answers.order])

    @property
    def members_(self) -> list[tuple[str, str, float]]:
        """The terms, scheme and weight of each model whose scores are added."""
        voters = self._model.voters()
        return [(str(panel.lens), str(member), weight) for panel, member, weight in voters]

    @property
    def _model(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise not_fitted(self)
        return self._fitted

    def _scores(self, X: Any) -> FloatArray:
        check_n_jobs(self.n_jobs)
        return self._model.scores(X, self.n_jobs)

    def _in_order(self, by_class: FloatArray) -> FloatArray:
        return by_class.take(self._model.answers.order, axis=1)

    def _schemes(self) -> list[Scheme]:
        """Empty for "auto"."""
        if is_auto(self.scheme):
            return []
        if not isinstance(self.scheme, list | tuple):
            return [parse(self.scheme)]  # type: ignore[arg-type]
        if not self.scheme:
            raise ValueError('scheme is an empty list. Name at least one, or pass "auto".')
        return list(dict.fromkeys(map(parse_listed, self.scheme)))

    def _config(self, schemes: list[Scheme]) -> VectorizerConfig:
        check_n_jobs(self.n_jobs)
        vectorizer = TermVectorizer() if self.vectorizer is None else self.vectorizer
        if not isinstance(vectorizer, TermVectorizer):
            raise TypeError(f"vectorizer must be a TermVectorizer or None, not {vectorizer!r}.")
        if parse(vectorizer.scheme) not in (parse(DEFAULT_SCHEME), *schemes):
            warnings.warn(
                f"The vectorizer's scheme {str(vectorizer.scheme)!r} will not be used: "
                "pass it as TermClassifier's own.",
                stacklevel=3,
            )
        if vectorizer.pos_label is not None and not schemes:
            raise ValueError('"auto" treats all classes alike: leave out pos_label.')
        settings = copy(vectorizer)
        settings.scheme = max(schemes, key=lambda s: s.stays_per_class, default=DEFAULT_SCHEME)
        settings.n_jobs = self.n_jobs or vectorizer.n_jobs
        return VectorizerConfig.from_attributes(settings)


def _seed(random_state: Any) -> int:
    generator = check_random_state(random_state)
    return int(random_state if isinstance(random_state, Integral) else generator.randint(2**31 - 1))
