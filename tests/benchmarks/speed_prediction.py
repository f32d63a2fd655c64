"""Prediction by "auto", beside TfidfVectorizer with LinearSVC, and fastText if it is installed.

    python tests/benchmarks/speed_prediction.py CORPORA

fastText has word bigrams and 50 dimensions, and its time includes tokenising. It trains for one
epoch, since more don't change how fast it predicts.
"""

import re
import tempfile
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from timing import start

import termweight as tw

CORPORA = ("banking77", "trec", "mr", "r8", "20ng", "sanad_khaleej_7k")
CALLS = 500
TOKEN = re.compile(r"\w+|[^\w\s]")


class FastText:
    def fit(self, texts, labels):
        import fasttext

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            lines = zip(labels, self.tokenised(texts), strict=True)
            path.write_text("".join(f"__label__{y} {text}\n" for y, text in lines), "utf-8")
            self.model = fasttext.train_supervised(
                str(path), epoch=1, lr=1.0, wordNgrams=2, dim=50, verbose=0
            )
        return self

    def predict(self, texts):
        return self.model.predict(self.tokenised(texts))[0]

    @staticmethod
    def tokenised(texts):
        return [" ".join(TOKEN.findall(text.lower())) for text in texts]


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
