"""Normalising text. This is the one definition: the scanner's table is filled by asking it."""

import re
from typing import Literal
from unicodedata import combining, normalize

import attrs

from termweight.text import properties
from termweight.text.languages import LETTER_FORMS, WITH_DOTLESS_I

JOINER = "\u200d"
_EMOJI = f"[{properties.PICTOGRAPHS}{properties.SKIN_TONES}]"
_JOINS_EMOJI = f"(?<={_EMOJI}{JOINER})|(?<={_EMOJI}\ufe0f{JOINER})"
_INVISIBLE = re.compile(
    f"[{properties.INVISIBLES}](?!(?:{_JOINS_EMOJI})[{properties.PICTOGRAPHS}])"
)
_OPTIONAL_MARK = re.compile(f"[{properties.OPTIONAL_MARKS}]")
_DOTS_ON_I = re.compile("i\u0307+")
_ACCENTS = re.compile(f"(?<=[{properties.LATIN_AND_GREEK}])[{properties.DIACRITICS}]+")
_STRESS = re.compile("[\u0300\u0301]")


@attrs.frozen(cache_hash=True)
class Folding:
    """Which differences between spellings are erased.

    `rules` are ours, scikit-learn's, or "given" for text that the user's code has prepared.
    """

    rules: Literal["unicode", "sklearn", "given"] = "given"
    lowercase: bool = False
    strip_accents: str | None = None
    language: str | None = None

    def __call__(self, text: str) -> str:
        if text.isascii() and self.language not in WITH_DOTLESS_I:
            return text.lower() if self.lowercase else text
        if self.rules == "unicode":
            text = self._by_unicode_rules(text)
        elif self.rules == "sklearn":
            text = self._by_sklearn_rules(text)
        for form, letter in LETTER_FORMS.get(self.language or "", {}).items():
            text = text.replace(form, letter)
        return text

    def reads_ahead_in(self, text: str) -> bool:
        """`str.lower` chooses a sigma's form by what follows it, however far away."""
        return self.rules == "sklearn" and self.lowercase and "Σ" in text

    def _by_unicode_rules(self, text: str) -> str:
        text = _OPTIONAL_MARK.sub("", normalize("NFKC", _INVISIBLE.sub("", text)))
        if self.lowercase:
            text = _DOTS_ON_I.sub("i", self._with_dotless_i(text).casefold())
        if self.strip_accents:
            # On other scripts these marks make letters (й, ѓ) unless they stay apart as stress.
            text = _STRESS.sub("", normalize("NFC", _ACCENTS.sub("", normalize("NFD", text))))
        return normalize("NFKC", text)

    def _by_sklearn_rules(self, text: str) -> str:
        if self.lowercase:
            text = self._with_dotless_i(text).lower()
        if self.strip_accents == "ascii":
            return normalize("NFKD", text).encode("ascii", "ignore").decode()
        if self.strip_accents:
            return "".join(each for each in normalize("NFKD", text) if not combining(each))
        return text

    def _with_dotless_i(self, text: str) -> str:
        if self.language not in WITH_DOTLESS_I:
            return text
        return text.replace("I", "ı").replace("İ", "i")
