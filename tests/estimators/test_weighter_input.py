"""Count matrices and labels in every form, sound and unsound."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import termweight as tw
from termweight.schemes.registry import default_registry

CLEAN = np.array([[2, 0], [1, 3]])
COUNTS = np.random.RandomState(0).poisson(0.8, (8, 12))
TWO = np.array([0, 0, 0, 1, 0, 1, 1, 0])
SETS = [{"a"}, {"a", "b"}, set(), {"c"}, {"b"}, {"a", "c"}, {"a"}, set()]
INDICATOR = np.array([[label in each for label in "abc"] for each in SETS])


def csr(data, indices, indptr, dtype=float, index_type=np.int32):
    matrix = sp.csr_array((2, 2))
    matrix.data = np.array(data, dtype)
    matrix.indices, matrix.indptr = np.array(indices, index_type), np.array(indptr, index_type)
    for array in (matrix.data, matrix.indices, matrix.indptr):
        array.setflags(write=False)
    return matrix


FORMS = {
    "stored zero": csr([2, 0, 1, 3], [0, 1, 0, 1], [0, 2, 4]),
    "repeated cell": csr([2, 1, 1, 1, 1], [0, 0, 1, 1, 1], [0, 1, 5], int),
    "scattered repeats": csr([2, 1, 1, 2], [0, 1, 0, 1], [0, 1, 4]),
    "unsorted": csr([2, 3, 1], [0, 1, 0], [0, 1, 3]),
    "int64 indices": csr([2, 1, 3], [0, 0, 1], [0, 1, 3], index_type=np.int64),
    **{
        form: sp.csr_matrix(CLEAN).asformat(form)
        for form in ("csc", "coo", "lil", "dok", "bsr", "dia")
    },
    **{kind: CLEAN.astype(kind) for kind in ("uint8", "float16", "object", ">i4")},
    "lists": CLEAN.tolist(),
    "fortran": np.asfortranarray(CLEAN),
    "frame": pd.DataFrame(CLEAN),
    "nullable frame": pd.DataFrame(CLEAN, dtype="Int64"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_matrix_gives_the_same_clean_csr(form):
    scheme = "log_avg_tf*smooth_idf*midf*rf*igm"
    expected = tw.TermWeighter(scheme).fit_transform(sp.csr_array(CLEAN), [0, 1])
    weights = tw.TermWeighter(scheme).fit_transform(FORMS[form], [0, 1])
    assert (weights.indices.tolist(), weights.indptr.tolist()) == ([0, 0, 1], [0, 1, 3])
    assert weights.indices.dtype == weights.indptr.dtype == np.int32
    assert_array_equal(weights.data, expected.data, strict=True)


def test_the_callers_arrays_are_neither_changed_nor_shared():
    X = sp.csr_array((np.array([2.0, 3, 1]), [0, 1, 0], [0, 1, 3]))
    weights = tw.TermWeighter("tf|none").fit_transform(X)
    for array in (weights.data, weights.indices, weights.indptr):
        array[:] = 0
    assert (X.data.tolist(), X.indices.tolist(), X.indptr.tolist()) == (
        [2, 3, 1],
        [0, 1, 0],
        [0, 1, 3],
    )


@pytest.mark.parametrize(
    ("dtype", "value"), [(bool, 1), (np.int8, 127), (np.uint8, 255), (np.int64, 2**62)]
)
def test_repeated_cells_of_a_narrow_type_do_not_wrap_around(dtype, value):
    repeated = sp.coo_array((np.full(3, value, dtype), ([0, 0, 0], [1, 1, 1])), shape=(2, 2))
    for X in (repeated, csr([value] * 3, [1, 1, 1], [0, 3, 3], dtype)):
        assert tw.TermWeighter("tf|none").fit_transform(X).data.tolist() == [3.0 * value]


def test_float32_stays_float32_or_overflows_with_an_error():
    assert tw.TermWeighter().fit_transform(CLEAN.astype("f4")).dtype == np.float32
    with pytest.raises(ValueError, match="overflow float32"):
        tw.TermWeighter("tf^2|none").fit_transform(np.array([[1e30]], "f4"))


@pytest.mark.parametrize("container", [np.array, sp.csr_array, sp.coo_array])
@pytest.mark.parametrize(
    ("value", "message"),
    [(-1, "Negative"), (np.nan, "NaN"), (np.inf, "infinity"), (1e101, "range"), (1e-101, "range")],
)
def test_a_bad_count_is_refused_with_its_place(container, value, message):
    bad = container(np.array([[1, 0], [0, 0], [2, value]]))
    for call in (tw.TermWeighter().fit, tw.TermWeighter().fit(CLEAN).transform):
        with pytest.raises(ValueError, match=f"{message}.*row 2, column 1"):
            call(bad)


@pytest.mark.parametrize(
    "X",
    [
        csr([1], [2], [0, 1, 1]),
        csr([1], [-1], [0, 1, 1]),
        csr([1], [2**32], [0, 1, 1], index_type=np.int64),
        csr([1], [0], [0, 5, 1]),
        csr([1], [0], [0, 1, 5]),
    ],
)
def test_a_damaged_matrix_is_refused(X):
    with pytest.raises(ValueError, match="damaged"):
        tw.TermWeighter().fit(X)


def test_the_wrong_width_and_no_counts_are_refused():
    with pytest.raises(ValueError, match="3 features"):
        tw.TermWeighter().fit(CLEAN).transform([[1, 2, 3]])
    with pytest.raises(ValueError, match="no count at all"):
        tw.TermWeighter().fit([[0, 0]])


@pytest.mark.parametrize("scale", [1e-100, 1e99])
@pytest.mark.parametrize("scheme", ["tf*idf", "tf^2", "tf^3*rf"])
def test_rows_of_extreme_counts_have_length_one(scale, scheme):
    weights = tw.TermWeighter(scheme).fit_transform(COUNTS * scale, TWO).toarray()
    assert_allclose(np.linalg.norm(weights, axis=1), 1)


def test_an_empty_row_is_zero_and_no_rows_give_none_under_every_factor():
    X = np.vstack([COUNTS[:3], np.zeros(12), COUNTS[4:]])
    for entry in default_registry().entries():
        scheme = "tf|" * (entry.traits.kind == "normaliser") + entry.name
        weighter = tw.TermWeighter(scheme, terms=["ab"] * 12).fit(X, TWO)
        weights = weighter.transform(X)
        assert weights.indptr[3] == weights.indptr[4], scheme
        assert weights.data.all(), scheme
        assert weighter.transform(X[3:4]).nnz == 0, scheme
        assert weighter.transform(X[:0]).shape == (0, 12), scheme


def test_chi_square_of_large_cells():
    present = np.repeat([1, 0, 1, 0], [9000, 1000, 1000, 9000])
    assert tw.scorer("chi2")(present[:, None], np.arange(20000) < 10000).tolist() == [12800]


def test_many_classes_and_terms_fit_in_little_memory():
    terms = np.random.RandomState(0).randint(0, 200_000, 50_000)
    rows = np.arange(50_000) // 10
    X = sp.csr_array((np.ones(50_000), (rows, terms)), shape=(5000, 200_000))
    tracemalloc.start()
    try:
        weights = tw.scorer("chi2_max")(X, np.arange(5000))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200e6
    assert np.count_nonzero(weights) == len(set(terms))


def scores(y):
    return tw.scorer("or_wmean*igm_imp*bdc")(COUNTS, y)


@pytest.mark.parametrize(
    "y",
    [
        TWO + 1,
        1 - 2 * TWO,
        TWO.astype(bool),
        TWO.astype(float),
        TWO.tolist(),
        TWO[:, None],
        np.array(["yes", "no"])[TWO],
        [{label} for label in TWO],
        np.eye(2)[TWO],
        pd.Categorical.from_codes(TWO, ["z", "a", "unused"]),
        pd.Series(TWO, index=range(8, 0, -1), dtype="Int64"),
        pd.DataFrame({"label": TWO}),
    ],
)
def test_every_form_of_labels_gives_the_same_weights(y):
    assert_allclose(scores(y), scores(TWO), rtol=1e-13)


@pytest.mark.parametrize(
    "y",
    [
        [sorted(each) * 2 for each in SETS],
        tuple(map(tuple, SETS)),
        pd.Series(SETS),
        [each | {"everywhere"} for each in SETS],
        INDICATOR,
        np.column_stack([INDICATOR, np.zeros(8), np.ones(8)]),
        sp.csr_array(INDICATOR),
        pd.DataFrame(INDICATOR),
    ],
)
def test_every_form_of_several_labels_gives_the_same_weights(y):
    assert_array_equal(scores(y), scores(SETS))


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a", "b", None, *"aaaaa"], "row 2 is missing"),
        (["a", "b", np.nan, *"aaaaa"], "row 2 is missing"),
        (np.where(np.arange(8) == 2, np.nan, TWO), "row 2 is missing"),
        (pd.Series(["a", "b", None, *"aaaaa"], dtype="string"), "row 2 is missing"),
        (pd.Categorical(["a", "b", None, *"aaaaa"]), "row 2 is missing"),
        ([*SETS[:7], {None}], "row 7 is missing"),
        (TWO[:7], "8 documents but 7 labels"),
        (TWO / 2, "continuous.*row 3"),
        ([*TWO[:7], np.inf], "continuous.*row 7"),
        (["a"] * 8, "1 class"),
        ([set()] * 8, "0 classes"),
        (None, "'bdc' needs labels.*requires y to be passed, but the target y is None"),
        ([*"abababa", 1], "mix of int and str"),
        ("abababab", "not a str"),
        ([*SETS[:7], "a"], "row 7 has 'a'"),
        (INDICATOR.astype(int).tolist(), "ambiguous"),
        (INDICATOR * 2, "only 0 and 1; row 0"),
        (np.zeros((8, 2, 2)), "dimensions"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        scores(y)


def test_an_unsupervised_scheme_ignores_labels():
    assert_array_equal(tw.scorer("idf")(COUNTS, [None]), tw.scorer("idf")(COUNTS))


def test_random_labels_score_by_chance_when_cross_validated():
    random = np.random.RandomState(0)
    X, y = random.poisson(0.02, (300, 3000)), random.permutation(300) % 2
    weighter, model = tw.TermWeighter("tf*chi2_max"), MultinomialNB(alpha=0.01)
    assert cross_val_score(make_pipeline(weighter, model), X, y, cv=3).mean() < 0.6
    assert cross_val_score(model, weighter.fit_transform(X, y), y, cv=3).mean() > 0.6
