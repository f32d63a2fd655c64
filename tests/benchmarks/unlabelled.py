"""What unlabelled texts add to "auto": python tests/benchmarks/unlabelled.py CORPORA."""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from accuracy import PEERS
from corpus_folder import read

import termweight as tw
from termweight.reports.tables import Table

SEEDS = range(10, 15)


def each_class(size):
    def choose(labels):
        return np.concatenate([np.flatnonzero(labels == c)[:size] for c in np.unique(labels)])

    return choose


def natural_shares(labels):
    classes, sizes = np.unique(labels, return_counts=True)
    wanted = np.maximum(1, np.rint(20 * len(classes) * sizes / len(labels))).astype(int)
    return np.concatenate(
        [np.flatnonzero(labels == c)[:n] for c, n in zip(classes, wanted, strict=True)]
    )


def half(labels):
    return np.arange(len(labels) // 2)


def skewed(labels):
    """The k-th class gets 100 / k labels, whatever its size in the rest."""
    classes = enumerate(dict.fromkeys(labels), 1)
    return np.concatenate([np.flatnonzero(labels == c)[: max(2, 100 // k)] for k, c in classes])


def gain(split, choose, seed, foreign=None):
    """Points of accuracy. The training texts that are not chosen are the unlabelled ones."""
    texts, unseen, labels, truth = split
    order = np.random.default_rng(seed).permutation(len(texts))
    texts, labels = np.array(texts, object)[order], np.array(labels)[order]
    rows = choose(labels)
    alone, helped = (
        tw.TermClassifier().fit(texts[rows], labels[rows], unlabelled=each).score(unseen, truth)
        for each in (None, foreign or np.delete(texts, rows))
    )
    return 100 * (helped - alone)


def gains(splits):
    names, rows = list(splits), []
    others = {name: splits[names[number - 3]][0][:3000] for number, name in enumerate(names)}
    for title, choose, seeds, foreign in (
        ("5 a class", each_class(5), SEEDS, {}),
        ("20 a class, in natural shares", natural_shares, SEEDS, {}),
        ("skewed labels", skewed, SEEDS[:1], {}),
        ("half of the corpus", half, SEEDS[:1], {}),
        ("texts of another corpus", natural_shares, SEEDS[:1], others),
    ):
        means = [
            np.mean([gain(split, choose, seed, foreign.get(name)) for seed in seeds])
            for name, split in splits.items()
        ]
        extremes = (f"{names[i]} {means[i]:+.1f}" for i in (np.argmax(means), np.argmin(means)))
        rows.append([title, f"{np.mean(means):+.2f}", *extremes])
    return Table(["labels", "mean gain", "best", "worst"], rows)


def shifted_classes(split):
    """From equal classes in training to nine in ten."""
    texts, unseen, labels, truth = split
    common, rare = (np.flatnonzero(np.equal(truth, label)) for label in np.unique(labels))
    rows = np.append(common, rare[: len(common) // 9])
    unseen, truth = np.array(unseen, object)[rows], np.array(truth)[rows]
    models = (tw.TermClassifier().fit(texts, labels, unlabelled=each) for each in (None, unseen))
    return Table(["alone", "helped"], [[f"{100 * m.score(unseen, truth):.1f}" for m in models]])


def seconds(splits):
    """With 6,000 unlabelled texts, over a plain fit of 6,000 labelled ones."""
    rows = []
    for name, (texts, _, labels, _) in splits.items():
        if len(texts) >= 6000:
            order = np.random.default_rng(0).permutation(len(texts))[:6000]
            texts, labels = np.array(texts, object)[order], np.array(labels)[order]
            few, start = each_class(20)(labels), time.perf_counter()
            tw.TermClassifier().fit(texts, labels)
            plain = time.perf_counter() - start
            tw.TermClassifier().fit(texts[few], labels[few], unlabelled=texts)
            rows.append([name, f"{(time.perf_counter() - start) / plain - 1:.1f}"])
    return Table(["corpus", "times a plain fit"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folder = parser.parse_args().corpora
    splits = {name: read(folder, name).split() for name in PEERS}
    warnings.filterwarnings("ignore", "The unlabelled documents are not used")
    for table in shifted_classes(splits["mr"]), seconds(splits), gains(splits):
        print(table.to_text(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
