"""The size of a saved classifier, and `max_bytes`."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from corpora import labelled_texts
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import termweight as tw

TEXTS, LABELS = labelled_texts(500, n_words=5000)
UNSEEN, TRUTH = labelled_texts(500, n_words=5000, seed=1)


def saved(model):
    tw.save(model, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"scheme": "logtf*rf"},
        {"scheme": ["bm25_tf*bm25_idf", "binary*nb|none"]},
        {"scheme": "tf*idf", "estimator": LogisticRegression()},
    ],
    ids=str,
)
def test_a_bounded_model_fits_and_is_saved_as_it_was_fitted(settings):
    full = tw.TermClassifier(max_bytes=10**9, **settings).fit(TEXTS, LABELS)
    bound = len(saved(full)) // 3
    model = tw.TermClassifier(max_bytes=bound, **settings).fit(TEXTS, LABELS)
    assert bound / 2 < len(content := saved(model)) <= bound
    probabilities = model.predict_proba(UNSEEN)
    assert np.array_equal(tw.load(io.BytesIO(content)).predict_proba(UNSEEN), probabilities)
    assert model.score(UNSEEN, TRUTH) > full.score(UNSEEN, TRUTH) - 0.03
    assert probabilities.max(axis=1).mean() == pytest.approx(model.score(UNSEEN, TRUTH), abs=0.05)
    explanation = model.explain(max(UNSEEN, key=len))
    total = explanation.intercept + math.fsum(each.contribution for each in explanation.terms)
    assert total == pytest.approx(explanation.score, abs=1e-12)


@pytest.mark.parametrize(
    "labels", [[label[-1] < "2" for label in LABELS], [{label} for label in LABELS]]
)
def test_two_classes_and_several_labels_in_a_frame(labels):
    frame = pd.DataFrame({"a": TEXTS, "b": TEXTS[::-1], "n": range(len(TEXTS))})
    model = tw.TermClassifier(max_bytes=12_000).fit(frame, labels)
    assert len(saved(model)) <= 12_000
    assert model.score(frame, labels) > 0.8


def test_a_bound_of_a_few_kilobytes_is_spent_on_terms():
    model = tw.TermClassifier(max_bytes=4000).fit(TEXTS, LABELS)
    assert len(saved(model)) <= 4000
    assert model.score(UNSEEN, TRUTH) > 0.85


def test_choosing_terms_leaks_no_label_into_the_confidence():
    draw = np.random.default_rng(0)
    texts = [" ".join(f"w{i}" for i in row) for row in draw.integers(3000, size=(1200, 20))]
    model = tw.TermClassifier(max_bytes=8000).fit(texts[:600], draw.integers(2, size=600))
    assert model.held_out_score_.value < 0.57
    assert model.predict_proba(texts[600:]).max(axis=1).mean() < 0.57


def test_a_model_within_the_bound_is_left_as_it_is():
    one, other = (tw.TermClassifier(max_bytes=n).fit(TEXTS, LABELS) for n in (None, 1e9))
    assert np.array_equal(one.predict_proba(UNSEEN), other.predict_proba(UNSEEN))


def test_the_bounded_model_is_the_same_for_every_n_jobs():
    models = (tw.TermClassifier(max_bytes=12_000, n_jobs=n).fit(TEXTS, LABELS) for n in (1, 3))
    assert len(set(map(saved, models))) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_bytes": 500}, r"500 bytes \(max_bytes\) is too small: .* take [\d,]+ bytes"),
        ({"max_bytes": 0}, "a number of bytes"),
        ({"max_bytes": "1MB"}, "a number of bytes"),
        ({"max_bytes": 9000, "estimator": KNeighborsClassifier()}, "Cannot save"),
    ],
)
def test_a_bound_that_cannot_be_met_is_an_error(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tw.TermClassifier(**settings).fit(TEXTS[::5], LABELS[::5])
