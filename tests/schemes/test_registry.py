import pickle
import sys

import numpy as np
import pytest
from installing import plugin_source

import termweight as tw
from termweight.schemes import registry

COUNTS, LABELS = [[2, 0, 1], [1, 0, 1], [0, 3, 1]], [0, 0, 1]
HOOK = "import termweight as tw\n@tw.hookimpl\ndef "


class DocumentFrequency(tw.TermFactor):
    def score(self, t):
        return t.df


class Doubled(tw.TermFactor):
    def score(self, t):
        return 2 * t.df


@pytest.fixture
def fresh(monkeypatch):
    monkeypatch.setattr(registry, "_default", None)


def test_an_installed_factor_gets_pooling_and_powers(install):
    install("outsider", plugin_source("hits", "t.a", "PerClassFactor"))
    assert tw.scorer("hits_sum^2")(COUNTS, LABELS).tolist() == [4, 1, 9]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import no_such_module", "no_such_module"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def termweight_factors(): return {}", "marked with @tw.hookimpl"),
        (HOOK + "termweight_factor(): return {}", "unknown hook"),
        (HOOK + "termweight_factors(extra): return {}", "extra"),
        (HOOK + "termweight_factors(): return 1 / 0", "ZeroDivisionError"),
        (HOOK + "termweight_factors(): return ['x']", "a dict of names"),
        (HOOK + "termweight_factors(): return {'x': dict}", "exactly one of"),
        (plugin_source("Not-A-Name"), "can't name a factor"),
        (plugin_source("absent").replace("Factor}", "Factor, 'y': 1}"), "as a class"),
    ],
)
def test_a_broken_plugin_leaves_the_rest_working_and_is_named(install, source, reason):
    install("broken-plugin", source)
    assert str(tw.parse("rf")) == "tf*rf"
    with pytest.raises(tw.SchemeError, match=f"(?s)of broken-plugin failed to load.*{reason}"):
        tw.parse("absent")


def test_a_plugin_whose_entry_point_names_its_factor_is_imported_on_first_use(install):
    install("patient", plugin_source("late"), "factor.late")
    tw.parse("tf*idf")
    assert "patient" not in sys.modules
    with pytest.raises(tw.SchemeError, match="can't take the name 'late'"):
        tw.register("late", Doubled)
    assert str(tw.parse("late")) == "tf*late"


def test_entry_points_must_name_the_factors_that_the_module_provides(install):
    install("muddled", plugin_source("one"), "factor.other")
    with pytest.raises(tw.SchemeError, match=r"other of muddled.*provides \['one'\]"):
        tw.parse("one")


@pytest.mark.parametrize("point", ["plugin", "factor.{}"])
@pytest.mark.parametrize("name", ["rf", "rf_max"])
def test_a_repeated_name_raises_when_used_naming_both(install, name, point):
    install("rival", plugin_source(name), point.format(name))
    assert str(tw.parse("idf")) == "tf*idf"
    with pytest.raises(tw.SchemeError, match="provided by both") as caught:
        tw.parse("rf_max")
    assert "rival (rival.Factor)" in str(caught.value)
    assert "termweight (termweight_plugins.rf" in str(caught.value)


@pytest.mark.parametrize(
    ("returns", "problem"),
    [
        ("t.df * np.nan", "NaN or infinity"),
        ("t.df * np.inf", "NaN or infinity"),
        ("t.df[1:]", r"shape \(2,\), where \(3,\)"),
        ("None", "shape"),
        ("t.df.astype(str)", "real numbers"),
        ("t.ctf", 'add "tokens"'),
        ("t.df.fill(0)", "read-only"),
    ],
)
def test_a_fault_at_fit_names_the_factor_and_its_package(install, returns, problem):
    install("careless", plugin_source("odd", returns))
    with pytest.raises(tw.FactorError, match=f"'odd' of careless.*{problem}"):
        tw.TermWeighter("odd").fit(COUNTS)


@pytest.mark.parametrize("divisor", [0.0, -1.0])
def test_a_divisor_that_is_not_positive_is_an_error(fresh, divisor):
    class Bad(tw.RowNormaliser):
        def divisor(self, r):
            return np.full(len(r.u), divisor)

    tw.register("bad", Bad)
    with pytest.raises(ValueError, match=r"Bad.*not above 0"):
        tw.TermWeighter("tf|bad").fit_transform(COUNTS)


def test_a_factors_annotations_may_name_what_only_type_checkers_import(fresh):
    class Scaled(tw.TermFactor):
        def __init__(self, by: NotImported = 2):  # noqa: F821
            self.by = by

        def score(self, t):
            return self.by * t.df

    tw.register("scaled", Scaled)
    assert tw.scorer("scaled(by=3)")(COUNTS, LABELS).tolist() == [6, 3, 9]


def test_register_replaces_its_own_names_but_no_plugins(fresh):
    tw.register("mine", DocumentFrequency)
    tw.register("mine", Doubled)
    assert tw.scorer("mine")(COUNTS).tolist() == [4, 2, 6]
    with pytest.raises(tw.SchemeError, match="can't take the name 'idf'"):
        tw.register("idf", Doubled)


def test_a_parsed_scheme_carries_factors_that_the_registry_lacks():
    private = tw.Registry()
    for name, cls in {"tf": tw.factors()["tf"], "l2": tw.factors()["l2"], "mine": Doubled}.items():
        private.register(name, cls)
    scheme = pickle.loads(pickle.dumps(tw.parse("mine", private)))
    assert "mine" not in tw.factors()
    assert tw.TermWeighter(scheme).fit(COUNTS).global_weights_.tolist() == [4, 2, 6]


def test_an_empty_registry_says_that_a_default_is_missing():
    private = tw.Registry()
    private.register("mine", Doubled)
    with pytest.raises(tw.SchemeError, match="The default, 'tf', is not installed"):
        tw.parse("mine", private)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"weigh": print}, "exactly one of"),
        ({"signed": "yes"}, "True or False"),
        ({"reads": "tokens"}, "a tuple of names"),
        ({"reads": ("words",)}, "a tuple of names"),
        ({"norm_order": 2}, "for normalisers"),
        ({"score": None, "weigh": print, "needs_labels": True}, "can't read labels"),
    ],
)
def test_conflicting_traits_are_refused(members, message):
    with pytest.raises(TypeError, match=message):
        tw.Registry().register("odd", type("Odd", (Doubled,), members))


def test_a_normaliser_with_its_own_divisor_does_not_inherit_a_norm_order(fresh):
    class Halved(tw.factors()["l2"]):
        def divisor(self, r):
            return 2 * super().divisor(r)

    tw.register("halved", Halved)
    assert tw.TermWeighter("tf|halved").fit_transform([[3, 4]]).data.tolist() == [0.3, 0.4]
