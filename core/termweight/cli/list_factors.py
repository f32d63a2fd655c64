"""`termweight list`."""

from typing import TYPE_CHECKING, Annotated

import typer

from termweight.cli.options import AsJson
from termweight.cli.printing import print_json, print_section
from termweight.reports.tables import visible

if TYPE_CHECKING:
    from termweight.schemes.catalogue import Description
    from termweight.schemes.registry import Entry, Registry


def list_factors(
    name: Annotated[str | None, typer.Argument(help="Show this factor's whole entry.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the installed factors and normalisers."""
    import attrs

    from termweight.schemes.catalogue import KINDS, describe
    from termweight.schemes.registry import default_registry

    registry = default_registry()
    found = [describe(entry) for entry in entries_named([] if name is None else [name], registry)]
    if as_json:
        print_json({"factors": list(map(attrs.asdict, found)), "broken": registry.broken})
        return
    if name is None:
        for kind, heading in KINDS.items():
            rows = [(each.signature, each.formula) for each in found if each.kind == kind]
            print_section(heading, rows)
    else:
        for each in found:
            print_section(each.signature, _details(each))
    names = [each.name for each in found]
    rivals = [(each.name, each.package) for each in found if names.count(each.name) > 1]
    print_section("Names with several providers, unusable until only one is left", rivals)
    print_section("Plugins that failed to load", list(registry.broken.items()))


def entries_named(names: list[str], registry: Registry) -> list[Entry]:
    """The factors with these names, or all of them if no name is given."""
    from termweight._support.errors import SchemeError
    from termweight.schemes.catalogue import look_up

    try:
        named = [entry for name in names for entry in look_up(name, registry)]
    except SchemeError as error:
        raise typer.BadParameter(visible(str(error))) from None
    return list(dict.fromkeys(named)) or registry.entries()


def _details(factor: Description) -> list[tuple[str, str]]:
    needs = {"labels": factor.needs_labels, "the terms' strings": factor.needs_terms}
    details = {
        "formula": factor.formula,
        "kind": factor.kind,
        "sign": factor.sign,
        "needs": " and ".join(what for what, needed in needs.items() if needed) or "counts only",
        "origin": factor.origin,
        "empty cells": factor.empty_cells,
        "checked": factor.checked,
        "package": factor.package,
    }
    return [(label, text) for label, text in details.items() if text]
