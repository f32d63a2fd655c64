"""Lists of schemes, "auto", and probabilities."""

import pickle

import numpy as np
import pytest
from corpora import labelled_texts
from scipy.optimize import approx_fprime
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

import termweight as tw
from termweight.models.classifier import training
from termweight.models.classifier.logistic import NegativeLogPosterior, ScoredDocuments

SCHEMES = ["logtf*rf", ["tf*idf", "binary*nb"], "auto"]
FOUR = ["the cat purrs", "a cat naps", "the dog barks", "a dog digs"]


def noise(n_documents, priors, seed):
    draw = np.random.default_rng(seed)
    texts = [" ".join(f"w{i}" for i in draw.integers(3000, size=20)) for _ in range(n_documents)]
    return texts, draw.choice(len(priors), n_documents, p=priors)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("priors", [[0.5, 0.5], [0.8, 0.2], [0.6, 0.3, 0.1]])
def test_random_labels_get_the_priors_and_chance_accuracy(scheme, priors):
    classifier = tw.TermClassifier(scheme).fit(*noise(600, priors, 0))
    texts, labels = noise(600, priors, 1)
    probabilities = classifier.predict_proba(texts)
    np.testing.assert_allclose(probabilities.mean(axis=0), priors, atol=0.05)
    assert probabilities.max(axis=1).mean() < priors[0] + 0.06
    assert classifier.score(texts, labels) < priors[0] + 0.06


@pytest.mark.parametrize("scheme", SCHEMES)
def test_random_multi_labels_get_the_priors(scheme):
    texts, _ = noise(1200, [1], 0)
    indicator = np.random.default_rng(1).random((600, 3)) < [0.5, 0.2, 0.05]
    classifier = tw.TermClassifier(scheme).fit(texts[:600], indicator)
    probabilities = classifier.predict_proba(texts[600:])
    assert abs(probabilities - indicator.mean(axis=0)).mean() < 0.04
    assert np.array_equal(probabilities > classifier.threshold_, classifier.predict(texts[600:]))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_confidence_matches_accuracy_and_agrees_with_predict(scheme):
    classifier = tw.TermClassifier(scheme).fit(*labelled_texts(400, n_classes=8, n_words=24))
    texts, labels = labelled_texts(1500, n_classes=8, n_words=24, seed=1)
    probabilities, predicted = classifier.predict_proba(texts), classifier.predict(texts)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    for scores in (probabilities, classifier.decision_function(texts)):
        assert np.array_equal(classifier.classes_[scores.argmax(axis=1)], predicted)
    confidence, right = probabilities.max(axis=1), predicted == labels
    for half in np.split(confidence.argsort(), 2):
        assert confidence[half].mean() == pytest.approx(right[half].mean(), abs=0.08)


@pytest.mark.parametrize("is_multilabel", [True, False])
def test_the_stacker_follows_the_gradient_of_its_loss(is_multilabel):
    draw = np.random.default_rng(0)
    truth = np.eye(4, dtype=bool)[draw.integers(4, size=(2, 20))].any(axis=0)
    possible = truth | (draw.random((20, 4)) < 0.8)
    data = ScoredDocuments(draw.normal(size=(2, 20, 4)), truth, possible, draw.random(20))
    loss = NegativeLogPosterior(data, np.array([1, 0.5]), draw.normal(size=4), is_multilabel)
    point = draw.normal(size=9) / 3
    expected = approx_fprime(point, lambda parameters: loss(parameters)[0])
    np.testing.assert_allclose(loss(point)[1], expected, atol=1e-4)


