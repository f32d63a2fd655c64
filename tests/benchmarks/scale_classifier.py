"""The classifier on Dask: python tests/benchmarks/scale_classifier.py [--corpora CORPORA].

It trains on generated text from Parquet, beside fastText if that is installed. With --corpora it
compares the accuracy with that of a fit in memory instead.
"""

import argparse
import tempfile
from importlib.util import find_spec
from itertools import batched
from pathlib import Path

import dask.bag
import dask.dataframe
import numpy as np
import pandas as pd
from accuracy import PEERS, with_means
from corpus_folder import read
from distributed import Client
from scale import apart, megabytes, write_text
from timing import timed

import termweight as tw
import termweight.dask

ROWS_PER_FILE, N_CLASSES = 20_000, 20


def write_files(folder, n_bytes):
    """Parquet files, the same text for fastText, and test texts.

    Each text has ten words that lean towards its class, among 300 that tell nothing.
    """
    write_text(folder / "text", n_bytes)
    draw = np.random.default_rng(0)
    (folder / "train").mkdir()

    def labelled(lines):
        labels = draw.integers(N_CLASSES, size=len(lines))
        shape = len(lines), 10
        topics = np.where(draw.random(shape) < 0.4, labels[:, None], draw.integers(20, size=shape))
        words = 500 * topics + draw.integers(500, size=shape)
        texts = [
            " ".join([line[:-1], *(f"t{word}" for word in row)])
            for line, row in zip(lines, words.tolist(), strict=True)
        ]
        return pd.DataFrame({"text": texts, "label": labels})

    with (folder / "text").open() as lines, (folder / "fasttext").open("w") as for_peer:
        for number, batch in enumerate(batched(lines, ROWS_PER_FILE, strict=False)):
            (frame := labelled(batch)).to_parquet(folder / "train" / f"{number:03}.parquet")
            for_peer.writelines(f"__label__{y} {text}\n" for text, y in frame.itertuples(False))
            if not number:
                test = labelled([text[::-1].strip() + "\n" for text in batch[:5000]])
    return test


def on_dask(folder, test):
    options = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "4GB"}
    with Client(host="127.0.0.1", dashboard_address=None, **options):
        frame, fitted = dask.dataframe.read_parquet(folder / "train"), []
        model = tw.TermClassifier()
        seconds = timed(lambda: fitted.append(termweight.dask.fit(model, frame.text, frame.label)))
    accuracy = fitted[0].score(test.text, test.label)
    return (
        f"{seconds:.0f} s, accuracy {accuracy:.1%}, the client peaks at {megabytes('VmHWM'):.0f} MB"
    )


def with_fasttext(folder, test):
    """With its defaults: five epochs over words."""
    import fasttext

    path, fitted = str(folder / "fasttext"), []
    seconds = timed(lambda: fitted.append(fasttext.train_supervised(path, thread=2, verbose=0)))
    predicted = fitted[0].predict(list(test.text))[0]
    right = [x == [f"__label__{y}"] for x, y in zip(predicted, test.label, strict=True)]
    return f"{seconds:.0f} s, accuracy {np.mean(right):.1%}"


def accuracies(folder):
    """In eight partitions that are sorted by class."""
    rows = {}
    for name in PEERS:
        texts, unseen, labels, truth = read(folder, name).split()
        pairs = sorted(zip(texts, labels, strict=True), key=lambda pair: pair[1])
        bag, rows[name] = dask.bag.from_sequence(pairs, npartitions=8), []
        for model in tw.TermClassifier(), tw.TermClassifier("sublinear_tf*smooth_idf"):
            fitted = termweight.dask.fit(model, bag.pluck(0), bag.pluck(1), progress=False)
            rows[name] += [100 * m.score(unseen, truth) for m in (fitted, model.fit(texts, labels))]
    return with_means(["auto", "in memory", "one scheme", "in memory"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[110, 1100])
    arguments = parser.parse_args()
    if arguments.corpora:
        return print(accuracies(arguments.corpora).to_text())
    for size in arguments.megabytes:
        with tempfile.TemporaryDirectory() as name:
            test = write_files(folder := Path(name), size * 10**6)
            for job in [on_dask, with_fasttext][: 1 + bool(find_spec("fasttext"))]:
                print(f"{size} MB, {job.__name__}: {apart(job, folder, test)}", flush=True)


if __name__ == "__main__":
    main()
