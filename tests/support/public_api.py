"""The public names, and what their numpydoc docstrings say."""

import importlib
import inspect
import re
from annotationlib import Format
from typing import NamedTuple

MODULES = (
    "termweight",
    "termweight.io.corpus",
    "termweight.io.matrices",
    "termweight.io.models",
    "termweight.evaluation.classifiers",
    "termweight.dask",
    "termweight.testing",
)
_HEADING = re.compile(r"^([A-Z][\w ]+)\n-{3,}\n", re.MULTILINE)


class Item(NamedTuple):
    """One entry of a section. Its first line is `names : type`, or names alone, or a type alone."""

    names: list[str]
    type: str
    first_line: str
    text: str


class Docstring(NamedTuple):
    summary: str
    sections: dict[str, list[Item]]

    def __getitem__(self, heading):
        return self.sections.get(heading, [])


def docstring_of(thing):
    text = inspect.getdoc(thing) or ""
    opening, *rest = _HEADING.split(text + "\n")
    sections = {name: _items(body) for name, body in zip(rest[::2], rest[1::2], strict=True)}
    return Docstring(_one_line(opening.split("\n\n")[0]), sections)


def _items(body):
    items = []
    for entry in filter(str.strip, re.split(r"\n(?=\S)", body)):
        first, _, text = entry.replace("\\\n", "").strip().partition("\n")
        names, colon, kind = f"{first} ".partition(" : ")
        names = [name.strip(" *\\") for name in names.split(",")]
        items.append(Item(names, _one_line(kind) if colon else "", first, _one_line(text)))
    return items


def _one_line(text):
    return " ".join(text.replace("``", "`").split())


def public_names(module_name):
    """What a module exports or, if it has no `__all__`, what it defines."""
    module = importlib.import_module(module_name)
    defined = [
        name
        for name, value in vars(module).items()
        if is_ours(value) and value.__module__ == module_name and not name.startswith("_")
    ]
    return {name: getattr(module, name) for name in getattr(module, "__all__", defined)}


def is_ours(thing):
    is_definition = inspect.isfunction(thing) or inspect.isclass(thing)
    return is_definition and thing.__module__.startswith("termweight")


def methods_of(cls):
    """The public methods that termweight defines, the class's own first, each class's by name."""
    names = (name for base in cls.__mro__ if is_ours(base) for name in sorted(vars(base)))
    found = {name: getattr(cls, name, None) for name in names if not name.startswith("_")}
    return {name: f for name, f in found.items() if inspect.isroutine(f) and is_ours(source_of(f))}


def source_of(function):
    """The function as it was written, without its binding to a class or its wrappers."""
    return inspect.unwrap(getattr(function, "__func__", function))


def signature_of(thing):
    """Annotations stay text, since some name what is imported only for type checkers."""
    return inspect.signature(thing, annotation_format=Format.STRING)


def parameters_of(thing):
    return [each for each in signature_of(thing).parameters.values() if each.name != "self"]


def functions():
    """Every public function and method, by its full name."""
    for module in MODULES:
        for name, thing in public_names(module).items():
            if is_ours(thing) and inspect.isclass(thing):
                for method, function in methods_of(thing).items():
                    yield f"{module}.{name}.{method}", function
            elif is_ours(thing):
                yield f"{module}.{name}", thing
