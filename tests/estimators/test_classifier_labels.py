"""Labels mean the user's classes: in class weights, in named columns, and whatever their type."""

import enum

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

import termweight as tw

TEXTS = ["the cat purrs", "a cat naps", "the dog barks", "a dog digs"] * 5
PETS = ["cat", "cat", "dog", "dog"] * 5
FRAME = pd.DataFrame({"q": [1, 1, 0, 0] * 5, "r": [1, 0, 0, 0] * 5, "p": [0, 0, 1, 1] * 5})


def noise(size, seed=0):
    words = np.random.default_rng(seed).integers(300, size=(size, 8))
    return [" ".join(f"w{n}" for n in row) for row in words]


@pytest.mark.parametrize("scheme", ["tf*idf", "tf*rf", ["tf*idf", "tf*rf"], "auto"], ids=str)
@pytest.mark.parametrize("classes", [(0, 1), ("a", "b"), (0, 1, 2), ("a", "a\0")], ids=ascii)
def test_class_weights_favour_the_class_that_they_name(scheme, classes):
    labels = list(classes) * (60 // len(classes))
    for favoured in classes[:2]:
        weights = {label: 1 if label == favoured else 0.02 for label in classes}
        model = tw.TermClassifier(scheme, estimator=RidgeClassifier(class_weight=weights))
        assert model.fit(noise(60), labels).predict(noise(50, 1)).tolist().count(favoured) > 45


def test_class_weights_reach_one_label_of_several_through_a_pipeline():
    def scores(weights):
        estimator = make_pipeline(RidgeClassifier(class_weight=weights))
        model = tw.TermClassifier("tf*idf", estimator=estimator, threshold=0.5)
        return model.fit(noise(60), [{"a"}, {"b"}, set()] * 20).decision_function(noise(20, 1))

    gains = scores({"b": 9}) - scores(None)
    assert np.allclose(gains[:, 0], 0)
    assert gains[:, 1].mean() > 0.1
    with pytest.raises(ValueError, match="names 'z', which is not a class"):
        scores({"z": 2})


def test_a_blend_keeps_balanced_weights():
    model = tw.TermClassifier(["tf", "tf*idf"], estimator=RidgeClassifier(class_weight="balanced"))
    model.fit(noise(100), [0, 0, 0, 0, 1] * 20)
    assert 0.4 < model.predict_proba(noise(50, 1))[:, 1].mean() < 0.6


def test_compare_gives_class_weights_to_the_named_class():
    estimator = RidgeClassifier(class_weight={"b": 0.02})
    test = noise(50, 1), ["a"] * 50
    comparison = tw.compare(noise(60), ["a", "b"] * 30, "tf*rf", estimator, test=test)
    assert comparison.result("tf*rf").accuracy > 0.9


@pytest.mark.parametrize("scheme", ["auto", "tf*idf"])
@pytest.mark.parametrize("copies", [2, 5])
def test_repeated_documents_bring_no_false_confidence(scheme, copies):
    model = tw.TermClassifier(scheme).fit(noise(200) * copies, [0, 1] * 100 * copies)
    assert model.predict_proba(noise(200, 1)).max(axis=1).mean() < 0.6


def test_copies_with_other_labels_leave_every_class_in_training():
    model = tw.TermClassifier().fit([*TEXTS, TEXTS[0], TEXTS[0]], [*PETS, "odd", "odd"])
    assert np.isfinite(model.predict_proba(TEXTS)).all()
    assert model.predict(TEXTS).tolist() == PETS


def test_predictions_keep_the_order_of_a_frames_columns():
    model = tw.TermClassifier("tf*rf").fit(TEXTS, FRAME)
    assert model.classes_.tolist() == ["q", "r", "p"]
    for answer in (
        model.predict(TEXTS),
        model.decision_function(TEXTS) > 0,
        model.predict_proba(TEXTS) > model.threshold_,
    ):
        assert np.array_equal(answer, FRAME)
    assert model.explain("dog", label="p").score == model.decision_function(["dog"])[0, 2]


@pytest.mark.parametrize("frame", [FRAME, FRAME.set_axis([7, 9, 3], axis=1)])
def test_columns_are_matched_by_name_or_else_by_place(frame):
    model = tw.TermClassifier("tf*rf").fit(TEXTS, frame)
    for truth in (frame.iloc[:, ::-1], frame.to_numpy(), pd.DataFrame(frame.to_numpy())):
        assert model.score(TEXTS, truth) == 1
        assert tw.compare(TEXTS, frame, "tf", test=(TEXTS, truth)).best.accuracy == 1
    assert model.score(TEXTS, frame.iloc[:, [2, 0]]) == 0.75
    with pytest.raises(ValueError, match="same columns"):
        model.score(TEXTS, frame.to_numpy()[:, :2])
    with pytest.raises(ValueError, match="Two columns"):
        model.fit(TEXTS, frame.iloc[:, [0, 0, 1]])


def test_batches_may_have_other_columns():
    labels = ["b", "c", "a", "b"]
    model = tw.TermVectorizer("tf*rf", pos_label="b")
    for rows in (slice(2), slice(2, 4)):
        model.partial_fit(TEXTS[rows], pd.get_dummies(labels[rows]))
    whole = tw.TermVectorizer("tf*rf", pos_label="b").fit(TEXTS[:4], labels)
    assert np.allclose(model.global_weights_, whole.global_weights_)


@pytest.mark.parametrize("estimator", [None, RidgeClassifier()])
@pytest.mark.parametrize("form", [list, lambda labels: pd.Series(labels, dtype=object)])
@pytest.mark.parametrize(
    "pair", [(1, 2), ("a", "a\0"), (b"a", b"a\0"), (-1, 2**63 + 1), (-1, 2**63)], ids=ascii
)
def test_labels_come_back_unchanged(pair, form, estimator):
    labels = [pair[pet == "dog"] for pet in PETS]
    model = tw.TermClassifier("tf", estimator=estimator).fit(TEXTS, form(labels))
    assert repr(model.predict(TEXTS).tolist()) == repr(labels)
    assert model.score(TEXTS, form(labels)) == 1
    assert tw.compare(TEXTS, form(labels), [], estimator or "svm", 2).best.accuracy == 1


def test_min_length_is_not_undone_by_character_ngrams():
    model = tw.TermClassifier(vectorizer=tw.TermVectorizer(min_length=4)).fit(TEXTS, PETS)
    assert model.decision_function(["cat"]) == model.decision_function(["dog"])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: tw.TermClassifier(["auto", "tf"]).fit(TEXTS, PETS), "not a scheme"),
        (lambda: tw.compare(TEXTS, PETS, classifiers=tw.TermClassifier()), "reads text"),
        (lambda: tw.TermClassifier().set_params(estimator__C=2), "estimator is None"),
        (lambda: tw.TermClassifier().fit(TEXTS, [*enum.Enum("E", "a b")] * 10), "enum's names"),
    ],
)
def test_likely_mistakes_are_named(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()
