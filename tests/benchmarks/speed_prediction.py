"""Prediction by "auto", beside TfidfVectorizer with LinearSVC, and fastText if it is installed.

    python tests/benchmarks/speed_prediction.py CORPORA

fastText trains for one epoch, since more don't change how fast it predicts.
"""

from functools import lru_cache
from importlib.util import find_spec

from fasttext_peer import FastText
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from timing import start

import termweight as tw

CORPORA = ("banking77", "trec", "mr", "r8", "20ng", "polarity2", "sanad_khaleej_7k")
CALLS = 500


def run(bench, corpus):
    peers = {"the pipeline": lambda: make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())}
    if find_spec("fasttext"):
        peers["fastText"] = FastText

    @lru_cache(maxsize=1 + len(peers))
    def fitted(make, name):
        texts, _, labels, _ = corpus(name).split()
        return make().fit(texts, labels)

    def one_by_one(name, peer):
        texts = corpus(name).split()[1]
        unseen = texts[:: max(1, len(texts) // CALLS)][:CALLS]
        models = fitted(tw.TermClassifier, name), fitted(peer, name)
        return [lambda each=each: [each.predict([text]) for text in unseen] for each in models]

    def in_bulk(name, peer):
        texts = corpus(name).split()[1]
        models = fitted(tw.TermClassifier, name), fitted(peer, name)
        return [lambda each=each: each.predict(texts) for each in models]

    for name in CORPORA:
        for title, peer in peers.items():
            bench.race(
                f'"auto" predicts one document, {name}, beside {title}',
                lambda name=name, peer=peer: one_by_one(name, peer),
                CALLS,
            )
            bench.race(
                f'"auto" predicts in bulk, {name}, beside {title}',
                lambda name=name, peer=peer: in_bulk(name, peer),
            )


if __name__ == "__main__":
    run(*start(__doc__))
