import dask
import dask.array as da
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from corpora import assert_same_model, labelled_texts
from dask.callbacks import Callback
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import LabelBinarizer

import termweight as tw
import termweight.dask as twd

TEXTS, LABELS = labelled_texts()
VECTORIZER = tw.TermVectorizer("bm25_tf*entropy*rf", min_df=2, max_features=60, select="ig")


@pytest.fixture(autouse=True)
def _in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


def bag(values, npartitions=20):
    return db.from_sequence(values, npartitions=npartitions)


def frame():
    table = pd.DataFrame({"text": ["dropped"] * 30 + TEXTS, "label": ["none"] * 30 + LABELS})
    table = dd.from_pandas(table, npartitions=10)
    return table[table.label != "none"]


def assert_as_plain_fit(fitted, labels=LABELS):
    assert_same_model(fitted, clone(fitted).fit(TEXTS, labels), TEXTS)


@pytest.mark.parametrize(
    "collections",
    [
        lambda: (bag(TEXTS), bag(LABELS)),
        lambda: (bag(TEXTS).map(str.upper), bag(LABELS).map(str)),
        lambda: (bag(TEXTS), bag(LABELS, 3)),
        lambda: (bag(TEXTS, 1), LABELS),
        lambda: (frame().text, frame().label),
        lambda: (frame()[["text"]], np.array(LABELS)),
        lambda: (bag(TEXTS), da.from_array(LabelBinarizer().fit_transform(LABELS), (6, -1))),
    ],
)
def test_partitions_give_the_model_and_the_weights_of_one_fit(collections):
    texts, labels = collections()
    fitted = twd.fit(VECTORIZER, texts, labels)
    assert_as_plain_fit(fitted)
    assert not hasattr(VECTORIZER, "vocabulary_")
    weights = twd.transform(fitted, texts)
    assert sp.issparse(weights.blocks[0].compute())
    assert abs(weights.compute() - fitted.transform(TEXTS)).max() == 0
    assert weights.compute_chunk_sizes().shape == (len(TEXTS), 60)


LABEL_LISTS = [
    [label, f"length {len(text) % 3}"] for text, label in zip(TEXTS, LABELS, strict=True)
]


@pytest.mark.parametrize("npartitions", [3, 4], ids=["as the texts", "otherwise"])
@pytest.mark.parametrize(
    "form", [list, tuple, set, frozenset, np.array, lambda row: [int(row[0][-1]), 9]], ids=range(6)
)
def test_collections_of_labels_that_dask_has_turned_into_strings_are_refused(form, npartitions):
    table = pd.DataFrame({"text": TEXTS, "labels": list(map(form, LABEL_LISTS))})

    def fit():
        labels = dd.from_pandas(table, npartitions).labels
        return twd.fit(VECTORIZER, dd.from_pandas(table, 3).text, labels)

    with pytest.raises(ValueError, match="convert-string"):
        fit()
    with dask.config.set({"dataframe.convert-string": False}):
        assert_as_plain_fit(fit(), table.labels)


@pytest.mark.parametrize(
    ("names", "dtype"),
    [(["[deleted]", "(none)", "(0, 10]", "(1)"], "string"), (["[1]", "a", "b", "c"], "category")],
)
def test_labels_in_brackets_are_classes(names, dtype):
    labels = [names[int(label[-1])] for label in LABELS]
    table = dd.from_pandas(pd.DataFrame({"text": TEXTS, "label": labels}), 3)
    assert_as_plain_fit(twd.fit(VECTORIZER, table.text, table.label.astype(dtype)), labels)


def test_only_the_columns_in_use_are_read_and_only_once(tmp_path):
    for start in (0, 60):
        rows = slice(start, start + 60)
        table = pd.DataFrame({"text": TEXTS[rows], "label": LABELS[rows], "unused": 1.5})
        table.to_parquet(tmp_path / f"{start}.parquet")
    table, read = dd.read_parquet(tmp_path), []

    def note_columns(key, result, *_):
        if isinstance(result, pd.DataFrame):
            read.append(sorted(result.columns))

    with Callback(posttask=note_columns):
        fitted = twd.fit(VECTORIZER, table.text, table.label)
        assert read == [["label", "text"]] * 2
        twd.transform(fitted, table.text).compute()
    assert "unused" not in str(read)
    assert_as_plain_fit(fitted)


def test_an_unsupervised_scheme_with_a_given_vocabulary():
    assert_as_plain_fit(twd.fit(tw.TermVectorizer(vocabulary=["w2", "w1"]), bag(TEXTS)))


def test_transform_is_lazy_and_keeps_the_model_that_it_was_given():
    read = []
    fitted = tw.TermVectorizer().fit(TEXTS)
    expected = fitted.transform(TEXTS)
    weights = twd.transform(fitted, bag(TEXTS).map(lambda text: read.append(1) or text))
    assert not read
    fitted.fit(["something else"])
    assert abs(weights.compute() - expected).max() == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: twd.fit(VECTORIZER, bag(TEXTS)), "needs labels"),
        (lambda: twd.fit(VECTORIZER, TEXTS, LABELS), "must be a Dask bag"),
        (lambda: twd.fit(tw.TermWeighter(), bag(TEXTS)), "not a TermWeighter"),
        (lambda: twd.fit(VECTORIZER, bag(TEXTS), LABELS[1:]), "119 labels"),
        (
            lambda: twd.fit(VECTORIZER, bag(TEXTS), bag(LABELS).filter("class 0".__ne__)),
            "In partition",
        ),
        (lambda: twd.fit(tw.TermVectorizer(), bag(["a", None], 2)), "partition 1.*missing"),
        (lambda: twd.transform(VECTORIZER, bag(TEXTS)), "not fitted"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((TypeError, ValueError, NotFittedError), match=message):
        call()


def test_on_worker_processes_with_a_factor_that_they_have_not_registered(client):
    class Halved(tw.TermFactor):
        def score(self, t):
            return t.df / 2

    registry = tw.Registry.installed()
    registry.register("halved", Halved)
    vectorizer = tw.TermVectorizer(tw.parse("tf*halved*rf", registry))
    with client.as_current(), dask.config.set(scheduler="distributed"):
        fitted = twd.fit(vectorizer, frame().text, frame().label)
        weights = twd.transform(fitted, bag(TEXTS)).compute()
    assert_as_plain_fit(fitted)
    assert abs(weights - fitted.transform(TEXTS)).max() == 0


def test_a_worker_may_stop_part_way(client, tmp_path):
    def stop_the_worker_once(text):
        import os

        from distributed import get_worker

        done = [key for key in get_worker().data if "gather" in str(key)]
        if done:
            try:
                (tmp_path / "stopped").touch(exist_ok=False)
            except FileExistsError:
                return text
            os._exit(1)
        return text

    vectorizer = clone(VECTORIZER).set_params(preprocessor=stop_the_worker_once)
    with client.as_current(), dask.config.set(scheduler="distributed"):
        fitted = twd.fit(vectorizer, bag(TEXTS), bag(LABELS))
    assert (tmp_path / "stopped").exists()
    plain = clone(VECTORIZER).fit(TEXTS, LABELS)
    assert fitted.vocabulary_ == plain.vocabulary_
    assert fitted.statistics_.n_documents == len(TEXTS)
    np.testing.assert_allclose(fitted.global_weights_, plain.global_weights_, rtol=1e-12)
