"""Normalising text. This is the one definition: the scanner's table is filled by asking it."""

import re
import unicodedata
from functools import cache
from itertools import groupby
from typing import Literal
from unicodedata import combining

import attrs

from termweight.text import properties

LETTER_FORMS = {
    "arabic": {"أ": "ا", "إ": "ا", "آ": "ا", "ٱ": "ا"},
    "persian": {"ي": "ی", "ى": "ی", "ك": "ک", "ۀ": "ه"},
}
_ZEROS = {"arabic": "٠۰", "persian": "٠۰", "hindi": "०", "nepali": "०", "tamil": "௦"}
DIGIT_FORMS = {
    language: {chr(ord(zero) + digit): str(digit) for zero in zeros for digit in range(10)}
    for language, zeros in _ZEROS.items()
}
WITH_DOTLESS_I = frozenset({"azerbaijani", "turkish"})

# The names of Snowball's stemmers.
_STEMMED = """
    arabic armenian basque catalan czech danish dutch dutch_porter earlymodernenglish english
    esperanto estonian finnish french german greek hindi hungarian indonesian irish italian
    lithuanian nepali norwegian persian polish porter portuguese romanian russian serbian sesotho
    spanish swedish tamil turkish ukrainian yiddish
"""
LANGUAGES = frozenset({*_STEMMED.split(), *LETTER_FORMS, *WITH_DOTLESS_I})

# A saved model keeps the revision of the rules that it was fitted by. Release 0.1.0 had the first,
# and 0.2.0 the second.
REVISION = 3

NON_JOINER, JOINER, KEYCAP = "\u200c", "\u200d", "\u20e3"
_EMOJI = f"[{properties.PICTOGRAPHS}{properties.SKIN_TONES}]"
_JOINS_EMOJI = f"(?<={_EMOJI}{JOINER})|(?<={_EMOJI}\ufe0f{JOINER})"
_INVISIBLE = f"[{properties.INVISIBLES}](?!(?:{_JOINS_EMOJI})[{properties.PICTOGRAPHS}])"
_REGION = f"(?<=🏴)[{properties.FLAG_TAGS}]{{3,7}}{properties.LAST_FLAG_TAG}"
_ARABIC = "[\u0620-\u065f\u066e-\u06d3\ufb50-\ufdcf\ufe70-\ufefc]"
_INNER_NON_JOINER = f"(?<={_ARABIC}){NON_JOINER}(?={NON_JOINER}*{_ARABIC})"
_OPTIONAL_MARK = f"[{properties.OPTIONAL_MARKS}]"
_DOTS_ON_I = re.compile("i\u0307+")
_ACCENTS = f"(?<=[{properties.LATIN_AND_GREEK}])[{properties.DIACRITICS}]+"
_STRESS = re.compile("[\u0300\u0301]")
# Unicode doesn't decompose letters such as ł and œ, but their names give the plain letters.
_LATIN_NAME = re.compile(
    "LATIN (?P<case>SMALL|CAPITAL) (?:LETTER|LIGATURE) (?:AFRICAN |BARRED |DOTLESS |OPEN )?"
    "(?P<base>[A-Z]|AE|OE|ENG|ETH|SCHWA|SHARP S|THORN)(?: BAR| WITH .+)?"
)
_SPELLINGS = {"ENG": "N", "ETH": "D", "SCHWA": "E", "SHARP S": "SS", "THORN": "TH"}
_JOINED_BY_NFKC = (
    f"(?P<apostrophe>[{properties.TYPED_FOR_APOSTROPHES}])|(?P<gap>[{properties.SPACING_ACCENTS}])"
    f"|(?P<word>[{properties.SPELLED_OUT}]|[{properties.ENCLOSED_LETTERS}]+)"
    f"|(?P<number>[{properties.SUPERSCRIPT_DIGITS}]+|[{properties.SUBSCRIPT_DIGITS}]+)"
)
_READS_NEIGHBOURS = (
    f"[{properties.SPELLED_OUT}{properties.ENCLOSED_LETTERS}{properties.SUPERSCRIPT_DIGITS}"
    f"{properties.SUBSCRIPT_DIGITS}{properties.FLAG_TAGS}{properties.LAST_FLAG_TAG}{KEYCAP}]"
)
_MAY_BE_IN_A_WORD = re.compile(r"\w|[^\0-\x7f]")
_MANY_MARKS = r"[^\w\0-\u02ff]{100,}"

# Large classes of characters are slow to compile, and ASCII text needs none of them.
_compiled = cache(re.compile)


