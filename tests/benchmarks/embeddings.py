"""Learning curves, beside sentence embeddings: python tests/benchmarks/embeddings.py CORPORA.

It needs sentence-transformers, which downloads the model. --vectors keeps them for the next run.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from corpus_folder import read
from sklearn.linear_model import LogisticRegression

import termweight as tw
from termweight.reports.tables import Table

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SIZES, DRAWS = (5, 10, 20, None), 3


def embed(texts, cache):
    if cache and cache.exists():
        return np.load(cache)
    from sentence_transformers import SentenceTransformer

    vectors = SentenceTransformer(MODEL).encode(texts, normalize_embeddings=True)
    if cache:
        np.save(cache, vectors)
    return vectors


def accuracies(train, test, rest):
    """Of the text alone, with the `rest` unlabelled, of the vectors alone, and of both."""
    vectors = LogisticRegression(alpha=0.1, max_iter=1000).fit(np.stack(train.vector), train.label)
    return [
        *(
            tw.TermClassifier()
            .fit(train.text, train.label, unlabelled=each)
            .score(test.text, test.label)
            for each in (None, rest.text if len(rest) else None)
        ),
        vectors.score(np.stack(test.vector), test.label),
        tw.TermClassifier().fit(train[["text", "vector"]], train.label).score(test, test.label),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=["trec", "banking77", "mr"])
    parser.add_argument("--vectors", type=Path, help="a folder for the vectors")
    arguments = parser.parse_args()
    rows = []
    for name in arguments.names:
        texts, test_texts, labels, test_labels = read(arguments.corpora, name).split()
        vectors = embed(texts + test_texts, arguments.vectors and arguments.vectors / f"{name}.npy")
        columns = {"text": texts + test_texts, "vector": list(vectors)}
        frame = pd.DataFrame(columns).assign(label=labels + test_labels)
        train, test = frame[: len(texts)], frame[len(texts) :]
        for size in SIZES:
            shuffled = (train.sample(frac=1, random_state=seed) for seed in range(DRAWS))
            draws = [each.groupby("label").head(size) for each in shuffled] if size else [train]
            runs = [accuracies(each, test, train.drop(each.index)) for each in draws]
            rows.append([name, str(size or "all"), *(f"{x:.1f}" for x in 100 * np.mean(runs, 0))])
    header = ["corpus", "examples a class", "auto", "with unlabelled", "MiniLM", "auto with MiniLM"]
    print(Table(header, rows).to_text())


if __name__ == "__main__":
    main()
