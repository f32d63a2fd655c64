"""Text in, weights out."""

import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import Any, Self, cast

import numpy as np
import scipy.sparse as sp
from numpy.typing import DTypeLike
from sklearn.utils.validation import check_array

from termweight._support.arrays import Array
from termweight.estimators.base import (
    Documents,
    LabelsLike,
    Matrix,
    ReadsText,
    SchemeTransformer,
    SparseMatrix,
)
from termweight.fitting.config import DEFAULTS, VectorizerConfig, parameters_of, text_options
from termweight.fitting.state import VectorizerState
from termweight.schemes.grammar import parse
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.text.vocabulary import Vocabulary


class TermVectorizer(ReadsText, SchemeTransformer[VectorizerState], auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn documents into a matrix of term weights.

    Parameters
    ----------
    scheme : str or Scheme, default="sublinear_tf*smooth_idf"
        Such as ``"logtf*rf_max"``. `termweight list` shows the factors.
    analyzer : {"word", "char", "char_wb"} or callable, default="word"
        What n-grams are made of, or a function from a document to its terms.
    tokenizer : {"unicode", "unicode+punctuation", "sklearn", "whitespace"} or callable
        The default, "unicode", is right in any script. "sklearn" and a callable also take
        scikit-learn's rules for case, accents and stop words.
    ngram_range : (int, int), default=(1, 1)
    token_pattern : str, default=None
        A regular expression that finds the words, in place of the tokenizer's own rule.
    preprocessor : callable, default=None
        Takes the place of normalising, `lowercase` and `strip_accents`.
    lowercase : bool, default=True
    strip_accents : {"unicode", "ascii"} or callable, default=None
    stop_words : {"function_words", "english"} or collection of str, default=None
        "function_words" is the articles, pronouns, prepositions, conjunctions and auxiliaries of
        English and Arabic. "english" is scikit-learn's list.
    language : str, default=None
        Such as "arabic", "persian" or "turkish". Merges the letter forms that are the same in
        that language, and chooses the stemmer.
    stem : bool, default=False
        Needs `language`, and the ``stem`` extra.
    min_length : int, default=1
        Shorter words are dropped, before stemming and n-grams.
    min_df, max_df : int or float, default=1 and 1.0
        Inclusive bounds on the documents that hold a term: a number of them, or a share.
    max_features : int, default=None
        How many of the remaining terms to keep. Ties go by code point.
    select : str or Scheme, default=None
        The global factor that ranks terms for `max_features`. With None, their total count does.
    vocabulary : mapping or iterable of str, default=None
        Fixed columns, which are not pruned.
    pos_label : label, default=None
        The class whose scores a per-class factor without a pooling suffix takes. With None,
        such a factor takes each term's largest score.
    dtype : {np.float64, np.float32}, default=np.float64
    n_jobs : int, default=None
        Threads. None means every usable core, or one inside a joblib worker. The result never
        depends on it.

    Attributes
    ----------
    vocabulary_ : dict of str to int
    scheme_ : Scheme
    statistics_ : Statistics
    global_weights_ : ndarray of shape (n_features,)
    state_ : VectorizerState
        All that the fit learnt, as one record.

    Examples
    --------
    >>> import termweight as tw
    >>> texts = ["the cat purrs", "the cat naps", "the dog naps"]
    >>> vectorizer = tw.TermVectorizer("logtf*rf_max")
    >>> vectorizer.fit_transform(texts, ["cat", "cat", "dog"]).shape
    (3, 5)
    >>> vectorizer.get_feature_names_out()
    array(['cat', 'dog', 'naps', 'purrs', 'the'], dtype=object)
    """

    def __init__(
        self,
        scheme: str | Scheme = DEFAULTS["scheme"],
        *,
        analyzer: str | Callable[[Any], Iterable[str]] = DEFAULTS["analyzer"],
        tokenizer: str | Callable[[Any], Iterable[str]] = DEFAULTS["tokenizer"],
        ngram_range: tuple[int, int] = DEFAULTS["ngram_range"],
        token_pattern: str | None = DEFAULTS["token_pattern"],
        preprocessor: Callable[[Any], str] | None = DEFAULTS["preprocessor"],
        lowercase: bool = DEFAULTS["lowercase"],
        strip_accents: str | Callable[[str], str] | None = DEFAULTS["strip_accents"],
        stop_words: str | Iterable[str] | None = DEFAULTS["stop_words"],
        language: str | None = DEFAULTS["language"],
        stem: bool = DEFAULTS["stem"],
        min_length: int = DEFAULTS["min_length"],
        min_df: float = DEFAULTS["min_df"],
        max_df: float = DEFAULTS["max_df"],
        max_features: int | None = DEFAULTS["max_features"],
        select: str | Scheme | None = DEFAULTS["select"],
        vocabulary: Mapping[str, int] | Iterable[str] | None = DEFAULTS["vocabulary"],
        pos_label: Hashable = DEFAULTS["pos_label"],
        dtype: DTypeLike = DEFAULTS["dtype"],
        n_jobs: int | None = DEFAULTS["n_jobs"],
    ) -> None:
        self.scheme = scheme
        self.analyzer = analyzer
        self.tokenizer = tokenizer
        self.ngram_range = ngram_range
        self.token_pattern = token_pattern
        self.preprocessor = preprocessor
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.stop_words = stop_words
        self.language = language
        self.stem = stem
        self.min_length = min_length
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.select = select
        self.vocabulary = vocabulary
        self.pos_label = pos_label
        self.dtype = dtype
        self.n_jobs = n_jobs

    def fit(self, X: Documents, y: LabelsLike | None = None) -> Self:
        """Learn the vocabulary and the global weights.

        Parameters
        ----------
        X : iterable of str of shape (n_samples,)
            The documents. A generator is read once, a batch at a time.
        y : iterable of shape (n_samples,), or matrix of shape (n_samples, n_classes), default=None
            One label for each document, a collection of labels for each, or an indicator matrix.
            An unsupervised scheme ignores it.

        Returns
        -------
        self
        """
        self.state_ = VectorizerState.fit(VectorizerConfig.from_attributes(self), X, y)
        return self

    def fit_transform(self, X: Documents, y: LabelsLike | None = None) -> SparseMatrix:
        """Fit, and weigh the same documents, reading them once.

        Parameters
        ----------
        X : iterable of str of shape (n_samples,)
        y : labels, default=None
            As for `fit`.

        Returns
        -------
        CSR matrix of shape (n_samples, n_features)
        """
        config = VectorizerConfig.from_attributes(self)
        self.state_, matrix = VectorizerState.fit_transform(config, X, y)
        return matrix

    def partial_fit(self, X: Documents, y: LabelsLike | None = None) -> Self:
        """Add a batch. After any batches, in any order, the model equals one fit on them all.

        Columns move as terms arrive, unless `vocabulary` is given.

        Parameters
        ----------
        X : iterable of str of shape (n_samples,)
        y : labels, default=None
            As for `fit`.

        Returns
        -------
        self
        """
        if self.__sklearn_is_fitted__():
            state = self.state_.with_parameters(parameters_of(self))
        else:
            state = VectorizerState.empty(VectorizerConfig.from_attributes(self))
        self.state_ = state.partial_fit(X, y)
        return self

    def transform(self, X: Documents) -> SparseMatrix:
        """Weigh documents.

        Parameters
        ----------
        X : iterable of str of shape (n_samples,)

        Returns
        -------
        CSR matrix of shape (n_samples, n_features)
        """
        return self._state.transform(X, self.n_jobs)

    def inverse_transform(self, X: Matrix) -> list[Array]:
        """List the terms that each row of a matrix holds.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        list of n_samples arrays of str
        """
        names = self.get_feature_names_out()
        rows = sp.csr_array(check_array(X, accept_sparse=True, ensure_min_samples=0)) != 0
        if rows.shape[1] != len(names):
            raise ValueError(f"X has {rows.shape[1]} columns, but there are {len(names)} terms.")
        return list(np.split(names[rows.indices], rows.indptr[1:])[:-1])

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Array:
        """Give each column's term.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of str objects of shape (n_features,)
        """
        terms = self._terms
        return np.fromiter(terms, object, len(terms))

    def build_analyzer(self) -> Callable[[str], list[str]]:
        """Make the function that reads a document under the present parameters.

        Returns
        -------
        callable
            It takes one document, and gives the list of its terms.
        """
        options = text_options(parameters_of(self))
        if self.__sklearn_is_fitted__():
            return options.build_analyzer(self.state_.config.extractor.revision)
        return options.build_analyzer()

    @property
    def _terms(self) -> Vocabulary:
        return cast(Vocabulary, self._weighting.corpus.terms)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each term's column."""
        return self._terms.columns


def vectorizer_options(
    vectorizer: object, owner: Any, schemes: Collection[Scheme]
) -> dict[str, Any]:
    """The parameters of another estimator's `vectorizer`. The owner's `n_jobs` comes first."""
    if vectorizer is None:
        return {"n_jobs": owner.n_jobs}
    if not isinstance(vectorizer, TermVectorizer):
        raise TypeError(f"vectorizer must be a TermVectorizer or None, not {vectorizer!r}.")
    if parse(vectorizer.scheme) not in (parse(DEFAULT_SCHEME), *schemes):
        warnings.warn(
            f"The vectorizer's scheme {str(vectorizer.scheme)!r} will not be used: "
            f"pass it as {type(owner).__name__}'s own.",
            stacklevel=3,
        )
    n_jobs = vectorizer.n_jobs if owner.n_jobs is None else owner.n_jobs
    return parameters_of(vectorizer) | {"n_jobs": n_jobs}


def with_vectorizer_if_needed(params: dict[str, Any], vectorizer: object) -> dict[str, Any]:
    """For `set_params`, so that `vectorizer__min_df` can be set while `vectorizer` is None."""
    is_needed = any(name.startswith("vectorizer__") for name in params)
    if is_needed and params.get("vectorizer", vectorizer) is None:
        return params | {"vectorizer": TermVectorizer()}
    return params
