"""Each score of a comparison is that of the matching Pipeline or TermClassifier."""

import numpy as np
import pytest
from corpora import labelled_texts
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import termweight as tw
from termweight.evaluation.classifiers import (
    CosineCentroid,
    CosineNeighbours,
    LsiNeighbour,
    RankSweep,
)

TEXTS, LABELS = map(np.array, labelled_texts(150))
TAGS = [
    {label, *(word for word in ("w2", "w9") if word in text.split())} if row % 10 else set()
    for row, (text, label) in enumerate(zip(TEXTS, LABELS.tolist(), strict=True))
]
INDICATOR = MultiLabelBinarizer().fit_transform(TAGS)
ESTIMATORS = {
    "logistic": LogisticRegression(max_iter=1000),
    "knn": CosineNeighbours(),
    "centroid": CosineCentroid(),
    "naive_bayes": MultinomialNB(alpha=0.1),
}


def assert_matches(result, model, splits, y=LABELS):
    pairs = [
        (y[test], clone(model).fit(TEXTS[train], y[train]).predict(TEXTS[test]))
        for train, test in splits
    ]
    accuracies = [accuracy_score(*pair) for pair in pairs]
    assert result.fold_scores["accuracy"] == pytest.approx(accuracies, abs=1e-12)
    assert result.accuracy == pytest.approx(np.mean(accuracies), abs=1e-12)
    pooled = [np.concatenate(side) for side in zip(*pairs, strict=True)]
    for average in ("micro", "macro"):
        *folds, whole = (f1_score(*each, average=average) for each in (*pairs, pooled))
        assert result.fold_scores[f"{average}_f1"] == pytest.approx(folds, abs=1e-12)
        assert getattr(result, f"{average}_f1") == pytest.approx(whole, abs=1e-12)


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("scheme", ["bm25_tf*bm25_idf", "logtf*rf_max"])
def test_a_pooled_scheme_matches_its_pipeline(scheme, name):
    vectorizer = tw.TermVectorizer(scheme, min_df=2, max_df=0.5, ngram_range=(1, 2))
    comparison = tw.compare(TEXTS, LABELS, scheme, name, cv=3, vectorizer=vectorizer)
    pipeline = make_pipeline(vectorizer, ESTIMATORS[name])
    assert_matches(comparison.result(scheme), pipeline, comparison.splits)


def test_a_number_of_folds_means_shuffled_stratified_ones():
    comparison = tw.compare(TEXTS, LABELS, [], [LinearSVC(), "svm"], cv=3, random_state=7)
    pipeline = make_pipeline(tw.TermVectorizer("tf*idf"), LinearSVC(random_state=7))
    folds = StratifiedKFold(3, shuffle=True, random_state=7)
    expected = cross_val_score(pipeline, TEXTS, LABELS, cv=folds).mean()
    assert [each.accuracy for each in comparison.results] == pytest.approx([expected] * 2)


@pytest.mark.parametrize("select", [None, "chi2_max"])
def test_features_are_selected_in_each_fold(select):
    vectorizer = tw.TermVectorizer("sqrt_tf*igm", select=select, min_df=2)
    comparison = tw.compare(
        TEXTS, LABELS, "sqrt_tf*igm", "centroid", 3, vectorizer=vectorizer, n_features=[8, None]
    )
    for limit in (8, None):
        limited = clone(vectorizer).set_params(max_features=limit, select=limit and select)
        pipeline = make_pipeline(limited, CosineCentroid())
        result = comparison.result("sqrt_tf*igm", n_features=limit)
        assert_matches(result, pipeline, comparison.splits)


def test_pos_label_makes_a_per_class_scheme_a_pipeline():
    vectorizer = tw.TermVectorizer(pos_label="class 2")
    comparison = tw.compare(TEXTS, LABELS, "tf*rf", "centroid", 3, vectorizer=vectorizer)
    pipeline = make_pipeline(tw.TermVectorizer("tf*rf", pos_label="class 2"), CosineCentroid())
    assert_matches(comparison.result("tf*rf"), pipeline, comparison.splits)


@pytest.mark.parametrize("name", ["svm", "knn", "naive_bayes"])
@pytest.mark.parametrize(
    ("scheme", "y"),
    [("tf*rf", LABELS), ("tf*rf", INDICATOR), ("logtf*rf_max", INDICATOR)],
    ids=["per class", "per label", "pooled multi-label"],
)
def test_one_model_per_class_matches_term_classifier(scheme, y, name):
    vectorizer = tw.TermVectorizer(select="ig_max", max_features=40)
    comparison = tw.compare(TEXTS, y, scheme, name, 2, vectorizer=vectorizer)
    model = tw.TermClassifier(
        scheme, vectorizer=vectorizer, estimator=ESTIMATORS.get(name), random_state=0
    ).set_params(threshold=0.5 if y.ndim == 2 else "auto")
    assert_matches(comparison.result(scheme), model, comparison.splits, y)


def test_collections_of_labels_score_as_their_indicator_matrix():
    one, other = (tw.compare(TEXTS, y, "tf*rf", cv=3) for y in (TAGS, INDICATOR))
    assert one.metric == "micro_f1"
    assert one.results == other.results


@pytest.mark.parametrize("scheme", ["tf*idf", "tf*rf"])
def test_a_sweep_matches_a_decomposition_at_each_rank(scheme):
    comparison = tw.compare(TEXTS, LABELS, scheme, RankSweep([12, 4]), 2)
    for rank in (4, 12):
        alone = tw.compare(TEXTS, LABELS, scheme, LsiNeighbour(rank), 2).result(scheme)
        assert comparison.result(scheme, f"lsi(rank={rank})").fold_scores == alone.fold_scores


def test_a_given_test_set_may_hold_a_class_that_training_lacks():
    test = np.flatnonzero((np.arange(150) % 3 == 0) | (LABELS == "class 0"))
    train = np.setdiff1d(np.arange(150), test)
    given = iter(TEXTS[test]), LABELS[test]
    comparison = tw.compare(TEXTS[train], LABELS[train], "tf*igm", "knn", test=given)
    pipeline = make_pipeline(tw.TermVectorizer("tf*igm"), CosineNeighbours())
    assert_matches(comparison.result("tf*igm"), pipeline, [(train, test)])
    assert "missing from a training set: class 0." in str(comparison)