@pytest.mark.filterwarnings("ignore:The scheme")
def test_a_list_adds_its_members_scores_and_trusts_the_better():
    texts, labels = labelled_texts(400, n_classes=2)
    schemes = ["logtf*idf", "binary*icf"]
    classifier = tw.TermClassifier(schemes).fit(texts, labels)
    weights = [weight for _, _, weight in classifier.members_]
    alone = [tw.TermClassifier(s).fit(texts, labels).decision_function(texts) for s in schemes]
    rest = classifier.decision_function(texts) - np.dot(weights, alone)
    assert np.ptp(rest[np.not_equal(texts, "")]) < 1e-9
    assert weights[0] > weights[1]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_model_is_the_same_for_every_n_jobs(scheme, n_classes):
    texts, labels = labelled_texts(300, n_classes=n_classes)
    models = [tw.TermClassifier(scheme, n_jobs=n).fit(texts, labels).state_ for n in (1, 3)]
    assert pickle.dumps(models[0]) == pickle.dumps(models[1])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_renaming_the_classes_changes_nothing(scheme):
    texts, labels = labelled_texts()
    one = tw.TermClassifier(scheme).fit(texts, labels)
    other = tw.TermClassifier(scheme).fit(texts, [-int(label[-1]) for label in labels])
    expected = one.predict_proba(texts)
    np.testing.assert_allclose(other.predict_proba(texts)[:, ::-1], expected, atol=0.005)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["good", "bad"], [1, 0]),
        (FOUR, [0, 0, 1, 1]),
        (FOUR, [0, 1, 2, 3]),
        (["我喜欢猫", "猫很可爱", "狗在叫"], [0, 0, 1]),
        ([f"cheap pills {i}" for i in range(40)] + ["minutes of the meeting"], [0] * 40 + [1]),
        ([*FOUR * 10, "fish swim in water"], [0, 0, 1, 1] * 10 + [2]),
        (FOUR, [{"cat"}, {"cat", "calm"}, {"dog"}, {"dog"}]),
    ],
)
def test_a_handful_of_documents_and_a_class_of_one(scheme, texts, labels):
    classifier = tw.TermClassifier(scheme).fit(texts, labels)
    assert list(classifier.predict(texts)) == labels
    assert np.isfinite(classifier.predict_proba([*texts, ""])).all()


def test_auto_with_one_label_that_only_some_have():
    labels = [{"cat"}, {"cat"}, set(), set()]
    assert tw.TermClassifier().fit(FOUR, labels).predict(FOUR) == labels


def test_folds_too_small_for_the_settings_are_passed_over():
    classifier = tw.TermClassifier("tf", estimator=KNeighborsClassifier(4))
    with pytest.warns(UserWarning, match="fold was left out. KNeighborsClassifier"):
        assert classifier.fit(FOUR, [0, 0, 0, 1]).predict(["cat"]).tolist() == [0]
    classifier = tw.TermClassifier(vectorizer=tw.TermVectorizer(min_df=2))
    assert classifier.fit(FOUR, [0, 0, 1, 1]).predict(["dog"]).tolist() == [1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("options", "n_groups"),
    [
        ({}, 3),
        ({"stem": True, "language": "english"}, 3),
        ({"min_length": 2, "stem": True, "language": "english"}, 2),
        ({"ngram_range": (1, 3)}, 2),
        ({"stop_words": ["secret"]}, 2),
        ({"token_pattern": r"w\d+"}, 2),
        ({"tokenizer": lambda text: text.split()[1:]}, 2),
        ({"preprocessor": lambda text: text.replace("secret", "")}, 3),
        ({"vocabulary": ["w1", "w2", "w3"]}, 1),
        ({"analyzer": str.split}, 1),
        ({"analyzer": "char"}, 1),
    ],
)
def test_auto_keeps_to_the_text_options(options, n_groups):
    texts, labels = labelled_texts(30)
    texts = [f"secret {(text + ' ') * 10}" for text in texts]
    classifier = tw.TermClassifier(vectorizer=tw.TermVectorizer(**options)).fit(texts, labels)
    assert len({terms for terms, _, _ in classifier.members_}) == n_groups
    if not options.keys() & {"stem", "ngram_range", "analyzer"}:
        terms = [each.term for each in classifier.explain(texts[0]).terms]
        assert any("sec" in term for term in terms) == (not options)


def test_auto_takes_an_estimator_that_refuses_negative_weights():
    classifier = tw.TermClassifier(estimator=MultinomialNB()).fit(FOUR, [0, 0, 1, 1])
    assert classifier.predict(["it purrs", "it barks"]).tolist() == [0, 1]


def test_auto_thins_only_the_large_vocabularies_that_it_added(monkeypatch):
    monkeypatch.setattr(training, "MOST_TERMS_WITH_SINGLETONS", 3)
    terms = tw.TermClassifier().fit(FOUR, [0, 0, 1, 1]).explain("cat purrs").terms
    assert {each.model.partition(":")[0] for each in terms if each.term == "purrs"} == {"words"}


def test_auto_beats_tuned_tfidf_on_trec(corpus):
    train, test = (
        zip(*[(r["text"], r["label"]) for r in corpus("trec") if r["split"] == side], strict=True)
        for side in ("train", "test")
    )
    assert tw.TermClassifier().fit(*train).score(*test) > 0.898
