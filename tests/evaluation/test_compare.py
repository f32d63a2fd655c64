import threading
import warnings

import numpy as np
import pytest
from corpora import labelled_texts
from joblib import parallel_config
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge, SGDClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, ShuffleSplit
from sklearn.svm import LinearSVC

import termweight as tw
from termweight.evaluation.learners import CLASSIFIERS
from termweight.reports.scores import wilson

TEXTS, LABELS = labelled_texts()


def test_the_defaults_rank_ten_schemes_against_tf_idf():
    comparison = tw.compare(TEXTS, LABELS)
    scores = [each.accuracy for each in comparison.results]
    assert len(scores) == 10
    assert np.diff(scores).max() < 1e-12
    assert comparison.best == comparison.results[0]
    assert [each.scheme for each in comparison.results if each.is_baseline] == ["tf*idf"]
    assert len(comparison.splits) == 5


def test_spellings_of_one_scheme_are_one_row():
    comparison = tw.compare(TEXTS, LABELS, ["IDF × tf", "tf*igm", tw.parse("igm")], "centroid", 2)
    assert sorted(each.scheme for each in comparison.results) == ["tf*idf", "tf*igm"]


def test_random_labels_score_at_chance_under_every_supervised_scheme():
    draw = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in draw.integers(3000, size=30)) for _ in range(600)]
    labels = draw.permutation(np.arange(600) % 3)
    schemes = [f"tf*{name}" for name, each in tw.factors().items() if each.needs_labels]
    assert len(schemes) > 30
    vectorizer = tw.TermVectorizer(select="chi2_max", max_features=1000)
    comparison = tw.compare(texts, labels, schemes, cv=2, vectorizer=vectorizer)
    # Chance has a standard deviation of 0.02 here.
    assert {
        each.scheme for each in comparison.results if abs(each.accuracy - 1 / 3) > 0.07
    } == set()

    leaked = vectorizer.set_params(scheme="tf*chi2_max").fit_transform(texts, labels)
    train, test = comparison.splits[0]
    assert LinearSVC().fit(leaked[train], labels[train]).score(leaked[test], labels[test]) > 0.5


def test_each_text_is_tokenised_once():
    seen = []
    vectorizer = tw.TermVectorizer(analyzer=lambda text: seen.append(text) or text.split())
    tw.compare(TEXTS, LABELS, "tf*igm", "centroid", vectorizer=vectorizer, n_features=[5, 9])
    assert sorted(seen) == sorted(TEXTS)


def test_numpy_numbers_reach_json_as_plain_ones():
    comparison = tw.compare(TEXTS, LABELS, [], "centroid", np.int64(2), n_features=np.array([5]))
    assert '"n_features": 5' in comparison.to_json()


def test_a_pair_that_cannot_run_is_marked_and_the_rest_go_on():
    comparison = tw.compare(TEXTS, LABELS, "tf*or", ["naive_bayes", "centroid"], 2)
    (failed,) = (each for each in comparison.results if each.failure)
    assert (failed.scheme, failed.classifier, failed.accuracy) == ("tf*or", "naive_bayes", None)
    assert "Negative values" in failed.failure
    assert "Could not run tf*or with naive_bayes" in str(comparison)
    assert comparison.result("tf*or", "centroid").p_holm is not None
    assert comparison.against("tf*or").result("tf*idf", "naive_bayes").difference is None


def test_warnings_are_kept_with_their_row():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        comparison = tw.compare(TEXTS, LABELS, [], LinearSVC(max_iter=1), 2)
    assert "converge" in comparison.best.warnings[0]
    assert "Warning for tf*idf" in str(comparison)


def test_a_scheme_that_empties_rows_is_warned_of_with_every_classifier():
    texts = [text if row % 4 else f"the {'very ' * row}" for row, text in enumerate(TEXTS)]
    comparison = tw.compare(texts, LABELS, "tf*icf", ["svm", "centroid"], [(range(120)[::2], [1])])
    for classifier in ("svm", "centroid"):
        assert "empties" in comparison.result("tf*icf", classifier).warnings[0]


def test_the_svm_converges_on_long_unnormalised_rows_with_few_features():
    draw = np.random.default_rng(0)
    labels, rates = np.arange(400) % 2, 60 / np.arange(1, 31) * draw.uniform(0.8, 1.2, (2, 30))
    counts = draw.poisson(rates[labels] * draw.uniform(0.5, 2, (400, 1)))
    texts = ["".join(f"w{k} " * n for k, n in enumerate(row)) for row in counts]
    exact = LinearSVC(dual=False, tol=1e-8)
    comparison = tw.compare(texts, labels, "tf|none", {"ours": "svm", "exact": exact}, 2)
    ours, peer = (comparison.result("tf|none", name) for name in ("ours", "exact"))
    assert (ours.accuracy, ours.warnings) == (pytest.approx(peer.accuracy, abs=0.005), ())


def test_results_are_the_same_for_every_n_jobs():
    classifiers = ["svm", "logistic", LinearSVC(dual=True), SGDClassifier()]
    one, two = (tw.compare(TEXTS, LABELS, "tf*rf", classifiers, 2, n_jobs=n) for n in (None, 2))
    assert not any(each.failure for each in one.results)
    assert one.results == two.results


