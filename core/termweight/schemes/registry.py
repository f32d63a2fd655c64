"""The names that scheme strings may use, and the plugins that provide them.

Plugins are found through entry points and loaded one at a time, so a broken one harms no other.
"""

import inspect
import re
import threading
from annotationlib import Format
from collections.abc import Iterable, Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple

import attrs
import pluggy

from termweight._support.errors import SchemeError
from termweight.protocols import traits_of
from termweight.statistics.traits import Traits

GROUP = "termweight"
# An entry point called "factor.NAME" lets its module stay unloaded until NAME is used.
_NAMES_A_FACTOR = "factor."
hookimpl = pluggy.HookimplMarker(GROUP)
_hookspec = pluggy.HookspecMarker(GROUP)

type Value = bool | int | float
REGISTERED = "tw.register"
_NAME = re.compile(r"[a-z][a-z0-9_]*")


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


@attrs.frozen
class Entry:
    """A named factor class.

    Attributes
    ----------
    name : str
        The name in scheme strings.
    cls : type
        The factor's class.
    package : str
        The package that provides it.
    traits : object
        What the class declares, such as `kind` and `needs_labels`.
    defaults : mapping from str to bool, int, float or None
        Each parameter's default, or None if it has none.
    """

    name: str
    cls: type
    package: str = attrs.field(eq=False)
    traits: Traits = attrs.field(eq=False)
    defaults: Mapping[str, Value | None] = attrs.field(eq=False)

    @staticmethod
    def from_class(name: str, cls: type, package: str) -> Entry:
        """Check a name, and read a factor class's traits and defaults.

        Parameters
        ----------
        name : str
            Lower-case letters, digits and underscores, starting with a letter.
        cls : type
            The factor's class.
        package : str
            The package that provides it.

        Returns
        -------
        Entry
            The entry, which is in no registry yet.
        """
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise ValueError(
                f"{name!r} can't name a factor: use lower-case letters, digits and underscores, "
                "starting with a letter"
            )
        traits = traits_of(cls)
        # A plugin's annotations may name what it imports only for type checkers.
        signature = inspect.signature(cls, annotation_format=Format.FORWARDREF)
        defaults = {
            key: None if parameter.default is parameter.empty else parameter.default
            for key, parameter in signature.parameters.items()
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        }
        return Entry(name, cls, package, traits, defaults)

    @property
    def provider(self) -> str:
        return f"{self.package} ({self.cls.__module__}.{self.cls.__qualname__})"


def contested(name: str, entries: Iterable[Entry]) -> SchemeError:
    providers = " and ".join(entry.provider for entry in entries)
    return SchemeError(f"{name!r} is provided by both {providers}. Uninstall one of them.")


class Registry:
    """Factor classes by name. A new one is empty; `Registry.installed()` holds the plugins'."""

    def __init__(self) -> None:
        self._providers: dict[str, list[Entry]] = {}
        self._unloaded: list[Plugin] = []
        self._broken: dict[str, str] = {}

    @staticmethod
    def installed(points: Iterable[EntryPoint] | None = None) -> Registry:
        """Make a registry of the installed plugins.

        Parameters
        ----------
        points : iterable of importlib.metadata.EntryPoint, default=None
            The entry points to use, if not all those of the group "termweight".

        Returns
        -------
        Registry
            It imports each plugin when a name that the plugin may provide is first looked up.
        """
        registry = Registry()
        registry._unloaded = plugins_of(entry_points(group=GROUP) if points is None else points)
        return registry

    @property
    def broken(self) -> dict[str, str]:
        """What went wrong, for each plugin that could not be loaded."""
        self._load()
        return self._broken

    def add_plugin(self, plugin: object, package: str) -> None:
        """Add the factors of a plugin that is not installed: all of them, or none.

        Parameters
        ----------
        plugin : module
            It defines the hook `termweight_factors`.
        package : str
            The name that messages and saved models give as the factors' source.
        """
        self._add_all(provided_by(plugin), package)

    def register(self, name: str, cls: type) -> None:
        """Add a class. It replaces one registered this way before, but never a plugin's.

        Parameters
        ----------
        name : str
            Lower-case letters, digits and underscores, starting with a letter.
        cls : type
            The class of a factor or a normaliser.
        """
        entry = Entry.from_class(name, cls, REGISTERED)
        self._load(name)
        for other in self._providers.get(name, ()):
            if other.package != REGISTERED:
                raise SchemeError(
                    f"{entry.provider} can't take the name {name!r}: {other.provider} provides it."
                )
        self._providers[name] = [entry]

    def __contains__(self, name: str) -> bool:
        self._load(name)
        return name in self._providers

    def __getitem__(self, name: str) -> Entry:
        self._load(name)
        first, *others = self._providers[name]
        if others:
            raise contested(name, [first, *others])
        return first

    def entries(self) -> list[Entry]:
        """List what is registered.

        Returns
        -------
        list of Entry
            In order of name. A name that several plugins provide has an entry for each.
        """
        self._load()
        return [entry for name in sorted(self._providers) for entry in self._providers[name]]

    def _load(self, name: str | None = None) -> None:
        """Import the plugins that may provide a name, or all of them."""
        with _loading:
            wanted = [p for p in self._unloaded if name is None or name in p.names or not p.names]
            for plugin in wanted:
                try:
                    self._add(plugin)
                    self._broken.pop(str(plugin), None)  # set if its import looked a name up
                except (Exception, SystemExit) as error:
                    self._broken[str(plugin)] = f"{type(error).__name__}: {error}"
                # Only now, so that an interrupted import is tried again.
                self._unloaded = [each for each in self._unloaded if each is not plugin]

    def _add(self, plugin: Plugin) -> None:
        provided = provided_by(plugin.point.load())
        if plugin.names and plugin.names != set(provided):
            raise ValueError(
                f"its entry points name {sorted(plugin.names)}, but it provides {list(provided)}"
            )
        self._add_all(provided, plugin.package)

    def _add_all(self, provided: Mapping[str, type], package: str) -> None:
        for entry in [Entry.from_class(*each, package) for each in provided.items()]:
            providers = self._providers.setdefault(entry.name, [])
            if entry not in providers:
                providers.append(entry)


_default: Registry | None = None
_loading = threading.RLock()


def default_registry() -> Registry:
    """The installed plugins, loaded on first use, and whatever `register` has added."""
    global _default
    with _loading:
        if _default is None:
            _default = Registry.installed()
        return _default


def factors() -> dict[str, type]:
    """The class of every installed factor and normaliser, by name.

    Returns
    -------
    dict of str to type
        The classes, in order of name. Those added by `register` are among them.

    Examples
    --------
    >>> import termweight as tw
    >>> tw.factors()["rf"].per_class
    True
    """
    return {entry.name: entry.cls for entry in default_registry().entries()}


def register(name: str, cls: type) -> None:
    """Make a factor class usable in scheme strings, in this process.

    To use it in worker processes, pass `tw.parse(string)` rather than the string.

    Parameters
    ----------
    name : str
        Lower-case letters, digits and underscores, starting with a letter.
    cls : type
        The class of a factor or a normaliser.
    """
    default_registry().register(name, cls)
