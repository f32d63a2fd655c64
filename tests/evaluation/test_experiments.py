"""Tuning, competitors, training sizes and predictions, each beside scikit-learn's way."""

import json

import numpy as np
import pytest
from corpora import labelled_texts
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import termweight as tw
from termweight.evaluation.classifiers import (
    CosineCentroid,
    CosineNeighbours,
    LsiNeighbour,
    RankSweep,
)

TEXTS, LABELS = map(np.array, labelled_texts(150))
TAGS = [
    {label, *({"w2"} & set(text.split()))} if row % 10 else set()
    for row, (text, label) in enumerate(zip(TEXTS, LABELS.tolist(), strict=True))
]
INNER = StratifiedKFold(3, shuffle=True, random_state=0)


@pytest.mark.parametrize(
    ("name", "estimator", "key", "parameter", "values"),
    [
        ("svm", LinearSVC(), "C", "C", [10, 0.01, 1]),
        ("naive_bayes", MultinomialNB(), "alpha", "alpha", [5, 0.01]),
        ("knn", CosineNeighbours(), "k", "n_neighbors", [1, 20, 5]),
        ("lsi", LsiNeighbour(), "rank", "rank", [2, 12]),
    ],
)
def test_tuning_is_a_grid_search_inside_each_split(name, estimator, key, parameter, values):
    tune = {key: np.array(values), "lam": [9, 0.1]}
    comparison = tw.compare(TEXTS, LABELS, "sqrt_tf*igm", name, 2, tune=tune)
    result = comparison.result("sqrt_tf*igm")
    pipeline = Pipeline([("a", tw.TermVectorizer()), ("b", estimator)])
    schemes = {f"sqrt_tf*igm(lam={lam})": lam for lam in tune["lam"]}
    search = GridSearchCV(
        pipeline, {"a__scheme": list(schemes), f"b__{parameter}": values}, cv=INNER
    )
    for split, (train, test) in enumerate(comparison.splits):
        scheme, value = search.fit(TEXTS[train], LABELS[train]).best_params_.values()
        assert result.tuned[split] == {key: value, "lam": schemes[scheme]}
        assert result.predictions[split].tolist() == search.predict(TEXTS[test]).tolist()
    assert [list(choice) for choice in comparison.result("tf*idf").tuned] == [[key]] * 2
    assert json.loads(comparison.to_json())["results"][0]["tuned"] == comparison.best.tuned
    assert f"tuned_{key}" in comparison.to_csv()


def test_no_label_or_copy_leaks_into_the_choice():
    # Only memorising helps here, so any leak makes the inner folds choose k = 1 every time.
    draw = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in draw.integers(300, size=20)) for _ in range(200)]
    labels = np.repeat(draw.random(200) < 0.25, 2)
    comparison = tw.compare(
        np.repeat(texts, 2), labels, "tf*chi2_max", "knn", 3, tune={"k": [1, 99]}
    )
    assert [each.tuned for each in comparison.results] == [[{"k": 99}] * 3] * 2


def test_each_rank_of_a_sweep_gets_its_own_choice():
    tune = {"lam": [0.1, 20]}
    sweep = tw.compare(TEXTS, LABELS, "tf*igm", RankSweep([2, 9]), 2, tune=tune)
    for rank in (2, 9):
        name = f"lsi(rank={rank})"
        alone = tw.compare(TEXTS, LABELS, "tf*igm", name, 2, tune=tune).result("tf*igm")
        swept = sweep.result("tf*igm", name)
        assert (swept.tuned, swept.fold_scores) == (alone.tuned, alone.fold_scores)


