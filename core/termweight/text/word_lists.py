"""The user's stop words and vocabulary, made to match the text as it is analysed."""

import warnings
from collections.abc import Iterable, Mapping, Set
from itertools import pairwise
from typing import Any

import attrs

from termweight.text.analyzer import Analyzer
from termweight.text.folding import NON_JOINER
from termweight.text.stop_words import STOP_LISTS
from termweight.text.vocabulary import Vocabulary

_SHOWN = 10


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
