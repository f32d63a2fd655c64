"""Promised and achieved precision: python tests/benchmarks/abstaining.py CORPORA."""

import argparse
from pathlib import Path

import numpy as np
from corpus_folder import read

import termweight as tw
from termweight.reports.tables import Table

NAMES = [
    "20ng",
    "r8",
    "r52",
    "webkb",
    "polarity2",
    "mr",
    "sanad_khaleej_7k",
    "ant_arabic",
    "trec",
    "sms_spam",
    "banking77",
    "clinc150",
]
PRECISIONS, SIZES = (0.9, 0.95, 0.99), (None, 1000, 200)


def confidences(model, texts):
    """Each text's likeliest label, and its probability."""
    labels, probabilities = zip(*(best for (best,) in model.top_k(texts, 1)), strict=True)
    return np.array(labels), np.array(probabilities)


def outcomes(model, texts, labels):
    """For each precision in reach: its held-out and test values, and then both coverages."""
    curve, (given, confidence) = model._state.precision_curve, confidences(model, texts)
    for precision in PRECISIONS:
        if (point := curve.point_for(precision)) is not None:
            answered = confidence >= model.threshold_for(precision)
            achieved = (given == labels)[answered].mean()
            yield (
                precision,
                (curve.precision[point], achieved, curve.coverage[point], answered.mean()),
            )


def print_promises(size, folder):
    """Returns the model of each corpus."""
    models, found = {}, {precision: {} for precision in PRECISIONS}
    for name in NAMES:
        texts, test_texts, labels, test_labels = read(folder, name).split()
        rows = np.sort(np.random.default_rng(0).permutation(len(texts))[:size])
        models[name] = tw.TermClassifier().fit([texts[k] for k in rows], [labels[k] for k in rows])
        for precision, shares in outcomes(models[name], test_texts, test_labels):
            found[precision][name] = 100 * np.array(shares)
    rows = []
    for precision, by_name in found.items():
        if by_name:
            means = (f"{x:.1f}" for x in np.mean(list(by_name.values()), axis=0))
            lowest, name = min((shares[1], name) for name, shares in by_name.items())
            rows.append([f"{precision:.0%}", str(len(by_name)), *means, f"{lowest:.1f} ({name})"])
    header = ["asked", "corpora", "promised", "achieved", "to answer", "answered", "lowest"]
    print(Table(header, rows, title=f"Training documents: {size or 'all'}").to_text(), flush=True)
    return models


def print_off_topic(model, folder):
    names = ["banking77", "clinc150"]
    by_corpus = [confidences(model, read(folder, name).split()[1])[1] for name in names]
    rows = []
    for precision in PRECISIONS:
        threshold = model.threshold_for(precision)
        shares = (f"{(each >= threshold).mean():.1%}" for each in by_corpus)
        rows.append([f"{precision:.0%}", f"{threshold:.3f}", *shares])
    header = ["asked", "threshold", *names]
    print(Table(header, rows, title="Test texts that a banking77 model answers").to_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folder = parser.parse_args().corpora
    for size in SIZES:
        models = print_promises(size, folder)
        if size is None:
            print_off_topic(models["banking77"], folder)


if __name__ == "__main__":
    main()
