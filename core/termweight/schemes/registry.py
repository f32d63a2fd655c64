"""The names that scheme strings may use, and who provides each."""

from __future__ import annotations

import inspect
import re
import threading
from collections.abc import Iterable, Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import TypeAlias

import attrs

from termweight._support.errors import SchemeError
from termweight.protocols import traits_of
from termweight.schemes.discovery import GROUP, package_of, provided_by
from termweight.statistics.traits import Traits

Value: TypeAlias = bool | int | float
REGISTERED = "tw.register"
_NAME = re.compile(r"[a-z][a-z0-9_]*")


@attrs.frozen
class Entry:
    """A named factor class. A parameter without a default has None in `defaults`."""

    name: str
    cls: type
    package: str = attrs.field(eq=False)
    traits: Traits = attrs.field(eq=False)
    defaults: Mapping[str, Value | None] = attrs.field(eq=False)

    @staticmethod
    def from_class(name: str, cls: type, package: str) -> Entry:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise ValueError(
                f"{name!r} can't name a factor: use lower-case letters, digits and underscores, "
                "starting with a letter"
            )
        traits = traits_of(cls)
        defaults = {
            key: None if parameter.default is parameter.empty else parameter.default
            for key, parameter in inspect.signature(cls).parameters.items()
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
    """Factor classes by name. A new one is empty; `Registry.installed()` holds the plugins'.

    Attributes
    ----------
    broken : what went wrong, for each plugin that could not be loaded.
    """

    def __init__(self) -> None:
        self._providers: dict[str, list[Entry]] = {}
        self.broken: dict[str, str] = {}

    @staticmethod
    def installed(points: Iterable[EntryPoint] | None = None) -> Registry:
        """Load these entry points, or all that are installed in the group "termweight"."""
        registry = Registry()
        packages: dict[int, str] = {}
        for point in list(entry_points(group=GROUP) if points is None else points):
            # Reading a package's name parses all its metadata, so do that once for each.
            if not point.dist or id(point.dist) not in packages:
                packages[id(point.dist)] = package_of(point)
            package = packages[id(point.dist)]
            try:
                registry.add_plugin(point.load(), package)
            except (Exception, SystemExit) as error:
                registry.broken[f"{point.name} of {package}"] = f"{type(error).__name__}: {error}"
        return registry

    def add_plugin(self, plugin: object, package: str) -> None:
        """Add what a module's `termweight_factors` hook provides: all of it, or none."""
        for entry in [
            Entry.from_class(name, cls, package) for name, cls in provided_by(plugin).items()
        ]:
            providers = self._providers.setdefault(entry.name, [])
            if entry not in providers:
                providers.append(entry)

    def register(self, name: str, cls: type) -> None:
        """Add a class. It replaces one registered this way before, but never a plugin's."""
        entry = Entry.from_class(name, cls, REGISTERED)
        for other in self._providers.get(name, ()):
            if other.package != REGISTERED:
                raise SchemeError(
                    f"{entry.provider} can't take the name {name!r}: {other.provider} provides it."
                )
        self._providers[name] = [entry]

    def __contains__(self, name: object) -> bool:
        return name in self._providers

    def __getitem__(self, name: str) -> Entry:
        first, *others = self._providers[name]
        if others:
            raise contested(name, [first, *others])
        return first

    def entries(self) -> list[Entry]:
        """Every entry in order of name, each provider of a contested name included."""
        return [entry for name in sorted(self._providers) for entry in self._providers[name]]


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
    """
    default_registry().register(name, cls)
