"""Plugin packages that exist only in a temporary folder, found as installed ones are."""

import sys

import pytest

from termweight.schemes import registry


def plugin_source(name, returns="t.df", base="TermFactor", doc="A formula."):
    return f"""
import numpy as np
import termweight as tw

class Factor(tw.{base}):
    {doc!r}
    def score(self, t):
        return {returns}

@tw.hookimpl
def termweight_factors():
    return {{{name!r}: Factor}}
"""


@pytest.fixture(name="install")
def install_fixture(tmp_path, monkeypatch):
    """`install(package, source)` adds a plugin; the default registry is then loaded afresh."""
    modules = []

    def add(package, source, point="plugin"):
        module = package.replace("-", "_")
        modules.append(module)
        folder = tmp_path / package
        metadata = folder / f"{module}-1.0.dist-info"
        metadata.mkdir(parents=True)
        (folder / f"{module}.py").write_text(source, encoding="utf-8")
        (metadata / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n"
        )
        (metadata / "entry_points.txt").write_text(f"[termweight]\n{point} = {module}\n")
        monkeypatch.setattr(registry, "_default", None)
        monkeypatch.syspath_prepend(folder)

    yield add
    for module in modules:
        sys.modules.pop(module, None)
