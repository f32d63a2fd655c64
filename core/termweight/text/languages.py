"""What only the language decides: which letters and digits are forms of one another."""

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
    arabic armenian basque catalan czech danish dutch dutch_porter english esperanto estonian
    finnish french german greek hindi hungarian indonesian irish italian lithuanian nepali norwegian
    persian polish porter portuguese romanian russian serbian sesotho spanish swedish tamil turkish
    yiddish
"""
LANGUAGES = frozenset({*_STEMMED.split(), *LETTER_FORMS, *WITH_DOTLESS_I})
