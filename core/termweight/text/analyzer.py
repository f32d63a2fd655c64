"""From documents to their terms: prepare, fold, split, filter, stem, and take n-grams."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import attrs
import numpy as np

from termweight._support.arrays import Array
from termweight._support.caching import Caching
from termweight._support.compiled import at, kernel
from termweight.text.alphabet import Alphabet, Splitting, alphabet_for
from termweight.text.documents import check_documents
from termweight.text.folding import Folding
from termweight.text.ngrams import ngrams
from termweight.text.scanning import scan
from termweight.text.spans import Spans, Tokens
from termweight.text.stemming import Stems
from termweight.text.vocabulary import Vocabulary

_CHARACTERS_PER_WORD, _LONGEST_USUAL_NGRAM = 4, 16
_NO_STOPS = np.zeros(0, np.int32)
# A character's bytes in UTF-8, by the first four bits of its first.
_WIDTHS = np.array([1] * 12 + [2, 2, 3, 4], np.uint8)


@attrs.frozen(eq=False, slots=False)
class Analyzer(Caching):
    """Called with a document, it gives the list of its terms.

    Attributes
    ----------
    steps : Python functions that rewrite each document before it is folded.
    split : the scanner's rule, or a Python function from folded text to words.
    unit : what n-grams are made of: "word", "char" or "char_wb".
    stops_phrases : whether a stop word with spaces stands for several words in a row.
    stemmer_version : of the PyStemmer that a loaded model was fitted with.
    any_object : whether the user's code takes the documents first, so they need not be strings.
    opening : if given, only so many characters of each document are read, after the steps.
    """

    folding: Folding
    split: Splitting | Callable[[Any], Iterable[str]]
    steps: tuple[Callable[[Any], str], ...] = ()
    unit: str = "word"
    ngram_range: tuple[int, int] = (1, 1)
    stop_words: Vocabulary | None = None
    stops_phrases: bool = False
    min_length: int = 0
    stem_language: str | None = None
    stemmer_version: str | None = None
    any_object: bool = False
    opening: int | None = None

    def __call__(self, document: Any) -> list[str]:
        check_documents([document], 0, self.any_object)
        return self.terms([document], self.new_stems()).spans.strings()

    @property
    def runs_python(self) -> bool:
        """If so, keep it on the calling thread: users' tokenizers are seldom thread-safe."""
        return bool(self.steps) or callable(self.split)

    @property
    def stops_at_spaces(self) -> bool:
        """Whether no term spans a space, so that a document may be counted in pieces."""
        single_words = self.unit == "word" and self.ngram_range[1] == 1
        if self.stop_words and self.stops_phrases:
            single_words &= self.stop_words.most_words == 1
        return not (self.runs_python or self.opening) and (single_words or self.unit == "char_wb")

    @property
    def expansion(self) -> int:
        """About how many terms it gives for each word."""
        low, high = self.ngram_range
        return min(high - low + 1, 16) * (1 if self.unit == "word" else _CHARACTERS_PER_WORD)

    def new_stems(self) -> Stems | None:
        return Stems(self.stem_language, self.folding.revision) if self.stem_language else None

    def terms(self, documents: list[Any], stems: Stems | None) -> Tokens:
        words, (low, high) = self.units(documents), self.ngram_range
        if self.unit != "word":
            return ngrams(words, low, high, self.unit == "char_wb")
        in_place = words.spans
        if self.stop_words or self.min_length:
            words = _filtered(words, self.stop_words, self.stops_phrases, self.min_length)
        if stems:
            words = Tokens(stems.stem(words.spans), words.bounds)
        if high == 1:
            return words
        if words.spans is not in_place:
            words = Tokens(words.spans.joined(), words.bounds)
        return ngrams(words, low, high)

    def units(self, documents: list[Any]) -> Tokens:
        """The words, or the characters, as they are before filtering and stemming."""
        documents = self.prepared(documents)
        if not callable(self.split):
            return scan(documents, alphabet_for(self.folding, self.split))
        words = [_listed(self.split(document)) for document in self._folded(documents)]
        flat = list(chain.from_iterable(words))
        try:
            spans = Spans.from_strings(flat)
        except TypeError:
            _check_strings(flat, "The tokenizer or analyzer must give strings")
            raise
        return Tokens(spans, np.array([0, *accumulate(map(len, words))], np.int64))

    @cached_property
    def sufficient_alphabet(self) -> Alphabet | None:
        """The scanner's alphabet, if the terms are just its tokens or a few sizes of n-gram."""
        has_more = self.steps or self.stop_words or self.min_length or self.stem_language
        if has_more or callable(self.split) or self.ngram_range[1] > _LONGEST_USUAL_NGRAM:
            return None
        return alphabet_for(self.folding, self.split)

    def prepared(self, documents: list[Any]) -> list[Any]:
        for step in self.steps:
            documents = [step(document) for document in documents]
            if not self.passes_objects:
                _check_strings(documents, "The preprocessor or strip_accents must return a string")
        if self.opening:
            # The spaces let character n-grams tell the first and last words from parts of words.
            return [f" {document[: self.opening]} " for document in documents]
        return documents

    def _folded(self, documents: list[Any]) -> list[Any]:
        return documents if self.folding.changes_nothing else list(map(self.folding, documents))

    @property
    def passes_objects(self) -> bool:
        """Whether nothing of ours reads a document before the user's tokenizer does."""
        return self.any_object and callable(self.split) and self.folding.changes_nothing


