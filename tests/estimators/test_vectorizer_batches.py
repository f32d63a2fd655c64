import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import numpy as np
import pytest
from corpora import assert_same_model, labelled_texts
from sklearn.base import clone
from sklearn.preprocessing import MultiLabelBinarizer

import termweight as tw
from termweight.text import extractor

TEXTS, LABELS = labelled_texts()
LABEL_SETS = [{label, f"length {len(text) % 3}"} for text, label in zip(TEXTS, LABELS, strict=True)]


@pytest.mark.parametrize("labels", [LABELS, LABEL_SETS], ids=["single", "multi"])
@pytest.mark.parametrize(
    "options",
    [
        {"scheme": "bm25_tf*entropy*miusv*wordlen|pivoted_chars"},
        {"scheme": "tf*nb_max", "min_df": 2, "max_df": 0.3, "max_features": 20},
        {"scheme": "tf*idf", "max_features": 20, "select": "chi2", "ngram_range": (1, 2)},
        {"scheme": "tf*rf", "vocabulary": ["w9", "w1", "absent"], "pos_label": "class 1"},
    ],
)
@pytest.mark.filterwarnings("ignore:The scheme")
def test_batches_in_any_order_equal_one_fit(options, labels):
    whole = tw.TermVectorizer(**options).fit(TEXTS, labels)
    pieces = clone(whole)
    for start in np.random.default_rng(0).permutation(range(0, len(TEXTS) + 7, 7)):
        pieces.partial_fit(TEXTS[start : start + 7], labels[start : start + 7])
        pieces = pickle.loads(pickle.dumps(pieces))
    assert_same_model(pieces, whole, TEXTS)


def test_a_batch_may_follow_a_fit_and_a_use():
    pieces = tw.TermVectorizer("tf*igm").fit(TEXTS[:60], LABELS[:60])
    pieces.partial_fit(TEXTS[60:90], LABELS[60:90]).transform(TEXTS)
    pieces.partial_fit(TEXTS[90:], LABELS[90:])
    assert_same_model(pieces, clone(pieces).fit(TEXTS, LABELS), TEXTS)


def test_a_batch_may_not_follow_a_fit_that_pruned():
    with pytest.raises(ValueError, match="discarded the terms"):
        tw.TermVectorizer(min_df=2).fit(TEXTS).partial_fit(TEXTS)


@pytest.mark.parametrize(
    ("texts", "labels", "changes", "message"),
    [
        (["new", None], ["x", "x"], {}, "row 1 is missing"),
        (["new"], [None], {}, "missing"),
        (["new"], [1], {}, "one sortable type"),
        (["new"], ["x", "y"], {}, "inconsistent numbers"),
        (["new"], ["x"], {"lowercase": False}, "lowercase can't change"),
        (["new"], ["x"], {"scheme": "tf*bdc"}, "different schemes"),
    ],
)
def test_a_failed_batch_leaves_the_model_as_it_was(texts, labels, changes, message):
    pieces = tw.TermVectorizer("tf*rf").partial_fit(TEXTS, LABELS)
    whole = clone(pieces).fit(TEXTS, LABELS)
    with pytest.raises((ValueError, TypeError), match=message):
        pieces.set_params(**changes).partial_fit(texts, labels)
    assert_same_model(pieces, whole, TEXTS)


def test_threads_derive_the_model_once():
    pieces = tw.TermVectorizer("tf*rf").partial_fit(TEXTS, LABELS)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: id(pieces.statistics_), range(32)))) == 1


@pytest.mark.parametrize(
    "form",
    [lambda: LABELS, lambda: iter(LABELS), lambda: MultiLabelBinarizer().fit_transform(LABEL_SETS)],
)
def test_a_stream_equals_a_list(monkeypatch, form):
    whole = tw.TermVectorizer("tf*entropy*rf", min_df=2).fit(TEXTS, form())
    monkeypatch.setattr(extractor, "CHARACTERS_PER_BATCH", 500)
    assert_same_model(clone(whole).fit(iter(TEXTS), form()), whole, TEXTS)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (TEXTS, LABELS[:-1], "119 labels"),
        (TEXTS[:-1], LABELS, "119 documents"),
        (TEXTS, [*LABELS[:-1], None], "row 119 is missing"),
        ([*TEXTS[:-1], None], LABELS, "row 119 is missing"),
    ],
)
@pytest.mark.parametrize("form", [list, iter])
def test_a_streams_faults_name_the_row(monkeypatch, form, texts, labels, message):
    monkeypatch.setattr(extractor, "CHARACTERS_PER_BATCH", 500)
    with pytest.raises(ValueError, match=message):
        tw.TermVectorizer("tf*rf").fit(iter(texts), form(labels))


def test_a_streams_memory_does_not_grow_with_its_length(monkeypatch):
    monkeypatch.setattr(extractor, "CHARACTERS_PER_BATCH", 20_000)

    def peak(n_documents):
        texts = (text + " " for text in islice(cycle(TEXTS), n_documents))
        tracemalloc.start()
        tw.TermVectorizer("tf*rf").fit(texts, islice(cycle(LABELS), n_documents))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(100)
    assert peak(50_000) < 2 * peak(3_000)
