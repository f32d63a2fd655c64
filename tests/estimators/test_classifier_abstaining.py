"""`threshold_for`: what it promises on held-out documents holds for new ones."""

from pathlib import Path

import numpy as np
import pytest
from corpora import doubtful_texts
from sklearn.exceptions import NotFittedError

import termweight as tw
from termweight.models.classifier.abstaining import PrecisionCurve

TRAIN, TEST = doubtful_texts(1500), doubtful_texts(4000, seed=1)


@pytest.fixture(scope="module")
def model():
    return tw.TermClassifier().fit(*TRAIN)


def achieved(model, threshold, X=TEST[0]):
    """The precision and the coverage on the test set."""
    answers = zip(model.top_k(X, 1, threshold), TEST[1], strict=True)
    are_right = [best[0][0] == label for best, label in answers if best]
    return np.mean(are_right), len(are_right) / len(TEST[1])


@pytest.mark.parametrize("precision", [0.98, 0.99])
def test_precision_holds_on_new_documents(model, precision):
    assert achieved(model, 0)[0] < precision - 0.01
    assert achieved(model, model.threshold_for(precision))[0] == pytest.approx(precision, abs=0.01)


@pytest.mark.parametrize("coverage", [0.3, 0.8, 1])
def test_coverage_holds_on_new_documents(model, coverage):
    threshold = model.threshold_for(coverage=coverage)
    # The final model has seen more documents than those of the folds, so it is a little surer.
    assert coverage - 0.02 <= achieved(model, threshold)[1] <= coverage + 0.08


@pytest.mark.parametrize(
    "parameters", [{"scheme": "tf*idf"}, {"class_weight": "balanced"}, {"max_bytes": 15_000}]
)
def test_other_settings_keep_the_promise(parameters):
    model = tw.TermClassifier(**parameters).fit(*TRAIN)
    assert achieved(model, model.threshold_for(0.98))[0] == pytest.approx(0.98, abs=0.015)


def test_records_with_weights():
    train, test = ([{"text": t, "length": len(t)} for t in each[0]] for each in (TRAIN, TEST))
    model = tw.TermClassifier().fit(train, TRAIN[1], sample_weight=[0, 1, 3] * 500)
    assert achieved(model, model.threshold_for(0.98), test)[0] == pytest.approx(0.98, abs=0.015)


def test_with_several_labels_the_promise_is_of_the_likeliest():
    model = tw.TermClassifier().fit(TRAIN[0], [{label} for label in TRAIN[1]])
    assert achieved(model, model.threshold_for(0.98))[0] == pytest.approx(0.98, abs=0.015)


@pytest.mark.parametrize("tied", [0.5, 0.7, 0.8, 0.9, 0.999, 1.0])
def test_tied_documents_reach_their_own_threshold(tied):
    confidence = np.repeat([tied, 0.3], 100)
    curve = PrecisionCurve.fit(confidence, confidence == tied, np.ones(200))
    assert 0.3 < curve.threshold_for(0.95, None) <= tied
    assert 0.3 < curve.threshold_for(None, 0.5) <= tied
    assert curve.threshold_for(None, 0.6) <= 0.3


def test_a_saved_model_has_the_same_thresholds(model, tmp_path):
    tw.save(model, tmp_path / "model")
    loaded = tw.load(tmp_path / "model")
    assert loaded.threshold_for(0.98) == model.threshold_for(0.98)
    assert loaded.threshold_for(coverage=0.5) == model.threshold_for(coverage=0.5)


@pytest.mark.parametrize("version", "12")
def test_older_files_must_be_fitted_again(version):
    model = tw.load(Path(__file__).parents[1] / "io/saved" / version / "classifier-auto.tw")
    with pytest.raises(ValueError, match="saved before version"):
        model.threshold_for(0.9)


def test_copies_are_no_further_evidence():
    texts, labels = doubtful_texts(15)
    with pytest.raises(ValueError, match="at least 20 distinct"):
        tw.TermClassifier().fit(texts * 10, labels * 10).threshold_for(coverage=0.5)


def test_random_labels_meet_no_target():
    model = tw.TermClassifier().fit(TRAIN[0][:300], np.random.default_rng(7).integers(3, size=300))
    with pytest.raises(ValueError, match=r"No threshold gives a precision of 0\.9\. The best"):
        model.threshold_for(0.9)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({}, "either precision or coverage"),
        ({"precision": 0.9, "coverage": 0.5}, "either precision or coverage"),
        ({"precision": 95}, "precision must be a share"),
        ({"precision": True}, "precision must be a share"),
        ({"coverage": 0}, "coverage must be a share"),
        ({"coverage": float("nan")}, "coverage must be a share"),
        ({"precision": 0.9999}, "too few to show"),
    ],
)
def test_refused_targets(model, target, message):
    with pytest.raises(ValueError, match=message):
        model.threshold_for(**target)


def test_it_needs_a_fit():
    with pytest.raises(NotFittedError):
        tw.TermClassifier().threshold_for(0.9)
