""" "auto" on untidy variants of the corpora, beside plain TF-IDF with LinearSVC."""

import warnings

import numpy as np
from sklearn.metrics import f1_score
from untidy import VARIANTS, plain_pipeline, variant

import termweight as tw
from termweight.reports.tables import Table


def measure(name, split, seed):
    """Macro-F1 over the pipeline's, and confidence over accuracy, in points."""
    train, test = variant(name, split, seed)

    def macro_f1(model):
        return f1_score(test.labels, model.fit(*train).predict(test.texts), average="macro")

    auto = tw.TermClassifier()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        own, plain = macro_f1(auto), macro_f1(plain_pipeline())
    excess = auto.predict_proba(test.texts).max(axis=1).mean() - auto.score(*test)
    return 100 * np.array([own - plain, excess])


def table(splits, seeds=range(10, 15), names=VARIANTS):
    """Each figure is a mean of the seeds. `splits` holds each corpus's, by name."""
    rows = []
    for name in names:
        means = [np.mean([measure(name, each, s) for s in seeds], 0) for each in splits.values()]
        gains, excess = np.transpose(means)
        figures = gains.mean(), gains.min(), excess.mean(), excess.max()
        rows.append([name, *(f"{each:+.1f}" for each in figures)])
    return Table(["variant", "over the pipeline", "least", "overconfidence", "most"], rows)
