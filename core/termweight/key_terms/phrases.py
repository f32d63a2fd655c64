"""Terms for people to read: unbroken phrases, none listed beside its parts, and no bare stems."""

import re
from collections.abc import Iterable
from itertools import accumulate, chain, combinations
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight.text.alphabet import WORD_CHARACTERS
from termweight.text.analyzer import Analyzer
from termweight.text.ngrams import ngrams
from termweight.text.spans import SPACE, Spans, Tokens
from termweight.text.stemming import Stems

# Hyphens and apostrophes are left out, as they stand within words.
_CLAUSE_END = re.compile(r'[\n.,;:!?()\[\]{}<>"|/@=*“”«»…—،؛؟।。、\uff01\uff0c\uff1f]+')


class PhraseAnalyzer(Analyzer):
    """Its n-grams cross neither punctuation nor a word that was dropped."""

    def terms(self, documents: list[Any], stems: Stems | None) -> Tokens:
        clauses = [[document] for document in self.prepared(documents)]
        # Other tokenizers may keep punctuation within their words.
        if self.split in ("words", WORD_CHARACTERS):
            clauses = [_CLAUSE_END.split(document) for [document] in clauses]
        single = attrs.evolve(self, ngram_range=(1, 1), steps=())
        words, bounds = Analyzer.terms(single, list(chain.from_iterable(clauses)), None)
        # Neighbours lie one space apart, so a wider gap is a dropped word.
        starts_run = np.append(words.starts != np.roll(words.ends, 1) + 1, True)
        starts_run[bounds] = True
        runs = np.flatnonzero(starts_run)
        words = stems.stem(words).joined() if stems else words
        phrases, run_bounds = ngrams(Tokens(words, runs), *self.ngram_range)
        first_words = bounds[[0, *accumulate(map(len, clauses))]]
        return Tokens(phrases, run_bounds[runs.searchsorted(first_words)])


def word_counts(terms: Spans) -> Array:
    """How many words each term has."""
    spaces = np.flatnonzero(terms.buffer == SPACE)
    return np.asarray(1 + spaces.searchsorted(terms.ends) - spaces.searchsorted(terms.starts))


def stemmed(terms: Spans, stems: Stems) -> Spans:
    """The terms, with each of their words stemmed."""
    words = stems.stem(Spans.from_strings(" ".join(terms.strings()).split(" "))).joined()
    bounds = np.append(0, word_counts(terms).cumsum())
    return Spans(words.buffer, words.starts[bounds[:-1]], words.ends[bounds[1:] - 1])


def without_parts(ranked: Iterable[tuple[str, float]], n: int) -> list[tuple[str, float]]:
    """The first n terms of which none holds another.

    A phrase replaces its parts if it scores over half as much as each, and else gives way to them.
    """
    chosen: dict[str, float] = {}
    covered: set[str] = set()
    for term, score in ranked:
        if term in covered:
            continue
        if " " in term:
            words = term.split(" ")
            parts = {" ".join(words[a:b]) for a, b in combinations(range(len(words) + 1), 2)}
            listed = chosen.keys() & parts
            if listed and 2 * score <= max(map(chosen.__getitem__, listed)):
                continue
            covered |= parts
            for part in listed:
                del chosen[part]
        chosen[term] = score
        if len(chosen) == n:
            break
    return list(chosen.items())
