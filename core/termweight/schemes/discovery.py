"""Finding factors through entry points, one plugin at a time so that a broken one stands alone."""

from collections.abc import Iterable, Mapping
from importlib.metadata import EntryPoint
from typing import NamedTuple

import pluggy

GROUP = "termweight"
# An entry point called "factor.NAME" lets its module stay unloaded until NAME is used.
_NAMES_A_FACTOR = "factor."
hookimpl = pluggy.HookimplMarker(GROUP)
_hookspec = pluggy.HookspecMarker(GROUP)


class _Hooks:
    @_hookspec
    def termweight_factors(self) -> Mapping[str, type]:  # type: ignore[empty-body]
        """The plugin's factor and normaliser classes, by the names that scheme strings use."""


class Plugin(NamedTuple):
    """An installed module, and the factors that its entry points name, if they name any."""

    point: EntryPoint
    package: str
    names: frozenset[str]

    def __str__(self) -> str:
        return f"{self.point.name.removeprefix(_NAMES_A_FACTOR)} of {self.package}"


def plugins_of(points: Iterable[EntryPoint]) -> list[Plugin]:
    """One for each module, which is not imported yet."""
    packages: dict[int, str] = {}
    plugins: dict[tuple[str, str], Plugin] = {}
    for point in list(points):
        # Reading a package's name parses all its metadata, so do that once for each.
        if point.dist and id(point.dist) not in packages:
            packages[id(point.dist)] = point.dist.name
        package = packages[id(point.dist)] if point.dist else point.module
        plugin = plugins.setdefault((package, point.value), Plugin(point, package, frozenset()))
        if point.name.startswith(_NAMES_A_FACTOR):
            names = plugin.names | {point.name.removeprefix(_NAMES_A_FACTOR)}
            plugins[package, point.value] = plugin._replace(names=names)
    return list(plugins.values())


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
