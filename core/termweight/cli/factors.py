"""`termweight list` and `termweight check`: what is installed, and whether it conforms."""

from typing import TYPE_CHECKING, Annotated

import typer

from termweight.cli.options import AsJson
from termweight.cli.printing import print_json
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
    found = [describe(entry) for entry in _entries([] if name is None else [name], registry)]
    if as_json:
        print_json({"factors": list(map(attrs.asdict, found)), "broken": registry.broken})
        return
    if name is None:
        for kind, heading in KINDS.items():
            rows = [(each.signature, each.formula) for each in found if each.kind == kind]
            _print_section(heading, rows)
    else:
        for each in found:
            _print_section(each.signature, _details(each))
    names = [each.name for each in found]
    rivals = [(each.name, each.package) for each in found if names.count(each.name) > 1]
    _print_section("Names with several providers, unusable until only one is left", rivals)
    _print_section("Plugins that failed to load", list(registry.broken.items()))


def check(
    names: Annotated[
        list[str] | None, typer.Argument(help="The factors to check; all of them by default.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run the conformance checks on installed factors. Exits with 1 if any fails."""
    import attrs

    from termweight.schemes.registry import default_registry
    from termweight.testing.running import failures_of, load_failure

    registry = default_registry()
    results = [
        (entry.name, entry.package, failures_of(entry, registry))
        for entry in _entries(names or [], registry)
    ]
    if not names:
        for plugin, reason in registry.broken.items():
            name, _, package = plugin.rpartition(" of ")
            results.append((name, package, [load_failure(reason)]))
    failed = [(name, package, failures) for name, package, failures in results if failures]
    if as_json:
        records = [
            {"name": name, "package": package, "failures": list(map(attrs.asdict, failures))}
            for name, package, failures in results
        ]
        print_json({"passed": not failed, "factors": records})
    else:
        for name, package, failures in failed:
            rows = [
                row
                for each in failures
                for row in [(each.check, each.problem), ("  to mend it", each.remedy)]
            ]
            _print_section(f"{name} of {package} failed", rows)
        typer.echo(f"{len(results) - len(failed)} passed, {len(failed)} failed.")
    if failed:
        raise typer.Exit(1)


def _entries(names: list[str], registry: Registry) -> list[Entry]:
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


def _print_section(heading: str, rows: list[tuple[str, str]]) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    if not rows:
        return
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", overflow="fold", max_width=28)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*(Text(visible(cell)) for cell in row))
    console = Console()
    console.print(Text(visible(heading), style="bold"))
    console.print(Padding(table, (0, 0, 1, 2), expand=False))
