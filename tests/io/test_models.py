"""What is saved comes back the same, and the same model gives the same bytes."""

import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from generated_text import collections
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import termweight as tw

TEXTS = ["The cat purrs", "a cat naps é", "the dog barks!", "a dog naps", "fish 魚", "the fish"]
LABELS = ["cat", "cat", "dog", "dog", "fish", "fish"]
NEW = ["the CAT naps naps", "dogs bark at fish", "unheard", ""]
COUNTS = np.array([[2, 0, 1, 0], [1, 0, 1, 0], [0, 3, 1, 0], [0, 1, 0, 0], [1, 1, 0, 0], [0] * 4])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "model.tw"


def bytes_of(model, path):
    tw.save(model, path)
    return path.read_bytes()


def reloaded(model, path):
    written = bytes_of(model, path)
    loaded = tw.load(path)
    assert type(loaded) is type(model)
    assert bytes_of(loaded, path) == written
    return loaded


def assert_same(one, other):
    assert type(one) is type(other)
    if sp.issparse(one):
        assert_same(one.toarray(), other.toarray())
    elif isinstance(one, np.ndarray):
        assert one.dtype == other.dtype
        assert_same(one.tolist(), other.tolist())
    elif isinstance(one, list | tuple):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    else:
        assert one == other


@pytest.mark.parametrize(("name", "cls"), tw.factors().items())
def test_every_factor_weighs_as_before(name, cls, path):
    scheme = f"tf|{name}" if issubclass(cls, tw.Normaliser) else name
    model = tw.TermWeighter(scheme, terms=["a", "bb", "", "bb"]).fit(COUNTS / 2, LABELS)
    loaded = reloaded(model, path)
    assert loaded.scheme_ == model.scheme_
    assert_same(loaded.transform(COUNTS + 1), model.transform(COUNTS + 1))
    assert loaded.explain(1) == model.explain(1)


def test_column_names_survive(path):
    frame = pd.DataFrame(COUNTS, columns=["w", "x", "y", "z"])
    model = tw.TermWeighter().fit(frame)
    loaded = reloaded(model, path)
    assert_same(loaded.feature_names_in_, model.feature_names_in_)
    assert loaded.n_features_in_ == 4
    with pytest.raises(ValueError, match="feature names"):
        loaded.transform(frame[["z", "y", "x", "w"]])


@pytest.mark.parametrize(
    "parameters",
    [
        {"min_df": 1, "max_df": 1.0},
        {"min_df": 0.2, "max_df": 2},
        {"min_df": np.int32(2), "max_df": np.float32(0.5), "lowercase": np.False_},
        {"ngram_range": [1, 2], "stop_words": "english"},
        {"ngram_range": (2, 3), "analyzer": "char", "strip_accents": "unicode"},
        {"stop_words": frozenset({"The", "a"}), "dtype": np.float32},
        {"stop_words": [], "dtype": np.dtype("float32"), "min_length": 3},
        {"stop_words": np.array(["the", "a"]), "dtype": float, "tokenizer": "sklearn"},
        {"vocabulary": {"naps": np.int64(1), "CAT": np.int64(0)}, "dtype": "float32"},
        {"vocabulary": {"dog", "cat", "unseen"}, "scheme": "tf*rf", "pos_label": np.str_("dog")},
        {"vocabulary": np.array(["the", "cat"], object)},
        {"token_pattern": re.compile(r"[A-Z]+", re.IGNORECASE)},
        {"scheme": tw.parse("logtf(base=3)^0.5*igm|l1"), "max_features": 3, "select": "chi2_max"},
        ({"language": "English", "stem": True}),
    ],
    ids=str,
)
def test_a_vectorizer_keeps_its_parameters_and_their_types(parameters, path):
    model = tw.TermVectorizer(**parameters).fit(TEXTS, LABELS)
    loaded = reloaded(model, path)
    for name, value in model.get_params().items():
        assert_same(getattr(loaded, name), value)
    assert loaded.vocabulary_ == model.vocabulary_
    assert_same(loaded.transform(NEW), model.transform(NEW))
    assert_same(clone(loaded).fit(TEXTS, LABELS).transform(NEW), model.transform(NEW))


def test_an_array_of_variable_width_strings_survives(path):
    # Not cloned: NumPy 2.0.0 crashes in a deep copy of such an array.
    model = tw.TermVectorizer(vocabulary=np.array(["the", "cat"], "T")).fit(TEXTS)
    loaded = reloaded(model, path)
    assert_same(loaded.vocabulary, model.vocabulary)
    assert_same(loaded.transform(NEW), model.transform(NEW))


