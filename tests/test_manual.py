import doctest
import importlib
import inspect
import re

import pytest
from manual import ROOT

import termweight as tw
import termweight.dask
import termweight.testing

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = sorted((ROOT / "core").rglob("*.py"))


def text_of(path):
    return path.read_text(encoding="utf-8")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("termweight.schemes.registry._default", None)
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize(
    "source", [each for each in SOURCES if ">>> " in text_of(each)], ids=lambda path: path.name
)
def test_docstring_examples_run(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = ".".join(source.relative_to(ROOT / "core").with_suffix("").parts)
    failed, attempted = doctest.testmod(importlib.import_module(name.removesuffix(".__init__")))
    assert attempted
    assert not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("module", [tw, termweight.dask, termweight.testing])
def test_the_reference_has_every_public_name_with_its_parameters(module):
    reference = text_of(ROOT / "docs" / "reference.md")
    for name in module.__all__:
        assert re.search(rf"`{name}\b", reference), name
        public = getattr(module, name)
        if inspect.isfunction(public) or hasattr(public, "fit"):
            shown = re.search(rf"`{name}\((.*?)\)`", reference)[1]
            assert re.findall(r"(?:^|, )(\w+)", shown) == list(inspect.signature(public).parameters)
