import pickle
import subprocess
import sys

import numpy as np
import pytest
from installing import plugin_source
from manual import code_in_table
from specimens import SPECIMENS

import termweight as tw
from termweight.testing import ConformanceError, check_factor, parametrize_with_checks
from termweight.testing.checks import CHECKS


class Structural:
    """√df, with no base class and no attrs."""

    def __init__(self, power=0.5):
        self.power = power

    def score(self, t):
        return np.power(t.df, self.power)


@pytest.mark.parametrize(("cls", "check"), SPECIMENS, ids=[cls.__name__ for cls, _ in SPECIMENS])
def test_a_faulty_specimen_is_caught_and_told_the_remedy(cls, check):
    with pytest.raises(ConformanceError, match=cls.__name__) as caught:
        check_factor(cls)
    (failure,) = [each for each in caught.value.failures if each.check == check]
    assert failure.problem
    assert failure.remedy in str(pickle.loads(pickle.dumps(caught.value)))


def test_every_check_has_a_specimen_and_is_in_the_manual():
    names = [check.name for check in CHECKS]
    assert {check for _, check in SPECIMENS} == set(names)
    listed = [name for row in code_in_table("plugins.md", "Checks") for name in row]
    assert [name for name in listed if name != "signed"] == names


def test_a_sound_class_passes_without_being_registered():
    check_factor(Structural)
    assert Structural not in tw.factors().values()


def test_a_factor_that_cannot_run_is_reported_once():
    (misspelt,) = [cls for cls, check in SPECIMENS if check == "runs"]
    with pytest.raises(AssertionError, match="no attribute 'tp'") as caught:
        check_factor(misspelt)
    assert len(caught.value.failures) == 1


@pytest.mark.parametrize("thing", [Structural(), dict])
def test_what_is_no_factor_class_is_refused(thing):
    with pytest.raises(TypeError):
        check_factor(thing)


def cases_of(distribution):
    return {case.id: case.values[0] for case in parametrize_with_checks(distribution).args[1]}


def test_the_parametriser_keeps_to_one_distribution(install):
    install("some-plugin", plugin_source("minus", "-t.df"))
    cases = cases_of("Some_Plugin")
    assert {name.partition("-")[0] for name in cases} == {"minus"}
    with pytest.raises(ConformanceError, match=r"(?s)'minus' of some-plugin.*signed = True"):
        cases.pop("minus-sign")()
    for case in cases.values():
        case()
    assert {"minus-sign", "rf-sign"} <= set(cases_of(None))


def test_the_parametriser_fails_for_a_plugin_that_cannot_load(install):
    install("some-plugin", "import no_such_module")
    (case,) = cases_of("some-plugin").values()
    with pytest.raises(ConformanceError, match="no_such_module"):
        case()


def test_the_parametriser_refuses_to_check_nothing():
    with pytest.raises(ValueError, match="No factors of 'absent' are installed"):
        parametrize_with_checks("absent")


def test_the_checks_import_without_pytest():
    code = "import sys; sys.modules['pytest'] = None; import termweight.testing"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