@pytest.mark.parametrize("terms", [pd.Series(["dog", "cat"]), {"dog": 0, "cat": 0}.keys()])
def test_other_collections_keep_their_meaning(terms, path):
    model = tw.TermVectorizer(vocabulary=terms).fit(TEXTS)
    loaded = reloaded(model, path).partial_fit(NEW)
    assert loaded.vocabulary_ == clone(loaded).fit(TEXTS).vocabulary_ == model.vocabulary_


@settings(max_examples=40)
@given(collections, st.sampled_from(["word", "char", "char_wb"]), st.booleans())
def test_any_text_survives_as_a_term_a_stop_word_and_a_label(path, texts, analyzer, in_batches):
    texts = [*texts, "\ud83d\ude00 word", '"\\\n']
    stop_words = set(texts[0].split()) - {"word"} if analyzer == "word" else None
    model = tw.TermVectorizer("tf*rf", analyzer=analyzer, stop_words=stop_words)
    loaded = reloaded((model.partial_fit if in_batches else model.fit)(texts, texts), path)
    assert loaded.stop_words == stop_words
    assert loaded.statistics_.classes == tuple(sorted(set(texts)))
    assert loaded.vocabulary_ == model.vocabulary_
    assert_same(loaded.transform(texts), model.transform(texts))


def assert_classifies_alike(loaded, model):
    assert_same(loaded.classes_, model.classes_)
    for method in ("predict", "predict_proba", "decision_function"):
        assert_same(getattr(loaded, method)(NEW), getattr(model, method)(NEW))
    assert loaded.explain(NEW[0]) == model.explain(NEW[0])
    assert dict(loaded.top_terms()) == dict(model.top_terms())
    assert loaded.members_ == model.members_


@pytest.mark.parametrize(
    "labels",
    [
        [1, 1, -1, -1, 2**70, 2**70],
        [True, True, False, False, False, False],
        [1.0, 1.0, 2.0, 2.0, 3.0, 3.0],
        [b"a", b"a", b"\xff", b"\xff", b"", b""],
        ["\ud83d\ude00", "😀", "😀", "1", "01", ""],
        np.array([3, 3, 1, 1, 2, 2], np.uint8),
        np.array([3, 3, 1, 1, 2, 2], np.float32),
        pd.Series(LABELS, dtype="category"),
        [{"x"}, {"x", "y"}, {"z"}, {"y", "z"}, set(), set()],
        [(1, 5), (1, 5), (2, 5), (2, 5), (5,), (5,)],
        np.eye(4, dtype=bool)[[0, 0, 1, 1, 2, 2]],
        sp.csr_matrix(np.eye(3, dtype=np.int8)[[0, 0, 1, 1, 2, 2]]),
        ["a", "a", "a\0", "a\0", "b", "b"],
        [-1, -1, 2**63 + 1, 2**63 + 1, 0, 0],
        pd.get_dummies(pd.Series(LABELS))[["fish", "cat", "dog"]],
    ],
    ids=range(15),
)
def test_labels_keep_their_types_and_form(labels, path):
    model = tw.TermClassifier("logtf*rf").fit(TEXTS, labels)
    assert_classifies_alike(reloaded(model, path), model)


@pytest.mark.parametrize("labels", [LABELS, [0, 0, 1, 1, 1, 1]], ids=["three", "two"])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"scheme": ("binary*nb", tw.parse("bm25_tf*idf")), "random_state": None},
        {"scheme": "tf*idf", "estimator": LinearSVC(C=2, class_weight="balanced")},
        {"scheme": "tf*rf", "estimator": LinearSVC(C=np.float64(9))},
        {"scheme": "tf|none", "estimator": MultinomialNB(alpha=0.5)},
        {"scheme": "tf*igm", "estimator": RidgeClassifier()},
        {"scheme": "tf", "vectorizer": tw.TermVectorizer(vocabulary=["naps", "cat", "dog"])},
    ],
    ids=range(7),
)
def test_a_classifier_answers_as_before(parameters, labels, path):
    model = tw.TermClassifier(**parameters).fit(TEXTS, labels)
    loaded = reloaded(model, path)
    assert repr(loaded) == repr(model)
    assert_classifies_alike(loaded, model)


def test_a_classifier_for_one_class_keeps_it(path):
    vectorizer = tw.TermVectorizer(pos_label="dog")
    model = tw.TermClassifier(["tf*rf", "tf*idf"], vectorizer=vectorizer).fit(TEXTS, LABELS)
    assert_classifies_alike(reloaded(model, path), model)


def test_every_way_of_reading_long_documents_survives(path):
    texts = [f"{text} {'and so on ' * 30} {text}" for text in TEXTS]
    model = tw.TermClassifier().fit(texts, LABELS)
    assert_same(reloaded(model, path).decision_function(texts), model.decision_function(texts))


