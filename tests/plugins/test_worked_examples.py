"""One example for each name, worked with the numbers in place.

The term is "tiger", the document is the first, and the positive class is "x":

    a = 5, b = 2, c = 3, d = 7      N = 17, df = 8, ctf = 12, T = 43, K = 3, kf = 2
    n_k = 7, 6, 4    a_k = 5, 3, 0    F_k = 8, 4, 0    T_k = 21, 10, 12    m_k = 3, 2, 0
    tf = 3, dl = 10, u = 3, maxtf = 5
"""

from math import e, log, log2, log10, pi, sqrt

import numpy as np
import pytest

import termweight as tw
from termweight.schemes.registry import default_registry

COLUMNS = {
    "tiger": [3, 2, 1, 1, 1, 0, 0, 2, 1, 1, 0, 0, 0, 0, 0, 0, 0],
    "of": [5, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1],
    "zoo": [2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2],
}
COUNTS, LABELS = np.array(list(COLUMNS.values())).T, list("xxxxxxxyyyyyyzzzz")


def bits(*parts):
    """The entropy of the distribution in proportion to these."""
    return -sum(part / sum(parts) * log2(part / sum(parts)) for part in parts)


B = 0.25 + 0.75 * 10 / (43 / 17)
IG = (
    5 * log2(5 * 17 / (7 * 8))
    + 2 * log2(2 * 17 / (7 * 9))
    + 3 * log2(3 * 17 / (10 * 8))
    + 7 * log2(7 * 17 / (10 * 9))
) / 17
# At the confidence of z = 0.5244005, which is 70% on one side, Student's t is 0.5533809
# for the class's 6 degrees of freedom, and 0.5434802 for the rest's 9.
T6, T9 = 0.5533809, 0.5434802
P_IN, P_OUT = (5 + T6**2 / 2) / (7 + T6**2), (3 + T9**2 / 2) / (10 + T9**2)
LO = P_IN - T6 * sqrt(P_IN * (1 - P_IN) / (7 + T6**2))
HI = P_OUT + T9 * sqrt(P_OUT * (1 - P_OUT) / (10 + T9**2))
X = 3 * log2(1 + 43 / 17 / 10)
# F_k is 11, 6, 4 for "of" and 2, 0, 8 for "zoo".
M = (80 / 12 + 173 / 21 + 68 / 10) / 43

