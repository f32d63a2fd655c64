import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
import sklearn
from corpora import assert_same_model, labelled_texts
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import termweight as tw
from termweight.text import counting, extractor

TEXTS, LABELS = labelled_texts()


def terms(texts, y=None, **options):
    return list(tw.TermVectorizer(**options).fit(texts, y).get_feature_names_out())


def arrays(matrix):
    return matrix.data.tobytes(), matrix.indices.tobytes(), matrix.indptr.tobytes()


@pytest.mark.parametrize("scheme", ["logtf*rf_max", "mtf*wordlen*bdc|pivoted_chars", "tf*entropy"])
def test_it_is_a_counter_followed_by_a_weighter(scheme):
    counter = CountVectorizer(min_df=2)
    counts = counter.fit_transform(TEXTS)
    weighter = tw.TermWeighter(scheme, terms=counter.get_feature_names_out())
    vectorizer = tw.TermVectorizer(scheme, min_df=2)
    matrix = vectorizer.fit_transform(TEXTS, LABELS)
    assert abs(matrix - weighter.fit_transform(counts, LABELS)).max() < 1e-12
    assert arrays(matrix) == arrays(vectorizer.transform(TEXTS))
    assert arrays(matrix) == arrays(sp.vstack([vectorizer.transform([each]) for each in TEXTS]))


def test_the_result_does_not_depend_on_threads(monkeypatch):
    monkeypatch.setattr(counting, "CHARACTERS_PER_CHUNK", 200)
    monkeypatch.setattr(extractor, "CHARACTERS_PER_BATCH", 3000)
    vectorizer = tw.TermVectorizer("tf*entropy*kl", ngram_range=(1, 2))
    results = {
        arrays(vectorizer.set_params(n_jobs=n_jobs).fit_transform(TEXTS, LABELS))
        for n_jobs in (1, 2, 3, 8, -1)
    }
    assert len(results) == 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_output_is_canonical_csr(dtype):
    vectorizer = tw.TermVectorizer("tf*idf", dtype=dtype).fit(["b a c", "c a", "a"])
    matrix = vectorizer.transform(["c b a", "", "unseen"])
    assert isinstance(matrix, sp.csr_matrix)
    assert (matrix.dtype, matrix.indices.dtype) == (dtype, np.int32)
    assert (matrix.indices.tolist(), matrix.indptr.tolist()) == ([1, 2], [0, 2, 2, 2])
    assert vectorizer.transform([]).shape == vectorizer.transform(iter([])).shape == (0, 3)


def test_output_follows_the_sparse_interface_setting():
    with sklearn.config_context(sparse_interface="sparray"):
        assert isinstance(tw.TermVectorizer().fit_transform(["a"]), sp.csr_array)


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        iter,
        np.array,
        lambda texts: np.array(texts, object)[:, None],
        lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
        lambda texts: pd.Series(texts, dtype="category"),
        lambda texts: pd.DataFrame({"text": texts}),
        pl.Series,
        lambda texts: pl.DataFrame({"text": texts}),
        lambda texts: dict(enumerate(texts)).values(),
    ],
)
def test_every_kind_of_collection_gives_the_same_matrix(form):
    vectorizer = tw.TermVectorizer("tf*rf")
    expected = arrays(vectorizer.fit_transform(TEXTS, LABELS))
    assert arrays(vectorizer.fit_transform(form(TEXTS), LABELS)) == expected
    assert arrays(vectorizer.transform(form(TEXTS))) == expected


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ("one text", r"pass \[text\]"),
        ({"a": "text"}, "not a dict"),
        ({"a", "b"}, "not a set"),
        (None, "not a NoneType"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column"),
        (["a", None], "row 1 is missing"),
        (["a", float("nan")], "row 1 is missing"),
        (pd.Series(["a", None], dtype="string"), "row 1 is missing"),
        (pl.Series(["a", None]), "row 1 is missing"),
        (np.ma.array(["a", "b"], mask=[0, 1]), "row 1 is missing"),
        (["a", "b", 3], "row 2 must be a string, not int"),
        (["a", ["b"]], "row 1 must be a string, not list"),
        ([b"a"], "row 0 is bytes"),
    ],
)
def test_bad_documents_are_named(documents, message):
    vectorizer = tw.TermVectorizer().fit(["a"])
    for method in (vectorizer.fit, vectorizer.fit_transform, vectorizer.transform):
        with pytest.raises((ValueError, TypeError), match=message):
            method(documents)


