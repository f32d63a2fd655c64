"""Pooling, powers, and the engine's blocks and shortcuts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import termweight as tw
from termweight.schemes import global_weights, weighting
from termweight.schemes.scheme import pool
from termweight.statistics import corpus as corpus_module
from termweight.statistics.corpus import CorpusStatistics

RANDOM = np.random.RandomState(0)
COUNTS, LABELS = RANDOM.poisson(0.2, (40, 150)), RANDOM.choice(list("abc"), 40)


@pytest.mark.parametrize(
    ("pooling", "expected"), {"max": 3, "sum": -3, "mean": -1, "wmean": -0.1, "absmax": 7}.items()
)
def test_pooling(pooling, expected):
    scores, sizes = np.array([[3.0], [-7.0], [1.0]]), np.array([[2.5], [2.0], [5.5]])
    assert pool(scores, sizes, pooling) == pytest.approx([expected])


def test_scores_that_cancel_pool_to_exactly_zero():
    assert not tw.scorer("or_sum")(COUNTS, LABELS == "a").any()
    assert pool(np.array([[1e-30], [2e-30]]), np.ones((2, 1)), "max") == 2e-30


def test_a_power_keeps_the_sign_and_follows_pooling():
    pooled = tw.scorer("or_mean")(COUNTS, LABELS)
    assert pooled.min() < 0
    assert_allclose(tw.scorer("or_mean^2")(COUNTS, LABELS), pooled * abs(pooled))


def test_local_and_global_factors_multiply():
    weighter = tw.TermWeighter("tf^2*rel_tf*idf*rf_max^0.5|none").fit(COUNTS, LABELS)
    overall = tw.scorer("idf")(COUNTS) * tw.scorer("rf_max")(COUNTS, LABELS) ** 0.5
    expected = COUNTS**3 / COUNTS.sum(axis=1, keepdims=True) * overall
    assert_allclose(weighter.transform(COUNTS).toarray(), expected)


def test_class_weights_are_those_of_each_class_as_the_positive_one():
    scheme = "rf*chi2^0.5"
    corpus = CorpusStatistics(tw.TermWeighter(scheme).fit(COUNTS, LABELS).statistics_)
    expected = [tw.scorer(scheme, pos_label=label)(COUNTS, LABELS) for label in "abc"]
    table, columns = global_weights.class_weights(tw.parse(scheme).global_parts, corpus)
    assert_array_equal(table[:, columns], expected)


@pytest.mark.parametrize("count", [1, 1023, 1024, 2.5, 1e30])
def test_counts_in_and_beyond_the_table(count):
    weights = tw.TermWeighter("sqrt_tf|none").fit_transform([[4, count]])
    assert weights.data.tolist() == [2, np.sqrt(count)]


@pytest.mark.parametrize("scheme", ["mtf*nb_sum|pivoted_unique", "logtf*entropy*bdc*miusv*iadf"])
def test_block_sizes_change_nothing(monkeypatch, scheme):
    whole = tw.TermWeighter(scheme).fit_transform(COUNTS, LABELS)
    monkeypatch.setattr(weighting, "COUNTS_PER_BLOCK", 50)
    monkeypatch.setattr(global_weights, "TERMS_PER_BLOCK", 20)
    monkeypatch.setattr(corpus_module, "CELLS_PER_BLOCK", 20)
    cut = tw.TermWeighter(scheme).fit_transform(COUNTS, LABELS)
    assert_array_equal(cut.toarray(), whole.toarray())


@pytest.mark.parametrize("scheme", ["tf^4", "tf*tf*tf*tf", "widf^4", "widf^2*widf^2", "tf^3*widf"])
def test_overflow_is_an_error_and_no_warning(scheme):
    with pytest.raises(ValueError, match="overflow"):
        tw.TermWeighter(scheme).fit([[1e-100]]).transform([[1e100]])


@pytest.mark.parametrize("normaliser", ["l1", "l2"])
def test_a_length_that_overflows_is_an_error_and_no_warning(normaliser):
    with pytest.raises(ValueError, match=r"overflow|infinity"):
        tw.TermWeighter(f"tf^3.08|{normaliser}").fit_transform(np.full((1, 9), 1e100))
