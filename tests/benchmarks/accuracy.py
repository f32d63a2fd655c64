"""TermClassifier beside its peers: python tests/benchmarks/accuracy.py CORPORA [NAME ...].

With --search it also times the grid search that "auto" stands in for, which takes minutes.
"""

import argparse
import statistics
import time
from pathlib import Path

import numpy as np
from corpus_folder import read
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import termweight as tw
from termweight.reports.tables import Table

# Accuracy on the same splits, one run each; docs/classifier.md gives their settings.
PEER_NAMES = ("default", "tuned", "infoweight", "fastText")
PEERS = {
    "20ng": (85.32, 86.75, 85.44, 75.07),
    "r8": (97.44, 97.53, 97.26, 97.26),
    "r52": (94.86, 94.78, 94.82, 92.02),
    "webkb": (89.83, 92.34, 90.11, 90.54),
    "polarity2": (86.17, 89.33, 79.67, 83.33),
    "mr": (76.18, 76.24, 73.65, 75.93),
    "sanad_khaleej_7k": (97.14, 98.10, 97.52, 96.48),
    "ant_arabic": (81.11, 81.83, 80.16, 80.65),
    "trec": (87.80, 89.20, 85.00, 89.80),
    "sms_spam": (97.91, 98.03, 97.85, 98.80),
    "banking77": (89.51, 89.48, 88.60, 89.16),
    "clinc150": (91.27, 90.96, 89.62, 89.82),
}
GRID = {
    "tfidfvectorizer__ngram_range": [(1, 1), (1, 2)],
    "tfidfvectorizer__sublinear_tf": [False, True],
    "linearsvc__C": [0.3, 1, 5],
}
PUBLISHED_NBSVM = 89.45


def seconds_to_fit(model, texts, labels):
    start = time.perf_counter()
    model.fit(texts, labels)
    return time.perf_counter() - start


def measure(corpus, peers, with_search):
    """The table's cells, and the share of the tuned pipeline's errors that "auto" removes."""
    texts, test_texts, labels, test_labels = corpus.split()
    classifier = tw.TermClassifier()
    seconds = [seconds_to_fit(classifier, texts, labels)]
    if with_search:
        search = GridSearchCV(make_pipeline(TfidfVectorizer(), LinearSVC()), GRID, cv=3)
        seconds.append(seconds_to_fit(search, texts, labels))
    predicted = classifier.predict(test_texts)
    accuracy = 100 * accuracy_score(test_labels, predicted)
    macro_f1 = 100 * f1_score(test_labels, predicted, average="macro")
    removed = 1 - (100 - accuracy) / (100 - peers[PEER_NAMES.index("tuned")])
    scores = [f"{score:.2f}" for score in (*peers, accuracy, macro_f1)]
    return [*scores, f"{removed:.0%}", *(f"{each:.1f}" for each in seconds)], removed


def nbsvm_accuracy(corpus):
    """Wang & Manning's setting, on the ten published folds."""
    vectorizer = tw.TermVectorizer(tokenizer="whitespace", ngram_range=(1, 2))
    folds = PredefinedSplit([record["fold"] for record in corpus.records])
    classifier = tw.TermClassifier("binary*nb|none", vectorizer=vectorizer)
    return 100 * np.mean(cross_val_score(classifier, corpus.texts, corpus.labels, cv=folds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=list(PEERS), help=", ".join(PEERS))
    parser.add_argument("--search", action="store_true")
    arguments = parser.parse_args()
    tw.TermClassifier().fit(["compile the kernels " * 20, "before timing"], [0, 1])
    rows, removed = [], []
    for name in arguments.names:
        cells, share = measure(read(arguments.corpora, name), PEERS[name], arguments.search)
        rows.append([name, *cells])
        removed.append(share)
    times = ["fit, s", "search, s"] if arguments.search else ["fit, s"]
    print(
        Table(["corpus", *PEER_NAMES, "auto", "macro-F1", "fewer errors", *times], rows).to_text()
    )
    print(f"Mean: {statistics.mean(removed):.1%} fewer errors than tuned.")
    if "polarity2" in arguments.names:
        accuracy = nbsvm_accuracy(read(arguments.corpora, "polarity2"))
        print(f"NBSVM on polarity2: {accuracy:.2f} (published: {PUBLISHED_NBSVM}).")


if __name__ == "__main__":
    main()