@pytest.mark.parametrize(
    "options",
    [{"analyzer": list}, {"tokenizer": list, "lowercase": False}, {"preprocessor": " ".join}],
)
def test_the_users_code_may_read_other_objects_but_not_missing_ones(options):
    assert terms([["B", "a"], ("c",)], **options) == ["B", "a", "c"]
    with pytest.raises(ValueError, match="row 1 is missing"):
        terms([["a"], np.nan], **options)


def test_the_users_code_runs_on_the_calling_thread(monkeypatch):
    monkeypatch.setattr(counting, "CHARACTERS_PER_CHUNK", 100)
    threads = set()
    terms(TEXTS, n_jobs=4, tokenizer=lambda text: threads.add(threading.get_ident()) or [text])
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_df": 3}, "min_df=3 removed all 3 terms"),
        ({"max_df": 0.1}, ": max_df=0.1 removed"),
        ({"min_df": 2, "max_df": 1}, "min_df=2 and max_df=1 removed"),
        ({"stop_words": ["aa", "bb", "cc"]}, "survives stop_words"),
        ({"min_length": 10**30}, "survives min_length"),
        ({"ngram_range": (10**30, 10**30)}, "survives ngram_range"),
        ({"vocabulary": ["zz"]}, "No term of the given vocabulary"),
        ({"vocabulary": []}, "empty"),
        ({"vocabulary": "aa"}, "collection of strings"),
        ({"vocabulary": ["US", "us"]}, "'US' and 'us'"),
        ({"vocabulary": {"aa": 0, "bb": 2}}, "0 to 1"),
        ({"min_df": 1.5}, "min_df must"),
        ({"max_df": -1}, "max_df must"),
        ({"max_features": 0}, "max_features must"),
        ({"max_features": 1, "select": "chi2"}, "'chi2' needs labels"),
        ({"select": "logtf"}, "global factors alone"),
        ({"ngram_range": (2, 1)}, "ngram_range must"),
        ({"analyzer": "words"}, "analyzer must"),
        ({"analyzer": lambda text: [1]}, "must give strings, not int"),
        ({"tokenizer": lambda text: None}, "list of strings, not None"),
        ({"tokenizer": lambda text: text}, "list of strings, not 'aa bb'"),
        ({"tokenizer": None}, "tokenizer must"),
        ({"preprocessor": len}, "must return a string"),
        ({"token_pattern": "("}, "not a regular expression"),
        ({"token_pattern": "(a)(b)"}, "capturing group"),
        ({"stop_words": "french"}, "stop_words must"),
        ({"language": "ar"}, "language must be one of arabic"),
        ({"stem": True}, "needs a language"),
        ({"stem": True, "language": "azerbaijani"}, "no stemmer"),
        ({"stem": "english"}, "True or False"),
        ({"min_length": 0}, "min_length must"),
        ({"dtype": int}, "dtype must"),
        ({"pos_label": 1}, "no effect"),
        ({"n_jobs": 0}, "n_jobs must"),
    ],
)
def test_a_failed_fit_names_the_setting_and_leaves_the_model_whole(options, message):
    vectorizer = tw.TermVectorizer().fit(TEXTS)
    before = arrays(vectorizer.transform(TEXTS))
    with pytest.raises((ValueError, TypeError), match=message):
        vectorizer.set_params(**options).fit_transform(["aa bb", "aa cc"])
    assert arrays(vectorizer.transform(TEXTS)) == before


@pytest.mark.parametrize(("texts", "message"), [([], "no documents"), (["", "?"], "hold no word")])
def test_nothing_to_fit(texts, message):
    with pytest.raises(ValueError, match=message):
        terms(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"analyzer": "char", "stop_words": ["a"]}, "'stop_words' will not be used"),
        ({"select": "idf"}, "select will not be used"),
        ({"vocabulary": ["a", "e-mail", "北京", "北京大学"]}, r"match: \['e-mail', '北京大学'\]"),
    ],
)
def test_an_option_without_effect_is_reported(options, message):
    with pytest.warns(UserWarning, match=message):
        terms(["a"], **options)


