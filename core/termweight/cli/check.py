"""`termweight check`."""

from typing import Annotated

import typer

from termweight.cli.list_factors import entries_named
from termweight.cli.options import AsJson
from termweight.cli.printing import print_json, print_section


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
        for entry in entries_named(names or [], registry)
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
            print_section(f"{name} of {package} failed", rows)
        typer.echo(f"{len(results) - len(failed)} passed, {len(failed)} failed.")
    if failed:
        raise typer.Exit(1)
