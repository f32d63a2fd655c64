import pickle

import numpy as np
import pytest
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
