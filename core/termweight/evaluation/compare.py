"""Which scheme is best for these documents?"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from numbers import Integral
from typing import Any

import attrs
from sklearn.utils.parallel import Parallel, delayed

from termweight._support.threads import check_n_jobs
from termweight.estimators.classifying.auto import parse_listed
from termweight.estimators.vectorizer import TermVectorizer
from termweight.evaluation.comparison import Comparison, check_confidence
from termweight.evaluation.dataset import Dataset
from termweight.evaluation.learners import learners_of
from termweight.evaluation.metrics import check_metric
from termweight.evaluation.running import Problem
from termweight.evaluation.splitting import Split, splits_of
from termweight.evaluation.trial import Setting, Trial
from termweight.fitting.config import VectorizerConfig
from termweight.fitting.counted import CountedCorpus
from termweight.fitting.pruning import Pruning
from termweight.schemes.scheme import Scheme
from termweight.statistics.labels import Labels

BASELINE = "tf*idf"
DEFAULT_SCHEMES = (
    "tf",
    "binary*idf",
    "sublinear_tf*smooth_idf",
    "bm25_tf*bm25_idf",
    "tf*chi2_max",
    "logtf*rf_max",
    "sqrt_tf*igm",
    "sublinear_tf*bdc",
    "sublinear_tf*smooth_idf^0.5*igm^0.5",
)


def compare(
    texts: Any,
    labels: Any,
    schemes: str | Scheme | Iterable[str | Scheme] = DEFAULT_SCHEMES,
    classifiers: Any = "svm",
    cv: Any = None,
    *,
    test: tuple[Any, Any] | None = None,
    groups: Any = None,
    vectorizer: TermVectorizer | None = None,
    n_features: int | Iterable[int | None] | None = None,
    baseline: str | Scheme = BASELINE,
    metric: str | None = None,
    confidence: float = 0.95,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Comparison:
    """Score each scheme with each classifier, and test it against TF-IDF.

    The texts are tokenised once. Pruning, selection and statistics come from each training set
    alone. A pair that can't run is marked with its reason, and the rest go on.

    Parameters
    ----------
    texts : iterable of str
    labels : one per document, a collection per document, or an indicator matrix
    schemes : str, Scheme or a list of them
        The baseline is added. A per-class factor with no suffix trains one model per class.
    classifiers : name, estimator, a list of them, or a dict of them by your own names
        The names are "svm", "logistic", "knn", "centroid", "naive_bayes" and "lsi".
    cv : int, splitter or iterable of (train, test) rows, default=5 folds
        A number gives shuffled folds, stratified if each document has one label.
    test : (texts, labels), default=None
        A test set, in place of `cv`.
    groups : array-like of shape (n_documents,), default=None
        Documents of one group stay on one side of each split.
    vectorizer : TermVectorizer, default=None
        Supplies the text options, the pruning and `select`. Its scheme is not used.
    n_features : list of int or None, default=None
        Values of the vectorizer's `max_features` to try. None among them keeps every term.
    baseline : str or Scheme, default="tf*idf"
    metric : {"accuracy", "micro_f1", "macro_f1"}, default=None
        The one that ranks and is tested. None means accuracy, or micro-F1 for multi-label data.
    confidence : float, default=0.95
    random_state : int, default=0
        Seeds the folds, and each estimator that has no seed.
    n_jobs : int, default=None
        Processes that share the fits. None means one process, with threads where they are safe.
        No score depends on it.
    progress : callable, default=None
        Called as ``progress(done, total)``, at the start and after each scheme of each fold.

    Examples
    --------
    >>> import termweight as tw
    >>> texts = ["cat purrs", "cat naps", "dog barks", "dog naps"] * 5
    >>> comparison = tw.compare(texts, ["cat", "cat", "dog", "dog"] * 5, ["logtf*rf_max"])
    >>> comparison.result("logtf*rf_max").accuracy
    1.0
    """
    listed = [schemes] if isinstance(schemes, str) or not isinstance(schemes, Iterable) else schemes
    parsed = list({str(each): each for each in map(parse_listed, [baseline, *listed])}.values())
    learners = learners_of(classifiers)
    _check_options(metric, confidence, random_state, n_jobs)
    config = _config(vectorizer, parsed, n_jobs)
    prunings = _prunings(config, n_features)
    data = Dataset.of(texts, labels, test, config.extractor.analyzer.any_object)
    splits = splits_of(data, cv, groups, random_state)
    total = len(splits) * len(prunings) * len(parsed)
    report = progress or (lambda done, total: None)
    report(0, total)

    counted = CountedCorpus.from_documents(config, data.documents)
    threads = config.n_jobs if n_jobs is None else 1
    problems = _problems(counted, data.labels, splits, prunings, parsed, random_state, threads)
    # Never a pool of threads: liblinear has one random generator for them all.
    batches = Parallel(n_jobs or 1, backend="loky", return_as="generator")(
        delayed(problem.trials)(scheme, learners) for problem in problems for scheme in parsed
    )
    trials: dict[tuple[str, Setting], Trial] = {}
    for done, batch in enumerate(batches, 1):
        for trial in batch:
            key = trial.scheme, trial.setting
            trials[key] = trials[key].followed_by(trial) if key in trials else trial
        report(done, total)
    if all(failures := [trial.failure for trial in trials.values()]):
        raise ValueError(f"No scheme could run with any classifier. {failures[0]}")
    metric = metric or ("micro_f1" if data.multi_label else "accuracy")
    return Comparison(
        tuple(trials.values()), data.labels, splits, str(parsed[0]), metric, confidence
    )


def _check_options(metric: Any, confidence: Any, random_state: Any, n_jobs: Any) -> None:
    if metric is not None:
        check_metric(metric)
    check_confidence(confidence)
    check_n_jobs(n_jobs)
    if not (isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32):
        raise ValueError(f"random_state must be a whole number from 0, not {random_state!r}.")


def _config(vectorizer: Any, schemes: Sequence[Scheme], n_jobs: int | None) -> VectorizerConfig:
    if not isinstance(vectorizer, TermVectorizer | None):
        raise TypeError(f"vectorizer must be a TermVectorizer, not a {type(vectorizer).__name__}.")
    options = TermVectorizer() if vectorizer is None else copy(vectorizer)
    # A pos_label is in order if any of the schemes uses it.
    options.scheme = max(schemes, key=lambda scheme: scheme.stays_per_class)
    options.n_jobs = n_jobs or options.n_jobs
    return VectorizerConfig.from_attributes(options)


def _prunings(config: VectorizerConfig, n_features: Any) -> list[Pruning]:
    if n_features is None:
        return [config.pruning]
    if config.extractor.fixed is not None:
        raise ValueError("n_features can't cut a given vocabulary. Pass one or the other.")
    limits = list(n_features) if isinstance(n_features, Iterable) else [n_features]
    if not limits:
        raise ValueError("n_features is empty.")
    return list(dict.fromkeys(attrs.evolve(config.pruning, max_features=each) for each in limits))


def _problems(
    counted: CountedCorpus,
    labels: Labels,
    splits: Sequence[Split],
    prunings: Sequence[Pruning],
    schemes: Sequence[Scheme],
    seed: int,
    n_jobs: int | None,
) -> Iterator[Problem]:
    for train, test in splits:
        train_labels, test_labels = labels.take(train), labels.take(test)
        for pruning in prunings:
            pruned = attrs.evolve(counted, config=attrs.evolve(counted.config, pruning=pruning))
            fold = pruned.fold(train, train_labels, schemes)
            yield Problem(fold, train_labels, fold.counts(test), test_labels, seed, n_jobs)
