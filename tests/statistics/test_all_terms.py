"""Sums, means and extremes over the vocabulary."""

import os
import sys
import threading
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import termweight as tw
from termweight.statistics import corpus as corpus_module
from termweight.statistics.corpus import CorpusStatistics
from termweight.statistics.counts import as_counts
from termweight.statistics.gathering import gather
from termweight.statistics.labels import as_labels
from termweight.statistics.traits import OPTIONAL_STATISTICS, Traits

RANDOM = np.random.RandomState(0)
COUNTS = RANDOM.poisson(0.08, (30, 400))
MEMBERSHIP = RANDOM.rand(30, 3) < 0.4
SEEN = COUNTS[:, COUNTS.any(axis=0)]


@pytest.fixture
def view(monkeypatch):
    """Of one term, in a corpus with unseen terms, equal terms and terms that no class holds."""
    monkeypatch.setattr(corpus_module, "CELLS_PER_BLOCK", 100)
    statistics = gather(as_counts(COUNTS), as_labels(MEMBERSHIP), OPTIONAL_STATISTICS)
    traits = Traits("global", needs_labels=True, reads=OPTIONAL_STATISTICS)
    return tw.Contingency(CorpusStatistics(statistics), traits, np.array([3]))


@pytest.mark.parametrize("how", ["sum", "mean", "min", "max"])
def test_each_reduction_covers_every_seen_term_once(view, how):
    reduce, expected = getattr(view.vocabulary, how), getattr(np, how)
    assert reduce(lambda v: np.sqrt(v.ctf)) == pytest.approx(expected(np.sqrt(SEEN.sum(axis=0))))
    by_class = expected(MEMBERSHIP.T @ SEEN**2 - 1, axis=1, keepdims=True)
    assert_allclose(reduce(lambda v: v.tf_squared_k - 1), by_class)


def test_the_totals_of_a_and_c_keep_their_names(view):
    assert_allclose(view.a_total, (MEMBERSHIP.T @ np.sign(SEEN)).sum(axis=1, keepdims=True))
    assert_allclose(view.a_total + view.c_total, np.count_nonzero(SEEN))


def test_equal_functions_run_once_and_unequal_ones_are_told_apart(view):
    def power(v, exponent):
        return v.df**exponent

    def closure(exponent):
        return lambda v: v.df**exponent

    df = (SEEN > 0).sum(axis=0)
    for make in (closure, lambda e: partial(power, exponent=e), lambda e: lambda v, e=e: v.df**e):
        for exponent in (1, 2, np.array(3.0), np.array(0.5)):
            total = view.vocabulary.sum(make(exponent))
            assert total == pytest.approx((df**exponent).sum())
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(tw.AllTerms, "_reduce", None)
                assert view.vocabulary.sum(make(exponent)) == total


def test_a_reduction_may_use_another(view):
    variance = view.vocabulary.mean(lambda v: (v.df - v.vocabulary.mean(lambda w: w.df)) ** 2)
    assert variance == pytest.approx((SEEN > 0).sum(axis=0).var())


class ShareOfCommonest(tw.CountFactor):
    def weigh(self, c):
        return c.df / c.vocabulary.max(lambda v: v.df)


def test_a_local_factor_reads_the_training_vocabulary(monkeypatch):
    monkeypatch.setattr("termweight.schemes.registry._default", None)
    tw.register("share", ShareOfCommonest)
    weighter = tw.TermWeighter("share|none").fit([[1, 1], [1, 0], [1, 0], [1, 0]])
    assert weighter.transform([[0, 9]]).toarray().tolist() == [[0, 0.25]]


@pytest.mark.parametrize("scheme", ["iadf", "cred", "fisher_max", "fightin_words_max", "nb_max"])
def test_batches_give_the_weights_of_one_fit(scheme):
    labels, weighter = np.arange(30) // 10, tw.TermWeighter(scheme)
    for rows in np.array_split(np.arange(30), 4):
        weighter.partial_fit(COUNTS[rows], labels[rows])
    assert_allclose(weighter.global_weights_, tw.scorer(scheme)(COUNTS, labels), rtol=1e-12)


POWER = 1


class Settings:
    __slots__ = ("own", "seen")
    shared = 1

    @property
    def power(self):
        return self.shared

    def weigh(self, v):
        return v.df**self.own


@pytest.mark.parametrize(
    "source", ["global", "module", "attribute", "method", "property", "set", "environment", "lock"]
)
def test_a_function_runs_again_when_what_it_reads_has_changed(view, monkeypatch, source):
    settings, module, lock = Settings(), sys.modules[__name__], threading.Lock()
    settings.seen = set()
    formula = {
        "global": lambda v: v.df**POWER,
        "module": lambda v: v.df**module.POWER,
        "attribute": lambda v: v.df**settings.own,
        "method": settings.weigh,
        "property": lambda v: v.df ** Settings().power,
        "set": lambda v: v.df ** len(settings.seen),
        "environment": lambda v: v.df ** int(os.environ["POWER"]),
        "lock": lambda v: v.df ** (1 + lock.locked()),
    }[source]
    changes = {
        "global": lambda power: monkeypatch.setattr(module, "POWER", power),
        "module": lambda power: monkeypatch.setattr(module, "POWER", power),
        "property": lambda power: monkeypatch.setattr(Settings, "shared", power),
        "set": settings.seen.add,
        "environment": lambda power: monkeypatch.setenv("POWER", str(power)),
        "lock": lambda power: power == 2 and lock.acquire(),
    }
    for power in (1, 2):
        changes.get(source, partial(setattr, settings, "own"))(power)
        assert view.vocabulary.sum(formula) == ((SEEN > 0).sum(axis=0) ** power).sum()
        if source != "lock":
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(tw.AllTerms, "_reduce", None)
                view.vocabulary.sum(formula)
