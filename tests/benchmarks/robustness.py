""" "auto" on untidy variants of the corpora, beside plain TF-IDF with LinearSVC."""

import warnings

import numpy as np
from sklearn.metrics import f1_score
from untidy import FEW_EXAMPLES, VARIANTS, plain_pipeline, union_pipeline, variant

import termweight as tw
from termweight.reports.tables import Table


def measure(name, split, seed):
    """Macro-F1 over the pipeline's and the union's, and confidence over accuracy, in points."""
    train, test = variant(name, split, seed)

    def macro_f1(model):
        return f1_score(test.labels, model.fit(*train).predict(test.texts), average="macro")

    auto = tw.TermClassifier()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        own, plain = macro_f1(auto), macro_f1(plain_pipeline())
        union = macro_f1(union_pipeline()) if name in FEW_EXAMPLES else np.nan
    excess = auto.predict_proba(test.texts).max(axis=1).mean() - auto.score(*test)
    return 100 * np.array([own - plain, own - union, excess])


def table(splits, seeds=(0, 1, 2), names=VARIANTS):
    """Each figure is a mean of the seeds. `splits` holds each corpus's, by name."""
    rows, behind = [], []
    for name in names:
        means = [np.mean([measure(name, each, s) for s in seeds], 0) for each in splits.values()]
        gains, over_union, excess = np.transpose(means)
        behind += [f"{c}, {name}: {g:+.1f}" for c, g in zip(splits, gains, strict=True) if g < -1]
        figures = gains.mean(), gains.min(), over_union.mean(), excess.mean(), excess.max()
        rows.append([name, *("" if np.isnan(each) else f"{each:+.1f}" for each in figures)])
    header = ["variant", "over the pipeline", "least", "over the union", "overconfidence", "most"]
    notes = [f"More than a point behind: {'; '.join(behind) or 'none'}."]
    return Table(header, rows, notes=notes)
