"""`compare`, beside scikit-learn's way of running the same experiment."""

from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from timing import start

import termweight as tw
from termweight.evaluation.classifiers import CosineNeighbours
from termweight.holdout.duplicates import duplicate_groups

COSTS = [0.01, 0.1, 1, 10, 100]
NEIGHBOURS = [1, 5, 15, 30, 60]
PER_CLASS = ["tf*rf", "logtf*rf", "tf*chi2", "binary*bns"]
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def tuning(corpus, name, estimator, key, values):
    """The same inner folds, the same last fit and the same test set."""
    texts, test_texts, labels, test_labels = corpus.split()
    pipeline = make_pipeline(tw.TermVectorizer("tf*idf"), estimator)
    search = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__{key}": values}, cv=FOLDS)
    test = test_texts, test_labels
    return (
        lambda: tw.compare(texts, labels, [], name, test=test, tune={key: values}),
        lambda: search.fit(texts, labels).score(*test),
    )


def per_class(corpus):
    """scikit-learn has no such schemes, so the peer has its own SVM on our weights."""
    texts, _, labels, _ = corpus.split()
    models = [tw.TermClassifier(each, estimator=LinearSVC()) for each in ["tf*idf", *PER_CLASS]]
    return (
        lambda: tw.compare(texts, labels, PER_CLASS, cv=FOLDS),
        lambda: [cross_val_score(each, texts, labels, cv=FOLDS) for each in models],
    )


def grouping(corpus):
    texts, _, labels, _ = corpus.split()
    return lambda: duplicate_groups(texts), lambda: tw.TermClassifier().fit(texts, labels)


def run(bench, corpus):
    for name in ("mr", "r8", "banking77", "20ng"):
        bench.race(
            f"compare, tuning C over five values, {name}, beside GridSearchCV",
            lambda name=name: tuning(corpus(name), "svm", LinearSVC(), "C", COSTS),
        )
    bench.race(
        "compare, tuning k over five values, r8, beside GridSearchCV",
        lambda: tuning(corpus("r8"), "knn", CosineNeighbours(), "n_neighbors", NEIGHBOURS),
    )
    for name in ("r8", "r52"):
        bench.race(
            f"compare, four per-class schemes, {name}, beside cross_val_score with LinearSVC",
            lambda name=name: per_class(corpus(name)),
        )
    bench.race('finding duplicates, 20ng, beside fitting "auto"', lambda: grouping(corpus("20ng")))


if __name__ == "__main__":
    run(*start(__doc__))
