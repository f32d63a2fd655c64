"""One named scheme: TermClassifier against the same models built from scikit-learn's parts."""

import numpy as np
import pytest
from corpora import labelled_texts
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import termweight as tw

NEW = ["", "unheard of", *labelled_texts(30, seed=1)[0]]


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-3)


def one_against_rest(scheme, texts, labels, estimator):
    columns = []
    for label in sorted(set(labels)):
        vectorizer = tw.TermVectorizer(scheme, pos_label=label)
        estimator.fit(vectorizer.fit_transform(texts, labels), np.array(labels) == label)
        columns.append(estimator.decision_function(vectorizer.transform(NEW)))
    return np.column_stack(columns)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("scheme", ["sublinear_tf*smooth_idf", "logtf*rf_max|l1", "bm25_tf|none"])
def test_the_default_svm_is_linear_svc(scheme, n_classes):
    texts, labels = labelled_texts(n_classes=n_classes)
    pipeline = make_pipeline(tw.TermVectorizer(scheme), LinearSVC(tol=1e-8)).fit(texts, labels)
    classifier = tw.TermClassifier(scheme).fit(texts, labels)
    assert_close(classifier.decision_function(NEW), pipeline.decision_function(NEW))
    assert classifier.predict(NEW).tolist() == pipeline.predict(NEW).tolist()


@pytest.mark.parametrize("estimator", [None, LinearSVC(C=0.3), SVC()])
@pytest.mark.parametrize("scheme", ["logtf*rf", "binary*nb|none", "ntf*idf*rf^0.5*chi2_max|max"])
def test_a_per_class_factor_trains_each_class_on_its_own_weights(scheme, estimator):
    texts, labels = labelled_texts()
    classifier = tw.TermClassifier(scheme, estimator=estimator).fit(texts, labels)
    expected = one_against_rest(scheme, texts, labels, estimator or LinearSVC(tol=1e-8))
    assert_close(classifier.decision_function(NEW), expected)


@pytest.mark.parametrize("scheme", ["logtf*rf", "binary*nb|none", "tf*chi2"])
def test_two_classes_count_alike(scheme):
    texts, labels = labelled_texts(n_classes=2)
    first, second = one_against_rest(scheme, texts, labels, LinearSVC(tol=1e-8)).T
    classifier = tw.TermClassifier(scheme).fit(texts, labels)
    assert_close(classifier.decision_function(NEW), (second - first) / 2)


def test_pos_label_chooses_one_weighting():
    texts, labels = labelled_texts(n_classes=2)
    vectorizer = tw.TermVectorizer("logtf*rf", pos_label="class 0")
    classifier = tw.TermClassifier("logtf*rf", vectorizer=vectorizer).fit(texts, labels)
    pipeline = make_pipeline(vectorizer, LinearSVC()).fit(texts, labels)
    assert_close(classifier.decision_function(NEW), pipeline.decision_function(NEW))


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(class_weight={"class 0": 3}),
        MultinomialNB(),
        ComplementNB(),
        KNeighborsClassifier(1),
    ],
)
def test_a_given_estimator_predicts_as_in_a_pipeline(estimator, n_classes):
    texts, labels = labelled_texts(n_classes=n_classes)
    vectorizer = tw.TermVectorizer(min_df=2, ngram_range=(1, 2), select="chi2", max_features=90)
    classifier = tw.TermClassifier("logtf*igm", vectorizer=vectorizer, estimator=estimator)
    predicted = classifier.fit(texts, labels).predict(NEW[2:])
    pipeline = make_pipeline(vectorizer.set_params(scheme="logtf*igm"), estimator)
    assert predicted.tolist() == pipeline.fit(texts, labels).predict(NEW[2:]).tolist()


def test_multi_label_is_one_against_rest():
    texts, labels = labelled_texts()
    indicator = np.array([[label < "class 2", label[-1] in "13", 0, 1] for label in labels])
    scores = tw.TermClassifier("tf*idf", threshold=0.5).fit(texts, indicator).decision_function(NEW)
    pipeline = make_pipeline(tw.TermVectorizer("tf*idf"), OneVsRestClassifier(LinearSVC()))
    assert_close(scores[:, :2], pipeline.fit(texts, indicator[:, :2]).decision_function(NEW))
    assert (scores[:, 2:] == [-1, 1]).all()


def test_an_unseeded_estimator_gives_the_same_result_in_any_process():
    texts, labels = labelled_texts(300)
    one, other = (
        tw.TermClassifier("logtf*rf", estimator=SGDClassifier(), n_jobs=n_jobs).fit(texts, labels)
        for n_jobs in (1, 2)
    )
    assert np.array_equal(one.predict_proba(NEW), other.predict_proba(NEW))


def long_texts_of_few_words(n_classes):
    draw = np.random.default_rng(0)
    labels = draw.integers(n_classes, size=300)
    rates = 60 / np.arange(1, 31) * draw.uniform(0.8, 1.2, (n_classes, 30))
    return [
        " ".join(f"w{i} " * n for i, n in enumerate(draw.poisson(rates[k]))) for k in labels
    ], labels


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("scheme", ["tf|none", "tf^2|none"])
def test_the_svm_converges_on_long_rows_of_few_features(scheme, n_classes):
    texts, labels = long_texts_of_few_words(n_classes)
    exact = LinearSVC(dual=False, tol=1e-12, max_iter=10**5)
    pipeline = make_pipeline(tw.TermVectorizer(scheme), exact).fit(texts, labels)
    scores = tw.TermClassifier(scheme).fit(texts, labels).decision_function(texts)
    np.testing.assert_allclose(scores, pipeline.decision_function(texts), atol=0.02)


def test_it_warns_when_the_svm_does_not_converge(monkeypatch):
    monkeypatch.setattr("termweight.models.linear.svm._MOST_NEWTON_STEPS", 1)
    with pytest.warns(UserWarning, match="did not converge"):
        tw.TermClassifier("tf|none").fit(*long_texts_of_few_words(2))


def test_unnormalised_counts_of_polarity2_score_as_linear_svc(corpus):
    texts, labels = zip(*[(r["text"], r["label"]) for r in corpus("polarity2")], strict=True)
    vectorizer = tw.TermVectorizer("tf|none", max_features=200)
    ours = tw.TermClassifier("tf|none", vectorizer=vectorizer).fit(texts[::2], labels[::2])
    theirs = make_pipeline(vectorizer, LinearSVC()).fit(texts[::2], labels[::2])
    assert np.mean(ours.predict(texts[1::2]) == theirs.predict(texts[1::2])) > 0.98


@pytest.mark.parametrize("scheme", ["tf*icf", "tf*icf*rf", ["tf", "tf*icf"]])
def test_it_warns_of_emptied_rows_as_the_transformer_does(scheme):
    with pytest.warns(UserWarning, match="empties 2 of 4 non-empty rows"):
        tw.TermClassifier(scheme).fit(["a", "a", "a b", "a c"], [0, 1, 0, 1])


def test_nbsvm_is_near_the_published_accuracy(corpus):
    records = corpus("polarity2")
    texts, labels, folds = (
        np.array([each[key] for each in records], object) for key in ("text", "label", "fold")
    )
    vectorizer = tw.TermVectorizer(tokenizer="whitespace", ngram_range=(1, 2))
    classifier = tw.TermClassifier("binary*nb|none", vectorizer=vectorizer)
    right = 0
    for fold in set(folds):
        held = folds == fold
        right += sum(
            classifier.fit(texts[~held], labels[~held]).predict(texts[held]) == labels[held]
        )
    assert 100 * right / len(records) == pytest.approx(89.45, abs=1.5)
