"""The nearest valid spelling of a mistaken name."""

from collections.abc import Collection
from difflib import get_close_matches

from termweight.schemes.pooling import SUFFIXES
from termweight.schemes.registry import Registry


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
