"""What the generated checks leave out: other parameters than the defaults, and exact zeros."""

import itertools

import numpy as np
import pytest

import termweight as tw
from termweight.schemes.registry import default_registry

ENTRIES = [entry for entry in default_registry().entries() if entry.package == "termweight"]
PARAMETERS = [
    (entry, key)
    for entry in ENTRIES
    for key, default in entry.defaults.items()
    if not isinstance(default, bool)
]
CANDIDATES = [0, 1e-300, 1e-50, 0.5, 1, 1 + 1e-15, 100, 1e50, 1e300]
EXTREME = np.array([[1e100, 1e-100, 1], [1e-100, 0, 1e-100], [0, 0, 1e100], [0, 0, 2]])


def scheme_of(entry, **parameters):
    given = ",".join(f"{key}={value}" for key, value in parameters.items())
    return tw.parse(f"{'tf|' * (entry.traits.kind == 'normaliser')}{entry.name}({given})")


def is_accepted(entry, key, value):
    try:
        scheme_of(entry, **{key: value})
    except tw.SchemeError:
        return False
    return True


@pytest.mark.parametrize(("entry", "key"), PARAMETERS, ids=lambda x: getattr(x, "name", x))
def test_a_negative_parameter_is_refused_by_name(entry, key):
    with pytest.raises(tw.SchemeError, match=f"{entry.name}.*{key} must be"):
        scheme_of(entry, **{key: -1})


@pytest.mark.parametrize(
    "scheme", ["idf(base=1)", "logtf(base=0.5)", "bm25_tf(b=1.1)", "bns(clip=0)", "nb(alpha=0)"]
)
def test_a_parameter_that_breaks_the_formula_is_refused(scheme):
    with pytest.raises(tw.SchemeError, match="Bad parameters"):
        tw.parse(scheme)


@pytest.mark.parametrize("entry", [e for e in ENTRIES if e.defaults], ids=lambda e: e.name)
def test_the_most_extreme_parameters_accepted_give_finite_weights(entry):
    keys = [key for owner, key in PARAMETERS if owner is entry]
    accepted = [[value for value in CANDIDATES if is_accepted(entry, key, value)] for key in keys]
    for values in itertools.product(*[(each[0], each[-1]) for each in accepted]):
        scheme = scheme_of(entry, **dict(zip(keys, values, strict=True)))
        for counts in (EXTREME, (EXTREME > 0) * 1e-100):
            weighter = tw.TermWeighter(scheme, terms=["a", "ab", "x" * 999]).fit(
                counts, [0, 0, 1, 1]
            )
            weights = weighter.transform(EXTREME).data
            assert np.isfinite(weights).all()
            assert entry.traits.signed or (weights > 0).all()


@pytest.mark.parametrize("n_classes", [2, 3, 7, 11])
@pytest.mark.parametrize(
    "name",
    [
        "chi2",
        "cc",
        "ig",
        "gr",
        "bns",
        "mi",
        "delta_idf",
        "gss",
        "dc",
        "bdc",
        "kl",
        "ite(b0=0)",
        "fisher",
        "signed_ig",
        "eccd",
    ],
)
def test_a_term_spread_evenly_scores_exactly_zero(name, n_classes):
    counts = np.tile([[0.1, 0.3], [0.7, 0], [0, 0]], (n_classes, 1))
    assert not tw.scorer(name)(counts, np.repeat(range(n_classes), 3)).any()
