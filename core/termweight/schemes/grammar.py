"""Reading a scheme string. Nothing in it is evaluated.

scheme = factor { "*" factor } [ "|" normaliser ]
factor = name [ "(" key=value, ... ")" ] [ "^" number ]
"""

import math
import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple

from termweight._support.errors import SchemeError
from termweight.schemes.registry import Entry, Registry, Value, contested, default_registry
from termweight.schemes.scheme import (
    DEFAULT_LOCAL,
    DEFAULT_NORMALISER,
    ROUND_ROBIN,
    SUFFIXES,
    Part,
    Scheme,
    split_pooling,
)

LONGEST_SCHEME = 1000
_TOKEN = re.compile(
    r"(?P<name>[a-zA-Z_][a-zA-Z0-9_]*)"
    r"|(?P<number>[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<symbol>\S)"
)
_SYNONYMS = {"·": "*", "×": "*"}
_CONSTANTS: dict[str, Value] = {"e": math.e, "true": True, "false": False}


def parse(scheme: str | Scheme, registry: Registry | None = None) -> Scheme:
    """Read a scheme string. A `Scheme` is returned as it is.

    Parameters
    ----------
    scheme : str or Scheme
        A string such as "logtf*rf_max", of at most 1,000 characters.
    registry : Registry, default=None
        Where to look up the names, if not among the installed and registered factors.

    Returns
    -------
    Scheme
        Frozen, comparable and picklable. `str` gives its canonical form.

    Raises
    ------
    SchemeError
        With a caret under the mistake, and the nearest valid spelling.

    Examples
    --------
    >>> import termweight as tw
    >>> tw.parse("RF_max · LogTF(base=2) | l2")
    Scheme('logtf*rf_max')
    """
    if isinstance(scheme, Scheme):
        return scheme
    if not isinstance(scheme, str):
        raise TypeError(f'A scheme must be a string such as "tf*idf", not {scheme!r}.')
    if len(scheme) > LONGEST_SCHEME:
        raise SchemeError(f"A scheme has at most {LONGEST_SCHEME} characters, not {len(scheme)}.")
    return _Parser(scheme, registry or default_registry()).scheme()


def parse_ranking(ranking: str | Scheme) -> Scheme:
    """Read a product of global factors, such as "chi2_max", that ranks terms."""
    scheme = parse(ranking)
    rest = [str(part) for part in (*scheme.local_parts, scheme.normaliser)]
    if not scheme.global_parts or rest != [DEFAULT_LOCAL, DEFAULT_NORMALISER]:
        raise SchemeError(
            f'Terms are ranked by global factors alone, such as "chi2_max", not by {ranking!r}.'
        )
    if scheme.is_round_robin and len(scheme.global_parts) > 1:
        raise SchemeError(f"A factor with _{ROUND_ROBIN} ranks terms alone, not as in {ranking!r}.")
    return scheme


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


