"""How a fitted model turns documents into terms: its text options, stop words and vocabulary."""

import warnings
from functools import cache
from importlib.metadata import version
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight._support.compiled import at, kernel
from termweight.io.models.container import INTEGERS, LARGEST_WHOLE_NUMBER, Field
from termweight.io.models.values import read_value, write_value
from termweight.text.extractor import FeatureExtractor
from termweight.text.options import TextOptions
from termweight.text.spans import Spans
from termweight.text.vocabulary import Vocabulary

# The stop words and terms that these options gave are stored, so they are not evaluated again.
WORD_LISTS = ("stop_words", "vocabulary")
_OPTIONS = tuple(name for name in attrs.fields_dict(TextOptions) if name not in WORD_LISTS)
# Character n-grams ignore these options. They are reset so that loading does not warn of that.
_NO_WORD_OPTIONS: dict[str, Any] = {"token_pattern": None, "min_length": 1, "stem": False}

_MOST_SHARED = 255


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


def write_terms(terms: Vocabulary, front_coded: bool = False) -> dict[str, Array]:
    """Terms as UTF-8: whole, or front-coded as what each adds to the start of the one before.

    Front coding keeps any order, but saves most on sorted terms.
    """
    if not front_coded:
        utf8, lengths = terms.to_utf8()
        return {"utf8": np.frombuffer(utf8, np.uint8), "lengths": lengths}
    buffer, starts, ends = terms.spans
    shared = np.zeros(len(terms), np.uint8)
    _count_shared(buffer, starts, ends, shared)
    suffixes = write_terms(Vocabulary(Spans(buffer, starts + shared, ends)))
    lengths = suffixes["lengths"].astype(np.min_scalar_type(suffixes["lengths"].max(initial=0)))
    return {"utf8": suffixes["utf8"], "lengths": lengths, "shared": shared}


def read_terms(field: Field, count: int | None = None) -> Vocabulary:
    content = field["utf8"].array(["|u1"], None)
    lengths = field["lengths"].array(INTEGERS, count)
    terms = Vocabulary.from_utf8(utf8 := content.tobytes(), lengths)
    if "shared" in field:
        shared = field["shared"].array(["|u1"], len(lengths))
        lengths = lengths.astype(np.int64) + shared
        fits = not shared[:1].any() and (shared[1:] <= lengths[:-1]).all()
        field.require(fits, "shares more than the term before has")
        field.reserve(size := int(lengths.sum()))
        _expand(content, shared, lengths, whole := np.empty(size, np.uint8))
        terms = Vocabulary.from_utf8(utf8 := whole.tobytes(), lengths)
    if not utf8.isascii():
        utf8.decode("utf-8", "surrogatepass")
        first_bytes = terms.spans.buffer[terms.spans.starts]
        field.require(not (first_bytes & 0xC0 == 0x80).any(), "cuts a character in two")
    terms.lexicon  # noqa: B018 - building it refuses a repeated term
    return terms


@kernel
def _count_shared(buffer: Array, starts: Array, ends: Array, shared: Array) -> None:
    for term in range(1, len(starts)):
        before, start, n = starts[term - 1], starts[term], 0
        while n < _MOST_SHARED and before + n < ends[term - 1] and start + n < ends[term]:
            if buffer[at(before + n)] != buffer[at(start + n)]:
                break
            n += 1
        shared[term] = n


@kernel
def _expand(suffixes: Array, shared: Array, lengths: Array, whole: Array) -> None:
    before = start = read = 0
    for term in range(len(lengths)):
        for i in range(lengths[term]):
            is_shared = i < shared[term]
            whole[at(start + i)] = whole[at(before + i)] if is_shared else suffixes[at(read)]
            read += not is_shared
        before, start = start, start + lengths[term]