def _listed(words: Any) -> list[str]:
    if type(words) is list:
        return words
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise TypeError(f"The tokenizer or analyzer must give a list of strings, not {words!r}.")
    return list(words)


def _check_strings(values: list[Any], rule: str) -> None:
    for kind in set(map(type, values)):
        if not issubclass(kind, str):
            raise TypeError(f"{rule}, not {kind.__name__}.")


def _filtered(
    words: Tokens, stop_words: Vocabulary | None, phrases: bool, min_length: int
) -> Tokens:
    """Drop stop words and short words. With `phrases`, a stop word may be several in a row."""
    stops = stop_words.lexicon.find(words.spans) if stop_words else _NO_STOPS
    if stop_words and phrases and stop_words.most_words > 1:
        joined = ngrams(words, 2, stop_words.most_words).spans
        _, starts, ends = joined.take(stop_words.lexicon.find(joined) >= 0)
        first, last = words.spans.starts.searchsorted(starts), words.spans.ends.searchsorted(ends)
        for step in range(stop_words.most_words):
            stops[np.minimum(first + step, last)] = 0
    starts, ends = np.empty((2, len(words.spans.starts)), np.int64)
    bounds = np.zeros(len(words.bounds), np.int64)
    shortest = min(min_length, len(words.spans.buffer))
    count = _filter(*words.spans, words.bounds, stops, shortest, starts, ends, bounds)
    return Tokens(Spans(words.spans.buffer, starts[:count], ends[:count]), bounds)


@kernel
def _filter(
    buffer: Array,
    starts: Array,
    ends: Array,
    bounds: Array,
    stops: Array,
    min_length: int,
    new_starts: Array,
    new_ends: Array,
    new_bounds: Array,
) -> int:
    count = 0
    for document in range(1, len(bounds)):
        for i in range(bounds[document - 1], bounds[document]):
            start, end = starts[at(i)], ends[at(i)]
            byte, missing = start, min_length - 1
            while missing > 0 and byte < end:
                byte += _WIDTHS[at(buffer[at(byte)] >> 4)]
                missing -= 1
            keep = byte < end or min_length == 0
            if len(stops):
                keep &= stops[at(i)] < 0
            new_starts[at(count)], new_ends[at(count)] = start, end
            count += keep
        new_bounds[document] = count
    return count
