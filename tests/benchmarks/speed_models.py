"""The classifier, pipelines and `compare`, beside scikit-learn's way of doing the same."""

import os
import subprocess
import sys
import tempfile

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from timing import duration

import termweight as tw
from termweight.evaluation.classifiers import CosineCentroid

ONE_SCHEME = "sublinear_tf*smooth_idf"
GRID = {
    "tfidfvectorizer__ngram_range": [(1, 1), (1, 2)],
    "tfidfvectorizer__sublinear_tf": [False, True],
    "linearsvc__C": [0.3, 1, 5],
}
TEN_SETTINGS = {
    "tfidfvectorizer__sublinear_tf": [False, True],
    "tfidfvectorizer__min_df": [1, 2, 3, 4, 5],
}
FIRST_CALL = """
import time, termweight as tw
model, start = tw.{}, time.perf_counter()
model.fit(["a b", "b c", "c d", "d e"] * 5, [0, 0, 1, 1] * 5).{}(["a e"])
print(time.perf_counter() - start)
"""


def pipeline(vectorizer=None, classifier=None):
    return make_pipeline(
        vectorizer or TfidfVectorizer(sublinear_tf=True), classifier or LinearSVC()
    )


def fitting(ours, peer, corpus):
    texts, _, labels, _ = corpus.split()
    return [lambda model=model: model.fit(texts, labels) for model in (ours, peer)]


def predicting(corpus, calls=None):
    texts, unseen, labels, _ = corpus.split()
    batches = [[text] for text in unseen[:: len(unseen) // calls][:calls]] if calls else [unseen]
    models = tw.TermClassifier(ONE_SCHEME).fit(texts, labels), pipeline().fit(texts, labels)
    return [lambda model=model: list(map(model.predict, batches)) for model in models]


def explaining(corpus):
    texts, unseen, labels, _ = corpus.split()
    ours, peer = tw.TermClassifier(ONE_SCHEME).fit(texts, labels), pipeline().fit(texts, labels)
    terms = peer[0].get_feature_names_out()

    def by_hand(text):
        row = peer[0].transform([text])
        coefficients = peer[1].coef_[peer[1].decision_function(row).argmax(), row.indices]
        return sorted(zip(row.data * coefficients, terms[row.indices], strict=True))

    return [lambda each=each: list(map(each, unseen[:100])) for each in (ours.explain, by_hand)]


def comparing(corpus):
    search = GridSearchCV(pipeline(classifier=CosineCentroid()), TEN_SETTINGS, refit=False)
    return (
        lambda: tw.compare(corpus.texts, corpus.labels, classifiers="centroid"),
        lambda: search.fit(corpus.texts, corpus.labels),
    )


def first_calls(script):
    """With nothing compiled, and then from the cache."""
    with tempfile.TemporaryDirectory() as cache:
        settings = {"env": os.environ | {"NUMBA_CACHE_DIR": cache}, "text": True}
        return [
            float(subprocess.check_output([sys.executable, "-c", script], **settings)) for _ in "12"
        ]


def run(bench, corpus):
    def search(vectorizer):
        grid = {f"{type(vectorizer).__name__.lower()}__min_df": [1, 2]}
        return GridSearchCV(pipeline(vectorizer), grid, cv=3)

    for title, models in {
        "Pipeline with LinearSVC": lambda: (pipeline(tw.TermVectorizer()), pipeline()),
        "GridSearchCV of it": lambda: (search(tw.TermVectorizer()), search(TfidfVectorizer())),
        "TermClassifier, one scheme": lambda: (tw.TermClassifier(ONE_SCHEME), pipeline()),
        '"auto", beside a search of twelve settings': lambda: (
            tw.TermClassifier(),
            GridSearchCV(pipeline(), GRID, cv=3),
        ),
    }.items():
        for name in ("r8", "trec"):
            bench.race(
                f"fit, {title}, {name}",
                lambda models=models, name=name: fitting(*models(), corpus(name)),
            )
    for name in ("20ng", "clinc150"):
        title = f"predict of one document, one scheme, {name}"
        bench.race(title, lambda name=name: predicting(corpus(name), 300), 300)
    bench.race("predict in bulk, one scheme, r8", lambda: predicting(corpus("r8")))
    bench.race("explain, beside multiplying by hand, r8", lambda: explaining(corpus("r8")), 100)
    bench.race(
        "compare, centroid, ten schemes × five folds, 20ng, beside GridSearchCV",
        lambda: comparing(corpus("20ng")),
    )
    for model, method in (
        ('TermVectorizer("logtf*rf_max")', "transform"),
        ("TermClassifier()", "predict"),
    ):
        if bench.wants(title := f"first call, `{model}`"):
            compiling, cached = first_calls(FIRST_CALL.format(model, method))
            bench.row(title, f"{duration(compiling)} compiling, {duration(cached)} from the cache")
