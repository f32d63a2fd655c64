"""What only the language decides: which letters are forms of one another."""

LETTER_FORMS = {
    "arabic": {"أ": "ا", "إ": "ا", "آ": "ا", "ٱ": "ا"},
    "persian": {"ي": "ی", "ى": "ی", "ك": "ک", "ۀ": "ه"},
}
WITH_DOTLESS_I = frozenset({"azerbaijani", "turkish"})

# The names of Snowball's stemmers. Older releases of PyStemmer lack some.
_STEMMED = """
    arabic armenian basque catalan czech danish dutch english esperanto estonian finnish french
    german greek hindi hungarian indonesian irish italian lithuanian nepali norwegian persian
    polish porter portuguese romanian russian serbian sesotho spanish swedish tamil turkish yiddish
"""
LANGUAGES = frozenset({*_STEMMED.split(), *LETTER_FORMS, *WITH_DOTLESS_I})
