"""Draw docs/images/curves.png: python tests/benchmarks/readme_curves.py CORPORA."""

import sys
from pathlib import Path

from corpus_folder import read

import termweight as tw

if __name__ == "__main__":
    texts, test_texts, labels, test_labels = read(Path(sys.argv[1]), "r8").split()
    comparison = tw.compare(
        texts,
        labels,
        ["tf", "tf*chi2_max", "logtf*rf_max", "sqrt_tf*igm"],
        ["svm", "knn"],
        test=(test_texts, test_labels),
        vectorizer=tw.TermVectorizer(select="chi2_max"),
        n_features=[100, 200, 500, 1000, 2000, 5000, None],
        metric="macro_f1",
    )
    comparison.write(Path(__file__).parents[2] / "docs" / "images" / "curves.png")