@attrs.frozen(cache_hash=True)
class Folding:
    """Which differences between spellings are erased.

    `rules` are ours, scikit-learn's, or "given" for text that the user's code has prepared.
    `keeps_non_joiner` is for the Persian stemmer, which finds prefixes by it.
    """

    rules: Literal["unicode", "sklearn", "given"] = "given"
    lowercase: bool = False
    strip_accents: str | None = None
    language: str | None = None
    keeps_non_joiner: bool = False
    revision: int = attrs.field(default=REVISION, validator=attrs.validators.in_((1, 2, REVISION)))
    changes_nothing: bool = attrs.field(init=False, eq=False)

    @changes_nothing.default
    def _changes_nothing(self) -> bool:
        return not (
            self.rules == "unicode" or self.lowercase or self.strip_accents or self.language
        )

    def __call__(self, text: str) -> str:
        if text.isascii() and self.language not in WITH_DOTLESS_I:
            return text.lower() if self.lowercase else text
        if self.rules == "unicode":
            text = self._by_unicode_rules(text)
        elif self.rules == "sklearn":
            text = self._by_sklearn_rules(text)
        for forms in (LETTER_FORMS, DIGIT_FORMS) if self.revision > 1 else (LETTER_FORMS,):
            for form, usual in forms.get(self.language or "", {}).items():
                text = text.replace(form, usual)
        return text

    def reads_ahead_in(self, text: str) -> bool:
        """`str.lower` chooses a sigma's form by what follows it, however far away."""
        return self.rules == "sklearn" and self.lowercase and "Σ" in text

    def reads_neighbours_of(self, character: str) -> bool:
        """Whether what becomes of it depends on the characters before and after it."""
        if self.rules != "unicode" or character.isascii():
            return False
        if self.revision > 1 and _compiled(_READS_NEIGHBOURS).match(character):
            return True
        return character == JOINER or (character == NON_JOINER and self.keeps_non_joiner)

    def _by_unicode_rules(self, text: str) -> str:
        if self.revision == 1:
            text = _compiled(_INVISIBLE).sub("", text)
        else:
            kept = f"{_REGION}|{_INNER_NON_JOINER}" if self.keeps_non_joiner else _REGION
            text = _compiled(f"({kept})|{_INVISIBLE}").sub(r"\1", text.replace("\u200b", " "))
            text = _compiled(_JOINED_BY_NFKC).sub(_kept_apart, text)
        text = _compiled(_OPTIONAL_MARK).sub("", _normalize("NFKC", text))
        if self.lowercase:
            text = _DOTS_ON_I.sub("i", self._with_dotless_i(text).casefold())
        if self.strip_accents:
            text = _normalize("NFD", text)
            if self.revision > 2:
                text = _compiled(f"[{properties.LATIN_BEYOND_ASCII}]").sub(_plain_letters, text)
            # On other scripts these marks make letters (й, ѓ) unless they stay apart as stress.
            bare = _compiled(_ACCENTS).sub("", text)
            text = _STRESS.sub("", _normalize("NFC", bare))
        return _normalize("NFKC", text)

    def _by_sklearn_rules(self, text: str) -> str:
        if self.lowercase:
            text = self._with_dotless_i(text).lower()
        if self.strip_accents == "ascii":
            return _normalize("NFKD", text).encode("ascii", "ignore").decode()
        if self.strip_accents:
            return "".join(each for each in _normalize("NFKD", text) if not combining(each))
        return text

    def _with_dotless_i(self, text: str) -> str:
        if self.language not in WITH_DOTLESS_I:
            return text
        return text.replace("I", "ı").replace("İ", "i")


def _plain_letters(found: re.Match[str]) -> str:
    if not (name := _LATIN_NAME.fullmatch(unicodedata.name(found[0], ""))):
        return found[0]
    letters = _SPELLINGS.get(name["base"], name["base"])
    return letters.lower() if name["case"] == "SMALL" else letters


def _kept_apart(found: re.Match[str]) -> str:
    """Without this, NFKC would make `acmetm` of `Acme™`, and `102` of `10²`."""
    if found.lastgroup in ("apostrophe", "gap"):
        return "'" if found.lastgroup == "apostrophe" else " "
    joins = str.isdigit if found.lastgroup == "number" else _MAY_BE_IN_A_WORD.match
    text, (start, end) = found.string, found.span()
    before, after = text[max(0, start - 1) : start], text[end : end + 1]
    return " " * bool(joins(before)) + found[0] + " " * bool(joins(after))


def _normalize(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """`unicodedata` sorts a run of marks in quadratic time, so it gets long ones sorted."""

    def in_order(run: re.Match[str]) -> str:
        parts = "".join(unicodedata.normalize("NFKD", each) for each in run[0])
        groups = groupby(parts, lambda each: combining(each) > 0)
        return "".join(each for _, group in groups for each in sorted(group, key=combining))

    # The half-width voicing signs are the only letters that become marks.
    text = text.replace("\uff9e", "\u3099").replace("\uff9f", "\u309a")
    return unicodedata.normalize(form, _compiled(_MANY_MARKS).sub(in_order, text))
