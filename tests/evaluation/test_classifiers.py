import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from termweight.evaluation import classifiers
from termweight.evaluation.classifiers import (
    CosineCentroid,
    CosineNeighbours,
    LsiNeighbour,
    RankSweep,
)

draw = np.random.default_rng(0)
# The first columns are common and the last are rare, so both ways of multiplying are used.
ROWS = sp.csr_array(draw.random((260, 60)) * (draw.random((260, 60)) < 1 / np.arange(1, 61)))
TRAIN, TEST, Y = ROWS[:200], ROWS[200:], draw.integers(5, size=200)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(classifiers, "_CELLS_PER_BLOCK", 1000)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [CosineCentroid(), CosineNeighbours(), LsiNeighbour(2)])
def test_scikit_learns_checks_pass(estimator):
    unanimous = {"check_classifiers_multilabel_output_format_predict_proba": "One voter: 0 or 1."}
    expected = unanimous if isinstance(estimator, LsiNeighbour) else None
    check_estimator(estimator, expected_failed_checks=expected)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("n_classes", [5, 40])
def test_the_centroid_gives_the_cosine_with_each_classes_mean(n_classes):
    y = np.arange(200) % n_classes
    expected = cosine_similarity(TEST, [TRAIN[y == k].mean(axis=0) for k in range(n_classes)])
    model = CosineCentroid().fit(TRAIN, y)
    np.testing.assert_allclose(model.decision_function(TEST), expected)
    assert model.predict(TEST).tolist() == expected.argmax(axis=1).tolist()


@pytest.mark.usefixtures("small_blocks")
def test_neighbours_vote_as_scikit_learns_do_with_cosines_for_weights():
    peer = KNeighborsClassifier(30, metric="cosine", weights=lambda distance: 1 - distance)
    train = TRAIN.toarray() + 1e-3 * np.eye(60)[np.arange(200) % 60] * np.arange(1, 201)[:, None]
    expected = peer.fit(train, Y).predict_proba(TEST.toarray())
    shares = CosineNeighbours(30).fit(sp.csr_array(train), Y).predict_proba(TEST)
    np.testing.assert_allclose(shares, expected, atol=1e-6)


def test_tied_neighbours_all_vote_and_a_stranger_gets_the_priors():
    model = CosineNeighbours(1).fit([[1, 0, 0], [2, 0, 0], [3, 0, 0], [0, 1, 0]], list("abbb"))
    shares = model.predict_proba([[1, 0, 0], [0, 0, 1], [0, 0, 0]])
    np.testing.assert_allclose(shares, [[1 / 3, 2 / 3], [0.25, 0.75], [0.25, 0.75]])


@pytest.mark.parametrize("rank", [6, 100])
def test_lsi_is_a_truncated_svd_and_the_nearest_row(rank):
    rows = np.random.default_rng(1).random((260, 20))
    svd = TruncatedSVD(rank, algorithm="arpack", random_state=0) if rank < 20 else None
    peer = make_pipeline(svd, KNeighborsClassifier(1, metric="cosine")).fit(rows[:200], Y)
    predicted = LsiNeighbour(rank).fit(sp.csr_array(rows[:200]), Y).predict(rows[200:])
    assert predicted.tolist() == peer.predict(rows[200:]).tolist()


def test_counts_must_be_whole_and_above_zero():
    for estimator in (CosineNeighbours(0), LsiNeighbour(2.5)):
        with pytest.raises(ValueError, match="whole number from 1"):
            estimator.fit(TRAIN, Y)
    with pytest.raises(ValueError, match="rank"):
        RankSweep([])


@pytest.mark.parametrize("multi_label", [False, True])
def test_one_search_gives_the_predictions_of_each_k(multi_label):
    draw = np.random.default_rng(0)
    X = sp.csr_array((draw.random((150, 12)) < 0.15) * 1.0)  # with ties, and empty rows
    y = draw.integers(2, size=(100, 3)) if multi_label else draw.choice(list("abc"), 100)
    ks = [7, 1, 500, 3]
    staged = CosineNeighbours().fit(X[:100], y).staged_predict(X[100:], ks)
    for k, predicted in zip(ks, staged, strict=True):
        assert np.array_equal(predicted, CosineNeighbours(k).fit(X[:100], y).predict(X[100:]))
    assert not np.array_equal(staged[0], staged[1])