class _Parser:
    def __init__(self, source: str, registry: Registry) -> None:
        self._source = source
        self._registry = registry
        tokens = [
            _Token(str(found.lastgroup), _SYNONYMS.get(found[0], found[0].lower()), *found.span())
            for found in _TOKEN.finditer(source)
        ]
        self._ahead = [_Token("end", "", len(source), len(source)), *reversed(tokens)]

    def scheme(self) -> Scheme:
        parts = [self._part(normaliser=False)]
        while self._accept("*"):
            parts.append(self._part(normaliser=False))
        normaliser = self._part(normaliser=True) if self._accept("|") else None
        if self._ahead[-1].kind != "end":
            raise self._trailing(after_normaliser=normaliser is not None)
        local_parts = [part for part in parts if part.traits.kind == "local"]
        return Scheme(
            local_parts or [self._default(DEFAULT_LOCAL)],
            [part for part in parts if part.traits.kind == "global"],
            normaliser or self._default(DEFAULT_NORMALISER),
        )

    def _default(self, name: str) -> Part:
        if name not in self._registry:
            raise self._error(self._ahead[-1], f"The default, {name!r}, is not installed.")
        return Part(self._registry[name])

    def _part(self, normaliser: bool) -> Part:
        name = self._expect("name", f"the name of a {'normaliser' if normaliser else 'factor'}")
        entry, pooling = self._resolve(name)
        self._refuse_homonyms(name, [entry])
        if normaliser and entry.traits.kind != "normaliser":
            raise self._error(name, f"{entry.name!r} is a factor, so it goes before the '|'.")
        if not normaliser and entry.traits.kind == "normaliser":
            message = f"{entry.name!r} is a normaliser, so it goes last: '...|{entry.name}'."
            raise self._error(name, message)
        given = self._arguments(entry) if self._accept("(") else {}
        power = self._power() if not normaliser and self._accept("^") else 1.0
        arguments = tuple(
            (key, given[key])
            for key, default in entry.defaults.items()
            if given.get(key, default) != default
        )
        try:
            return Part(entry, arguments, pooling, power, tuple(given))
        except (TypeError, ValueError, ArithmeticError) as error:
            reason = error.args[0] if error.args else error
            raise self._error(name, f"Bad parameters for {entry.name!r}: {reason}.") from None

    def _resolve(self, name: _Token) -> tuple[Entry, str | None]:
        stem, suffix = split_pooling(name.text)
        pooled = self._registry[stem] if suffix and stem in self._registry else None
        if name.text in self._registry:
            entry = self._registry[name.text]
            if pooled and pooled.traits.per_class:
                raise contested(name.text, [entry, pooled])
            return entry, None
        if pooled is None:
            self._refuse_homonyms(name, self._registry.entries())
            message = unknown_name(name.text, self._registry)
            raise self._error(name, message, nearest_factor(name.text, self._registry))
        if not pooled.traits.per_class:
            message = f"{stem!r} has no score per class, so it takes no pooling suffix."
            raise self._error(name, message, stem)
        return pooled, suffix

    def _refuse_homonyms(self, name: _Token, entries: list[Entry]) -> None:
        """Refuse a name that papers use for another factor. `homonyms` lists (printed, meant)."""
        written = "".join(_SYNONYMS.get(each, each) for each in self._source[: name.end])
        for entry in entries:
            for printed, meant in getattr(entry.cls, "homonyms", ()):
                if "".join(written.split()).endswith(printed):
                    raise self._error(
                        name,
                        f"What papers print as {printed!r} is {meant!r} here, and "
                        f"{printed.lower()!r} is something else. Write the one that you mean.",
                    )

    def _arguments(self, entry: Entry) -> dict[str, Value]:
        keys = {key.lower(): key for key in entry.defaults}
        takes = f"{entry.name!r} takes {', '.join(keys) or 'no parameters'}"
        given: dict[str, Value] = {}
        while not self._accept(")"):
            if given:
                self._expect(",", "',' or ')'")
            token = self._expect("name", f"key=value ({takes})")
            if token.text not in keys:
                message = f"Unknown parameter {token.text!r}: {takes}."
                raise self._error(token, message, nearest(token.text, keys, cutoff=0))
            key = keys[token.text]
            if key in given:
                raise self._error(token, f"{key!r} is given twice.")
            self._expect("=", "'='")
            given[key] = self._value(entry.defaults[key])
        return given

    def _value(self, default: Value | None) -> Value:
        token = self._ahead[-1]
        if token.text in _CONSTANTS:
            value = _CONSTANTS[self._ahead.pop().text]
        else:
            value = float(self._expect("number", "a number, e, true or false").text)
        if not math.isfinite(value):
            raise self._error(token, "This number is too large.")
        if default is not None and isinstance(value, bool) != isinstance(default, bool):
            wanted = "true or false" if isinstance(default, bool) else "a number"
            raise self._error(token, f"Expected {wanted}.")
        return (
            int(value) if type(default) is int and abs(value) < 2**53 and not value % 1 else value
        )

    def _power(self) -> float:
        token = self._ahead[-1]
        power = self._value(1.0)
        if power <= 0:
            raise self._error(token, "A power must be above 0.")
        return power

    def _accept(self, symbol: str) -> bool:
        if self._ahead[-1].text != symbol:
            return False
        self._ahead.pop()
        return True

    def _expect(self, kind: str, description: str) -> _Token:
        token = self._ahead[-1]
        if kind != (token.text if token.kind == "symbol" else token.kind):
            found = repr(token.text) if token.text else "the end"
            raise self._error(token, f"Expected {description}, but found {found}.")
        return self._ahead.pop()

    def _trailing(self, after_normaliser: bool) -> SchemeError:
        token = self._ahead[-1]
        if after_normaliser:
            return self._error(token, "A scheme ends with its one normaliser, which has no power.")
        message = f"Expected '*', '|' or the end, but found {token.text!r}."
        if token.kind == "name" and token.text.lstrip("_") in SUFFIXES:
            return self._error(token, f"{message} A suffix joins the name: bns_max(clip=0.001).")
        if token.kind == "name":
            return self._error(token, message, f"*{token.text}")
        joins_names = token.kind == "symbol" and self._ahead[-2].kind == "name"
        return self._error(token, message, "*" if joins_names else None)

    def _error(self, token: _Token, message: str, replacement: str | None = None) -> SchemeError:
        shown = "".join(each if each.isprintable() else " " for each in self._source)
        if replacement:
            before = (
                shown[: token.start].rstrip() if replacement[0] == "*" else shown[: token.start]
            )
            message += f" Did you mean {before + replacement + shown[token.end :]!r}?"
        caret = " " * token.start + "^" * max(1, token.end - token.start)
        return SchemeError(f"{message}\n    {shown}\n    {caret}")


def nearest(word: str, choices: Collection[str], cutoff: float = 0.6) -> str | None:
    return next(iter(get_close_matches(word, choices, n=1, cutoff=cutoff)), None)


def unknown_name(word: str, registry: Registry) -> str:
    """Say that no plugin provides `word`, and which ones might have but failed to load."""
    message = f"Unknown name {word!r}; `termweight list` shows them all."
    for plugin, reason in registry.broken.items():
        message += f" The plugin {plugin} failed to load ({reason})."
    return message


def nearest_factor(word: str, registry: Registry) -> str | None:
    """A name or a product of names that `word` probably means."""
    kinds = {}
    for entry in registry.entries():
        suffixes = [f"_{pooling}" for pooling in SUFFIXES] if entry.traits.per_class else []
        kinds.update({entry.name + suffix: entry.traits.kind for suffix in ["", *suffixes]})
    by_letters = {name.replace("_", ""): name for name in kinds}
    letters = word.replace("_", "")
    if letters in by_letters:
        return by_letters[letters]
    for cut in range(1, len(letters)):
        first, second = by_letters.get(letters[:cut]), by_letters.get(letters[cut:])
        if first and second and (kinds[first], kinds[second]) == ("local", "global"):
            return f"{first}*{second}"
    family = {kind: name for name, kind in kinds.items() if name.startswith(f"{word}_")}
    if "local" in family and "global" in family:
        return f"{family['local']}*{family['global']}"
    return nearest(word, kinds) or next(iter(family.values()), None)
