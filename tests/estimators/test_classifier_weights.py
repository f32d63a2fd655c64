"""Class and sample weights, thresholds, and ranked labels."""

import numpy as np
import pytest
from corpora import labelled_texts
from sklearn import clone, config_context
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import termweight as tw

TEXTS, LABELS = labelled_texts()
NEW = labelled_texts(30, seed=1)[0]


def tagged(size, seed):
    """Rare tags, each hinted at by a word that other documents have too."""
    draw = np.random.default_rng(seed)
    hints = draw.random((size, 12)) < 0.12
    words = [[f"hint{k}" for k in np.flatnonzero(row)] for row in hints]
    texts = [" ".join([*own, *(f"w{i}" for i in draw.integers(900, size=6))]) for own in words]
    return texts, (hints & (draw.random(hints.shape) < 0.35)).astype(int)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "class_weight", [None, "balanced", {"class 0": 5, "class 1": 0.5}], ids=str
)
def test_weights_are_those_of_linear_svc(class_weight, n_classes):
    texts, labels = labelled_texts(n_classes=n_classes)
    weights = np.linspace(0.1, 3, len(texts))
    ours = tw.TermClassifier("tf*idf", class_weight=class_weight).fit(texts, labels, weights)
    theirs = make_pipeline(
        tw.TermVectorizer("tf*idf"), LinearSVC(class_weight=class_weight, tol=1e-8)
    )
    theirs.fit(texts, labels, linearsvc__sample_weight=weights)
    np.testing.assert_allclose(
        ours.decision_function(NEW), theirs.decision_function(NEW), atol=1e-3
    )


def test_balanced_weights_with_several_labels_are_those_of_each_label_in_turn():
    texts, indicator = tagged(200, 0)
    ours = tw.TermClassifier("tf*idf", class_weight="balanced", threshold=0.5).fit(texts, indicator)
    each = OneVsRestClassifier(LinearSVC(class_weight="balanced", tol=1e-8))
    theirs = make_pipeline(tw.TermVectorizer("tf*idf"), each).fit(texts, indicator)
    np.testing.assert_allclose(
        ours.decision_function(texts), theirs.decision_function(texts), atol=1e-3
    )


def test_a_given_estimator_gets_the_weights():
    weights = np.linspace(0.1, 3, len(TEXTS))
    ours = tw.TermClassifier("tf*idf", estimator=LogisticRegression(), class_weight={"class 1": 4})
    theirs = make_pipeline(
        tw.TermVectorizer("tf*idf"), LogisticRegression(class_weight={"class 1": 4})
    )
    theirs.fit(TEXTS, LABELS, logisticregression__sample_weight=weights)
    scores = ours.fit(TEXTS, LABELS, weights).decision_function(NEW)
    np.testing.assert_allclose(scores, theirs.decision_function(NEW), atol=1e-3)
    with pytest.raises(TypeError, match="KNeighborsClassifier takes no sample_weight"):
        ours.set_params(estimator=KNeighborsClassifier()).fit(TEXTS, LABELS)


@pytest.mark.parametrize("scheme", ["auto", "logtf*rf"])
def test_a_row_of_weight_zero_is_absent(scheme):
    weights = [1] * len(TEXTS) + [0, 0]
    more = tw.TermClassifier(scheme).fit(
        [*TEXTS, "secret", NEW[0]], [*LABELS, "odd", LABELS[0]], weights
    )
    plain = tw.TermClassifier(scheme).fit(TEXTS, LABELS)
    assert more.classes_.tolist() == plain.classes_.tolist()
    assert np.array_equal(
        more.predict_proba([*NEW, "secret"]), plain.predict_proba([*NEW, "secret"])
    )


def test_auto_believes_the_heavier_of_two_labellings():
    texts, labels = labelled_texts(200, n_classes=2, n_words=40)
    swapped = ["class 1" if label == "class 0" else "class 0" for label in labels]
    for heavier, weights in ((labels, [10, 0.1]), (swapped, [0.1, 10])):
        model = tw.TermClassifier().fit(texts * 2, labels + swapped, np.repeat(weights, 200))
        assert model.score(texts, heavier) > 0.85


def test_balanced_weights_lift_small_classes_on_banking77(corpus):
    train, test = ([r for r in corpus("banking77") if r["split"] == s] for s in ("train", "test"))
    rows = []
    for k, label in enumerate(sorted({each["label"] for each in train})):
        rows += [each for each in train if each["label"] == label][: 5 if k % 2 else None]
    model = tw.TermClassifier(class_weight="balanced")
    model.fit([each["text"] for each in rows], [each["label"] for each in rows])
    predicted = model.predict([each["text"] for each in test])
    assert f1_score([each["label"] for each in test], predicted, average="macro") > 0.75


