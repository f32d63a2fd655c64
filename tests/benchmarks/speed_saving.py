"""Saving, and loading up to a first result, beside scikit-learn's models in joblib and pickle."""

import pickle
import tempfile
from functools import cache
from pathlib import Path

import joblib
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import termweight as tw
from termweight._support.files import atomic_write

STORES = {"joblib": joblib, "pickle": pickle}


def run(bench, corpus):
    @cache
    def fitted(kind, name, step):
        texts, labels = corpus(name).texts[::step], corpus(name).labels[::step]
        data, method = texts, "transform"
        if kind == "TermWeighter":
            data = CountVectorizer().fit_transform(texts)
            pair = tw.TermWeighter(), TfidfTransformer(sublinear_tf=True)
        elif kind == "TermVectorizer":
            pair = tw.TermVectorizer(), TfidfVectorizer(sublinear_tf=True)
        else:
            peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
            pair, method = (tw.TermClassifier("sublinear_tf*smooth_idf"), peer), "predict"
        return *(each.fit(data, labels) for each in pair), method, data[:1]

    def jobs(store, *case):
        ours, peer, method, first = fitted(*case)

        def dump():
            # As safely as ours: whole, and on the disk, before it takes the old file's place.
            with atomic_write(peer_path) as file:
                store.dump(peer, file)

        def restore():
            with peer_path.open("rb") as file:
                return getattr(store.load(file), method)(first)

        tw.save(ours, our_path)
        dump()
        return {
            "save": (lambda: tw.save(ours, our_path), dump),
            "load and use": (lambda: getattr(tw.load(our_path), method)(first), restore),
        }

    with tempfile.TemporaryDirectory() as folder:
        our_path, peer_path = Path(folder, "ours"), Path(folder, "peer")
        for kind in ("TermWeighter", "TermVectorizer", "TermClassifier"):
            for size, source in (("tiny", ("mr", 500)), ("20ng", ("20ng", 1))):
                for job in ("save", "load and use"):
                    for name, store in STORES.items():
                        case = store, kind, *source
                        title = f"{job}: {kind}, {size}, beside {name}"
                        bench.race(title, lambda case=case, job=job: jobs(*case)[job])
