"""The nearest valid spelling of a mistaken name."""

from collections.abc import Collection
from difflib import get_close_matches

from termweight.schemes.pooling import POOLINGS
from termweight.schemes.registry import Registry


def nearest(word: str, choices: Collection[str], cutoff: float = 0.6) -> str | None:
    return next(iter(get_close_matches(word, choices, n=1, cutoff=cutoff)), None)


def nearest_factor(word: str, registry: Registry) -> str | None:
    """A name or a product of names that `word` probably means."""
    kinds = {}
    for entry in registry.entries():
        suffixes = [f"_{pooling}" for pooling in POOLINGS] if entry.traits.per_class else []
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
