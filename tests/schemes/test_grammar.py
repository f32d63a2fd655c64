import pickle

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import termweight as tw


@pytest.mark.parametrize(
    ("string", "canonical"),
    [
        ("idf", "tf*idf"),
        (" RF_Max × LogTF · IDF\n| L2 ", "logtf*idf*rf_max"),
        ("tf*idf(base=e, plus=0)^1", "tf*idf"),
        ("idf()", "tf*idf"),
        ("idf(plus=+1.0, base=2)", "tf*idf(base=2,plus=1)"),
        ("logtf(base=E)", "logtf(base=e)"),
        ("pidf(clip=TRUE)^.5|l1", "tf*pidf(clip=true)^0.5|l1"),
        ("bns_wmean(clip=1e-3)^2", "tf*bns_wmean(clip=0.001)^2"),
        ("tf*tf*idf*idf", "tf*tf*idf*idf"),
        ("binary|pivoted_unique(slope=0.5)", "binary|pivoted_unique(slope=0.5)"),
        ("or_max|max", "tf*or_max|max"),
    ],
)
def test_canonical_form(string, canonical):
    scheme = tw.parse(string)
    assert str(scheme) == canonical
    assert {scheme, tw.parse(canonical), pickle.loads(pickle.dumps(scheme))} == {scheme}


def test_different_schemes_are_unequal():
    strings = ["rf", "rf_max", "rf_sum", "rf^2", "rf|l1", "binary*rf", "trr", "trr(alpha=3)"]
    assert len(set(map(tw.parse, strings))) == len(strings)


def test_a_scheme_is_frozen_and_passes_through():
    scheme = tw.parse("idf")
    assert tw.parse(scheme) is scheme
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        scheme.global_parts = ()


@pytest.mark.parametrize(
    ("string", "suggestion"),
    [
        ("tfidf", "tf*idf"),
        ("TF_IDF", "tf*idf"),
        ("tf-idf", "tf*idf"),
        ("tf.idf", "tf*idf"),
        ("tf idf", "tf*idf"),
        ("bm25", "bm25_tf*bm25_idf"),
        ("igm(lambda=7)", "igm(lam=7)"),
        ("log_tf*rf", "logtf*rf"),
        ("tf*rfmax", "tf*rf_max"),
        ("tf*chi2_maxx", "tf*chi2_max"),
        ("tf*idf_max", "tf*idf"),
    ],
)
def test_a_likely_mistake_gets_a_valid_suggestion(string, suggestion):
    with pytest.raises(tw.SchemeError) as caught:
        tw.parse(string)
    assert f"Did you mean {suggestion!r}?" in str(caught.value)
    tw.parse(suggestion)


@pytest.mark.parametrize(
    ("string", "carets", "message"),
    [
        ("", "^", "the name of a factor"),
        ("tf*", "   ^", "found the end"),
        ("tf**idf", "   ^", "the name of a factor"),
        ("tf*nonsense", "   ^^^^^^^^", "Unknown name"),
        ("tf*l2", "   ^^", "is a normaliser"),
        ("tf|idf", "   ^^^", "is a factor"),
        ("tf|l1|l2", "     ^", "its one normaliser"),
        ("tf|l1^2", "     ^", "no power"),
        ("idf^0", "    ^", "above 0"),
        ("idf^-1", "    ^^", "above 0"),
        ("idf^true", "    ^^^^", "Expected a number"),
        ("idf^1e999", "    ^^^^^", "too large"),
        ("idf(2)", "    ^", "takes base, plus"),
        ("idf(base=2", "          ^", "',' or '\\)'"),
        ("idf(base=2,base=3)", "           ^^^^", "given twice"),
        ("idf(base=nan)", "         ^^^", "Expected a number"),
        ("idf(base=__import__)", "         ^^^^^^^^^^", "Expected a number"),
        ("idf(base=1)", "^^^", "base must be above 1"),
        ("pidf(clip=1)", "          ^", "true or false"),
        ("rf(k=1)", "   ^", "no parameters"),
        ("bns(clip=0.1)_max", "             ^^^^", "suffix joins the name"),
    ],
)
def test_an_error_points_at_the_mistake(string, carets, message):
    with pytest.raises(tw.SchemeError, match=message) as caught:
        tw.parse(string)
    assert str(caught.value).split("\n")[1:] == [f"    {string}", f"    {carets}"]


@pytest.mark.parametrize("thing", [None, 3, b"tf", ["tf"]])
def test_only_strings_are_read(thing):
    with pytest.raises(TypeError, match="must be a string"):
        tw.parse(thing)


def test_a_huge_string_is_refused_unread():
    with pytest.raises(ValueError, match="at most 1000 characters"):
        tw.parse("tf*" * 10**6)


WORDS = ["tf", "idf", "rf", "_max", "bns", "pidf", "l2", "none", "base", "clip", "e", "true"]
PIECES = [*WORDS, ".5", "-1", "1e400", *"2*|^()=,· İ"]
NUMBERS = st.floats(1.001, 1e30).map(repr) | st.just("e")
FACTORS = st.tuples(
    st.sampled_from(["logtf(base={})", "idf(plus={})", "trr_sum(alpha={})", "igm(lam={})", "rf"]),
    st.sampled_from(["", "^{}"]),
    NUMBERS,
).map(lambda each: (each[0] + each[1]).replace("{}", each[2]))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=12))
def test_any_string_gives_a_scheme_or_a_printable_scheme_error(string):
    try:
        scheme = tw.parse(string)
    except tw.SchemeError as error:
        lines = str(error).split("\n")
    else:
        lines = [str(scheme)]
        assert tw.parse(str(scheme)) == scheme
    assert all(line.isprintable() for line in lines)


@settings(max_examples=50)
@given(st.lists(FACTORS, min_size=1, max_size=4))
def test_order_is_immaterial_and_the_canonical_form_reads_back(factors):
    scheme = tw.parse("*".join(factors))
    assert tw.parse("*".join(reversed(factors))) == scheme == tw.parse(str(scheme))


@pytest.mark.parametrize(
    ("printed", "meanings"),
    [
        ("mTF·mIDF", "'missing_idf'.*'midf'"),
        ("TFmIDF", "'missing_idf'.*'midf'"),
        ("logTF · TRR", r"'sublinear_tf\*trr'.*'logtf\*trr'"),
    ],
)
def test_a_papers_name_for_another_formula_names_both(printed, meanings):
    with pytest.raises(tw.SchemeError, match=meanings):
        tw.parse(printed)
    assert str(tw.parse("TF·MIDF")) == "tf*midf"
