"""The fitted state is one record, which is used throughout and holds no lock, cache or text."""

import copy
import io
import pickle
import shlex

import numpy as np
import pandas as pd
import pytest
import skops.io
from corpora import assert_same_model, labelled_texts
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import KNeighborsClassifier

import termweight as tw
from termweight.fitting import pending

TEXTS, LABELS = labelled_texts()
COUNTS = CountVectorizer().fit_transform(TEXTS)
TRANSFORMERS = pytest.mark.parametrize(
    ("cls", "data"), [(tw.TermVectorizer, TEXTS), (tw.TermWeighter, COUNTS)], ids=["text", "counts"]
)


def reloaded(model):
    tw.save(model, file := io.BytesIO())
    return tw.load(io.BytesIO(file.getvalue()))


@TRANSFORMERS
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_parameters_set_after_the_fit_change_no_explanation(cls, data, method):
    expected = cls("tf*rf", pos_label="class 1").fit(data, LABELS).explain(3)
    model = getattr(cls("tf*rf", pos_label="class 1"), method)(data, LABELS)
    model.set_params(pos_label="class 2", scheme="tf*chi2")
    assert model.explain(3) == reloaded(model).explain(3) == expected


@TRANSFORMERS
def test_a_model_that_has_no_weights_yet_can_be_inspected(cls, data):
    model = cls("tf*rf").partial_fit(data[:5], LABELS[:5])
    assert not hasattr(model, "global_weights_")
    assert not hasattr(model, "vocabulary_")
    assert "transform" in dir(model)
    assert cls.__name__ in model._repr_html_()
    assert model._repr_mimebundle_()["text/plain"] == repr(model)
    with pytest.raises(ValueError, match="1 class"):
        _ = model.global_weights_
    assert hasattr(model.partial_fit(data, LABELS), "global_weights_")


@TRANSFORMERS
def test_the_state_is_all_that_a_model_needs(cls, data):
    model = cls("tf*igm").fit(data, LABELS)
    assert_same_model(cls.from_state(model.state_), model, data)


def use(model):
    if isinstance(model, tw.TermIndex):
        return model.search(TEXTS).scores, model.explain(TEXTS[0], 0)
    if isinstance(model, tw.TermClassifier):
        return model.predict_proba(TEXTS), model.explain(TEXTS[0])
    data = COUNTS if isinstance(model, tw.TermWeighter) else TEXTS
    return model.transform(data).toarray(), model.explain(0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: tw.TermVectorizer("mtf*rf", stop_words=["w1"], min_df=2).fit(TEXTS, LABELS),
        lambda: tw.TermVectorizer(language="english", stem=True, vocabulary=["w1"]).fit(TEXTS),
        lambda: tw.TermVectorizer(analyzer="char_wb").partial_fit(TEXTS).partial_fit(TEXTS),
        lambda: tw.TermVectorizer("igm").partial_fit(TEXTS, LABELS).partial_fit(TEXTS, LABELS),
        lambda: tw.TermWeighter("bm25_tf*rf").partial_fit(COUNTS, LABELS),
        lambda: tw.TermIndex().fit(TEXTS),
        lambda: tw.TermClassifier().fit(TEXTS, LABELS),
        lambda: tw.TermVectorizer(token_pattern=r"\w+-\w+|\w").fit(TEXTS),
        lambda: tw.TermVectorizer(tokenizer="sklearn").fit(TEXTS),
    ],
    ids=range(9),
)
def test_skops_and_pickle_restore_a_model_that_has_been_used(make):
    model = make()
    unused = len(pickle.dumps(model))
    values, explanation = use(model)
    assert len(pickle.dumps(model)) < 1.02 * unused
    content = skops.io.dumps(model)
    types = skops.io.get_untrusted_types(data=content)
    assert types == [f"{type(model).__module__}.{type(model).__name__}"]
    for restored in (skops.io.loads(content, trusted=types), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(use(restored)[0], values)
        assert use(restored)[1] == explanation
        assert np.array_equal(use(reloaded(restored))[0], values)


@pytest.mark.parametrize(
    "form",
    [
        list,
        pd.Series,
        lambda labels: np.array([int(label[-1]) for label in labels]),
        lambda labels: [[label, "all"][: 1 + row % 2] for row, label in enumerate(labels)],
        lambda labels: [{int(label[-1])} for label in labels],
    ],
    ids=range(5),
)
def test_small_batches_equal_one_fit_though_the_caller_reuses_its_lists(form, monkeypatch):
    monkeypatch.setattr(pending, "_MOST_BATCHES", 7)
    labels, pieces, texts = form(LABELS), tw.TermVectorizer("tf*entropy*rf"), []
    whole = clone(pieces).fit(TEXTS, labels)
    for start in range(0, len(TEXTS), 4):
        texts[:] = TEXTS[start : start + 4]
        pieces.partial_fit(texts, batch := labels[start : start + 4])
        for each in batch:
            if isinstance(each, list | set):
                each.clear()
        if start == 80:
            pieces.transform(TEXTS)
    assert_same_model(pieces, whole, TEXTS)
    assert pieces.statistics_.n_documents == len(TEXTS)


def test_a_pickle_holds_no_document_of_a_small_batch():
    model = tw.TermVectorizer().partial_fit(["a b"]).partial_fit(["My Secret, word for word"])
    assert b"My Secret" not in pickle.dumps(model)
    assert "secret" in pickle.loads(pickle.dumps(model)).vocabulary_


def test_matrices_of_one_row_are_sound_and_share_nothing():
    model = tw.TermVectorizer().fit(["a b", "c"])
    first, empty = model.transform(["a b"]), model.transform([""])
    first.check_format()
    first.resize(2, 5)
    empty.indptr[1] = 7
    assert np.array_equal(model.transform(["c"]).toarray(), [[0, 0, 1]])
    assert model.transform([""]).nnz == 0


def through_skops(model):
    content = skops.io.dumps(model)
    return skops.io.loads(content, trusted=skops.io.get_untrusted_types(data=content))


def test_skops_keeps_what_a_file_leaves_out_and_hides_the_parameters_classes():
    model = tw.TermClassifier(tw.parse("tf*rf"), vectorizer=tw.TermVectorizer(n_jobs=2), n_jobs=1)
    model.fit(TEXTS, LABELS).note = "mine"
    assert len(skops.io.get_untrusted_types(data=skops.io.dumps(model))) == 1
    restored = through_skops(model)
    assert (restored.n_jobs, restored.vectorizer.n_jobs, restored.note) == (1, 2, "mine")
    assert vars(restored).keys() == vars(model).keys()


@pytest.mark.parametrize(
    "options",
    [
        {"estimator": KNeighborsClassifier()},
        {"vectorizer": tw.TermVectorizer(tokenizer=shlex.split)},
    ],
)
def test_a_model_that_save_refuses_is_still_copied(options):
    model = tw.TermClassifier("tf*idf", **options).fit(TEXTS, LABELS)
    for restored in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model), through_skops(model)):
        assert np.array_equal(restored.predict_proba(TEXTS), model.predict_proba(TEXTS))


class Twice(tw.TermFactor):
    def score(self, t):
        return 2 * t.df


def test_a_pickle_needs_no_factor_to_be_registered(monkeypatch):
    monkeypatch.setattr("termweight.schemes.registry._default", None)
    tw.register("twice", Twice)
    content = pickle.dumps(tw.TermWeighter("tf*twice|none").fit([[1], [1]]))
    monkeypatch.setattr("termweight.schemes.registry._default", None)
    assert pickle.loads(content).transform([[3]]).toarray().tolist() == [[12]]
