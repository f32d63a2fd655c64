"""The scanner's table: what each code point folds to, and what part it plays in a token.

An entry packs the folded character's UTF-8 bytes (bits 0-31), their number (32-34) and the flags
below. Entries are worked out when a character is first met; until then they are 0.
"""

from __future__ import annotations

import re
import sys
import unicodedata
from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from termweight._support.arrays import Array
from termweight.text import properties
from termweight.text.folding import JOINER, KEYCAP, NON_JOINER, Folding

# "words": the default tokens. "punctuation": those, and every other visible character.
# "regex": runs of \w. "whitespace": runs of anything else.
Splitting: TypeAlias = Literal["words", "punctuation", "regex", "whitespace"]

WORD_BIT = 35
WORD = 1 << WORD_BIT
PLAIN = 1 << 36  # a word character or a separator: the scanner needs no branch for it
CLUSTER = 1 << 37  # starts a token of its own, which takes in the roles that it accepts
UNSPACED = 1 << 38
CONTEXTUAL = 1 << 39  # what it folds to is not one character, or depends on its neighbours
ROLE_BIT, ACCEPTS_BIT = 40, 48
DROPPED = 1 << 56  # contextual, but among characters that are not, it just vanishes
LOOKS_AHEAD = 1 << 57  # contextual, and what follows it matters too
MARK, PICTOGRAPH, SKIN_TONE, JOINS, FLAG_LETTER, TAG = 1, 2, 4, 8, 16, 32

# Add this to a code point that is folded already.
FOLDED = sys.maxunicode + 1

_SEPARATOR = ord(" ") | 1 << 32 | PLAIN
_UNSPACED = re.compile(f"[{properties.UNSPACED}]")
_EMOJI_PARTS = (
    (re.compile(f"[{properties.PICTOGRAPHS}]"), PICTOGRAPH, SKIN_TONE | JOINS | TAG),
    (re.compile(f"[{properties.SKIN_TONES}]"), SKIN_TONE, JOINS),
    (re.compile(f"[{properties.FLAG_LETTERS}]"), FLAG_LETTER, FLAG_LETTER),
)
_FLAG_TAG = re.compile(f"[{properties.FLAG_TAGS}{properties.LAST_FLAG_TAG}]")
# A keycap (1️⃣) starts with a plain character. So the scanner gets one code point for the pair: the
# character's full-width form, which our folding leaves nowhere else.
_KEYCAPS = {chr(ord(key) + 0xFEE0): key + KEYCAP for key in "#*0123456789"}


class Alphabet:
    """Threads share one. They may work an entry out twice, but always to the same value."""

    def __init__(self, folding: Folding, splitting: Splitting) -> None:
        self.folding = folding
        self._splitting = splitting
        self._joins_emoji = folding.rules == "unicode" and splitting in ("words", "punctuation")
        self._keycaps = _KEYCAPS if self._joins_emoji and folding.revision > 1 else {}
        self.table = np.zeros(2 * FOLDED, np.int64)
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
        if len(folded) != 1 or (
            composes and any(map(properties.combines_backwards, chr(code) + folded))
        ):
            return CONTEXTUAL
        return self._folded_entry(folded)

    def _folded_entry(self, character: str) -> int:
        flags = self._flags(character)
        encoded = self._keycaps.get(character, character).encode("utf-8", "surrogatepass")
        return (
            int.from_bytes(encoded, "little") | len(encoded) << 32 | flags if flags else _SEPARATOR
        )

    def _flags(self, character: str) -> int:
        if character.isspace():
            return 0
        if self._splitting == "whitespace" or character == "_":
            return PLAIN | WORD
        if self._splitting == "regex":
            return PLAIN | WORD if character.isalnum() else 0
        if character == JOINER and self._joins_emoji:
            return CLUSTER | JOINS << ROLE_BIT | PICTOGRAPH << ACCEPTS_BIT
        if self._joins_emoji and _FLAG_TAG.match(character):
            return CLUSTER | TAG << ROLE_BIT | TAG << ACCEPTS_BIT
        if character in self._keycaps:
            return CLUSTER
        if character == NON_JOINER and self.folding.keeps_non_joiner:
            return PLAIN | WORD
        for pattern, role, accepts in _EMOJI_PARTS:
            if pattern.match(character):
                return CLUSTER | role << ROLE_BIT | accepts << ACCEPTS_BIT
        category = unicodedata.category(character)
        if category[0] == "M":
            return PLAIN | WORD | MARK << ROLE_BIT | MARK << ACCEPTS_BIT
        if (category[0] == "L" or category == "Nl") and _UNSPACED.match(character):
            return CLUSTER | UNSPACED | MARK << ACCEPTS_BIT
        if category[0] in "LN":
            return PLAIN | WORD
        return CLUSTER if self._splitting == "punctuation" and category[0] in "PS" else 0


@cache
def alphabet_for(folding: Folding, splitting: Splitting) -> Alphabet:
    return Alphabet(folding, splitting)