def test_competitors_score_as_their_own_models():
    lsa = make_pipeline(TfidfVectorizer(), TruncatedSVD(5, random_state=0))
    own = tw.TermClassifier("tf*rf", random_state=0)
    competitors = {"sk": TfidfVectorizer(), "lsa": lsa, "own": own, "named": "IDF*tf"}
    comparison = tw.compare(TEXTS, LABELS, "auto", ["svm", "centroid"], 2, competitors=competitors)
    for name, classifier, model in [
        ("sk", "svm", make_pipeline(TfidfVectorizer(), LinearSVC())),
        ("lsa", "svm", make_pipeline(lsa, LinearSVC())),
        ("lsa", "centroid", make_pipeline(lsa, CosineCentroid())),
        ("own", "centroid", own),
        ("auto", "svm", tw.TermClassifier(random_state=0)),
    ]:
        result = comparison.result(name, classifier)
        expected = cross_val_score(model, TEXTS, LABELS, cv=comparison.splits)
        assert result.fold_scores["accuracy"] == pytest.approx(expected)
        assert result.p_holm is not None
    assert comparison.result("named", "svm").difference == 0
    assert comparison.against("sk").result("sk", "svm").is_baseline
    assert "With a classifier of its own: auto, own." in str(comparison)
    assert not hasattr(competitors["sk"], "idf_")


def test_a_transformer_sees_only_training_rows_under_their_own_labels():
    seen = []

    class Learnt(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            seen.append(sorted(zip(X, y, strict=True)))
            return self

        def transform(self, X):
            return np.array([[len(text), 1] for text in X])

    comparison = tw.compare(
        TEXTS, LABELS, [], "centroid", 2, competitors={"x": Learnt()}, baseline="x"
    )
    assert seen == [sorted(zip(TEXTS[a], LABELS[a], strict=True)) for a, _ in comparison.splits]
    assert [each.scheme for each in comparison.results] == ["x"]


def test_competitors_on_multi_label_data():
    competitors = {"sk": TfidfVectorizer(), "own": tw.TermClassifier("tf*idf", random_state=0)}
    comparison = tw.compare(TEXTS, TAGS, [], cv=2, competitors=competitors)
    binarizer = MultiLabelBinarizer()
    y = binarizer.fit_transform(TAGS)
    order = np.concatenate([test for _, test in comparison.splits])
    peer = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(LinearSVC()))
    for name, model in {"sk": peer, "own": competitors["own"]}.items():
        expected = cross_val_predict(model, TEXTS, y, cv=comparison.splits)
        result = comparison.result(name)
        assert list(np.concatenate(result.predictions)) == list(
            map(set, binarizer.inverse_transform(expected[order]))
        )
        scores = precision_recall_fscore_support(y, expected, average=None, zero_division=0)
        assert pytest.approx(np.array(scores)) == np.array(list(result.by_class.values())).T


def test_competitors_take_the_number_of_features_and_are_tuned():
    competitors = {"sk": TfidfVectorizer(), "hashed": HashingVectorizer(n_features=64)}
    comparison = tw.compare(
        TEXTS,
        LABELS,
        [],
        "centroid",
        2,
        n_features=[6],
        competitors=competitors,
        tune={"use_idf": [False]},
    )
    model = make_pipeline(TfidfVectorizer(max_features=6, use_idf=False), CosineCentroid())
    expected = cross_val_score(model, TEXTS, LABELS, cv=comparison.splits)
    assert comparison.result("sk").fold_scores["accuracy"] == pytest.approx(expected)
    assert comparison.result("hashed").tuned == [{}, {}]
    assert "n_features is not applied" in comparison.result("hashed").warnings[0]


def test_training_sizes_are_nested_stratified_samples():
    seen = []

    class Watched(TfidfVectorizer):
        def fit_transform(self, X, y):
            seen.append((set(X), y))
            return super().fit_transform(X)

    comparison = tw.compare(
        TEXTS, LABELS, [], "centroid", 3, train_sizes=[4, 0.5, 1.0], competitors={"x": Watched()}
    )
    assert [len(y) for _, y in seen] == [4, 50, 100] * 3
    assert seen[0][0] < seen[1][0] < seen[2][0] == set(TEXTS[comparison.splits[0].train])
    assert set(seen[0][1]) == set(LABELS)
    whole = tw.compare(TEXTS, LABELS, [], "centroid", 3).best
    assert comparison.result("tf*idf", train_size=100).fold_scores == whole.fold_scores
    assert ("centroid", None, 4) in tw.Ranking({"a": comparison}).friedman


