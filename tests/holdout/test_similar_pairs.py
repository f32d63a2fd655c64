import numpy as np
import pytest
import scipy.sparse as sp

from termweight.holdout.similar_pairs import similar_pairs


@pytest.mark.parametrize("density", [0.005, 0.05, 0.6])
def test_pairs_are_measured_exactly_and_copies_are_among_them(density):
    draw = np.random.default_rng(0)
    originals, weights = draw.random((60, 200)) < density, draw.random(200) + 0.01
    words = np.vstack([originals, originals[:20]])
    pairs = similar_pairs(sp.csr_array(words), weights)
    left, right = words[pairs.left], words[pairs.right]
    assert pairs.overlap == pytest.approx((left & right) @ weights)
    assert pairs.union == pytest.approx((left | right) @ weights)
    found = set(map(frozenset, zip(pairs.left.tolist(), pairs.right.tolist(), strict=True)))
    assert len(found) == len(pairs.left)
    assert all({row, row + 60} in found for row in range(20) if words[row].sum() > 2)


def test_documents_without_words_make_no_pair():
    assert len(similar_pairs(sp.csr_array((3, 4), dtype=bool), np.ones(4)).left) == 0