def test_a_generator_goes_on_from_where_it_was(path):
    model = tw.TermClassifier("tf", random_state=np.random.RandomState(3)).fit(TEXTS, LABELS)
    model.random_state.normal()
    assert_same(
        reloaded(model, path).random_state.normal(size=3), model.random_state.normal(size=3)
    )


def test_parameters_set_after_the_fit_wait_for_the_next_fit(path):
    stop_words, sizes = ["the"], [1, 2]
    model = tw.TermVectorizer("tf*idf", stop_words=stop_words, ngram_range=sizes).fit(TEXTS)
    before = model.transform(NEW)
    stop_words.append("cat")
    sizes[1] = 1
    model.set_params(scheme="nonsense", lowercase=False, vocabulary=["x"], dtype=np.float32)
    loaded = reloaded(model, path)
    assert loaded.get_params() == model.get_params()
    assert_same(loaded.transform(NEW), before)
    with pytest.raises(ValueError, match=r"lowercase and vocabulary can't change"):
        loaded.partial_fit(TEXTS)


@pytest.mark.parametrize("cut", [1, 2, 3, 5])
@pytest.mark.parametrize(
    ("model", "data"),
    [
        (tw.TermWeighter("tf*entropy*rf", pos_label="fish"), COUNTS[::-1]),
        (tw.TermVectorizer("tf*igm*mono"), TEXTS),
        (tw.TermVectorizer(min_df=2, max_features=4, select="chi2_max"), TEXTS),
        (tw.TermVectorizer("tf*rf", vocabulary=["naps", "fish", "dog"]), TEXTS),
    ],
    ids=["weighter", "unpruned", "pruned", "fixed"],
)
def test_a_loaded_model_is_fitted_further_even_if_it_had_no_weights_yet(model, data, cut, path):
    loaded = reloaded(clone(model).partial_fit(data[:cut], LABELS[:cut]), path)
    loaded.partial_fit(data[cut:], LABELS[cut:])
    whole = clone(model).fit(data, LABELS)
    assert_same(loaded.get_feature_names_out(), whole.get_feature_names_out())
    np.testing.assert_allclose(loaded.global_weights_, whole.global_weights_, 1e-12)


@pytest.mark.parametrize(
    ("model", "data"), [(tw.TermWeighter("rf"), COUNTS), (tw.TermVectorizer("rf"), TEXTS)]
)
def test_a_model_without_weights_still_says_why(model, data, path):
    loaded = reloaded(model.partial_fit(data[:2], LABELS[:2]), path)
    with pytest.raises(ValueError, match="1 class"):
        loaded.transform(data)


def test_only_a_fit_that_pruned_cannot_go_on(path):
    loaded = reloaded(tw.TermVectorizer().fit(TEXTS[:3]), path).partial_fit(TEXTS[3:])
    assert bytes_of(loaded, path) == bytes_of(tw.TermVectorizer().fit(TEXTS), path)
    with pytest.raises(ValueError, match="discarded the terms that it pruned"):
        reloaded(tw.TermVectorizer(min_df=2).fit(TEXTS), path).partial_fit(TEXTS)


def test_the_order_in_which_terms_arrive_changes_no_byte(path):
    def saved(rows):
        model = tw.TermVectorizer("tf*igm", min_df=2)
        for row in rows:
            model.partial_fit([TEXTS[row]], [LABELS[row]])
        return bytes_of(model, path)

    assert saved(range(6)) == saved([5, 2, 4, 0, 3, 1])


def test_threads_and_use_change_no_byte(path, monkeypatch):
    monkeypatch.setattr("termweight.text.counting.CHARACTERS_PER_CHUNK", 64)

    def saved(n_jobs):
        vectorizer = tw.TermVectorizer(n_jobs=n_jobs)
        estimator = SGDClassifier(n_jobs=n_jobs)
        model = tw.TermClassifier(vectorizer=vectorizer, n_jobs=n_jobs).fit(TEXTS * 3, LABELS * 3)
        unused = bytes_of(model.set_params(estimator=estimator), path)
        model.explain(NEW[0]), model.top_terms(), model.predict(NEW)
        assert bytes_of(model, path) == unused
        return unused

    assert saved(1) == saved(3)
    assert tw.load(path).n_jobs is None


def test_another_process_with_another_hash_seed_writes_the_same_bytes(path):
    script = f"""
import termweight as tw
words = set("the a of and or not but to".split())
order = ["cat", "dog", "naps", "fish"]
terms = {{term: order.index(term) for term in set(order)}}
labels = [{{label, "any", "x" * len(label)}} for label in {LABELS}]
model = tw.TermVectorizer("tf*entropy*mono", stop_words=words, vocabulary=terms)
tw.save(model.fit({TEXTS!a}, labels), {str(path)!r})
"""
    exec(script, {})
    here = path.read_bytes()
    path.unlink()
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "7"}, check=True
    )
    assert path.read_bytes() == here
