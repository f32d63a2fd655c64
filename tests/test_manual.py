import doctest
import importlib
import inspect
import re
import sys
import types

import pytest
import reference_page
from manual import ROOT
from public_api import (
    MODULES,
    docstring_of,
    functions,
    is_ours,
    parameters_of,
    public_names,
    signature_of,
    source_of,
)

import termweight as tw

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
    script = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)
    for example in examples(page):
        exec(compile(example, page.name, "exec"), vars(script))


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


def test_the_reference_is_up_to_date():
    written, generated = text_of(reference_page.PATH), reference_page.page()
    advice = "Run `python tests/support/reference_page.py`."
    assert written.splitlines() == generated.splitlines(), advice


def faults_in_parameters(thing):
    documented = [name for item in docstring_of(thing)["Parameters"] for name in item.names]
    return sorted({each.name for each in parameters_of(thing)}.symmetric_difference(documented))


def test_every_public_function_with_arguments_documents_them_and_its_result():
    faults = {}
    for name, function in functions():
        docstring, missing = docstring_of(function), faults_in_parameters(function)
        gives_nothing = signature_of(function).return_annotation == "None"
        has_result = docstring["Returns"] or docstring["Yields"]
        missing += ["Returns"] * bool(parameters_of(function) and not (gives_nothing or has_result))
        missing += ["a summary"] * (not docstring.summary)
        if missing:
            faults.setdefault(source_of(function), f"{name}: {', '.join(missing)}")
    assert not faults, "\n".join(["Missing from docstrings, or unknown:", *faults.values()])


def test_every_estimator_documents_its_parameters():
    public = [thing for module in MODULES for thing in public_names(module).values()]
    classes = [each for each in public if is_ours(each) and inspect.isclass(each)]
    built = [each for each in classes if hasattr(each, "fit") or docstring_of(each)["Parameters"]]
    assert tw.TermVectorizer in built
    assert not {cls.__name__: faults for cls in built if (faults := faults_in_parameters(cls))}
