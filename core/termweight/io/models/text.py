"""How a fitted model reads documents, with its stop words as they were worked out then."""

import warnings
from functools import cache
from importlib.metadata import version
from typing import Any

import attrs

from termweight.io.models.fields import LARGEST_WHOLE_NUMBER, Field
from termweight.io.models.terms import read_terms, write_terms
from termweight.io.models.values import read_value, write_value
from termweight.text.extractor import FeatureExtractor
from termweight.text.options import TextOptions
from termweight.text.vocabulary import Vocabulary

# The model holds what came of these, so they are never read again.
WORD_LISTS = ("stop_words", "vocabulary")
_OPTIONS = tuple(name for name in attrs.fields_dict(TextOptions) if name not in WORD_LISTS)
# The fit has already warned of any that character n-grams leave unused.
_NO_WORD_OPTIONS: dict[str, Any] = {"token_pattern": None, "min_length": 1, "stem": False}


def write_extractor(extractor: FeatureExtractor) -> dict[str, Any]:
    analyzer = extractor.analyzer
    options = {name: getattr(extractor.options, name) for name in _OPTIONS}
    options["ngram_range"] = analyzer.ngram_range  # the given list may have been changed since
    return {
        "options": {name: write_value(value, name) for name, value in options.items()},
        "stop_words": write_terms(analyzer.stop_words) if analyzer.stop_words else None,
        "has_fixed_terms": extractor.fixed is not None,
        "opening": analyzer.opening,
        "revision": extractor.revision,
        "stemmer": analyzer.stem_language and (analyzer.stemmer_version or _stemmer_version()),
    }


def read_extractor(field: Field, terms: Vocabulary) -> FeatureExtractor:
    options = TextOptions(**{name: read_value(field["options"][name]) for name in _OPTIONS})
    opening = None if field["opening"].is_null else field["opening"].whole_number()
    in_use = options if options.analyzer == "word" else attrs.evolve(options, **_NO_WORD_OPTIONS)
    revision = 1 if field.version == 1 else field["revision"].whole_number()
    analyzer = FeatureExtractor.from_options(in_use, opening, revision).analyzer
    field.require(analyzer.min_length <= LARGEST_WHOLE_NUMBER, "has a min_length out of range")
    if not field["stop_words"].is_null:
        analyzer = attrs.evolve(analyzer, stop_words=read_terms(field["stop_words"]))
    if analyzer.stem_language and (then := field["stemmer"].of_type(str)) != _stemmer_version():
        analyzer = attrs.evolve(analyzer, stemmer_version=then)
        warnings.warn(
            f"The model was fitted with PyStemmer {then!r:.40}, but {_stemmer_version()!r} is "
            "installed. A word whose stem has changed will no longer be recognised.",
            stacklevel=2,
        )
    fixed = terms if field["has_fixed_terms"].of_type(bool) else None
    return FeatureExtractor(options, analyzer, fixed)


@cache
def _stemmer_version() -> str:
    return version("PyStemmer")
