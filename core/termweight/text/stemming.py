"""Snowball stems, asked for once per distinct word."""

import threading
from typing import Any

import numpy as np

from termweight._support.arrays import grown
from termweight.text.folding import NON_JOINER
from termweight.text.lexicon import Lexicon
from termweight.text.spans import Spans

# Fewer words than this are stemmed directly, without the table of known stems.
FEW_WORDS = 100


def pystemmer() -> Any:
    try:
        import Stemmer
    except ImportError:
        raise ImportError("stem=True needs the stem extra: pip install PyStemmer.") from None
    return Stemmer


def snowball(language: str) -> Any:
    try:
        return pystemmer().Stemmer(language, 0)
    except KeyError:
        raise ValueError(f"stem=True, but PyStemmer has no stemmer for {language!r}.") from None


class Stems:
    """The stems met during one call. No model keeps them, so predicting takes no lasting memory."""

    def __init__(self, language: str, revision: int) -> None:
        self._allowed = NON_JOINER if language == "persian" and revision > 1 else ""
        self._stemmer = snowball(language)
        self._words, self._stems = Lexicon(), Lexicon()
        self._stem_of = np.zeros(0, np.int32)
        self._known = 0
        self._lock = threading.Lock()

    def stem(self, words: Spans) -> Spans:
        if len(words.starts) < FEW_WORDS:
            with self._lock:
                return self._stemmed_each(words)
        numbers = self._words.add(words)
        with self._lock:
            met = len(self._words)
            if met > self._known:
                new = self._words.spans().take(slice(self._known, met))
                self._stem_of = grown(self._stem_of, self._known, met)
                self._stem_of[self._known : met] = self._stems.add(self._stemmed_each(new))
                self._known = met
        return self._stems.spans().take(self._stem_of.take(numbers))

    def _stemmed_each(self, words: Spans) -> Spans:
        return Spans.from_strings(list(map(self._stemmed, words.strings())))

    def _stemmed(self, word: str) -> str:
        # A lone surrogate can't be encoded for the stemmer, and some stemmers erase short words.
        is_text = word.replace(self._allowed, "").isprintable()
        return (is_text and self._stemmer.stemWord(word)) or word