WEIGHTS = {
    "tf": 3,
    "binary": 1,
    "rel_tf": 3 / 10,
    "ntf": 3 / 5,
    "aug_tf": 0.8,
    "sqrt_tf": sqrt(3),
    "logtf": 2,
    "sublinear_tf": 1 + log(3),
    "double_log_tf": 1 + log2(1 + log2(3)),
    "log_avg_tf": (1 + log2(3)) / (1 + log2(10 / 3)),
    "sw_tf": 4 / 13,
    "mtf": 3 * log(sqrt(43) / 12) / log((9 + 25 + 4) * 9 / sqrt(43)),
    "bm25_tf": 2.2 * 3 / (3 + 1.2 * B),
    "bm25l_tf": 2.2 * (3 / B + 0.5) / (1.2 + 3 / B + 0.5),
    "bm25plus_tf": 2.2 * 3 / (3 + 1.2 * B) + 1,
    "dph": 0.7**2 / 4 * (3 * log2(0.3 * 43 / 12) + log2(2 * pi * 3 * 0.7) / 2),
    "pl2": (X * log2(X * 17 / 12) + (12 / 17 - X) * log2(e) + log2(2 * pi * X) / 2) / (X + 1),
    "dirichlet": log2(1 + 3 * 43 / (2500 * 12)) + log2(2500 / 2510),
}
SCORES = {
    "idf": log(17 / 8),
    "smooth_idf": log(2) + 1,
    "shifted_idf": log(18 / 8),
    "pidf": log(9 / 8),
    "widf": 1 / 12,
    "midf": 8 / 12,
    "missing_idf": log(17 * 10),
    "bm25_idf": log(1 + 9.5 / 8.5),
    "entropy": 1 - bits(3, 2, 2, 1, 1, 1, 1, 1) / log2(18),
    "wordlen": log(5) ** 3,
    "chi2": 17 * 29**2 / (7 * 10 * 8 * 9),
    "cc": sqrt(17) * 29 / sqrt(7 * 10 * 8 * 9),
    "ig": IG,
    "gr": IG / bits(7, 10),
    "or": log(35 / 6),
    "bns": 0.5659488219 + 0.5244005127,  # Φ⁻¹(5/7) and −Φ⁻¹(3/10)
    "rf": log2(11 / 3),
    "mi": log(85 / 56),
    "delta_idf": log2(50 / 21),
    "icf_based": log2(4.5),
    "idfec": log(10 / 3),
    "idfec_based": log(7),
    "sw": log(11 / 6),
    "trr": log2(2 + 50 / 21),
    "prob": log(31 / 6),
    "nb": log((6 / (6 + 8 + 2)) / (4 / (4 + 11 + 5))),
    "gss": 29 / 289,
    "qf": log2(6),
    "conf(z=0.5244005)": log2(2 * LO / (LO + HI)) ** 2,
    "iadf": log(18 / (1 + (8 - 10) ** 2 / 3)),
    "cred": 0.5 + (80 + M) / 145,
    "fightin_words": (log(8.01 / 13.02) - log(4.01 / 18.02)) / sqrt(1 / 8.01 + 1 / 4.01),
    "ctfidf": 8 / 21 * log(1 + 43 / 36),
    "fisher": (7 * (8 / 7 - 12 / 17) ** 2 + 10 * (0.4 - 12 / 17) ** 2) / (16 - 64 / 7 + 6 - 1.6),
    "signed_ig": IG,
    "eccd": (5 / 7 - 3 / 10) * (1 - bits(8, 4) / log2(3)),
    "vrf": log(6) / log(4),
    "idfc_rf": log2(2 + 5 / 5 * 3),
    "icf(plus=1)": log(1.5) + 1,
    "igm": 1 + 7 * 5 / 11,
    "igm_imp": 1 + 7 * 5 / (11 + log10(7 / 5)),
    "mono": 1 + 7 * 5 / 7 * 7 / 10,
    "icf": log(1.5),
    "smooth_icf": log2(2.5),
    "icsdf": 1 + log(3 / (5 / 7 + 3 / 6)),
    "ite": 0.5 + 0.5 * (log2(3) - bits(6 / 7, 4 / 6, 1 / 4)),
    "dc": 1 - bits(8, 4) / log2(3),
    "bdc": 1 - bits(8 / 21, 4 / 10) / log2(3),
    "kl": 2 / 3 * log2((2 / 3) / (21 / 43)) + 1 / 3 * log2((1 / 3) / (10 / 43)),
    "dfs": (5 / 8) / (1 + 2 / 7 + 3 / 10) + (3 / 8) / (1 + 3 / 6 + 5 / 11),
    "class_idf": log(1 + 43 / 36),
    "miusv": 3 * log(85 / 56) / ((5 - 5 / 8) ** 2 / 16 + 0.1),
}
DIVISORS = {
    "l2": sqrt(38),
    "l1": 10,
    "max": 5,
    "none": 1,
    "pivoted_unique": 0.75 * 30 / 17 + 0.25 * 3,
    "pivoted_chars": 0.75 * (12 * 6 + 21 * 3 + 10 * 4) / 17 + 0.25 * (3 * 6 + 5 * 3 + 2 * 4),
}


def weight(scheme):
    pos_label = "x" if tw.parse(scheme).stays_per_class else None
    weighter = tw.TermWeighter(scheme, terms=list(COLUMNS), pos_label=pos_label)
    return weighter.fit(COUNTS, LABELS).transform(COUNTS)[0, 0]


@pytest.mark.parametrize("name", WEIGHTS)
def test_local_factor(name):
    assert weight(f"{name}|none") == pytest.approx(WEIGHTS[name], rel=1e-9)


@pytest.mark.parametrize("name", SCORES)
def test_global_factor(name):
    assert weight(f"binary*{name}|none") == pytest.approx(
        SCORES[name], rel=1e-6 if "conf" in name else 1e-9
    )


@pytest.mark.parametrize("name", DIVISORS)
def test_normaliser(name):
    assert 3 / weight(f"tf|{name}") == pytest.approx(DIVISORS[name], rel=1e-9)


def test_every_built_in_name_has_an_example():
    worked = {name.partition("(")[0] for name in [*WEIGHTS, *SCORES, *DIVISORS]}
    assert worked == {e.name for e in default_registry().entries() if e.package == "termweight"}
