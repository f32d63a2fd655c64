import ast
import pkgutil
import subprocess
import sys
import tomllib
from importlib.metadata import distribution

from manual import ROOT

import termweight as tw
import termweight_plugins
from termweight.schemes.registry import default_registry
from termweight.schemes.scheme import POOLINGS


def test_pyproject_the_installed_metadata_and_the_modules_agree():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    names = [module.name for module in pkgutil.iter_modules(termweight_plugins.__path__)]
    ours = [entry for entry in default_registry().entries() if entry.package == "termweight"]
    modules = {f"factor.{entry.name}": entry.cls.__module__ for entry in ours}
    assert set(modules.values()) == {f"termweight_plugins.{n}" for n in names if n[0] != "_"}
    points = distribution("termweight").entry_points
    installed = {point.name: point.value for point in points.select(group="termweight")}
    assert project["entry-points"]["termweight"] == modules
    assert installed == modules, "The entry points have changed: install the package again."
    assert "pytest11" not in points.groups
    assert not default_registry().broken


def test_the_engine_names_no_factor_but_its_defaults():
    defaults, other_meanings = {"tf", "l2"}, set(POOLINGS)
    names = set(tw.factors()) - defaults - other_meanings
    core = ROOT / "core" / "termweight"
    for folder in ("statistics", "schemes", "testing"):
        for path in [core / "protocols.py", *(core / folder).glob("*.py")]:
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            assert not names & {n.value for n in nodes if isinstance(n, ast.Constant)}, path


def test_loading_the_plugins_imports_nothing_slow():
    code = "import sys, termweight; termweight.parse('bns'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "termweight_plugins.bns" in loaded
    assert "termweight_plugins.chi2" not in loaded
    assert not {"scipy", "sklearn", "numba"} & set(loaded)
