"""A factor that reads across its block is refused, though nobody ran the conformance checks."""

import numpy as np
import pytest
from installing import plugin_source
from numpy.testing import assert_allclose

import termweight as tw

SMALL = [[1, 1, 1, 0], [1, 1, 0, 1], [0, 0, 0, 1]], ["a", "a", "b"]
# Every row and every term is alike, so this data can show no dependence but by merging.
UNIFORM = np.ones((4, 3)), [0, 0, 1, 1]
RANDOM = np.random.RandomState(0)
LARGE = RANDOM.poisson(RANDOM.gamma(0.3, 1, 400), (300, 400)), RANDOM.randint(4, size=300)
LOCAL, TERM, NORM = tw.CountFactor, tw.TermFactor, tw.RowNormaliser
PER_CLASS, ALL_CLASS = tw.PerClassFactor, tw.AllClassFactor


def scheme_with(base, formula, **traits):
    method = {LOCAL: "weigh", NORM: "divisor"}.get(base, "score")
    registry = tw.Registry()
    for name in ("tf", "l2", "none"):
        registry.register(name, tw.factors()[name])
    registry.register("mine", type("Mine", (base,), {method: staticmethod(formula), **traits}))
    return tw.parse("tf|mine" if base is NORM else "mine|none", registry)


DEPENDENT = {
    "class total": (PER_CLASS, lambda t: t.a / t.a.sum(axis=1, keepdims=True)),
    "grand total": (ALL_CLASS, lambda t: t.a.sum(axis=0) / t.a.sum()),
    "only for two classes": (PER_CLASS, lambda t: t.a / (t.a.max() if t.K == 2 else 1)),
    "largest": (TERM, lambda t: t.df / t.df.max()),
    "above the median": (TERM, lambda t: 1.0 + (t.df > np.median(t.df))),
    "winsorised": (TERM, lambda t: np.minimum(t.df, np.percentile(t.df, 99))),
    "rank": (TERM, lambda t: 1.0 + t.df.argsort().argsort()),
    "size of block": (TERM, lambda t: t.df / len(t.df)),
    "spread": (TERM, lambda t: t.df / (1 + t.df.std())),
    "z-score": (PER_CLASS, lambda t: (t.a - t.a.mean()) / (1 + t.a.std())),
    "clipped counts": (LOCAL, lambda c: np.minimum(c.tf, np.percentile(c.tf, 95))),
    "commonest term": (LOCAL, lambda c: c.tf * c.df / c.df.max()),
    "largest count": (LOCAL, lambda c: c.tf / c.tf.max()),
    "mean length": (LOCAL, lambda c: c.tf * c.rows.dl.mean() / c.dl),
    "mean row": (NORM, lambda r: r.u / r.u.mean()),
    "largest weight": (NORM, lambda r: np.full(len(r.u), r.weights.max())),
}


@pytest.mark.parametrize("data", [SMALL, UNIFORM, LARGE], ids=["small", "uniform", "large"])
@pytest.mark.parametrize("name", DEPENDENT)
def test_it_is_refused_every_time_with_the_way_to_write_it(name, data):
    scheme = scheme_with(*DEPENDENT[name])
    for _ in range(2):
        with pytest.raises(tw.FactorError, match=r"'mine'.* depends on the other .* write `"):
            tw.TermWeighter(scheme).fit_transform(*data)


def test_a_tabulated_factor_may_not_read_its_own_row_either():
    scheme = scheme_with(LOCAL, lambda c: c.tf / c.tf.max(), tf_only=True)
    with pytest.raises(tw.FactorError, match="tf_only"):
        tw.TermWeighter(scheme).fit_transform([[1, 2]])


def test_a_dependence_that_only_large_data_shows_is_found_there():
    scheme = scheme_with(TERM, lambda t: t.df / max(50, t.df.max()))
    tw.TermWeighter(scheme).fit(*SMALL)
    with pytest.raises(tw.FactorError, match="depends on the other terms"):
        tw.TermWeighter(scheme).fit(*LARGE)


def test_an_installed_factor_is_refused_by_the_classifier_too(install):
    install("shares", plugin_source("share", "t.a / t.a.sum(1, keepdims=True)", "PerClassFactor"))
    with pytest.raises(tw.FactorError, match=r"t\.vocabulary\.sum"):
        tw.TermClassifier("tf*share").fit(["red apple", "red pear", "blue sky"], [0, 0, 1])


def test_the_advised_form_gives_the_right_weights():
    scheme = scheme_with(PER_CLASS, lambda t: t.a / t.vocabulary.sum(lambda v: v.a))
    assert_allclose(tw.TermWeighter(scheme).fit(*SMALL).global_weights_, [1 / 3, 1 / 3, 1 / 6, 1])


def four_classes_only(t):
    return np.array([1.0, 2, 3, 4]) @ t.a


@pytest.mark.parametrize(
    ("base", "formula"),
    [
        (ALL_CLASS, four_classes_only),
        (ALL_CLASS, lambda t: np.log1p(t.a.astype(np.float32)).sum(axis=0)),
        (TERM, lambda t: t.df.squeeze()),
        (LOCAL, lambda c: np.exp(c.tf**1.5)),
        (LOCAL, lambda c: c.tf / c.spread(c.rows.max(c.tf))),
    ],
)
def test_a_sound_factor_is_not_refused(base, formula):
    assert tw.TermWeighter(scheme_with(base, formula)).fit_transform(*LARGE).nnz
