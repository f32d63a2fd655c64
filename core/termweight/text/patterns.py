"""Token patterns: those that the scanner can match by its table, and the rest."""

import re
import sys
from functools import lru_cache

import attrs
import numpy as np

_RUN = re.compile(
    r"""(?:\(\?[aiu]+\))? (?P<edge>(?:\\b)?)
    (?P<one> \\[wdS] | \[ \^? (?:\\.|[^]\\[])+ \] ) (?P<more> (?P=one)* )
    (?: \+ | (?P<none>\*) | \{ (?P<least>[0-9]+) ,\} ) (?P=edge)""",
    re.VERBOSE,
)


@attrs.frozen(cache_hash=True)
class Runs:
    r"""Tokens are the longest runs of the characters that match `character`.

    With `whole_words`, as between two \b, a run that touches another word character is no token.
    """

    character: str
    flags: int = int(re.UNICODE)
    whole_words: bool = False

    def matches(self, character: str) -> bool:
        return bool(re.match(self.character, character, self.flags))

    def is_stray(self, character: str) -> bool:
        """Whether a character that does not match spoils the runs beside it."""
        return self.whole_words and bool(re.match(r"\w", character, self.flags))


@attrs.frozen
class Matches:
    """Any pattern, as a tokenizer. It holds text, as skops can't save a compiled pattern."""

    pattern: str
    flags: int

    def __call__(self, text: str) -> list[str]:
        return re.findall(self.pattern, text, self.flags)


WORD_CHARACTERS, NON_SPACES = Runs(r"\w"), Runs(r"\S")


@lru_cache(maxsize=64)
def as_runs(pattern: re.Pattern[str]) -> tuple[Runs, int] | None:
    """The runs that a pattern such as `[a-z]{3,}` finds, and their least length, or else None."""
    parts = _RUN.fullmatch(pattern.pattern)
    if not parts or pattern.flags & re.VERBOSE:
        return None
    one = parts["one"]
    shortest = len(parts["more"]) // len(one) + int(parts["least"] or not parts["none"])
    runs = Runs(one, pattern.flags, whole_words=bool(parts["edge"]) and one != r"\w")
    if not shortest or runs.matches(" "):
        return None
    if runs.whole_words and re.search(rf"{one}(?<!\w)", _every_character(), pattern.flags):
        return None
    return runs, shortest if shortest > 1 else 0


def _every_character() -> str:
    return str(np.arange(sys.maxunicode + 1, dtype="<u4").data, "utf-32-le", "surrogatepass")
