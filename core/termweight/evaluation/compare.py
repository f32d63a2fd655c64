"""Which scheme is best for these documents?"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.model_selection import BaseCrossValidator, BaseShuffleSplit

from termweight._support.errors import check_whole, is_whole
from termweight._support.threads import check_n_jobs
from termweight.estimators.base import Documents, LabelsLike
from termweight.estimators.vectorizer import TermVectorizer
from termweight.evaluation.classifiers import RankSweep
from termweight.evaluation.comparison import Comparison, Experiment, check_confidence, check_metric
from termweight.evaluation.design import competitors_of, find_sweeps, plan_tuning, read_tune
from termweight.evaluation.learners import learners_of
from termweight.evaluation.running import TaskBuilder, run_tasks
from termweight.evaluation.splitting import (
    Dataset,
    Splitter,
    overlap,
    repeated_tests,
    splits_of,
    training_sizes,
)
from termweight.fitting.config import VectorizerConfig, parameters_of
from termweight.fitting.counted import CountedCorpus
from termweight.fitting.pruning import Pruning
from termweight.schemes.scheme import DEFAULT_SCHEME, Scheme

type Classifier = str | BaseEstimator | RankSweep
type Folds = int | BaseCrossValidator | BaseShuffleSplit | Iterable[tuple[ArrayLike, ArrayLike]]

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
    texts: Documents,
    labels: LabelsLike,
    schemes: str | Scheme | Iterable[str | Scheme] = DEFAULT_SCHEMES,
    classifiers: Classifier | Iterable[Classifier] | Mapping[str, Classifier] = "svm",
    cv: Folds | None = None,
    *,
    test: tuple[Documents, LabelsLike] | None = None,
    groups: ArrayLike | None = None,
    vectorizer: TermVectorizer | None = None,
    n_features: int | Iterable[int | None] | None = None,
    train_sizes: Iterable[float] | None = None,
    competitors: Mapping[str, str | Scheme | BaseEstimator] | None = None,
    tune: Mapping[str, Iterable[object]] | None = None,
    inner_cv: int = 3,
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
        "auto" stands for `TermClassifier()`.
    classifiers : name, estimator, a list of them, or a dict of them by your own names
        The names are "svm", "logistic", "knn", "centroid", "naive_bayes" and "lsi". They take
        parameters, as in "knn(k=5)".
    cv : int, splitter or iterable of (train, test) rows, default=5 folds
        A number gives shuffled folds, stratified if each document has one label. The
        duplicates and near-duplicates that are found stay on one side.
    test : (texts, labels), default=None
        A test set, in place of `cv`.
    groups : array-like of shape (n_documents,), default=None
        Documents of one group stay on one side of each split.
    vectorizer : TermVectorizer, default=None
        Supplies the text options, the pruning, `select` and `pos_label`. Its scheme is not used.
    n_features : list of int or None, default=None
        Values of the vectorizer's `max_features` to try, ranked by its `select`. None among them
        keeps every term.
    train_sizes : list of int or float, default=None
        Numbers of training documents to try, or shares of each training set.
    competitors : dict, default=None
        More rows, by your own names. Each is a scheme, "auto", a `TermClassifier`, or a
        scikit-learn transformer of text.
    tune : dict of str to list, default=None
        Values to choose among, on inner folds of each training set. A key is a parameter of the
        classifier, of a factor or of a competitor, such as "C", "k" or "lam".
        It can't also be given a value. Of the baseline, only the classifier is tuned.
    inner_cv : int, default=3
        The number of those inner folds.
    baseline : str or Scheme, default="tf*idf"
        A scheme, or a competitor's name.
    metric : {"accuracy", "micro_f1", "macro_f1", "weighted_f1", "mcc"}, default=None
        The one that ranks, tunes and is tested. None means accuracy, or micro-F1 if multi-label.
    confidence : float, default=0.95
        The level of the intervals and the tests.
    random_state : int, default=0
        Seeds the folds, and each estimator that has no seed.
    n_jobs : int, default=None
        Processes that share the fits. None means one process, with threads where they are safe.
        No score depends on it.
    progress : callable, default=None
        Called as ``progress(done, total)``, at the start and after each scheme of each fold.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import termweight as tw
    >>> texts = ["cat purrs", "cat naps", "dog barks", "dog naps"] * 5
    >>> comparison = tw.compare(texts, ["cat", "cat", "dog", "dog"] * 5, ["logtf*rf_max"])
    >>> comparison.result("logtf*rf_max").accuracy
    1.0
    """
    _check_options(vectorizer, metric, confidence, random_state, inner_cv, n_jobs)
    if test is not None and (cv is not None or groups is not None):
        raise ValueError("A given test set leaves no use for cv or groups. Pass one or other.")
    rows = competitors_of(baseline, schemes, competitors, vectorizer, n_features is not None)
    choices = read_tune(tune)
    learners = learners_of(classifiers, not choices.keys().isdisjoint({"rank", "classifier__rank"}))
    if n_features is not None and any(key.endswith("max_features") for key in choices):
        raise ValueError("max_features is both given by n_features and tuned. Pass one or other.")
    plan = plan_tuning(choices, rows, learners)
    rows, grids = list(plan), list(plan.values())
    candidates = [model for own in grids for grid in own for _, model in grid.models]
    counted_schemes = list(dict.fromkeys(each for each in candidates if isinstance(each, Scheme)))
    config = _config(vectorizer, counted_schemes, n_jobs)
    prunings = _prunings(config, n_features)
    any_object = config.extractor.analyzer.any_object or not counted_schemes
    data = Dataset.from_inputs(texts, labels, test, any_object)
    counted = CountedCorpus.from_documents(config, data.documents) if counted_schemes else None
    splitter = Splitter.from_dataset(data, groups, random_state, counted)
    splits = splits_of(data, cv, groups, splitter)
    sizes = training_sizes(train_sizes, splits)
    metric = metric or ("micro_f1" if data.labels.is_multilabel else "accuracy")
    total = len(splits) * len(sizes) * len(prunings) * len(rows)
    report = progress or (lambda done, total: None)
    report(0, total)

    threads = config.n_jobs if n_jobs is None else 1
    builder = TaskBuilder(
        data, counted, counted_schemes, splitter, inner_cv if choices else 0, metric, threads
    )
    tasks = builder.tasks(splits, sizes, prunings, limits_all=n_features is not None)
    trials = run_tasks(tasks, plan, n_jobs, lambda done: report(done, total))
    select = config.pruning.select
    selector = "*".join(map(str, select.global_parts)) if select else "count"
    facts = {
        "n_duplicates": len(splitter.copies) - len(np.unique(splitter.copies)),
        "repeated_tests": repeated_tests(splitter.copies, splits),
        "overlap": overlap(splitter.copies, splits),
        "group_overlap": overlap(splitter.groups, splits),
        "tuned": list(choices),
        "select": selector if any(each.max_features for each in prunings) else None,
        "own_classifier": [row.name for row in rows if row.is_classifier],
    }
    sweeps = find_sweeps(rows, [grid.learner for grid in grids[0]])
    experiment = Experiment(trials, data.labels, splits, sweeps, facts)
    return Comparison(experiment, rows[0].name, metric, confidence)