def test_predictions_and_scores_by_class():
    comparison = tw.compare(TEXTS, LABELS, [], "centroid", 3)
    model = make_pipeline(tw.TermVectorizer("tf*idf"), CosineCentroid())
    expected = cross_val_predict(model, TEXTS, LABELS, cv=comparison.splits)
    result = comparison.best
    for split, (_, test) in enumerate(comparison.splits):
        assert result.predictions[split].tolist() == expected[test].tolist()
        assert result.true_labels[split].tolist() == LABELS[test].tolist()
    assert list(result.by_class) == sorted(set(LABELS))
    scores = precision_recall_fscore_support(LABELS, expected, average=None)
    assert pytest.approx(np.array(scores)) == np.array(list(result.by_class.values())).T


def test_n_jobs_changes_no_choice():
    options = {"tune": {"C": [0.1, 10]}, "competitors": {"sk": TfidfVectorizer()}}
    one, two = (tw.compare(TEXTS, LABELS, "tf*rf", cv=2, n_jobs=n, **options) for n in (None, 2))
    assert one.results == two.results


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tune": {"gamma": [1]}}, "'gamma', which no classifier.*They have: C"),
        ({"tune": {"C": 1}}, "a list of values"),
        ({"tune": {"C": []}}, "no values"),
        ({"tune": {"C": [1, -1]}}, "C must be a number above 0"),
        ({"tune": ["C"]}, "must be a dict"),
        ({"tune": {"lam": [-1]}, "schemes": "tf*igm"}, "bad value for 'igm'"),
        ({"tune": {"lam": ["x"]}, "schemes": "tf*igm"}, "bad value for 'igm'"),
        (
            {"tune": {"alpha": [1]}, "schemes": "tf*nb_max", "classifiers": "naive_bayes"},
            "classifier__alpha or nb__alpha",
        ),
        ({"tune": {"lam": [3]}, "schemes": "tf*igm(lam=50)"}, "both given"),
        ({"tune": {"lam": [3]}, "schemes": "tf*igm(lam=7)"}, "both given"),
        ({"tune": {"k": [3]}, "classifiers": "knn(k=15)"}, "both given"),
        ({"tune": {"C": [3]}, "classifiers": LinearSVC(C=2)}, "both given"),
        ({"tune": {"C": [3]}, "classifiers": "logistic(alpha=2)"}, "both given"),
        ({"tune": {"rank": [3]}, "classifiers": RankSweep([2, 9])}, "both given"),
        ({"tune": {"min_df": [3]}, "competitors": {"x": TfidfVectorizer(min_df=2)}}, "both given"),
        ({"tune": {"max_features": [3]}, "n_features": [5]}, "both given"),
        ({"tune": {"k": [3], "n_neighbors": [5]}, "classifiers": "knn"}, "Two keys"),
        ({"tune": {"plus": [0, 1]}}, "only the baseline has"),
        ({"classifiers": "logistic(C=1, alpha=2)"}, "not both"),
        ({"inner_cv": 1}, "inner_cv"),
        ({"train_sizes": [500]}, "from 2 to 120"),
        ({"train_sizes": [1.5]}, "up to 1.0"),
        ({"train_sizes": []}, "empty"),
        ({"competitors": [TfidfVectorizer()]}, "must be a dict"),
        ({"competitors": {"x": LinearSVC()}}, "'x' must be a scheme"),
        ({"competitors": {"x": TfidfVectorizer}}, "'x' must be a scheme"),
        ({"competitors": {"tf*idf": "tf"}, "schemes": "tf*idf"}, "name of a scheme"),
        ({"classifiers": "knn(5)"}, "Cannot read"),
        ({"classifiers": "svm(k=5)"}, "It takes C"),
        ({"groups": [1, 2] * 75}, "5 folds need as many groups"),
        ({"groups": [None, *range(149)]}, "group of row 0 is missing"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tw.compare(**{"texts": TEXTS, "labels": LABELS, "schemes": [], **arguments})


def test_a_failure_does_not_quote_the_whole_corpus():
    texts = [f"document number {number}" for number in range(200)]
    comparison = tw.compare(texts, [0, 1] * 100, [], competitors={"counts": tw.TermWeighter()})
    assert comparison.result("counts").failure.startswith("ValueError: Expected 2D array")
    assert len(comparison.result("counts").failure) < 700
