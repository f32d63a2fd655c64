"""TermClassifier beside its peers: python tests/benchmarks/accuracy.py CORPORA [--part PART ...].

The parts are the clean corpora, untidy variants of them, several labels, and small models.
fastText is run in the last if it is installed.
"""

import argparse
import io
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from corpus_folder import read
from fasttext_peer import FastText
from sklearn.metrics import f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer

import termweight as tw
from termweight.reports.tables import Table

sys.path.append(str(Path(__file__).parents[1] / "support"))
import robustness
from untidy import union_pipeline

# Accuracy on the same splits, one run each; docs/accuracy.md gives their settings.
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
PUBLISHED_NBSVM = 89.45
BOUND = 1_000_000


def megabytes(model):
    tw.save(model, file := io.BytesIO())
    return file.tell() / 1e6


def with_means(header, rows):
    """From each corpus's figures."""
    rows = rows | {"mean": np.mean(list(rows.values()), axis=0)}
    return Table(["corpus", *header], [[k, *(f"{x:.2f}" for x in row)] for k, row in rows.items()])


def clean(corpus, names):
    rows = {}
    for name in names:
        texts, unseen, labels, truth = corpus(name).split()
        union = 100 * union_pipeline().fit(texts, labels).score(unseen, truth)
        start = time.perf_counter()
        auto = tw.TermClassifier().fit(texts, labels)
        seconds, accuracy = time.perf_counter() - start, 100 * auto.score(unseen, truth)
        macro_f1 = 100 * f1_score(truth, auto.predict(unseen), average="macro")
        fewer = [100 * (accuracy - peer) / (100 - peer) for peer in (PEERS[name][1], union)]
        rows[name] = [*PEERS[name], union, accuracy, macro_f1, *fewer, seconds, megabytes(auto)]
    fewer = ["% fewer errors than tuned", "than the union"]
    return with_means([*PEER_NAMES, "union", "auto", "macro-F1", *fewer, "fit, s", "MB"], rows)


def untidy(corpus, names):
    return robustness.table({name: corpus(name).split() for name in names})


def small(corpus, names):
    rows, has_peer = {}, find_spec("fasttext")
    for name in names:
        texts, unseen, labels, truth = corpus(name).split()
        model = tw.TermClassifier(max_bytes=BOUND).fit(texts, labels)
        rows[name] = [100 * model.score(unseen, truth), megabytes(model)]
        if has_peer:
            peer = FastText(epochs=50, cutoff=20_000).fit(texts, labels)
            right = [
                x == [f"__label__{y}"] for x, y in zip(peer.predict(unseen), truth, strict=True)
            ]
            rows[name] += [100 * np.mean(right), peer.size / 1e6]
    return with_means(["auto", "MB", *(["quantised fastText", "MB"] if has_peer else [])], rows)


def multilabel(corpus, names):
    rows = []
    for name in ("cooking", "reuters90"):
        texts, unseen, labels, truth = corpus(name).split()
        model = tw.TermClassifier().fit(texts, labels)
        probabilities, n_labels = model.predict_proba(unseen), sum(map(len, truth))
        known = [each.intersection(model.classes_) for each in truth]
        indicator = MultiLabelBinarizer(classes=model.classes_).fit_transform(known)
        given = (probabilities > t for t in (model.threshold_, 0.5, *np.arange(1, 100) / 100))
        own, half, *others = (200 * indicator[x].sum() / (x.sum() + n_labels) for x in given)
        rows.append([name, *(f"{x:.2f}" for x in (model.threshold_, own, half, max(others)))])
    return Table(["corpus", "threshold", "micro-F1", "at 0.5", "at the best in hindsight"], rows)


def nbsvm(corpus, names):
    """Wang and Manning's setting, on the ten published folds."""
    texts, labels, records = corpus("polarity2")
    vectorizer = tw.TermVectorizer(tokenizer="whitespace", ngram_range=(1, 2))
    folds = PredefinedSplit([record["fold"] for record in records])
    classifier = tw.TermClassifier("binary*nb|none", vectorizer=vectorizer)
    accuracy = 100 * np.mean(cross_val_score(classifier, texts, labels, cv=folds))
    return Table(["NBSVM on polarity2", "published"], [[f"{accuracy:.2f}", str(PUBLISHED_NBSVM)]])


def main():
    parts = {each.__name__: each for each in (clean, untidy, multilabel, small, nbsvm)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=list(PEERS), help=", ".join(PEERS))
    parser.add_argument("--part", action="append", choices=parts)
    arguments = parser.parse_args()
    tw.TermClassifier().fit(["compile the kernels " * 20, "before timing"], [0, 1])
    for part in arguments.part or parts:
        table = parts[part](lambda name: read(arguments.corpora, name), arguments.names)
        print(table.to_text(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
