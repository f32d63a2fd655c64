"""TermWeighter as a scikit-learn estimator."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import termweight as tw
from termweight.schemes import global_weights, weighting
from termweight.statistics import counts, grouping

RANDOM = np.random.RandomState(0)
LABELS = np.repeat(["a", "b", "c"], [30, 20, 10])
RATES = RANDOM.gamma(0.5, 1, (3, 80)).repeat([30, 20, 10], axis=0)
COUNTS = RANDOM.poisson(RATES) * RANDOM.uniform(0.5, 2, RATES.shape)
EVERY_STATISTIC = "bm25_tf*entropy*nb_sum*bdc*miusv|pivoted_unique"


@parametrize_with_checks([tw.TermWeighter(), tw.TermWeighter("logtf*rf_max")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_grid_search_over_schemes_and_pickle():
    pipeline = make_pipeline(tw.TermWeighter(), KNeighborsClassifier(1))
    grid = {"termweighter__scheme": ["binary*idf", tw.parse("sqrt_tf*igm")]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(COUNTS, LABELS)
    assert pickle.loads(pickle.dumps(search)).score(COUNTS, LABELS) == 1
    assert search.best_score_ > 0.9


def test_use_does_not_change_the_pickle():
    weighter = tw.TermWeighter("mtf*rf").fit(COUNTS, LABELS)
    before = pickle.dumps(weighter)
    expected = weighter.transform(COUNTS).toarray()
    assert pickle.dumps(weighter) == before
    assert_array_equal(pickle.loads(before).transform(COUNTS).toarray(), expected)


def test_feature_names():
    frame = pd.DataFrame([[1, 2]], columns=["x", "y"])
    assert tw.TermWeighter().fit([[1, 2]]).get_feature_names_out().tolist() == ["x0", "x1"]
    assert tw.TermWeighter(terms=["p", "q"]).fit([[1, 2]]).get_feature_names_out().tolist() == [
        "p",
        "q",
    ]
    assert tw.TermWeighter().fit(frame).get_feature_names_out().tolist() == ["x", "y"]
    with pytest.raises(ValueError, match="feature names"):
        tw.TermWeighter().fit(frame).transform(frame[["y", "x"]])


@pytest.mark.parametrize("rows", [1, 2])
def test_the_output_type_follows_scikit_learns_setting(rows):
    for setting, kind in {"sparray": sp.csr_array, "spmatrix": sp.csr_matrix}.items():
        with config_context(sparse_interface=setting):
            assert type(tw.TermWeighter().fit_transform(COUNTS[:rows])) is kind


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scheme": "wordlen"}, "'wordlen' reads the terms' strings"),
        ({"terms": ["a"]}, "1 strings, but X has 80"),
        ({"terms": "a" * 80}, "sequence of strings"),
        ({"terms": range(80)}, "sequence of strings"),
        ({"scheme": "rf_max", "pos_label": "a"}, "no effect"),
        ({"scheme": "rf", "pos_label": "z"}, "not among the classes: 'a', 'b', 'c'"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"scheme": "tfidf"}, "Did you mean"),
    ],
)
def test_a_failed_fit_says_why_and_leaves_the_old_model(settings, message):
    weighter = tw.TermWeighter().fit(COUNTS[:, :5])
    before = weighter.transform(COUNTS[:, :5]).toarray()
    with pytest.raises((TypeError, ValueError), match=message):
        weighter.set_params(**settings).fit(COUNTS, LABELS)
    assert_array_equal(weighter.transform(COUNTS[:, :5]).toarray(), before)


def test_unfitted():
    with pytest.raises(NotFittedError):
        tw.TermWeighter().transform(COUNTS)


def test_a_bare_per_class_factor_is_pooled_by_max():
    assert_array_equal(tw.scorer("or")(COUNTS, LABELS), tw.scorer("or_max")(COUNTS, LABELS))


def test_the_warning_comes_when_over_a_twentieth_of_the_rows_are_emptied():
    def fit_transform(emptied):
        rows = [[1, 0, 0]] * emptied + [[1, 1, 0]] * (39 - emptied) + [[1, 0, 1]] + [[0, 0, 0]] * 9
        tw.TermWeighter("icf").fit_transform(rows, np.arange(49) >= 39)

    with warnings.catch_warnings(action="error"):
        fit_transform(2)
    with pytest.warns(UserWarning, match="'tf\\*icf' empties 3 of 40"):
        fit_transform(3)


def test_threads_change_no_bit(monkeypatch):
    monkeypatch.setattr(counts, "_BLOCK", 100)
    monkeypatch.setattr(grouping, "_CELLS_PER_JOB", 100)
    monkeypatch.setattr(global_weights, "TERMS_PER_BLOCK", 16)
    monkeypatch.setattr("termweight.statistics.corpus.CELLS_PER_BLOCK", 16)
    monkeypatch.setattr(weighting, "COUNTS_PER_BLOCK", 100)
    results = {
        tw.TermWeighter(EVERY_STATISTIC, n_jobs=n).fit_transform(COUNTS, LABELS).data.tobytes()
        for n in (1, 2, 5, -1, None)
    }
    assert len(results) == 1


def assert_as_one_fit(weighter, labels=LABELS):
    whole = tw.TermWeighter(weighter.scheme).fit_transform(COUNTS, labels).toarray()
    assert_allclose(weighter.transform(COUNTS).toarray(), whole, rtol=1e-11, atol=1e-14)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (2, 0, 3, 1)])
@pytest.mark.parametrize("multi_label", [False, True])
def test_batches_in_any_order_with_new_classes_equal_one_fit(order, multi_label):
    labels = LABELS
    if multi_label:
        labels = np.array([{k, "d"} if i % 4 else set() for i, k in enumerate(LABELS.tolist())])
    batches = np.split(np.arange(60), [1, 30, 52])
    weighter = tw.TermWeighter(EVERY_STATISTIC)
    for rows in (batches[i] for i in order):
        weighter = pickle.loads(pickle.dumps(weighter.partial_fit(COUNTS[rows], labels[rows])))
    assert_as_one_fit(weighter, labels)


def test_a_one_class_batch_is_kept_until_another_class_comes():
    weighter = tw.TermWeighter("rf").partial_fit(COUNTS[:30], LABELS[:30])
    with pytest.raises(ValueError, match="1 class"):
        weighter.transform(COUNTS)
    assert_as_one_fit(weighter.partial_fit(COUNTS[30:], LABELS[30:]))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (-COUNTS[:2], ["a", "b"], "Negative"),
        (COUNTS[:2, :5], ["a", "b"], "5 features"),
        (COUNTS[:2], ["a"], "inconsistent"),
        (COUNTS[:2], ["a", None], "missing"),
        (COUNTS[:2], [1, 2], "mix of int and str"),
        (COUNTS[:2], None, "needs labels"),
    ],
)
def test_a_failed_batch_changes_nothing(X, y, message):
    weighter = tw.TermWeighter("rf").fit(COUNTS[:40], LABELS[:40])
    with pytest.raises((TypeError, ValueError), match=message):
        weighter.partial_fit(X, y)
    weighter.partial_fit(COUNTS[:0], [])
    assert_as_one_fit(weighter.partial_fit(COUNTS[40:], LABELS[40:]))


def test_fit_forgets_earlier_batches():
    assert_as_one_fit(tw.TermWeighter("rf").partial_fit(COUNTS[:9], LABELS[:9]).fit(COUNTS, LABELS))
