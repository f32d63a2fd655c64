"""Text in, labels out."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state

from termweight._support.arrays import Array, FloatArray
from termweight._support.errors import is_whole
from termweight._support.threads import check_n_jobs
from termweight.estimators.adapter import EstimatorLearner
from termweight.estimators.base import (
    DataFrame,
    Documents,
    LabelsLike,
    Predictions,
    ReadsText,
    StatefulEstimator,
)
from termweight.estimators.parameters import plain_parameters
from termweight.estimators.vectorizer import (
    TermVectorizer,
    vectorizer_options,
    with_vectorizer_if_needed,
)
from termweight.io.models import saved_model, saved_size
from termweight.models.classifier.abstaining import threshold_for
from termweight.models.classifier.config import ClassifierConfig, parse_schemes
from termweight.models.classifier.explaining import Explanation, TopTerms, explain, top_terms
from termweight.models.classifier.fit import fit_classifier
from termweight.models.classifier.stacking import HeldOutScore
from termweight.models.classifier.state import ClassifierState
from termweight.models.linear.loss_weights import check_sample_weight
from termweight.schemes.scheme import Scheme


class TermClassifier(ReadsText, ClassifierMixin, StatefulEstimator[ClassifierState]):  # type: ignore[misc]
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
    class_weight : dict, "balanced" or None, default=None
        How much each class's documents count in training, as in scikit-learn.
    threshold : float or "auto", default="auto"
        With several labels for a document, the probability above which a label is given. "auto"
        learns the one with the best micro-F1 on held-out folds.
    max_bytes : int, default=None
        A bound on the size of the saved file. A larger model is cut to its most useful
        coefficients and trained again.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the SVM, and an `estimator` that has no seed.
    n_jobs : int, default=None
        Threads. None means every usable core, or one inside a joblib worker. A given `estimator`
        trains its classes in `n_jobs` processes. The result never depends on it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    threshold_ : float or None
    held_out_score_ : HeldOutScore or None
    members_ : list of (str, str, float)
    columns_ : list of str

    Examples
    --------
    >>> import termweight as tw
    >>> texts = ["the cat purrs", "a cat naps", "the dog barks", "a dog digs"]
    >>> classifier = tw.TermClassifier().fit(texts, ["cat", "cat", "dog", "dog"])
    >>> classifier.predict(["it barks"])
    array(['dog'], dtype='<U3')
    """

    def __init__(
        self,
        scheme: str | Scheme | Sequence[str | Scheme] = "auto",
        *,
        vectorizer: TermVectorizer | None = None,
        estimator: BaseEstimator | None = None,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        threshold: float | Literal["auto"] = "auto",
        max_bytes: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.scheme = scheme
        self.vectorizer = vectorizer
        self.estimator = estimator
        self.class_weight = class_weight
        self.threshold = threshold
        self.max_bytes = max_bytes
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def set_params(self, **params: object) -> Self:
        """Set parameters, as in scikit-learn.

        Parameters
        ----------
        **params
            `vectorizer__min_df` and the like work while `vectorizer` is None too.

        Returns
        -------
        self
        """
        nested = [name for name in params if name.startswith("estimator__")]
        if nested and params.get("estimator", self.estimator) is None:
            raise ValueError(
                f"{nested[0]} can't be set while estimator is None. "
                "Pass one too, such as estimator=LinearSVC()."
            )
        super().set_params(**with_vectorizer_if_needed(params, self.vectorizer))
        return self

    def fit(
        self,
        X: Documents | DataFrame,
        y: LabelsLike,
        sample_weight: ArrayLike | None = None,
        unlabelled: Documents | DataFrame | None = None,
    ) -> Self:
        """Learn from labelled documents.

        Parameters
        ----------
        X : iterable of str, a frame, or a list of records, of length n_samples
            Each column of a pandas, Polars or pyarrow frame gets a role from its values: text,
            category, number or vector. One that only identifies its row is left out.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            One label for each document, a collection of labels for each, or an indicator matrix.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each document counts in the losses and the stacking. The term statistics
            count each document once, and a document of weight 0 is left out altogether.
        unlabelled : iterable of str, or a frame like `X`, default=None
            Documents like those that it will be asked about. They teach it more terms, and how
            large each class is in use. Held-out documents of `X` decide how far they count.

        Returns
        -------
        self
        """
        config, file_size = classifier_config(self), file_sizer(self)
        self.state_ = fit_classifier(config, X, y, sample_weight, unlabelled, file_size=file_size)
        return self

    def predict(self, X: Documents | DataFrame) -> Predictions:
        """Label documents.

        Parameters
        ----------
        X : iterable of str, or a frame, of length n_samples
            A frame's columns are matched by name to those of the fit. Others are ignored.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            Several labels for a document come in the form that `fit` was given: a list of
            collections, or an indicator matrix of shape (n_samples, n_classes).
        """
        labels: Predictions = self._state.predict(X, self._n_jobs)
        return labels

    def decision_function(self, X: Documents | DataFrame) -> FloatArray:
        """Score each class. The highest is predicted; with several labels, each above 0 is.

        Parameters
        ----------
        X : iterable of str, or a frame, of length n_samples

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes)
            For two classes the shape is (n_samples,), and the score is that of the second.
        """
        return self._state.decision_function(X, self._n_jobs)

    def predict_proba(self, X: Documents | DataFrame) -> FloatArray:
        """Give calibrated probabilities, which agree with `predict`.

        Parameters
        ----------
        X : iterable of str, or a frame, of length n_samples

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
        """
        return self._state.probabilities(X, self._n_jobs)

    def predict_log_proba(self, X: Documents | DataFrame) -> FloatArray:
        """Give the natural logarithms of `predict_proba`.

        Parameters
        ----------
        X : iterable of str, or a frame, of length n_samples

        Returns
        -------
        logarithms : ndarray of shape (n_samples, n_classes)
            They are finite: a probability that rounds to 0 counts as the smallest float.
        """
        probabilities = self.predict_proba(X)
        np.maximum(probabilities, np.finfo(float).tiny, out=probabilities)
        return np.log(probabilities, out=probabilities)

    def top_k(
        self, X: Documents | DataFrame, k: int = 3, threshold: float = 0
    ) -> list[list[tuple[Hashable, float]]]:
        """List each document's likeliest labels.

        Parameters
        ----------
        X : iterable of str, or a frame, of length n_samples
        k : int, default=3
            The most labels to give a document.
        threshold : float, default=0
            Labels with a lower probability are left out, so a document may get none.

        Returns
        -------
        list of length n_samples
            For each document, a list of (label, probability), the best first.
        """
        return self._state.top_k(X, k, threshold, self._n_jobs)

    def threshold_for(self, precision: float | None = None, coverage: float | None = None) -> float:
        """Choose the `threshold` of `top_k`, from the documents that the fit held out.

        Parameters
        ----------
        precision : float, default=None
            The share of the answered documents whose likeliest label should be right.
        coverage : float, default=None
            The share of the documents that should be answered. Give this or `precision`.

        Returns
        -------
        float

        Raises
        ------
        ValueError
            If the target can't be met, or too few documents were held out to tell.
        """
        return threshold_for(self._state.precision_curve, precision, coverage)

    def score(
        self, X: Documents | DataFrame, y: LabelsLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Measure accuracy: with several labels, the share of documents that get exactly theirs.

        Parameters
        ----------
        X : iterable of str, or a frame, of length n_samples
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
        sample_weight : array-like of shape (n_samples,), default=None

        Returns
        -------
        float
        """
        right = self._state.decoder.are_right(self._state.decisions(X, self._n_jobs), y)
        return float(np.average(right, weights=check_sample_weight(sample_weight, len(right))))

    def explain(
        self, text: str | Mapping[str, object] | DataFrame, label: Hashable | None = None
    ) -> Explanation:
        """List one document's terms, with contributions that add up to a class's decision score.

        Parameters
        ----------
        text : str, dict or frame
            After a fit on several columns, one row: a dict, a pandas row or a frame of one row.
        label : label, default=None
            The class to explain. None means the one with the highest score, or of two classes
            the second, as in `decision_function`.

        Returns
        -------
        Explanation
        """
        return explain(self._state, text, label)

    def top_terms(self, n: int = 10) -> TopTerms:
        """List the terms whose coefficients speak most for each class.

        Parameters
        ----------
        n : int, default=10
            The most terms to give a class.

        Returns
        -------
        TopTerms
            It maps each class to its (term, coefficient) pairs.
        """
        return top_terms(self._state, n)

    @property
    def classes_(self) -> Array:
        """The labels, sorted; for an indicator matrix, its columns' names or else numbers."""
        return self._state.classes

    @property
    def threshold_(self) -> float | None:
        """The probability above which one of several labels is given. None for single labels."""
        return self._state.threshold

    @property
    def held_out_score_(self) -> HeldOutScore | None:
        """The score on training documents that were held out, if any could be."""
        return self._state.held_out

    @property
    def members_(self) -> list[tuple[str, str, float]]:
        """The terms, scheme and weight of each model whose scores are added."""
        return self._state.members

    @property
    def columns_(self) -> list[str]:
        """The frame's columns that it reads: those of text, then the others."""
        return self._state.schema.names.copy()

    @property
    def _n_jobs(self) -> int | None:
        if self.n_jobs is not None:
            check_n_jobs(self.n_jobs)
        return self.n_jobs


def classifier_config(model: TermClassifier) -> ClassifierConfig:
    generator = check_random_state(model.random_state)
    seed: Any = model.random_state if is_whole(model.random_state) else generator.randint(2**31 - 1)
    return ClassifierConfig.from_parameters(
        model.scheme,
        vectorizer_options(model.vectorizer, model, parse_schemes(model.scheme)),
        None if model.estimator is None else EstimatorLearner(model.estimator),
        model.class_weight,
        model.threshold,
        model.max_bytes,
        int(seed),
    )


def file_sizer(model: TermClassifier) -> Callable[[ClassifierState], int]:
    """It measures the file that the model would have with a given state."""
    reading = getattr(model, "reading_", {})
    return lambda state: saved_size(
        saved_model("TermClassifier", plain_parameters(model), state, reading)
    )
