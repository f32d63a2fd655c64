from functools import partial
from itertools import product

import numpy as np
import pytest
import scipy.sparse as sp
from corpora import labelled_texts
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score

import termweight as tw
from termweight.evaluation import significance
from termweight.reports.scores import ConfusionCounts, one_hot, wilson


def test_wilson_gives_the_word_length_papers_interval():
    assert wilson(66, 400, 0.9) == pytest.approx((0.1367, 0.1978), abs=5e-5)


def test_the_corrected_t_is_the_paired_t_shrunk_by_the_overlap():
    comparison = tw.compare(*labelled_texts(), ["tf", "binary"], "centroid", cv=4)
    own, base = (comparison.result(each).fold_scores["accuracy"] for each in ("tf", "tf*idf"))
    t = stats.ttest_rel(own, base).statistic / np.sqrt(1 + 4 / 3)
    result = comparison.result("tf")
    margin = abs(result.difference / t) * 3.182446
    assert result.p_value == pytest.approx(2 * stats.t.sf(abs(t), 3))
    assert result.difference_interval == pytest.approx(result.difference + margin * np.r_[-1, 1])
    pair = result, comparison.result("binary")
    assert [each.p_holm for each in pair] == significance.holm([each.p_value for each in pair])


@pytest.mark.parametrize(("difference", "p_value"), [(0.0, 1.0), (0.1, 0.0625)])
def test_folds_that_agree_exactly_prove_no_more_than_their_signs(difference, p_value):
    baseline = np.array([0.1, 0.3, 0.5, 0.7, 0.8])
    contrast = significance.corrected_t_test(baseline + difference - baseline, 0.25, 0.95)
    assert contrast.p_value == p_value


def test_mcnemar_counts_only_the_documents_that_differ():
    right = np.repeat([True, False, True, False], [9, 1, 80, 10])
    baseline = np.repeat([False, True, True, False], [9, 1, 80, 10])
    interval, p_value = significance.mcnemar(right, baseline, 0.95)
    assert p_value == pytest.approx(2 * 11 / 1024)
    assert interval == pytest.approx((0.01655, 0.14032), abs=1e-4)
    assert significance.mcnemar(right, right, 0.95).p_value == 1


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_randomisation_agrees_with_trying_every_swap(average):
    truth = np.arange(30) % 3
    one, other = truth.copy(), truth.copy()
    one[:1], other[1:7] = 1, (truth[1:7] + 1) % 3

    def gap(swapped):
        swapped = np.pad(swapped, (0, 23))
        first, second = np.where(swapped, other, one), np.where(swapped, one, other)
        return f1_score(truth, first, average=average) - f1_score(truth, second, average=average)

    gaps = np.abs([gap(swapped) for swapped in product([0, 1], repeat=7)])
    true, *predicted = (sp.csr_array(np.eye(3, dtype=bool)[y]) for y in (truth, one, other))
    marks, baseline = (ConfusionCounts(true, each, False) for each in predicted)
    arguments = marks.cells, baseline.cells, partial(marks.of_totals, f"{average}_f1"), 0.95
    contrast = significance.paired_resampling(*arguments)
    assert contrast.p_value == pytest.approx(np.mean(gaps >= gaps[0] - 1e-12), abs=0.015)
    assert contrast.interval == pytest.approx((gaps[0] - 0.16, gaps[0] + 0.16), abs=0.04)
    assert significance.paired_resampling(*arguments) == contrast


def test_holm_on_a_worked_example():
    assert significance.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@given(st.lists(st.floats(0, 1), max_size=8))
def test_holm_lies_between_no_correction_and_bonferronis(p_values):
    for p_value, adjusted in zip(p_values, significance.holm(p_values), strict=True):
        assert p_value <= adjusted <= min(1, len(p_values) * p_value)


def test_friedman_on_corpora_that_all_agree():
    places = significance.rank_schemes(np.array([[0.9] * 4, [0.8] * 4, [0.7] * 4]))
    assert places[:, 0].tolist() == [1, 2, 3]
    assert significance.friedman(places) == pytest.approx((8, np.exp(-4)))
    assert significance.friedman(places[:2]) is None
    assert significance.friedman(significance.rank_schemes(np.ones((3, 4)))) == (0, 1)


def confusions(truth, predicted):
    return ConfusionCounts(one_hot(truth, 2), one_hot(predicted, 2), False)


@pytest.mark.parametrize(("gained", "lost"), [(150, 50), (75, 30), (16, 0), (30, 25)])
def test_randomisation_resolves_small_p_values_and_never_overstates_them(gained, lost):
    truth, rows = np.arange(400) % 2, np.arange(400)
    own = confusions(truth, truth ^ (rows < lost))
    other = confusions(truth, truth ^ (rows >= 400 - gained))
    score = partial(own.of_totals, "micro_f1")
    p_value = significance.paired_resampling(own.cells, other.cells, score, 0.95).p_value
    exact = stats.binomtest(gained, gained + lost).pvalue
    assert 0.95 * exact <= p_value <= 40 * exact


# The mean ranks in Table 6 of Demšar (2006): C4.5, +m, +cf and +m+cf on 14 data sets.
DEMSAR_MEAN_RANKS = np.array([3.143, 2.000, 2.893, 1.964])


def test_nemenyi_on_demsars_example():
    assert significance.critical_difference(4, 14, 0.95) == pytest.approx(1.25, abs=0.005)
    assert significance.critical_difference(4, 14, 0.9) == pytest.approx(1.12, abs=0.005)
    p_values = np.array(significance.nemenyi(np.repeat(DEMSAR_MEAN_RANKS[:, None], 14, axis=1)))
    # No pair differs at 0.05. At 0.10, C4.5 is worse than +m and than +m+cf.
    assert p_values.min() > 0.05
    assert (p_values < 0.1).tolist() == [True, False, True, False, False, False]


def test_wilcoxon_is_exact_and_corrected_for_the_pairs():
    scores = np.array([np.arange(1, 9), np.zeros(8), np.zeros(8)]) / 10
    assert significance.wilcoxon_holm(scores) == pytest.approx([3 * 2 / 256, 3 * 2 / 256, 1])
