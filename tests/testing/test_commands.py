"""`termweight list` and `termweight check`."""

import json
import subprocess
import sys

import pytest
import typer
from installing import plugin_source
from typer.testing import CliRunner

import termweight as tw
from termweight.cli.check import check
from termweight.cli.list_factors import list_factors

app = typer.Typer()
app.command("list")(list_factors)
app.command("check")(check)


def run(*arguments):
    return CliRunner().invoke(app, arguments, env={"COLUMNS": "200"}, catch_exceptions=False)


def test_list_shows_every_name():
    lines = run("list").output.splitlines()
    assert set(tw.factors()) <= {
        line.split()[0].partition("(")[0] for line in lines if line.strip()
    }
    listed = json.loads(run("list", "--json").output)
    assert [factor["name"] for factor in listed["factors"]] == list(tw.factors())


@pytest.mark.parametrize("name", ["bns", "BNS_max"])
def test_list_shows_one_entry(name):
    output = run("list", name).output
    for text in ["bns(clip=0.0005)", "Bi-normal", "per-class", "labels", "Forman", "both rates"]:
        assert text in output
    (entry,) = json.loads(run("list", name, "--json").output)["factors"]
    assert entry["parameters"] == {"clip": "0.0005"}


@pytest.mark.parametrize("command", ["list", "check"])
def test_an_unknown_name_gets_a_suggestion(command):
    result = run(command, "chi22")
    assert result.exit_code == 2
    assert "'chi2'" in result.output


def test_a_plugins_text_stays_text(install):
    install("marked", plugin_source("marked", doc="[red]x[/blue] :smile: \x1b[2J"))
    install("broken", "raise ValueError('[/bold] \\x1b[2J')")
    for arguments in [["list"], ["list", "marked"]]:
        output = run(*arguments).output
        assert "[red]x[/blue] :smile:" in output
        assert "[/bold]" in output
        assert "\x1b[2J" not in output
    output = run("list", "absent").output
    assert "[/bold]" in output
    assert "\x1b[2J" not in output


def test_a_repeated_name_is_listed_and_fails_the_check(install):
    install("rival", plugin_source("idf"))
    assert "several providers" in run("list").output
    result = run("check", "idf")
    assert result.exit_code == 1
    assert "provided by both" in result.output


def test_check_passes_sound_factors():
    result = run("check", "rf", "l2", "rf_max")
    assert (result.exit_code, result.output) == (0, "2 passed, 0 failed.\n")


def test_check_says_what_failed_and_how_to_mend_it(install):
    install("careless", plugin_source("odds", "t.a / t.c", "PerClassFactor"))
    result = run("check", "odds", "rf")
    assert result.exit_code == 1
    for text in ["odds of careless", "divide by zero", "np.maximum(1, t.c)", "1 passed, 1 failed"]:
        assert text in result.output
    report = json.loads(run("check", "odds", "--json").output)
    assert not report["passed"]
    assert [each["check"] for each in report["factors"][0]["failures"]] == ["finite"]


def test_checking_everything_includes_plugins_that_cannot_load(install, monkeypatch):
    install("broken", "import no_such_module")
    # The conformance test covers the built-in factors; here they would only take time.
    monkeypatch.setattr("termweight.testing.running.CHECKS", ())
    result = run("check")
    assert result.exit_code == 1
    assert "no_such_module" in result.output
    assert f"{len(tw.factors())} passed, 1 failed" in result.output


def test_the_commands_import_nothing_heavy():
    code = "import sys, termweight.cli.check; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "sklearn", "numba"} & set(loaded)
