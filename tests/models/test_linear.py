"""The scoring kernel, against a product of matrices."""

import numpy as np
import pytest
import scipy.sparse as sp
from corpora import labelled_texts

import termweight as tw
from termweight.models.classifier import state
from termweight.models.linear.class_weighting import ClassWeighting
from termweight.models.linear.scoring import LinearModels
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.counts import as_counts
from termweight.statistics.gathering import gather
from termweight.statistics.sparse import SparseRows


def scores_and_oracle(scheme, counts, n_models=3, dtype=np.int8):
    draw, n_terms = np.random.default_rng(0), counts.shape[1]
    is_kept = draw.random((n_terms, n_models)) < draw.random((n_terms, 1)) ** 4
    cells = sp.csr_array((draw.integers(-127, 128, is_kept.shape) * is_kept).astype(dtype))
    scales, intercepts, model_offsets = draw.random((3, n_models))
    coefficients = SparseRows(cells.indptr, cells.indices, cells.data, n_models)
    models = LinearModels(coefficients, scales, intercepts, draw.random(n_terms), model_offsets)
    rows = as_counts(counts)
    corpus = CorpusStatistics(gather(rows, reads=["tokens"]))
    weighting = ClassWeighting.fit(tw.parse(scheme), corpus, None, 1)
    together = models.scores(weighting, rows, 1)
    alone = [models.scores(weighting, rows.rows(i, i + 1), 1)[0] for i in range(len(rows))]
    assert np.array_equal(alone, together)
    weights = tw.TermWeighter(scheme).fit_transform(counts)
    return together, weights @ models.of_terms(np.arange(n_terms)) + intercepts


def some_counts(largest=1):
    counts = np.random.default_rng(1).poisson(0.3, (12, 200)).astype(np.int32)
    counts[[0, 5, 11]], counts[3, 7] = 0, largest
    return counts


@pytest.mark.parametrize("n_models", [1, 16, 17, 300])
@pytest.mark.parametrize("dtype", [np.int8, np.float64])
def test_dense_and_sparse_rows(n_models, dtype):
    np.testing.assert_allclose(*scores_and_oracle("logtf*idf", some_counts(), n_models, dtype))


@pytest.mark.parametrize(
    "scheme", ["tf", "binary|none", "tf|l1", "bm25_tf*idf", "tf*smooth_idf^450"]
)
@pytest.mark.parametrize("largest", [1, 5000])
def test_any_weighting_and_any_count(scheme, largest):
    np.testing.assert_allclose(*scores_and_oracle(scheme, some_counts(largest)))


def test_chunks_of_documents_change_no_score(monkeypatch):
    texts, labels = labelled_texts()
    model = tw.TermClassifier(["tf", "binary*nb|none"], n_jobs=2).fit(texts, labels)
    whole = model.decision_function(texts)
    monkeypatch.setattr(state, "_SMALLEST_CHUNK", 10)
    monkeypatch.setattr(state, "_LARGEST_CHUNK", 200)
    assert np.array_equal(model.decision_function(texts), whole)