def _check_options(
    vectorizer: Any, metric: Any, confidence: Any, random_state: Any, inner_cv: Any, n_jobs: Any
) -> None:
    if not isinstance(vectorizer, TermVectorizer | None):
        raise TypeError(f"vectorizer must be a TermVectorizer, not a {type(vectorizer).__name__}.")
    if metric is not None:
        check_metric(metric)
    check_confidence(confidence)
    check_n_jobs(n_jobs)
    check_whole("random_state", random_state, 0, 2**32 - 1)
    if not is_whole(inner_cv, 2):
        raise ValueError(f"inner_cv must be a number of folds from 2, not {inner_cv!r}.")


def _config(
    vectorizer: TermVectorizer | None, schemes: Sequence[Scheme], n_jobs: int | None
) -> VectorizerConfig:
    parameters = {} if vectorizer is None else parameters_of(vectorizer)
    # A pos_label is in order if any of the schemes uses it.
    scheme = max(schemes, key=lambda each: each.stays_per_class, default=DEFAULT_SCHEME)
    threads = n_jobs or parameters.get("n_jobs")
    return VectorizerConfig.from_parameters(parameters | {"scheme": scheme, "n_jobs": threads})


def _prunings(config: VectorizerConfig, n_features: Any) -> list[Pruning]:
    if n_features is None:
        return [config.pruning]
    if config.extractor.fixed is not None:
        raise ValueError("n_features can't cut a given vocabulary. Pass one or the other.")
    limits = list(n_features) if isinstance(n_features, Iterable) else [n_features]
    if not limits:
        raise ValueError("n_features is empty.")
    return list(dict.fromkeys(attrs.evolve(config.pruning, max_features=each) for each in limits))
