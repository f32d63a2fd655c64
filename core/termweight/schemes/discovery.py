"""Finding factors through entry points, one plugin at a time so that a broken one stands alone."""

from collections.abc import Mapping
from importlib.metadata import EntryPoint

import pluggy

GROUP = "termweight"
hookimpl = pluggy.HookimplMarker(GROUP)
_hookspec = pluggy.HookspecMarker(GROUP)


class _Hooks:
    @_hookspec
    def termweight_factors(self) -> Mapping[str, type]:  # type: ignore[empty-body]
        """The plugin's factor and normaliser classes, by the names that scheme strings use."""


def package_of(entry_point: EntryPoint) -> str:
    return entry_point.dist.name if entry_point.dist else entry_point.module


def provided_by(plugin: object) -> Mapping[str, type]:
    """Call one plugin's hook. Raises whatever is wrong with it."""
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(_Hooks)
    manager.register(plugin)
    manager.check_pending()
    match manager.hook.termweight_factors():
        case [Mapping() as provided]:
            return provided
    raise TypeError(
        "it must define termweight_factors(), marked with @tw.hookimpl, "
        "that returns a dict of names and classes"
    )
