"""One way of reading documents as terms."""

from __future__ import annotations

from typing import Any

import attrs

from termweight.text.options import TextOptions
from termweight.text.reader import Reader


@attrs.frozen
class _Opening:
    characters: int

    def __call__(self, text: str) -> str:
        # The spaces let character n-grams tell the first and last words from parts of words.
        return f" {text[: self.characters]} "


@attrs.frozen(eq=False)
class Lens:
    """A reader of whole documents, or of their first `opening` characters once preprocessed."""

    reader: Reader
    opening: int | None = None

    @staticmethod
    def of(options: TextOptions, opening: int | None = None) -> Lens:
        reader = Reader.of(options)
        if opening:
            steps: tuple[Any, ...] = (*reader.analyzer.steps, _Opening(opening))
            reader = attrs.evolve(reader, analyzer=attrs.evolve(reader.analyzer, steps=steps))
        return Lens(reader, opening)

    @property
    def reads_words(self) -> bool:
        return self.reader.analyzer.unit == "word"

    def __str__(self) -> str:
        low, high = self.reader.analyzer.ngram_range
        unit = "word" if self.reads_words else "character"
        sizes = str(low) if low == high else f"{low}-{high}"
        terms = f"{unit}s" if high == 1 else f"{unit} {sizes}-grams"
        return f"{terms}, first {self.opening} characters" if self.opening else terms
