"""Write a small model of each kind, and what it gives, into the folder of today's format.

Run it once for each new version of the format. Files that a release has written are never
made again: every later release must open them as they are.
"""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import LinearSVC

import termweight as tw
from termweight.io.models.container import FORMAT_VERSION

TEXTS = ["The cat purrs", "a cat naps, é", "the dog barks!", "a dog naps", "fish 魚", "the fish"]
LABELS = ["cat", "cat", "dog", "dog", "fish", "fish"]
NEW_TEXTS = ["the CAT naps naps", "Dog barks at fish", "É 魚", "unheard", ""]
COUNTS = [[2, 0, 1, 0], [1, 0, 1, 0], [0, 3, 1, 0], [0, 1, 0, 0], [1, 1, 0, 0], [0, 0, 4, 0]]
FRAME = {
    "title": TEXTS[::-1],
    "body": TEXTS,
    "legs": [4, 4, 4, None, 0, 0],
    "vector": [[0.1, 1], [0.2, 1], [1, 0], [0.9, 0.1], [-1, -1], [-1, 0]],
}
NEW_COUNTS = [[1, 2, 0, 3], [0, 0, 0, 0], [5, 0, 1, 0]]


def models():
    terms = ["cat", "dog", "the", "unseen"]
    weighter = tw.TermWeighter(tw.parse("bm25_tf*entropy*rf"), terms=np.array(terms), pos_label=1)
    yield "weighter", weighter.fit(pd.DataFrame(COUNTS, columns=terms), [0, 0, 1, 1, 2, 2])
    vectorizer = tw.TermVectorizer("logtf*igm", ngram_range=(1, 2), stop_words={"the", "a"})
    yield "vectorizer", vectorizer.fit(TEXTS, LABELS)
    vectorizer = tw.TermVectorizer(min_df=np.int64(2), max_features=4, select="chi2_max")
    vectorizer.set_params(token_pattern=re.compile("[a-z]+"), dtype=np.float32)
    vectorizer.partial_fit(TEXTS[:3], LABELS[:3]).partial_fit(TEXTS[3:], LABELS[3:])
    yield "vectorizer-batches", vectorizer
    vectorizer = tw.TermVectorizer("tf*rf", vocabulary={"naps": 0, "cat": 1, "dog": 2})
    yield "vectorizer-waiting", vectorizer.partial_fit(TEXTS[:2], LABELS[:2])
    yield "classifier-auto", tw.TermClassifier().fit(TEXTS, LABELS)
    yield "classifier-binary", tw.TermClassifier("binary*nb").fit(TEXTS, np.arange(6) < 2)
    classifier = tw.TermClassifier(
        ["logtf*rf", "tf*idf|l1"],
        vectorizer=tw.TermVectorizer(analyzer="char_wb", ngram_range=(3, 3)),
        estimator=LinearSVC(C=5.0),
        random_state=np.random.RandomState(0),
    )
    yield "classifier-multilabel", classifier.fit(TEXTS, [{1}, {1, 3}, {2}, {2, 3}, set(), set()])
    texts = [f"{text} {n % 7}x{n % 11} {TEXTS[n % 5]}" for n, text in enumerate(TEXTS * 10)]
    labels = LABELS * 10
    yield "classifier-small", tw.TermClassifier(max_bytes=6000).fit(texts, labels)
    yield "classifier-per-class", tw.TermClassifier("bm25_tf*rf|l1").fit(texts, labels)
    yield "classifier-frame", tw.TermClassifier().fit(pd.DataFrame(FRAME), LABELS)
    yield "index", tw.TermIndex().fit(TEXTS)
    vectorizer = tw.TermVectorizer(stop_words=["a"], ngram_range=(1, 2))
    index = tw.TermIndex("dph|none", query_scheme="logtf*rf", vectorizer=vectorizer)
    yield "index-signed", index.fit(TEXTS * 20, LABELS * 20)


def expected(name, model):
    """The calls to make in turn: a method, its arguments, and its result if it has one.

    An argument that is a dict stands for a frame.
    """
    if isinstance(model, tw.TermClassifier):
        new = FRAME if name.endswith("frame") else NEW_TEXTS
        data = pd.DataFrame(new) if new is FRAME else new
        labels = model.predict(data)
        labels = labels.tolist() if isinstance(labels, np.ndarray) else list(map(sorted, labels))
        yield "predict", [new], labels
        for method in ("decision_function", "predict_proba"):
            yield method, [new], getattr(model, method)(data).tolist()
        return
    if isinstance(model, tw.TermIndex):
        yield "search", [NEW_TEXTS, 3], np.array(model.search(NEW_TEXTS, 3)).tolist()
        return
    is_weighter = isinstance(model, tw.TermWeighter)
    new = NEW_COUNTS if is_weighter else NEW_TEXTS
    batch = [COUNTS[:2], [2, 3]] if is_weighter else [["a dog digs", "barks"], ["dog", "fox"]]
    if not name.endswith("waiting"):
        yield "transform", [new], model.transform(new).toarray().tolist()
    yield "partial_fit", batch, None
    yield "transform", [new], model.partial_fit(*batch).transform(new).toarray().tolist()


if __name__ == "__main__":
    folder = Path(__file__).with_name(str(FORMAT_VERSION))
    folder.mkdir()
    for name, model in models():
        tw.save(model, folder / f"{name}.tw")
        calls = ",\n".join(map(json.dumps, expected(name, model)))
        (folder / f"{name}.json").write_text(f"[\n{calls}\n]\n")
