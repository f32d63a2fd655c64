"""One way of reading documents as terms."""

from __future__ import annotations

import attrs

from termweight.text.options import TextOptions
from termweight.text.reader import Reader


@attrs.frozen(eq=False)
class Lens:
    """A reader of whole documents, or of their first `opening` characters once preprocessed."""

    reader: Reader

    @staticmethod
    def of(options: TextOptions, opening: int | None = None) -> Lens:
        reader = Reader.of(options)
        return Lens(attrs.evolve(reader, analyzer=attrs.evolve(reader.analyzer, opening=opening)))

    @property
    def opening(self) -> int | None:
        return self.reader.analyzer.opening

    @property
    def reads_words(self) -> bool:
        return self.reader.analyzer.unit == "word"

    def __str__(self) -> str:
        low, high = self.reader.analyzer.ngram_range
        unit = "word" if self.reads_words else "character"
        sizes = str(low) if low == high else f"{low}-{high}"
        terms = f"{unit}s" if high == 1 else f"{unit} {sizes}-grams"
        return f"{terms}, first {self.opening} characters" if self.opening else terms
