"""Skipping postings never changes a result."""

import numpy as np
import pytest
import scipy.sparse as sp

from termweight.evaluation.classifiers import CosineNeighbours
from termweight.search import inverted_index
from termweight.search.inverted_index import InvertedIndex
from termweight.statistics.sparse import SparseRows

# Small whole numbers add up exactly in any order, and give many ties and cancellations.
VALUES = {
    "positive": [1, 2, 3, 5, 9],
    "equal": [1],
    "signed": [-4, -1, 1, 2, 7],
    "negative": [-1, -2, -5],
}


def drawn(draw, n_rows, shares, values, scale=1):
    held = draw.random((n_rows, len(shares))) < shares
    return sp.csr_array(held * draw.choice(values, held.shape) * scale, dtype=float)


def search(documents, queries, k, n_jobs=1):
    rows = SparseRows(queries.indptr, queries.indices, queries.data, queries.shape[1])
    return InvertedIndex.from_matrix(documents).search(rows, k, n_jobs)


@pytest.mark.parametrize("n_documents", [1, 33, 129, 13_000])
@pytest.mark.parametrize("query_values", ["positive", "signed"])
@pytest.mark.parametrize("values", VALUES)
def test_the_hits_are_those_of_the_whole_product(values, query_values, n_documents):
    draw = np.random.default_rng(n_documents)
    shares = 1 / np.arange(1, 41) ** 1.5
    documents = drawn(draw, n_documents, shares, VALUES[values], np.ceil(-4 * np.log(shares)) + 1)
    lengths = (0.03, 0.2, 1)
    queries = sp.vstack([drawn(draw, 6, np.full(40, p), VALUES[query_values]) for p in lengths])
    product = (queries @ documents.T).toarray()
    order = np.argsort(np.where(product, -product, np.inf), axis=1, kind="stable")
    for k in (1, 2, 10, 200):
        indices, scores = search(documents, sp.csr_array(queries), k)
        expected = np.take_along_axis(product, order[:, :k], axis=1)
        assert np.array_equal(scores[:, :n_documents], expected)
        assert np.array_equal(indices[:, :n_documents], np.where(expected, order[:, :k], -1))
        assert (indices[:, n_documents:] == -1).all()
        assert not scores[:, n_documents:].any()


def test_no_bit_of_a_score_depends_on_k_or_on_threads(monkeypatch):
    monkeypatch.setattr(inverted_index, "_POSTINGS_PER_JOB", 100)
    draw, shares = np.random.default_rng(0), 1 / np.arange(1, 101)
    documents = drawn(draw, 3000, shares, draw.random(50), -np.log(shares / 2))
    queries = drawn(draw, 40, shares**0.5, draw.random(50))
    few, everything = search(documents, queries, 3, n_jobs=3), search(documents, queries, 3000)
    assert np.array_equal(few.indices, everything.indices[:, :3])
    assert np.array_equal(few.scores, everything.scores[:, :3])


def test_scores_that_overflow_are_an_error():
    with pytest.raises(ValueError, match="overflow"):
        search(sp.csr_array([[1e200]]), sp.csr_array([[1e200]]), 1)


@pytest.mark.parametrize("k", [1, 15, 900])
@pytest.mark.parametrize("values", ["equal", "signed"])
def test_neighbours_on_the_index_vote_as_on_dense_rows_however_many_tie(values, k):
    draw = np.random.default_rng(0)
    rows = drawn(
        draw,
        850,
        0.5 / np.arange(1, 7),
        VALUES[values],
        1 if values == "equal" else np.pi ** (np.arange(6) / 7),
    )
    train, test, y = rows[:800], rows[800:], draw.integers(4, size=800)
    expected = CosineNeighbours(k).fit(train.toarray(), y).predict_proba(test)
    shares = CosineNeighbours(k).fit(train, y).predict_proba(test.toarray())
    np.testing.assert_allclose(shares, expected, atol=1e-6)