@pytest.mark.parametrize("held", [7, 29, 57])
def test_shares_are_inclusive(held):
    texts = ["a"] * held + ["b"] * (100 - held)
    assert terms(texts, min_df=held / 100, max_df=held / 100) == ["a"]


def test_ties_at_max_features_go_by_code_point():
    assert terms(["é z b", "z y a"], max_features=3) == ["a", "b", "z"]


def test_select_ranks_what_min_df_leaves():
    counter = CountVectorizer(min_df=3)
    selector = SelectKBest(tw.scorer("nb_max")).fit(counter.fit_transform(TEXTS), LABELS)
    best = np.argsort(-selector.scores_, kind="stable")[:15]
    chosen = terms(TEXTS, LABELS, min_df=3, max_features=15, select="nb_max")
    assert chosen == sorted(counter.get_feature_names_out()[best])


def test_a_given_vocabulary_keeps_its_order_and_is_normalised():
    vectorizer = tw.TermVectorizer("tf|none", vocabulary=["rocket", "NASA"])
    assert vectorizer.fit_transform(["Nasa nasa rocket fuel"]).toarray().tolist() == [[1, 2]]
    assert terms(["b"], vocabulary={"c", "a", "b"}) == ["a", "b", "c"]


def test_one_huge_token_and_one_huge_document():
    token = "é" * 1_000_000
    vectorizer = tw.TermVectorizer("tf|none")
    matrix = vectorizer.fit_transform([f"{token}a {token}b {token}a", "x y " * 300_000])
    assert matrix.toarray().tolist() == [[0, 0, 2, 1], [300_000, 300_000, 0, 0]]


def test_transform_changes_nothing_and_is_safe_in_threads():
    vectorizer = tw.TermVectorizer("tf*rf", language="english", stem=True).fit(TEXTS, LABELS)
    saved = pickle.dumps(vectorizer)
    texts = [f"{text} unseen{row} ß\u0301" for row, text in enumerate(TEXTS)]
    with ThreadPoolExecutor(8) as pool:
        rows = list(pool.map(lambda text: vectorizer.transform([text]), texts))
    assert arrays(sp.vstack(rows)) == arrays(pickle.loads(saved).transform(texts))
    assert vectorizer.vocabulary_
    assert pickle.dumps(vectorizer) == saved


def test_fitting_again_is_a_fresh_fit():
    vectorizer = tw.TermVectorizer("tf*igm").fit(["other words", "here"], [0, 1])
    assert_same_model(vectorizer.fit(TEXTS, LABELS), clone(vectorizer).fit(TEXTS, LABELS), TEXTS)


def test_it_must_be_fitted():
    with pytest.raises(NotFittedError):
        tw.TermVectorizer().transform(["a"])
    assert not hasattr(tw.TermVectorizer(), "vocabulary_")


def test_in_a_grid_search():
    pipeline = make_pipeline(tw.TermVectorizer(), LinearSVC())
    grid = {
        "termvectorizer__scheme": ["tf*idf", tw.parse("logtf*rf")],
        "termvectorizer__min_df": [2],
    }
    assert (
        GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(TEXTS, LABELS).best_score_ > 0.7
    )


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_in_a_column_transformer(column):
    frame = pd.DataFrame({"text": ["b a", "c"], "size": [1, 2]})
    transformer = ColumnTransformer([("words", tw.TermVectorizer("tf*rf"), column)])
    assert transformer.fit_transform(frame, [0, 1]).shape == (2, 3)
    assert list(transformer.get_feature_names_out()) == ["words__a", "words__b", "words__c"]


def test_random_labels_score_at_chance():
    texts, _ = labelled_texts(600, n_words=5000)
    labels = np.random.default_rng(1).permutation(600) % 2
    pipeline = make_pipeline(tw.TermVectorizer("binary*chi2"), LinearSVC())
    assert 0.43 < cross_val_score(pipeline, texts, labels).mean() < 0.57
