import json
import math

import numpy as np
import pandas as pd
import pytest
from corpora import labelled_texts
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import termweight as tw
from termweight.reports.tables import Table

TEXTS = ["the cat purrs", "a cat naps", "the dog barks", "a dog digs", "the dog naps"]
LABELS = ["cat", "cat", "dog", "dog", "dog"]


@pytest.mark.parametrize("problem", ["binary", "multi-class", "multi-label"])
@pytest.mark.parametrize(
    "settings",
    [
        {"scheme": "auto"},
        {"scheme": "logtf*rf"},
        {"scheme": "binary*nb|none"},
        {"scheme": ["ntf*idf*idf*chi2_wmean^0.5|l1", "tf*or*rf_max"]},
        {"scheme": "logtf*rf", "estimator": MultinomialNB()},
    ],
)
def test_contributions_add_up_to_the_decision_score(settings, problem):
    texts, labels = labelled_texts(60, n_classes=2 if problem == "binary" else 3)
    if problem == "multi-label":
        labels = [{label, "all", f"{i % 2}"} for i, label in enumerate(labels)]
    classifier = tw.TermClassifier(**settings).fit(texts, labels)
    text = max(texts, key=len) + " unheard"
    scores = classifier.decision_function([text])[0]
    expected = [-scores, scores] if problem == "binary" else scores
    for label, score in zip(classifier.classes_, expected, strict=True):
        explanation = classifier.explain(text, label)
        assert explanation.score == score
        total = math.fsum(each.contribution for each in explanation.terms)
        assert total + explanation.intercept == pytest.approx(score, abs=1e-12)
        for each in explanation.terms:
            assert math.prod(each.factors.values()) / each.divisor == pytest.approx(each.weight)


def test_terms_have_the_vectorizers_weights_and_the_svms_coefficients():
    vectorizer = tw.TermVectorizer("logtf*rf", pos_label="cat")
    svm = LinearSVC().fit(vectorizer.fit_transform(TEXTS, LABELS), LABELS)
    classifier = tw.TermClassifier("logtf*rf", vectorizer=vectorizer).fit(TEXTS, LABELS)
    explanation = classifier.explain("The cat, the cat naps")
    assert (explanation.prediction, explanation.label, explanation.note) == ("cat", "dog", "")
    assert {each.term: each.count for each in explanation.terms} == {"cat": 2, "the": 2, "naps": 1}
    first, column = explanation.terms[0], vectorizer.vocabulary_["cat"]
    assert first.weight == pytest.approx(vectorizer.transform(["the cat the cat naps"])[0, column])
    assert first.coefficient == pytest.approx(svm.coef_[0, column], abs=1e-3)
    assert first.factors["rf"] == 2


@pytest.mark.parametrize(
    ("scheme", "text", "words"),
    [("tf", "zebra", "No term"), ("auto", "", "No term"), ("auto", "purring", "No word")],
)
def test_it_says_when_nothing_is_known(scheme, text, words):
    explanation = tw.TermClassifier(scheme).fit(TEXTS, LABELS).explain(text)
    assert f"{words} of the text is known" in str(explanation)
    assert f"{words} of the text is known" in explanation._repr_html_()


@pytest.mark.parametrize("scheme", ["auto", "tf*idf", "tf*rf", "binary*nb", "tf*nb_wmean*nb"])
def test_top_terms_speak_for_their_class(scheme):
    top = tw.TermClassifier(scheme).fit(TEXTS * 3, LABELS * 3).top_terms(2)
    assert list(top) == ["cat", "dog"]
    for label, pairs in top.items():
        assert len(pairs) == 2
        assert pairs[0][1] >= pairs[1][1] > 0
        holders = [own for text, own in zip(TEXTS, LABELS, strict=True) if pairs[0][0] in text]
        assert set(holders) == {label}


def test_bad_requests():
    classifier = tw.TermClassifier("tf").fit(TEXTS, LABELS)
    with pytest.raises(TypeError, match="one document"):
        classifier.explain(TEXTS)
    with pytest.raises(ValueError, match="not among the classes"):
        classifier.explain("cat", "fish")
    with pytest.raises(ValueError, match="whole number"):
        classifier.top_terms(0)
    classifier.set_params(estimator=KNeighborsClassifier(1)).fit(TEXTS, LABELS)
    for request in (lambda: classifier.explain("cat"), classifier.top_terms):
        with pytest.raises(TypeError, match="KNeighborsClassifier is not linear"):
            request()


@pytest.mark.parametrize("pos_label", [None, "cat"])
def test_a_vectorizer_shows_a_terms_cells_and_factors(pos_label):
    vectorizer = tw.TermVectorizer("tf*idf*rf^2", pos_label=pos_label).fit(TEXTS, LABELS)
    explanation = vectorizer.set_params(pos_label="dog").explain("THE")
    assert [(k.label, k.a, k.b, k.c, k.d) for k in explanation.classes] == [
        ("cat", 1, 1, 2, 1),
        ("dog", 2, 1, 1, 1),
    ]
    assert [k.scores["rf"] for k in explanation.classes] == pytest.approx([math.log2(2.5), 2])
    rf = math.log2(2.5) if pos_label else 2
    assert explanation.factors == pytest.approx({"idf": math.log(5 / 3), "rf^2": rf**2})
    assert explanation.global_weight == pytest.approx(math.log(5 / 3) * rf**2)
    assert explanation == vectorizer.explain(vectorizer.vocabulary_["the"])


def test_a_weighter_takes_a_column_or_a_name():
    counts = pd.DataFrame([[2, 0, 0], [1, 3, 0]], columns=["a", "b", "unseen"])
    weighter = tw.TermWeighter("tf*idf").fit(counts)
    assert weighter.explain("b") == weighter.explain(np.int64(1))
    assert weighter.explain("b").factors == {"idf": pytest.approx(math.log(2))}
    assert weighter.explain("unseen").factors == {"idf": 0}
    for term, message in [
        ("z", "not among"),
        (3, "no column"),
        (-1, "no column"),
        (None, "string"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            weighter.explain(term)


def test_text_stays_text_in_every_report():
    term, texts, labels = "<b>\x1b[31m", ["<b>\x1b[31m one", "two"], ["<i>\n", "plain"]
    vectorizer = tw.TermVectorizer("tf*rf", tokenizer="whitespace")
    classifier = tw.TermClassifier("tf*rf", vectorizer=vectorizer).fit(texts, labels)
    vectorizer.fit(texts, labels)
    for report in (classifier.explain(term), classifier.top_terms(), vectorizer.explain(term)):
        assert r"<b>\x1b[31m" in repr(report)
        assert r"&lt;b&gt;\x1b[31m" in report._repr_html_()
        assert not any(raw in report._repr_html_() for raw in ("<b>", "<i>", "\x1b"))
        assert json.loads(json.dumps(report.to_dict())) == report.to_dict()


def test_tables_line_up_wide_and_combining_characters():
    table = Table(["term", "n"], [["猫猫猫", "1"], ["e\u0301", "10"]])
    assert table.to_text().splitlines() == [
        "term     n",
        "------  --",
        "猫猫猫   1",
        "e\u0301       10",
    ]
