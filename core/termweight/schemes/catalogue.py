"""What the registry knows about a factor, for people to read."""

import inspect
import re

import attrs

from termweight._support.errors import SchemeError
from termweight.schemes.grammar import nearest_factor, unknown_name
from termweight.schemes.registry import Entry, Registry
from termweight.schemes.scheme import spell, split_pooling

_FIELD = re.compile(r"^(Origin|Empty cells|Checked):", re.MULTILINE)
KINDS = {
    "local": "Local factors",
    "global": "Global factors without labels",
    "per-class": "Global factors with one score per class and term",
    "all-class": "Global factors with one score per term, from all classes",
    "normaliser": "Normalisers",
}


@attrs.frozen
class Description:
    """A catalogue entry. Its prose comes from the class's docstring, and is empty if absent.

    The docstring opens with the formula. Lines that start "Origin:", "Empty cells:" and
    "Checked:" may follow.
    """

    name: str
    kind: str
    formula: str
    parameters: dict[str, str | None]
    signed: bool
    needs_labels: bool
    needs_terms: bool
    origin: str
    empty_cells: str
    checked: str
    package: str

    @property
    def sign(self) -> str:
        return "signed" if self.signed else "never negative"

    @property
    def signature(self) -> str:
        """The name with its defaults, as a scheme string writes them."""
        given = ", ".join(f"{key}={value or '?'}" for key, value in self.parameters.items())
        return f"{self.name}({given})" if given else self.name


def describe(entry: Entry) -> Description:
    opening, *rest = _FIELD.split(inspect.cleandoc(entry.cls.__doc__ or ""))
    fields = dict(zip(rest[::2], map(_first_paragraph, rest[1::2]), strict=True))
    traits = entry.traits
    kind: str = traits.kind
    if traits.needs_labels:
        kind = "per-class" if traits.per_class else "all-class"
    return Description(
        name=entry.name,
        kind=kind,
        formula=_first_paragraph(opening),
        parameters={
            key: None if default is None else spell(default)
            for key, default in entry.defaults.items()
        },
        signed=traits.signed,
        needs_labels=traits.needs_labels,
        needs_terms=traits.needs_terms,
        origin=fields.get("Origin", ""),
        empty_cells=fields.get("Empty cells", ""),
        checked=fields.get("Checked", ""),
        package=entry.package,
    )


def look_up(name: str, registry: Registry) -> list[Entry]:
    """Every provider of a name, which may carry a pooling suffix. Raises SchemeError if none."""
    name = name.strip().lower()
    stem, _ = split_pooling(name)
    found = [
        entry
        for entry in registry.entries()
        if entry.name == name or (entry.name == stem and entry.traits.per_class)
    ]
    if not found:
        guess = nearest_factor(name, registry)
        hint = f" Did you mean {guess!r}?" if guess else ""
        raise SchemeError(unknown_name(name, registry) + hint)
    return found


def _first_paragraph(text: str) -> str:
    return " ".join(text.strip().split("\n\n")[0].split())
