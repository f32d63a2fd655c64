"""TermClassifier as a scikit-learn estimator: forms of input, errors, and meta-estimators."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from corpora import labelled_texts
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import termweight as tw

TEXTS = ["the cat purrs", "a cat naps", "the dog barks", "a dog digs"]
LABELS = ["cat", "cat", "dog", "dog"]
INDICATOR = np.array([[1, 0], [1, 0], [0, 1], [0, 1]], np.int8)


@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        [True, True, False, False],
        np.array([-1, -1, 1, 1], np.int8),
        np.array([1.0, 1.0, 2.0, 2.0]),
        pd.Series(LABELS, dtype="category", index=[9, 8, 7, 6]),
        INDICATOR,
        INDICATOR.astype(bool),
        pd.DataFrame(INDICATOR),
    ],
)
def test_predictions_have_the_labels_type(labels):
    predicted = tw.TermClassifier("tf*rf").fit(TEXTS, labels).predict(TEXTS)
    np.testing.assert_array_equal(predicted, np.asarray(labels), strict=True)


@pytest.mark.parametrize("kind", [set, list, tuple])
def test_collections_of_labels_come_back_as_such(kind):
    labels = [kind(each) for each in ("ab", "ab", "c", "c")]
    classifier = tw.TermClassifier("tf*rf").fit(TEXTS, labels)
    assert classifier.predict(TEXTS) == labels
    assert classifier.score(TEXTS, [*labels[:3], kind("bc")]) == 0.75


def test_a_sparse_indicator_comes_back_sparse():
    predicted = tw.TermClassifier("tf").fit(TEXTS, sp.csr_array(INDICATOR)).predict(TEXTS)
    assert np.array_equal(predicted.toarray(), INDICATOR)


@pytest.mark.parametrize("form", [iter, np.array, pd.Series, pd.DataFrame])
def test_any_collection_of_documents(form):
    assert (
        tw.TermClassifier().fit(form(TEXTS), iter(LABELS)).predict(form(TEXTS)).tolist() == LABELS
    )


@pytest.mark.parametrize("scheme", ["auto", "tf*rf"])
def test_a_document_scores_the_same_alone_and_in_a_large_batch(scheme):
    texts, labels = labelled_texts(n_classes=12)
    classifier = tw.TermClassifier(scheme).fit(texts, labels)
    alone = np.vstack([classifier.decision_function([text]) for text in texts])
    assert np.array_equal(classifier.decision_function(texts * 20), np.tile(alone, (20, 1)))
    assert classifier.predict([]).shape == (0,)
    assert classifier.predict_proba([]).shape == (0, 12)


@pytest.mark.parametrize(
    ("settings", "texts", "labels", "message"),
    [
        ({}, TEXTS, None, "requires y to be passed"),
        ({}, TEXTS, ["cat"] * 4, "1 class"),
        ({}, TEXTS, LABELS[:3], "4 documents but 3 labels"),
        ({}, TEXTS, [0.5, 1, 2, 3], "continuous"),
        ({}, [], [], "at least 2 classes"),
        ({}, [*TEXTS[:3], None], LABELS, "row 3"),
        ({}, "one text", LABELS, "string object received"),
        ({}, [""] * 4, LABELS, "No term was found"),
        ({"scheme": "tfidf"}, TEXTS, LABELS, r"tf\*"),
        ({"scheme": []}, TEXTS, LABELS, "empty list"),
        ({"n_jobs": 0}, TEXTS, LABELS, "n_jobs"),
        ({"estimator": Ridge()}, TEXTS, LABELS, "must be a scikit-learn classifier"),
        ({"vectorizer": TfidfVectorizer()}, TEXTS, LABELS, "must be a TermVectorizer"),
        ({"vectorizer__min_df": 9}, TEXTS, LABELS, "min_df=9"),
        ({"vectorizer__pos_label": "cat"}, TEXTS, LABELS, "pos_label"),
        ({"scheme": "tf", "vectorizer__pos_label": "cat"}, TEXTS, LABELS, "no effect"),
    ],
)
def test_a_failed_fit_names_the_cause_and_keeps_the_old_model(settings, texts, labels, message):
    classifier = tw.TermClassifier().fit(TEXTS, LABELS)
    before = classifier.predict_proba(TEXTS)
    with pytest.raises((TypeError, ValueError), match=message):
        classifier.set_params(**settings).fit(texts, labels)
    assert np.array_equal(classifier.set_params(n_jobs=None).predict_proba(TEXTS), before)


def test_a_scheme_left_on_the_vectorizer_is_pointed_out():
    with pytest.warns(UserWarning, match="will not be used"):
        tw.TermClassifier(vectorizer=tw.TermVectorizer("tf*rf")).fit(TEXTS, LABELS)


def test_unfitted():
    assert not hasattr(tw.TermClassifier(), "classes_")
    with pytest.raises(NotFittedError):
        tw.TermClassifier().predict(TEXTS)


def test_pickle_and_clone():
    classifier = tw.TermClassifier(vectorizer=tw.TermVectorizer(max_df=0.9)).fit(TEXTS, LABELS)
    assert vars(classifier.vectorizer) == vars(tw.TermVectorizer(max_df=0.9))
    for copy in (pickle.loads(pickle.dumps(classifier)), clone(classifier).fit(TEXTS, LABELS)):
        assert np.array_equal(copy.predict_proba(TEXTS), classifier.predict_proba(TEXTS))


def test_searches_and_pipelines():
    texts, labels = labelled_texts(n_classes=2)
    grid = {"scheme": ["tf*idf", "logtf*rf"], "vectorizer__max_features": [1, 100]}
    search = GridSearchCV(tw.TermClassifier(), grid, cv=2, error_score="raise").fit(texts, labels)
    assert search.best_params_["vectorizer__max_features"] == 100
    pipeline = make_pipeline(tw.TermClassifier("logtf*rf"))
    assert cross_val_score(pipeline, texts, labels, cv=2, scoring="roc_auc").min() > 0.9
