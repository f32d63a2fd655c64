"""The vectoriser's text options: checked, and turned into an analyzer and a fixed vocabulary."""

import re
import warnings
from collections.abc import Iterable, Mapping, Set
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from termweight._support.errors import check_whole, is_whole
from termweight.text.alphabet import NON_SPACES, WORD_CHARACTERS, Matches, Splitting, as_runs
from termweight.text.analyzer import Analyzer
from termweight.text.folding import LANGUAGES, NON_JOINER, REVISION, Folding
from termweight.text.stemming import pystemmer, snowball
from termweight.text.stop_words import STOP_LISTS
from termweight.text.vocabulary import Vocabulary

# How each named tokenizer splits, and its shortest word.
TOKENIZERS: dict[str, tuple[Splitting, int]] = {
    "unicode": ("words", 0),
    "unicode+punctuation": ("punctuation", 0),
    "sklearn": (WORD_CHARACTERS, 2),
    "whitespace": (NON_SPACES, 0),
}
_FOR_WORDS = ("token_pattern", "stop_words", "min_length", "stem")
_FOR_BUILT_IN_ANALYZERS = ("ngram_range", "preprocessor", "strip_accents", "language")

_SHOWN = 10


@attrs.frozen(eq=False)
class TextOptions:
    """The parameters of `TermVectorizer` that decide which terms a document has."""

    analyzer: Any = "word"
    tokenizer: Any = "unicode"
    ngram_range: Any = (1, 1)
    token_pattern: Any = None
    preprocessor: Any = None
    lowercase: Any = True
    strip_accents: Any = None
    stop_words: Any = None
    language: Any = None
    stem: Any = False
    min_length: Any = 1
    vocabulary: Any = None

    def differences(self, other: TextOptions) -> list[str]:
        return [name for name in _NAMES if not _same(getattr(self, name), getattr(other, name))]

    def build_analyzer(self, revision: int = REVISION) -> Analyzer:
        self._check()
        if callable(self.analyzer):
            self._warn_unused((*_FOR_WORDS, *_FOR_BUILT_IN_ANALYZERS), "analyzer is a function")
            return Analyzer(Folding(revision=revision), self.analyzer, any_object=True)
        steps, folding = self._normalising(revision)
        low, high = self.ngram_range
        analyzer = Analyzer(folding, self.analyzer, steps, self.analyzer, (int(low), int(high)))
        reads_nothing = callable(self.tokenizer) and self.analyzer == "word" and not steps
        any_object = bool(self.preprocessor) or (reads_nothing and folding.changes_nothing)
        analyzer = attrs.evolve(analyzer, any_object=any_object)
        if self.analyzer != "word":
            self._warn_unused(_FOR_WORDS, f"analyzer is {self.analyzer!r}")
            return analyzer
        split, shortest = self._splitting()
        analyzer = attrs.evolve(analyzer, split=split, stops_phrases=not self._by_sklearn_rules)
        return attrs.evolve(
            analyzer,
            stop_words=None if self.stop_words is None else stop_list(self.stop_words, analyzer),
            min_length=max(shortest, int(self.min_length) if self.min_length > 1 else 0),
            stem_language=self.language.lower() if self.stem else None,
        )

    def fixed_vocabulary(self, analyzer: Analyzer) -> Vocabulary | None:
        return None if self.vocabulary is None else given_vocabulary(self.vocabulary, analyzer)

    @property
    def _by_sklearn_rules(self) -> bool:
        return callable(self.tokenizer) or self.tokenizer == "sklearn"

    def _normalising(self, revision: int) -> tuple[tuple[Any, ...], Folding]:
        language, unfolded = self.language and self.language.lower(), Folding(revision=revision)
        if self.preprocessor:
            return (self.preprocessor,), attrs.evolve(unfolded, language=language)
        rules: Any = "sklearn" if self._by_sklearn_rules else "unicode"
        folding = Folding(rules, bool(self.lowercase), None, language, revision=revision)
        if callable(self.strip_accents):
            return (folding, self.strip_accents), unfolded
        stems_persian = self.stem and language == "persian" and self.analyzer == "word"
        keeps = bool(stems_persian) and revision > 1 and self.token_pattern is None
        return (), attrs.evolve(folding, strip_accents=self.strip_accents, keeps_non_joiner=keeps)

    def _splitting(self) -> tuple[Any, int]:
        if callable(self.tokenizer):
            self._warn_unused(("token_pattern",), "tokenizer is a function")
            return self.tokenizer, 0
        if self.token_pattern is None:
            return TOKENIZERS[self.tokenizer]
        try:
            pattern = re.compile(self.token_pattern)
        except (re.error, TypeError) as error:
            raise ValueError(f"token_pattern is not a regular expression: {error}.") from None
        if pattern.groups > 1:
            raise ValueError("More than 1 capturing group in token_pattern: use one at most.")
        return as_runs(pattern) or (Matches(pattern.pattern, pattern.flags), 0)

    def _check(self) -> None:
        _check_choice("analyzer", self.analyzer, ("word", "char", "char_wb"))
        _check_choice("tokenizer", self.tokenizer, tuple(TOKENIZERS))
        _check_choice("strip_accents", self.strip_accents, (None, "unicode", "ascii"))
        _check_choice("preprocessor", self.preprocessor, (None,))
        for name in ("lowercase", "stem"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise ValueError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        match self.ngram_range:
            case [low, high] if is_whole(low, 1) and is_whole(high, low):
                pass
            case other:
                raise ValueError(
                    f"ngram_range must be (low, high), 1 <= low <= high, not {other!r}."
                )
        check_whole("min_length", self.min_length)
        if self.stem and self.language is None:
            raise ValueError('stem=True needs a language, such as language="english".')
        # A newer PyStemmer may know more languages.
        languages = LANGUAGES.union(pystemmer().algorithms()) if self.stem else LANGUAGES
        if self.language is not None and str(self.language).lower() not in languages:
            raise ValueError(
                f"language must be one of {', '.join(sorted(languages))}, not {self.language!r}."
            )
        if self.stem:
            snowball(self.language.lower())

    def _warn_unused(self, names: Iterable[str], reason: str) -> None:
        for name in set(names).intersection(self.differences(_DEFAULTS)):
            warnings.warn(f"The parameter {name!r} will not be used, since {reason}.", stacklevel=2)


_NAMES = tuple(attrs.fields_dict(TextOptions))
_DEFAULTS = TextOptions()


def _same(one: Any, other: Any) -> bool:
    return one is other or np.array_equal(np.array(one, object), np.array(other, object))


def _check_choice(name: str, value: Any, choices: tuple[str | None, ...]) -> None:
    if not callable(value) and not (isinstance(value, str | None) and value in choices):
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be {listed} or a function, not {value!r}.")


def stop_list(stop_words: Any, analyzer: Analyzer) -> Vocabulary:
    if not isinstance(stop_words, str):
        given = _strings(stop_words, "stop_words")
    elif stop_words in STOP_LISTS:
        given = list(STOP_LISTS[stop_words]())
    else:
        names = ", ".join(f'"{name}"' for name in STOP_LISTS)
        raise ValueError(f"stop_words must be {names} or a list, not {stop_words!r}.")
    if analyzer.stops_phrases:
        spans, bounds = analyzer.units(given)
        words = spans.strings()
        given = [each for a, b in pairwise(bounds.tolist()) for each in _phrases(words[a:b])]
    elif isinstance(stop_words, str) and stop_words != "english" and not analyzer.passes_objects:
        # scikit-learn's rules match single words, so our list also needs its contractions' parts.
        given += analyzer.units(given).spans.strings()
    elif not analyzer.runs_python:
        strays = set(analyzer.units(given).spans.strings()).difference(given)
        if strays := {word for word in strays if len(word) > 1}:
            warnings.warn(
                "Your stop_words may be inconsistent with your preprocessing: scikit-learn's rules "
                f"take them as written, so {sorted(strays)[:_SHOWN]} will stay in the text.",
                stacklevel=2,
            )
    if analyzer.folding.keeps_non_joiner and analyzer.stops_phrases:
        given += [spelling for word in given for spelling in _with_any_non_joiner(word)]
    return Vocabulary.from_strings(sorted(set(given)))


def _with_any_non_joiner(word: str) -> list[str]:
    """The stemmer needs the non-joiner, but a stop word is the same word with it or without."""
    bare = word.replace(NON_JOINER, "")
    return [bare, *(bare[:i] + NON_JOINER + bare[i:] for i in range(1, len(bare)))]


def _phrases(words: list[str]) -> list[str]:
    """Within a longer run without spaces, a word's characters and its pairs lie apart."""
    characters, pairs = words[: len(words) // 2 + 1], words[len(words) // 2 + 1 :]
    is_unspaced = pairs == [first + second for first, second in pairwise(characters)]
    return [" ".join(each) for each in ((characters, pairs) if is_unspaced else (words,)) if each]


def given_vocabulary(vocabulary: Any, analyzer: Analyzer) -> Vocabulary:
    given = _in_column_order(vocabulary)
    by_our_rules = analyzer.folding.rules == "unicode"
    folding = attrs.evolve(analyzer.folding, keeps_non_joiner=False)  # no stem holds one
    terms = list(map(folding, given)) if by_our_rules else given
    first: dict[str, int] = {}
    for column, term in enumerate(terms):
        if first.setdefault(term, column) != column:
            raise ValueError(
                f"Duplicate term in vocabulary: {given[first[term]]!r} and {given[column]!r} "
                f"are both {term!r}."
            )
    if by_our_rules and analyzer.unit == "word" and not analyzer.runs_python:
        _warn_if_split(terms, analyzer)
    return Vocabulary.from_strings(terms)


def _warn_if_split(terms: list[str], analyzer: Analyzer) -> None:
    text = " ".join(terms)
    if split := set(text.split()).difference(analyzer.units([text]).spans.strings()):
        warnings.warn(
            f"The vocabulary holds {len(split)} words that the tokenizer splits or drops, so they "
            f"can't match: {sorted(split)[:_SHOWN]}. Spell them as build_analyzer() does, or "
            "choose another tokenizer.",
            stacklevel=2,
        )


def _in_column_order(vocabulary: Any) -> list[str]:
    terms = _strings(vocabulary, "vocabulary")
    if not terms:
        raise ValueError("The vocabulary that was given is empty.")
    if isinstance(vocabulary, Mapping):
        if set(vocabulary.values()) != set(range(len(terms))):
            raise ValueError(f"vocabulary must number its terms 0 to {len(terms) - 1}, once each.")
        return sorted(terms, key=vocabulary.__getitem__)
    return sorted(terms) if isinstance(vocabulary, Set) else terms


def _strings(values: Any, name: str) -> list[str]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a collection of strings, not {values!r}.")
    strings = list(values)
    for each in strings:
        if not isinstance(each, str):
            raise TypeError(f"{name} must hold only strings, not {each!r}.")
    return strings
