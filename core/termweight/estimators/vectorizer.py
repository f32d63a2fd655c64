"""Text in, weights out."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Self, cast

import numpy as np
import scipy.sparse as sp
from sklearn.utils.validation import check_array

from termweight._support.arrays import Array
from termweight.estimators.base import Deferred, SchemeTransformer
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.matrix import warn_if_emptied, weighted_matrix
from termweight.fitting.term_statistics import TermStatistics
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme
from termweight.schemes.weighting import Weighting
from termweight.statistics.accumulator import Accumulator
from termweight.statistics.sparse import SparseRows
from termweight.text.extractor import FeatureExtractor
from termweight.text.options import TextOptions
from termweight.text.vocabulary import Vocabulary


class TermVectorizer(SchemeTransformer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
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
    stop_words : "english" or collection of str, default=None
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

    _config: VectorizerConfig
    # All that has been read, for `partial_fit` to add to; None once `fit` has dropped terms.
    _accumulator: Accumulator[TermStatistics] | None

    def __init__(
        self,
        scheme: str | Scheme = DEFAULT_SCHEME,
        *,
        analyzer: str | Callable[[Any], Any] = "word",
        tokenizer: str | Callable[[Any], Any] = "unicode",
        ngram_range: tuple[int, int] = (1, 1),
        token_pattern: str | None = None,
        preprocessor: Callable[[Any], Any] | None = None,
        lowercase: bool = True,
        strip_accents: str | Callable[[str], str] | None = None,
        stop_words: Any = None,
        language: str | None = None,
        stem: bool = False,
        min_length: int = 1,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        select: str | Scheme | None = None,
        vocabulary: Any = None,
        pos_label: Any = None,
        dtype: Any = np.float64,
        n_jobs: int | None = None,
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the vocabulary and the global weights. Generators of `X` and `y` are streamed.

        `y` holds one label per document, a collection of labels per document, or an indicator
        matrix. An unsupervised scheme ignores it.
        """
        config = self._new_config()
        return self._fit_tally(config, config.gather(X, y))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and weigh the same documents, reading them once."""
        config = self._new_config()
        counts: list[SparseRows] = []
        tally = config.gather(X, y, counts)
        n_terms = len(tally.terms)
        tally, columns = config.prune(tally)
        config.keep_columns(counts, columns, n_terms)
        weighting = config.weighting(tally)
        matrix = weighted_matrix(weighting, counts, config.dtype, self.n_jobs)
        warn_if_emptied(weighting, counts, matrix)
        self._keep(config, _accumulator_unless_pruned(tally, n_terms), weighting)
        return matrix

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add a batch. After any batches, in any order, the model equals one fit on them all.

        Columns move as terms arrive, unless `vocabulary` is given.
        """
        accumulator: Accumulator[TermStatistics] = Accumulator()
        extractor = None
        if self.__sklearn_is_fitted__():
            if self._accumulator is None:
                raise ValueError(
                    "fit discarded the terms that it pruned, so partial_fit can't go on from it. "
                    "Use partial_fit from the first batch: it keeps them."
                )
            accumulator, extractor = self._accumulator, self._config.extractor
            if changed := extractor.options.differences(TextOptions.from_attributes(self)):
                raise ValueError(f"{' and '.join(changed)} can't change between batches.")
        config = self._new_config(extractor)
        accumulator = accumulator.add(config.gather(X, y))
        return self._keep(config, accumulator, Deferred(partial(config.derive, accumulator)))

    def transform(self, X: Any) -> Any:
        """Weigh documents. Returns a CSR matrix of shape (n_samples, n_features)."""
        weighting = self._weighting
        counts = self._config.extractor.count_in_parts(X, terms_of(weighting), self.n_jobs)
        return weighted_matrix(weighting, counts, self._config.dtype, self.n_jobs)

    def inverse_transform(self, X: Any) -> list[Array]:
        """The terms that each row of a matrix holds."""
        names = self.get_feature_names_out()
        rows = sp.csr_array(check_array(X, accept_sparse=True, ensure_min_samples=0)) != 0
        if rows.shape[1] != len(names):
            raise ValueError(f"X has {rows.shape[1]} columns, but there are {len(names)} terms.")
        return list(np.split(names[rows.indices], rows.indptr[1:])[:-1])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Each column's term. `input_features` is ignored."""
        terms = terms_of(self._weighting)
        return np.fromiter(terms, object, len(terms))

    def build_analyzer(self) -> Callable[[Any], list[str]]:
        """A function from one document to the list of its terms."""
        return TextOptions.from_attributes(self).build_analyzer()

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each term's column."""
        return terms_of(self._weighting).columns

    def _new_config(self, extractor: FeatureExtractor | None = None) -> VectorizerConfig:
        config = VectorizerConfig.from_attributes(self, extractor)
        if self.select is not None and not config.pruning.rankings:
            warnings.warn("select will not be used: it ranks terms for max_features.", stacklevel=3)
        return config

    def _fit_tally(self, config: VectorizerConfig, tally: TermStatistics) -> Self:
        n_terms = len(tally.terms)
        tally, _ = config.prune(tally)
        return self._keep(
            config, _accumulator_unless_pruned(tally, n_terms), config.weighting(tally)
        )

    def _keep(
        self,
        config: VectorizerConfig,
        accumulator: Accumulator[TermStatistics] | None,
        fitted: Weighting | Deferred[Weighting],
    ) -> Self:
        self._config, self._accumulator, self._fitted = config, accumulator, fitted
        return self


def terms_of(weighting: Weighting) -> Vocabulary:
    return cast(Vocabulary, weighting.corpus.terms)


def _accumulator_unless_pruned(
    tally: TermStatistics, n_terms_read: int
) -> Accumulator[TermStatistics] | None:
    return Accumulator((tally,)) if len(tally.terms) == n_terms_read else None
