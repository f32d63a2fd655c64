"""Writes docs/reference.md from the docstrings, when run as a script."""

import inspect
import re

from manual import ROOT
from public_api import (
    MODULES,
    docstring_of,
    is_ours,
    methods_of,
    parameters_of,
    public_names,
    source_of,
)

PATH = ROOT / "docs" / "reference.md"
INTRODUCTION = """\
# Reference

<!-- Generated from the docstrings by `python tests/support/reference_page.py`. -->

Every public name. `help()` on any of them gives more: the types and meanings of each method's
parameters, and examples. Bad input raises `ValueError` or `TypeError`. The estimators also have
scikit-learn's usual methods, such as `get_params`. Rankings, search comparisons, explanations,
`TopTerms` and `TableReport` have `tables`, `write` and `to_` methods like those of
[`Comparison`](#comparison). [Plugins](plugins.md#views) specifies what a factor can read.
"""
# The parts of `termweight` itself, by the modules that define their names. The first match counts.
GROUPS = {
    "Estimators": ("estimators",),
    "Comparing schemes": ("evaluation",),
    "Keywords": ("key_terms",),
    "Errors": ("_support.errors",),
    "Schemes and plugins": ("schemes", "protocols", "statistics", "_support"),
    "What methods return": ("",),
}
# These have no docstring of their own.
VALUES = {
    "FloatArray": ("Schemes and plugins", "The type of a float64 array."),
    "hookimpl": ("Schemes and plugins", "Marks a plugin's `termweight_factors` function."),
    "FORMATS": (None, "The names of the formats."),
    "Label": (None, "The type of one document's label or labels."),
}
# These get only their summary. docs/plugins.md specifies the first set, and few call the second.
IN_THE_PLUGIN_GUIDE = {"AllTerms", "Contingency", "Counts", "Rows", "Terms"}
IN_THE_PLUGIN_GUIDE |= {"GlobalFactor", "LocalFactor", "Normaliser"}
LOW_LEVEL = {"Entry", "Part", "Registry", "Statistics", "Table"}
LOW_LEVEL |= {"SavedModel", "load_model", "save_model", "saved_size", "output_paths"}
# Their methods are those of any scikit-learn classifier.
PLAIN_CLASSIFIERS = {"CosineCentroid", "CosineNeighbours", "LsiNeighbour"}
# The introduction covers these.
USUAL_METHODS = re.compile(r"set_params|tables|write|to_\w+")


def signature(name, thing):
    shown = [
        each.replace(annotation=each.empty, default=_Default(each.default))
        if each.default is not each.empty
        else each.replace(annotation=each.empty)
        for each in parameters_of(thing)
    ]
    return f"{name}{inspect.Signature(shown)}"


class _Default:
    """Prints the same in every version of Python and of the dependencies."""

    def __init__(self, value):
        self.value = value

    def __repr__(self):
        if isinstance(self.value, str):
            return f'"{self.value}"'
        is_plain = isinstance(self.value, int | float | range | None) or _is_short_tuple(self.value)
        return repr(self.value) if is_plain else getattr(self.value, "__name__", "...")


def _is_short_tuple(value):
    return isinstance(value, tuple) and len(value) <= 2


def typed(item):
    """Without the default, which the signature shows."""
    names = ", ".join(f"`{name}`" for name in item.names)
    return f"{names}: {item.type.partition(', default')[0]}" if item.type else names


def described(item):
    return sentences(typed(item), item.text)


def sentences(first, rest):
    """`rest` goes on with the first sentence if it starts in lower case."""
    stop = "" if rest[:1].islower() and not first.endswith(".") else "."
    return f"{first.removesuffix('.')}{stop} {rest}".strip()


def result_type(item):
    return item.type or item.first_line


def returned(docstring):
    return docstring["Returns"] or docstring["Yields"]


def table(header, rows):
    cells = ([cell.replace("|", r"\|") for cell in row] for row in [header, *rows])
    first, *rest = (f"| {' | '.join(row)} |" for row in cells)
    return [first, "|---" * len(header) + "|", *rest, ""]


def is_usual(method, function):
    """`plot` is usual where a report only inherits the one that draws nothing."""
    return USUAL_METHODS.fullmatch(method) or (method == "plot" and not parameters_of(function))


def method_lines(name, cls, owners):
    """A method that was listed under another class, or overrides one plainly, is only named."""
    rows, shared = [], {}
    for method, function in methods_of(cls).items():
        declarer = next(base for base in reversed(cls.__mro__) if method in vars(base))
        key = source_of(function) if parameters_of(function) else (declarer, method)
        owner = owners.setdefault(key, name)
        if is_usual(method, function) and name != "Comparison":
            continue
        if owner != name:
            shared.setdefault(owner, []).append(f"`{method}`")
            continue
        docstring = docstring_of(function)
        gives = "; ".join(map(result_type, returned(docstring)))
        rows.append([f"`{signature(method, function)}`", docstring.summary, gives])
    lines = table(["method", "what it does", "returns"], rows) if rows else []
    also = [f"It has {', '.join(names)}, as `{owner}` does." for owner, names in shared.items()]
    return lines + ([" ".join(also), ""] if also else [])


def parameter_line(name, item, owners):
    """A long description that was given under another name is only pointed to."""
    line = described(item)
    owner = owners.setdefault(line, name)
    is_repeat = owner != name and len(item.text) > 60
    return f"- `{item.names[0]}`: as for `{owner}`." if is_repeat else f"- {line}"


def entry(name, thing, owners):
    """The lines for one name, or None if its summary says it all."""
    if name in IN_THE_PLUGIN_GUIDE | LOW_LEVEL:
        return None
    docstring = docstring_of(thing)
    items = [parameter_line(name, item, owners) for item in docstring["Parameters"]]
    items += [
        sentences(f"- Returns {result_type(each)}", each.text) for each in returned(docstring)
    ]
    if attributes := " ".join(map(described, docstring["Attributes"])):
        items.append(f"- Attributes. {attributes}")
    has_table = inspect.isclass(thing) and name not in PLAIN_CLASSIFIERS
    methods = method_lines(name, thing, owners) if has_table else []
    if not items and not methods:
        return None
    lines = [f"### {name}", ""]
    if docstring["Parameters"] or inspect.isfunction(thing):
        lines += [f"`{signature(name, thing)}`", ""]
    lines += [docstring.summary, "", *items, *[""] * bool(items)]
    return lines + methods


def part(heading, names, owners):
    lines, brief = [], []
    for name, thing in names.items():
        if not is_ours(thing):
            brief.append([f"`{name}`", VALUES[name][1]])
        elif found := entry(name, thing, owners):
            lines += found
        else:
            brief.append([f"`{name}`", docstring_of(thing).summary])
    return [f"## {heading}", "", *(table(["name", "what it is"], brief) if brief else []), *lines]


def group_of(name, thing):
    if not is_ours(thing):
        return VALUES[name][0]
    module = thing.__module__.removeprefix("termweight.")
    return next(group for group, starts in GROUPS.items() if module.startswith(starts))


def page():
    lines, owners = [INTRODUCTION], {}
    names = public_names(MODULES[0])
    for group in GROUPS:
        if members := {n: thing for n, thing in names.items() if group_of(n, thing) == group}:
            lines += part(group, members, owners)
    for module in MODULES[1:]:
        lines += part(module, public_names(module), owners)
    return "\n".join(lines)


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
