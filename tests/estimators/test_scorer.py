import pickle

import numpy as np
import pytest
from corpora import labelled_texts
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest

import termweight as tw

COUNTS = np.array([[1, 2, 0, 1], [1, 1, 0, 0], [1, 0, 0, 1], [1, 0, 0, 0]])
LABELS = ["a", "a", "b", "b"]


def test_select_k_best_survives_cloning_and_pickling():
    selector = clone(SelectKBest(tw.scorer("chi2_max"), k=1)).fit(COUNTS, LABELS)
    assert selector.scores_.tolist() == [0, 4, 0, 0]
    assert pickle.loads(pickle.dumps(selector)).transform(COUNTS).tolist() == [[2], [1], [0], [0]]


def test_products_pos_label_and_terms():
    assert tw.scorer("gss*widf", pos_label="b")(COUNTS, LABELS)[1] == pytest.approx(-0.25 / 3)
    lengths = tw.scorer("wordlen(power=1)", terms=["a", "ab", "abc", "abcd"])(COUNTS)
    assert lengths == pytest.approx([0, np.log(2), 0, np.log(4)])


@pytest.mark.parametrize("ranking", ["tf", "logtf*idf", "idf|l1", "chi22"])
def test_only_global_factors_rank(ranking):
    with pytest.raises(tw.SchemeError):
        tw.scorer(ranking)


def test_missing_labels_name_the_factor():
    with pytest.raises(ValueError, match="'ig_max' needs labels"):
        tw.scorer("ig_max")(COUNTS)


def test_round_robin_selects_what_the_vectorizer_does():
    texts, labels = labelled_texts()
    counter = tw.TermVectorizer("tf|none").fit(texts)
    selector = SelectKBest(tw.scorer("chi2_round_robin"), k=9).fit(counter.transform(texts), labels)
    pruned = tw.TermVectorizer(max_features=9, select="chi2_round_robin").fit(texts, labels)
    assert counter.get_feature_names_out()[selector.get_support()].tolist() == [*pruned.vocabulary_]
