"""Distinct terms in the order of their columns."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from termweight._support.arrays import Array
from termweight.text.lexicon import Lexicon
from termweight.text.ordering import sorting_order
from termweight.text.spans import PADDING, SPACE, Spans


class Vocabulary(Sequence[str]):
    """Kept as UTF-8. Strings and lookup tables are built on first use, and never pickled."""

    def __init__(self, spans: Spans, is_sorted: bool = False) -> None:
        self.spans = spans
        self.is_sorted = is_sorted

    @staticmethod
    def from_strings(terms: Sequence[str]) -> Vocabulary:
        return Vocabulary(Spans.from_strings(terms))

    @staticmethod
    def from_utf8(utf8: bytes, lengths: Array, is_sorted: bool = False) -> Vocabulary:
        """The inverse of `to_utf8`. Raises ValueError unless the lengths cover the bytes."""
        if lengths.min(initial=0) < 0 or lengths.max(initial=0) > len(utf8):
            raise ValueError("a term's length is out of range")
        if lengths.sum(dtype=np.int64) != len(utf8):
            raise ValueError("the terms' lengths don't add up to their bytes")
        offsets = np.concatenate([[0], lengths.cumsum(dtype=np.int64)])
        buffer = np.frombuffer(bytearray(utf8 + bytes([SPACE] * PADDING)), np.uint8)
        return Vocabulary(Spans(buffer, offsets[:-1], offsets[1:]), is_sorted)

    def to_utf8(self) -> tuple[bytes, Array]:
        """All the terms' bytes, and how many each has."""
        buffer, starts, ends = self.spans.joined(gap=0)
        return buffer[:-PADDING].tobytes(), (ends - starts).astype(np.uint32)

    def __getstate__(self) -> dict[str, Any]:
        utf8, lengths = self.to_utf8()
        return {"utf8": np.frombuffer(utf8, np.uint8), "lengths": lengths, "sorted": self.is_sorted}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.spans = Vocabulary.from_utf8(state["utf8"].tobytes(), state["lengths"]).spans
        self.is_sorted = state["sorted"]

    def __len__(self) -> int:
        return len(self.spans.starts)

    def __getitem__(self, column: Any) -> Any:
        if isinstance(column, slice):
            return self.spans.take(column).strings()
        buffer, starts, ends = self.spans
        return str(buffer[starts[column] : ends[column]].data, "utf-8", "surrogatepass")

    def __iter__(self) -> Iterator[str]:
        return iter(self.spans.strings())

    @cached_property
    def columns(self) -> dict[str, int]:
        return dict(zip(self, range(len(self)), strict=True))

    @cached_property
    def most_words(self) -> int:
        return max((term.count(" ") + 1 for term in self), default=0)

    @cached_property
    def lexicon(self) -> Lexicon:
        """It numbers each term by its column."""
        lexicon = Lexicon()
        lexicon.add(self.spans)
        if len(lexicon) != len(self):
            raise ValueError("A term is repeated in the vocabulary.")
        return lexicon

    def in_order(self, columns: Array, n_jobs: int | None = None) -> Array:
        """Some ascending columns, rearranged by their terms' code points."""
        if self.is_sorted:
            return columns
        return columns[sorting_order(self.spans.take(columns), n_jobs)]

    def take(self, columns: Array, is_sorted: bool) -> Vocabulary:
        return Vocabulary(self.spans.take(columns).joined(gap=0), is_sorted)