def test_estimators_stay_out_of_threads_even_if_joblib_is_set_to_them():
    class Watched(DummyClassifier):
        def fit(self, X, y):
            assert threading.current_thread() is threading.main_thread()
            return super().fit(X, y)

    with parallel_config(backend="threading", n_jobs=2):
        comparison = tw.compare(TEXTS, LABELS, "tf*rf", Watched(), 2)
    assert [each.failure for each in comparison.results] == [None, None]


def test_progress_counts_up_to_the_total():
    calls = []
    tw.compare(TEXTS, LABELS, "tf", "centroid", 3, progress=lambda *call: calls.append(call))
    assert calls == [(done, 6) for done in range(7)]


@pytest.mark.parametrize("labels", ["aaaaab", "aaabbb", "aabbcd", "abcdef"])
def test_classes_rarer_than_the_folds_run_with_every_classifier(labels):
    texts = [f"{label} {label} common w{row}" for row, label in enumerate(labels)]
    comparison = tw.compare(texts, list(labels), "tf*igm", CLASSIFIERS.keys())
    assert [each.failure for each in comparison.results if each.failure] == []
    lonely = [label for label in labels if labels.count(label) == 1]
    assert comparison.summary()["untrained_classes"] == lonely


@pytest.mark.parametrize("labels", [LABELS, [{label} for label in LABELS]])
def test_groups_stay_on_one_side(labels):
    groups = np.arange(len(TEXTS)) % 11
    comparison = tw.compare(TEXTS, labels, [], "centroid", 3, groups=groups)
    assert [set(groups[a]) & set(groups[b]) for a, b in comparison.splits] == [set()] * 3


def test_repeating_folds_does_not_narrow_the_wilson_interval():
    cv = RepeatedStratifiedKFold(n_splits=2, n_repeats=4, random_state=0)
    result = tw.compare(TEXTS, LABELS, [], "centroid", cv).best
    assert result.accuracy_interval == wilson(round(120 * result.accuracy), 120)


def test_one_split_gets_a_paired_test_however_it_is_given():
    splitter = ShuffleSplit(1, test_size=40, random_state=0)
    comparison = tw.compare(TEXTS, LABELS, "tf", "centroid", splitter)
    mask = np.isin(np.arange(len(TEXTS)), comparison.splits[0].test)
    assert (
        tw.compare(TEXTS, LABELS, "tf", "centroid", [(~mask, mask)]).results == comparison.results
    )
    assert "McNemar" in comparison.summary()["test"]
    assert "randomisation" in comparison.against(metric="macro_f1").summary()["test"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": "one text"}, "string object received"),
        ({"texts": [], "labels": []}, "no documents"),
        ({"texts": [*TEXTS[1:], None]}, "row 119 is missing"),
        ({"labels": LABELS[1:]}, "120 documents but 119 labels"),
        ({"labels": ["a"] * 120}, "1 class"),
        ({"schemes": ["tfidf"]}, r"tf\*idf"),
        ({"schemes": None}, "must be a string"),
        ({"classifiers": "forest"}, "Choose from svm"),
        ({"classifiers": []}, "classifiers is empty"),
        ({"classifiers": LinearSVC}, "scikit-learn classifier"),
        ({"classifiers": [Ridge()]}, "scikit-learn classifier"),
        ({"classifiers": LinearSVC(C=-1)}, "No scheme could run.*'C' parameter"),
        ({"cv": 1}, "from 2 folds"),
        ({"cv": 121}, "from 2 folds"),
        ({"cv": "five"}, "cv must be"),
        ({"cv": []}, "no split"),
        ({"cv": [([0, 1], [1, 2])]}, "both trains and tests on row 1"),
        ({"cv": [([0, 1], [500])]}, "Split 1 of cv"),
        ({"groups": [1, 2]}, "each of the 120"),
        ({"test": TEXTS}, "must be a pair"),
        ({"test": (TEXTS, LABELS), "cv": 3}, "no use for cv"),
        ({"test": (["a", None], LABELS[:2])}, "In the test set: .* row 1"),
        ({"test": (["a"], ["other"])}, "None of the labels"),
        ({"test": (["a"], np.ones((1, 4)))}, "indicator"),
        ({"metric": "auc"}, "metric must be"),
        ({"confidence": 95}, "between 0 and 1"),
        ({"random_state": None}, "random_state"),
        ({"n_features": [0]}, "max_features"),
        ({"n_features": 5, "vectorizer": tw.TermVectorizer(vocabulary=["w1"])}, "vocabulary"),
        ({"vectorizer": TfidfVectorizer()}, "must be a TermVectorizer"),
        ({"vectorizer": tw.TermVectorizer(min_df=500)}, "min_df=500"),
        ({"vectorizer": tw.TermVectorizer(pos_label="class 1")}, "no effect"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tw.compare(**{"texts": TEXTS, "labels": LABELS, "schemes": [], **arguments})
