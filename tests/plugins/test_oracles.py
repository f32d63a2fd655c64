"""Other libraries' results. The equalities that the manual claims are read from its tables."""

import itertools
from pathlib import Path

import bm25s
import numpy as np
import pytest
from manual import code_in_table
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import f_classif
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import Binarizer, Normalizer

import termweight as tw

RANDOM = np.random.RandomState(0)
LABELS = np.repeat([0, 1, 2], [26, 20, 14])
COUNTS = RANDOM.poisson(RANDOM.uniform(0.4, 1.6, (3, 12))[LABELS]) * RANDOM.randint(1, 3, (60, 12))
TERMS = ["x" * length for length in range(1, 13)]
TEXTS = [np.repeat(TERMS, row).tolist() for row in COUNTS]
POSITIVE, PRESENT = LABELS == 1, (COUNTS > 0).T
TABLES = [stats.contingency.crosstab(POSITIVE, present).count for present in PRESENT]


def weights(scheme):
    return tw.TermWeighter(scheme, terms=TERMS).fit(COUNTS).transform(COUNTS).toarray()


def scores(factor):
    return tw.scorer(factor, pos_label=1)(COUNTS, LABELS)


@pytest.mark.parametrize(("call", "scheme"), code_in_table("schemes.md", "scikit-learn"))
def test_scikit_learn_transformers(call, scheme):
    known = {each.__name__: each for each in (TfidfTransformer, Normalizer, Binarizer)}
    expected = eval(call, known).fit_transform(COUNTS.astype(float))
    expected = expected if isinstance(expected, np.ndarray) else expected.toarray()
    assert_allclose(weights(scheme), expected, rtol=1e-12)


def test_information_gain_and_gain_ratio():
    nats = np.array([mutual_info_score(POSITIVE, present) for present in PRESENT])
    assert_allclose(scores("ig"), nats / np.log(2), atol=1e-14)
    assert_allclose(scores("gr"), nats / mutual_info_score(POSITIVE, POSITIVE), atol=1e-14)


def test_naive_bayes_ratio():
    outside, inside = MultinomialNB(alpha=0.5).fit(COUNTS > 0, POSITIVE).feature_log_prob_
    assert_allclose(scores("nb(alpha=0.5)"), inside - outside, atol=1e-14)


def test_chi_square():
    expected = [stats.chi2_contingency(table, correction=False).statistic for table in TABLES]
    assert_allclose(scores("chi2"), expected, atol=1e-12)


def test_correlation_coefficient():
    phi = np.array([stats.pearsonr(POSITIVE * 1.0, each * 1.0).statistic for each in PRESENT])
    assert_allclose(scores("cc"), np.sqrt(len(COUNTS)) * phi, atol=1e-12)


def test_odds_ratio():
    full = [j for j, table in enumerate(TABLES) if table.all()]
    odds = [stats.contingency.odds_ratio(TABLES[j], kind="sample").statistic for j in full]
    assert len(full) > 8
    assert_allclose(scores("or")[full], np.log(odds), atol=1e-12)


def test_information_weight():
    tokens = np.array([COUNTS[np.equal(LABELS, k)].sum(axis=0) for k in range(3)])
    expected = [stats.entropy(column, tokens.sum(axis=1), base=2) for column in tokens.T]
    assert_allclose(tw.scorer("kl")(COUNTS, LABELS), expected, atol=1e-14)


@pytest.fixture(scope="module")
def gensim():
    with np.load(Path(__file__).with_name("gensim") / "weights.npz") as recorded:
        return dict(recorded)


def assert_as_gensim(gensim, scheme, name):
    ours = tw.TermWeighter(scheme, terms=gensim["terms"].tolist()).fit_transform(gensim["counts"])
    assert_allclose(ours.toarray(), gensim[name], atol=1e-12, err_msg=name)


def test_every_smart_code_of_gensim(gensim):
    letters = code_in_table("schemes.md", "gensim's SMART codes")
    local, overall, norm = letters[:6], letters[6:10], letters[10:]
    assert len(norm) == 4
    for parts in itertools.product(local, overall, norm):
        code = "".join(part[0] for part in parts)
        if code.endswith("pu"):  # the exception that the manual states
            continue
        scheme = "".join(part[1] for part in parts if len(part) > 1)
        assert_as_gensim(gensim, scheme, code)


@pytest.mark.parametrize(("call", "scheme"), code_in_table("schemes.md", "gensim's models"))
def test_gensim_models(gensim, call, scheme):
    assert_as_gensim(gensim, scheme, call)


@pytest.mark.parametrize(("method", "scheme"), code_in_table("schemes.md", "BM25 variants"))
def test_bm25s(method, scheme):
    delta = 1 if method == "bm25+" else 0.5
    index = bm25s.BM25(method=method, k1=1.2, b=0.75, delta=delta, dtype="float64")
    index.index(TEXTS, show_progress=False)
    expected = np.transpose([index.get_scores([term]) for term in TERMS]) * (COUNTS > 0)
    assert_allclose(weights(scheme), expected * (2.2 if method == "lucene" else 1), rtol=1e-6)


@pytest.mark.parametrize(
    "scheme", [row[-1] for row in code_in_table("schemes.md", "The papers' schemes as strings")]
)
def test_the_papers_schemes_run(scheme):
    assert tw.TermWeighter(scheme, terms=TERMS).fit(COUNTS, LABELS).transform(COUNTS).nnz


def test_the_fisher_score_is_scikit_learns_f_over_its_degrees_of_freedom():
    counts, labels = np.random.RandomState(0).poisson(2, (30, 8)), np.arange(30) % 3
    f, _ = f_classif(counts, labels == 1)
    assert_allclose(tw.scorer("fisher", pos_label=1)(counts, labels), f / 28)