@pytest.mark.parametrize(
    ("settings", "weights", "message"),
    [
        ({}, [1, 2], "one number for each of the 4"),
        ({}, [[1]] * 4, "one number for each of the 4"),
        ({}, [1, -1, 1, 1], "row 1 has -1"),
        ({}, [1, 1, np.nan, 1], "row 2 has nan"),
        ({}, [1, 1, 1, np.inf], "row 3 has inf"),
        ({}, [1, None, 1, 1], "row 1 has None"),
        ({}, list("1234"), "must hold numbers"),
        ({}, [0] * 4, "Every sample_weight is zero"),
        ({}, [1, 1, 0, 0], "1 class"),
        ({"class_weight": "even"}, None, '"balanced"'),
        ({"class_weight": [1, 2]}, None, "one dict"),
        ({"class_weight": {"c": 2}}, None, "names 'c'"),
        ({"class_weight": {"a": -2}}, None, "'a' has -2"),
        ({"class_weight": {"a": np.nan}}, None, "'a' has nan"),
        ({"class_weight": {"a": 0, "b": 0}}, None, "Every class_weight is zero"),
        ({"class_weight": {}, "estimator": LinearSVC(class_weight={})}, None, "Keep one"),
        ({"threshold": 1}, None, "between 0 and 1"),
        ({"threshold": 0.3}, None, "these have one each"),
    ],
)
def test_bad_weights_and_thresholds_are_named(settings, weights, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tw.TermClassifier(**settings).fit(["p q", "q", "r", "r s"], list("aabb"), weights)


@pytest.mark.parametrize("scheme", ["auto", "tf*idf"])
def test_the_learnt_threshold_is_near_the_best_in_hindsight(scheme):
    model, (texts, truth) = tw.TermClassifier(scheme).fit(*tagged(1000, 0)), tagged(1500, 1)
    probabilities, predicted = model.predict_proba(texts), model.predict(texts)
    best = max(f1_score(truth, probabilities > t, average="micro") for t in np.arange(1, 10) / 20)
    assert model.threshold_ < 0.4
    assert f1_score(truth, predicted, average="micro") > best - 0.015
    assert np.array_equal(model.decision_function(texts) > 0, predicted)
    assert np.array_equal(probabilities > model.threshold_, predicted)


@pytest.mark.parametrize("scheme", ["auto", "tf*idf"])
def test_a_given_threshold_cuts_the_same_probabilities(scheme):
    (texts, indicator), unseen = tagged(300, 0), tagged(200, 1)[0]
    low, high = (tw.TermClassifier(scheme, threshold=t).fit(texts, indicator) for t in (0.1, 0.3))
    assert (low.threshold_, high.threshold_) == (0.1, 0.3)
    # They differ only where a probability is moved to the threshold, to agree with `predict`.
    assert np.isclose(low.predict_proba(unseen), high.predict_proba(unseen)).mean() > 0.998
    assert np.array_equal(high.predict(unseen), low.predict_proba(unseen) > 0.3)


def test_top_k_and_log_probabilities():
    model = tw.TermClassifier().fit(TEXTS, LABELS)
    probabilities, classes = model.predict_proba(NEW), model.classes_.tolist()
    np.testing.assert_allclose(model.predict_log_proba(NEW), np.log(probabilities))
    ranked = [
        sorted(zip(classes, row, strict=True), key=lambda pair: -pair[1]) for row in probabilities
    ]
    assert model.top_k(NEW) == [row[:3] for row in ranked]
    assert model.top_k(NEW, 9) == ranked
    assert model.top_k(NEW, 2, 0.9) == [row[: int(row[0][1] >= 0.9)] for row in ranked]
    assert (model.top_k([]), model.threshold_) == ([], None)
    for arguments, message in (([0], "k must"), ([1.5], "k must"), ([1, 2], "a probability")):
        with pytest.raises(ValueError, match=message):
            model.top_k(NEW, *arguments)


def test_batches_give_what_one_pass_gives(monkeypatch):
    model = tw.TermClassifier().fit(TEXTS, LABELS)
    whole = model.predict_proba(NEW), model.predict(NEW), model.top_k(NEW)
    monkeypatch.setattr("termweight.models.classifier.state._SCORES_PER_BATCH", 28)
    assert np.array_equal(model.predict_proba(iter(NEW)), whole[0])
    assert np.array_equal(model.predict(NEW), whole[1])
    assert model.top_k(NEW) == whole[2]
    with pytest.raises(ValueError, match="row 30"):
        model.predict([*NEW, None])


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "wrap",
    [
        make_pipeline,
        OneVsRestClassifier,
        lambda inner: RandomizedSearchCV(inner, {"tol": [1e-4]}, n_iter=1, cv=2),
        lambda inner: GridSearchCV(make_pipeline(inner), {"linearsvc__tol": [1e-4]}, cv=2),
    ],
    ids=["pipeline", "one vs rest", "search", "search of a pipeline"],
)
def test_weights_reach_a_wrapped_estimator(wrap, routing):
    weights, inner = np.linspace(0.1, 3, len(TEXTS)), LinearSVC()
    bare = tw.TermClassifier("tf*idf", estimator=inner).fit(TEXTS, LABELS, weights)
    with config_context(enable_metadata_routing=routing):
        if routing:
            inner = clone(inner).set_fit_request(sample_weight=True)
        wrapped = tw.TermClassifier("tf*idf", estimator=wrap(inner)).fit(TEXTS, LABELS, weights)
    expected = bare.decision_function(NEW)
    np.testing.assert_allclose(wrapped.decision_function(NEW), expected, atol=1e-3)
