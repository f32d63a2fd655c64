"""The scanner's table: what each code point folds to, and what part it plays in a token.

An entry packs the folded character's UTF-8 bytes (bits 0-31), their number (32-34) and the flags
below. Entries are worked out when a character is first met; until then they are 0.
"""

import re
import sys
import unicodedata
from functools import lru_cache
from typing import Literal

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight.text import properties
from termweight.text.folding import JOINER, KEYCAP, NON_JOINER, Folding

_RUN = re.compile(
    r"""(?:\(\?[aiu]+\))? (?P<edge>(?:\\b)?)
    (?P<one> \\[wdS] | \[ \^? (?:\\.|[^]\\[])+ \] ) (?P<more> (?P=one)* )
    (?: \+ | (?P<none>\*) | \{ (?P<least>[0-9]+) ,\} ) (?P=edge)""",
    re.VERBOSE,
)

# "words": the default tokens. "punctuation": those, and every other visible character.
# "char" and "char_wb": every character; for the second, all white space is a plain space.
type Splitting = Literal["words", "punctuation", "char", "char_wb"] | Runs

WORD_BIT = 35
WORD = 1 << WORD_BIT
PLAIN = 1 << 36  # a word character or a separator: the scanner needs no branch for it
CLUSTER = 1 << 37  # starts a token of its own, which takes in the roles that it accepts
UNSPACED = 1 << 38
CONTEXTUAL = 1 << 39  # what it folds to does not fit an entry, or depends on its neighbours
ROLE_BIT, ACCEPTS_BIT = 40, 48
DROPPED = 1 << 56  # contextual, but among characters that are not, it just vanishes
LOOKS_AHEAD = 1 << 57  # contextual, and what follows it matters too
STRAY = 1 << 58  # the word that it touches is no token
END = 1 << 59  # of a document
MARK, PICTOGRAPH, SKIN_TONE, JOINS, FLAG_LETTER, TAG = 1, 2, 4, 8, 16, 32

# Add this to a code point that is folded already.
FOLDED = sys.maxunicode + 1

_SEPARATOR = ord(" ") | PLAIN
_EMOJI_PARTS = (
    (properties.PICTOGRAPHS, PICTOGRAPH, SKIN_TONE | JOINS | TAG),
    (properties.SKIN_TONES, SKIN_TONE, JOINS),
    (properties.FLAG_LETTERS, FLAG_LETTER, FLAG_LETTER),
)
_TAGS = properties.FLAG_TAGS + properties.LAST_FLAG_TAG
# A keycap (1️⃣) starts with a plain character. So the scanner gets one code point for the pair: the
# character's full-width form, which our folding leaves nowhere else.
_KEYCAPS = {chr(ord(key) + 0xFEE0): key + KEYCAP for key in "#*0123456789"}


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


class Alphabet:
    """Threads share one. They may work an entry out twice, but always to the same value."""

    def __init__(self, folding: Folding, splitting: Splitting) -> None:
        self.folding = folding
        self._splitting = splitting
        self._joins_emoji = folding.rules == "unicode" and splitting in ("words", "punctuation")
        self._keycaps = _KEYCAPS if self._joins_emoji and folding.revision > 1 else {}
        self._unspaced = properties.UNSPACED + (properties.HANGUL if folding.revision > 2 else "")
        self.gives_characters = splitting in ("char", "char_wb")
        self.margin = " " if splitting == "char_wb" else ""
        self.separator = f"{self.margin}\0{self.margin}"
        self.table = np.zeros(2 * FOLDED, np.int64)
        self.table[0] = END
        self.learn(np.arange(128))

    def learn(self, codes: Array) -> None:
        entries = self.table.take(codes)
        if not entries.all():
            for code in np.unique(codes[entries == 0]).tolist():
                self.table[code] = self._entry(code)

    def fold(self, text: str) -> str:
        """The text for the scanner to read as `FOLDED`."""
        text = self.folding(text)
        if KEYCAP in text:
            for stand_in, keycap in self._keycaps.items():
                text = text.replace(keycap, stand_in)
        return text

    def _entry(self, code: int) -> int:
        if code >= FOLDED:
            return self._folded_entry(chr(code - FOLDED))
        if self.folding.reads_neighbours_of(chr(code)):
            return CONTEXTUAL | LOOKS_AHEAD
        folded = self.folding(chr(code))
        composes = self.folding.rules == "unicode"
        if not folded and not (composes and properties.composes_backwards(chr(code))):
            return CONTEXTUAL | DROPPED
        if not folded or (composes and any(map(properties.combines_backwards, chr(code) + folded))):
            return CONTEXTUAL
        # Several characters share an entry if all are separators (…) or all are letters (ß).
        if len(folded) > 1 and (
            self.gives_characters or set(map(self._flags, folded)) not in ({0}, {PLAIN | WORD})
        ):
            return CONTEXTUAL
        return self._folded_entry(folded)

    def _folded_entry(self, folded: str) -> int:
        if self.gives_characters and folded.isspace():
            flags, folded = PLAIN, self.margin or folded
        elif not (flags := self._flags(folded[0])):
            return _SEPARATOR
        encoded = self._keycaps.get(folded, folded).encode("utf-8", "surrogatepass")
        if len(encoded) > 4:
            return CONTEXTUAL
        return int.from_bytes(encoded, "little") | len(encoded) << 32 | flags

    def _flags(self, character: str) -> int:
        if isinstance(self._splitting, Runs):
            if self._splitting.matches(character):
                return PLAIN | WORD
            return STRAY if self._splitting.is_stray(character) else 0
        if self.gives_characters or character == "_":
            return PLAIN | WORD
        if character == JOINER and self._joins_emoji:
            return CLUSTER | JOINS << ROLE_BIT | PICTOGRAPH << ACCEPTS_BIT
        if self._joins_emoji and _is_among(_TAGS, character):
            return CLUSTER | TAG << ROLE_BIT | TAG << ACCEPTS_BIT
        if character in self._keycaps:
            return CLUSTER
        if character == NON_JOINER and self.folding.keeps_non_joiner:
            return PLAIN | WORD
        for ranges, role, accepts in _EMOJI_PARTS:
            if _is_among(ranges, character):
                return CLUSTER | role << ROLE_BIT | accepts << ACCEPTS_BIT
        category = unicodedata.category(character)
        if category[0] == "M":
            return PLAIN | WORD | MARK << ROLE_BIT | MARK << ACCEPTS_BIT
        if (category[0] == "L" or category == "Nl") and _is_among(self._unspaced, character):
            return CLUSTER | UNSPACED | MARK << ACCEPTS_BIT
        if category[0] in "LN":
            return PLAIN | WORD
        return CLUSTER if self._splitting == "punctuation" and category[0] in "PS" else 0


def _is_among(ranges: str, character: str) -> bool:
    """None of these ranges has an ASCII character, so plain text needs no pattern compiled."""
    return not character.isascii() and bool(re.match(f"[{ranges}]", character))


@lru_cache(maxsize=64)
def alphabet_for(folding: Folding, splitting: Splitting) -> Alphabet:
    return Alphabet(folding, splitting)
